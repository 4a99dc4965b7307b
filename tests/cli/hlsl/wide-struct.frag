Texture2D<float4> day, night;

struct Wide {
  float a0, a1, a2, a3, a4, a5, a6, a7, a8, a9, b0, b1, b2, b3, b4, b5, b6, b7, b8, b9;
  float c0, c1, c2, c3, c4, c5, c6, c7, c8, c9, d0, d1, d2, d3, d4, d5, d6, d7, d8, d9;
  float e0, e1, e2, e3, e4, e5, e6, e7, e8, e9, f0, f1, f2, f3, f4, f5, f6, f7, f8, f9;
  float g0, g1, g2, g3, g4, g5, g6, g7, g8, g9;
  Texture2D<float4> picture;
  float weights[4];
};

float4 shade(Wide w, int n) { return w.picture.Load(int3(0, 0, 0)) * w.weights[n]; }

float4 main(nointerpolation int n : N) : SV_Target {
  Wide first, second;
  first.picture = day;
  second.picture = night;
  first.weights[n] = 2;
  for (int i = 0; i < n; i++) {
    Wide held = first;
    first = second;
    second = held;
  }
  return shade(first, n);
}
