// A bound array of textures is copied whole, and an element of it is chosen by a condition.
Texture2D shadows[4];
SamplerComparisonState compare;

float4 main(float3 place : PLACE, nointerpolation uint cascade : CASCADE) : SV_Target {
  Texture2D copies[4] = shadows;
  Texture2D chosen = copies[3];
  if (place.z < 1) chosen = shadows[cascade];
  return chosen.SampleCmpLevelZero(compare, place.xy, place.z);
}
