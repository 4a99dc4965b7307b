// Conditional expressions choose textures and samplers.
Texture2D a, b, c;
SamplerState s, t;

float4 main(float2 uv : UV) : SV_Target {
  Texture2D image = uv.x > 0 ? a : uv.y > 0 ? b : c;
  SamplerState how = uv.y > 1 ? s : t;
  uint width, height;
  image.GetDimensions(width, height);
  return image.Sample(how, uv / width) + image.Gather(how, uv);
}
