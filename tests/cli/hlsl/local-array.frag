// A local array of textures is indexed at run time.
Texture2D red, green, blue;
SamplerState how;

float4 main(float2 uv : UV, nointerpolation uint count : COUNT) : SV_Target {
  Texture2D layers[3];
  layers[0] = red;
  layers[1] = green;
  layers[2] = blue;
  float4 sum = 0;
  for (uint i = 0; i < count; i++) sum += layers[i].SampleLevel(how, uv, 0);
  return sum;
}
