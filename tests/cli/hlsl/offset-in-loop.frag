Texture2D<float4> picture;

float4 texel(int2 at, int2 step) { return picture.Load(int3(at, 0), step); }

float4 main(float4 at : SV_Position) : SV_Target {
  float4 sum = 0;
  [unroll] for (int k = -1; k <= 1; k++) sum += texel(int2(at.xy), int2(k, 0));
  return sum;
}
