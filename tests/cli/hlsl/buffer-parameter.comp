// Buffers of several kinds are passed down two calls.
struct Particle { float4 place, speed; };
StructuredBuffer<Particle> before;
RWStructuredBuffer<Particle> after;
RWByteAddressBuffer statistics;

void count(RWByteAddressBuffer counters, uint which) { counters.InterlockedAdd(4 * which, 1u); }
void step(StructuredBuffer<Particle> from, RWStructuredBuffer<Particle> to, uint i) {
  to[i].place = from[i].place + from[i].speed;
  count(statistics, to[i].place.y < 0);
}

[numthreads(64, 1, 1)]
void main(uint3 id : SV_DispatchThreadID) { step(before, after, id.x); }
