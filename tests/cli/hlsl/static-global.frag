// One function sets a static texture, and another reads it.
Texture3D fog, smoke;
SamplerState how;
static Texture3D current;

void select_volume(bool is_thick) {
  current = fog;
  if (is_thick) current = smoke;
}
float4 march(float3 place) { return current.SampleLevel(how, place, 0); }

float4 main(float3 place : PLACE) : SV_Target {
  select_volume(place.z > 0.5);
  return march(place) + march(place * 2);
}
