// A struct with a texture has methods, and an array of plain values beside it.
Texture2D image;
SamplerState how;

struct Blur {
  Texture2D source;
  float weights[3];
  float4 tap(float2 uv, int i) { return source.Sample(how, uv + i) * weights[i]; }
};

float4 main(float2 uv : UV) : SV_Target {
  Blur blur;
  blur.source = image;
  float4 sum = 0;
  for (int i = 0; i < 3; i++) {
    blur.weights[i] = 1.0 / (i + 1);
    sum += blur.tap(uv, i);
  }
  return sum;
}
