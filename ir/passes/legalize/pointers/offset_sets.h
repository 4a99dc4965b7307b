// What is known about a byte offset before the code runs: its bounds, and its remainder by some
// step. The offsets of `a[i].y`, with four elements of 16 bytes, are {4, 20, 36, 52}.
#pragma once

#include "ir/core/ir.h"

// A bound this far out stands for none. Sums of a few such numbers cannot overflow.
#define FAR_OFFSET (INT64_C(1) << 52)

// The numbers from `low` to `high` that differ from `phase` by a multiple of `step`. A step of 0
// leaves just the phase.
typedef struct {
  int64_t low, high, phase, step;
} OffsetSet;

static inline OffsetSet offsets_exactly(int64_t offset) {
  return (OffsetSet){offset, offset, offset, 0};
}

static inline OffsetSet offsets_any(void) {
  return (OffsetSet){-FAR_OFFSET, FAR_OFFSET, 0, 1};
}

static inline bool offsets_are_empty(OffsetSet set) {
  return set.low > set.high;
}

static inline bool offsets_are_constant(OffsetSet set) {
  return !set.step;
}

static inline bool offsets_equal(OffsetSet a, OffsetSet b) {
  return a.low == b.low && a.high == b.high && a.phase == b.phase && a.step == b.step;
}

// Never negative, and 0 only if both are.
int64_t common_divisor(int64_t a, int64_t b);

// The remainder from 0 up, also of a negative number.
static inline int64_t floor_remainder(int64_t number, int64_t divisor) {
  return (number % divisor + divisor) % divisor;
}

OffsetSet offsets_join(OffsetSet a, OffsetSet b);
OffsetSet offsets_add(OffsetSet a, OffsetSet b);
OffsetSet offsets_scale(OffsetSet set, int64_t factor);

static inline OffsetSet offsets_shift(OffsetSet set, int64_t distance) {
  return offsets_add(set, offsets_exactly(distance));
}

// Those from `low` to `high`, which may be none.
OffsetSet offsets_within(OffsetSet set, int64_t low, int64_t high);

// The remainders of offsets that are not negative.
OffsetSet offsets_modulo(OffsetSet set, int64_t divisor);

// The greatest power of two that divides them all, up to 2^30.
int64_t offsets_alignment(OffsetSet set);

// Those that keep a promise of alignment. A promise that the set contradicts is ignored.
OffsetSet offsets_aligned(OffsetSet set, int64_t alignment);

// The values of an integer as an index: its low 32 bits at most, taken as signed.
OffsetSet offsets_of_index(const Module *m, Value index);
