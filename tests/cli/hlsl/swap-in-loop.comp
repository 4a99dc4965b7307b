// Two storage images trade places in each iteration.
RWTexture2D<float4> ping, pong;

[numthreads(8, 8, 1)]
void main(uint3 id : SV_DispatchThreadID) {
  RWTexture2D<float4> source = ping;
  RWTexture2D<float4> target = pong;
  for (uint i = 0; i < id.z; i++) {
    target[id.xy] = source[id.xy] * 0.5;
    RWTexture2D<float4> old = source;
    source = target;
    target = old;
  }
}
