// A texel offset, which must be constant, is a parameter.
Texture2D image;
SamplerState how;

float4 tap(float2 uv, int2 offset) { return image.SampleLevel(how, uv, 0, offset); }
float4 pair(float2 uv, int x) { return tap(uv, int2(x, 0)) + tap(uv, int2(-x, 0)); }

float4 main(float2 uv : UV) : SV_Target {
  Texture2D other = image;
  return pair(uv, 1) + pair(uv, 2) + other.Sample(how, uv);
}
