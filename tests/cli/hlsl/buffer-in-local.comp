// Texel buffers sit in a local struct, and one is picked by a condition.
struct Streams { Buffer<float4> input; RWBuffer<float4> output; };
Buffer<float4> values;
RWBuffer<float4> even, odd;

void copy(Streams streams, uint i) { streams.output[i / 2] = streams.input[i]; }

[numthreads(64, 1, 1)]
void main(uint3 id : SV_DispatchThreadID) {
  Streams streams;
  streams.input = values;
  streams.output = even;
  if (id.x & 1) streams.output = odd;
  copy(streams, id.x);
}
