// Buffers with hidden counters are parameters.
AppendStructuredBuffer<uint> kept;
ConsumeStructuredBuffer<uint> queued;

void filter(ConsumeStructuredBuffer<uint> from, AppendStructuredBuffer<uint> to) {
  uint item = from.Consume();
  if (item & 1) to.Append(item);
}

[numthreads(1, 1, 1)]
void main() { filter(queued, kept); }
