// An atomic works on an image that is a parameter, and one of two.
RWTexture2D<uint> near, far;

void count(RWTexture2D<uint> histogram, uint2 cell) {
  uint old;
  InterlockedAdd(histogram[cell], 1u, old);
}

[numthreads(8, 8, 1)]
void main(uint3 id : SV_DispatchThreadID) {
  RWTexture2D<uint> chosen = near;
  if (id.z > 4) chosen = far;
  count(chosen, id.xy);
}
