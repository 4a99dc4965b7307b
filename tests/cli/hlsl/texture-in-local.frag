// A texture and a sampler go through local variables, and are assigned twice.
Texture2D first, second;
SamplerState linear_sampler;

float4 main(float2 uv : UV) : SV_Target {
  Texture2D image = first;
  SamplerState how = linear_sampler;
  float4 color = image.Sample(how, uv);
  image = second;
  return color * image.Sample(how, uv);
}
