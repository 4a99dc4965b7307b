#include "ir/passes/legalize/pointers/offset_sets.h"

#include "ir/core/constants.h"

#include <stdlib.h>

enum { MAX_ALIGNMENT = 1 << 30, MAX_INDEX_DEPTH = 5 };

int64_t common_divisor(int64_t a, int64_t b) {
  while (b) {
    int64_t rest = a % b;
    a = b;
    b = rest;
  }
  return llabs(a);
}

static bool is_far(int64_t bound) {
  return llabs(bound) >= FAR_OFFSET;
}

// Pulls the bounds in to members of the set, so that equal sets have equal fields.
static OffsetSet normalize(OffsetSet set) {
  if (is_far(set.phase) || is_far(set.step)) return offsets_any();
  if (!set.step) return offsets_exactly(set.phase);
  set.phase = floor_remainder(set.phase, set.step);
  set.low =
      is_far(set.low) ? -FAR_OFFSET : set.low + floor_remainder(set.phase - set.low, set.step);
  set.high =
      is_far(set.high) ? FAR_OFFSET : set.high - floor_remainder(set.high - set.phase, set.step);
  return set.low == set.high ? offsets_exactly(set.low) : set;
}

OffsetSet offsets_join(OffsetSet a, OffsetSet b) {
  int64_t step = common_divisor(common_divisor(a.step, b.step), a.phase - b.phase);
  return normalize((OffsetSet){MIN(a.low, b.low), MAX(a.high, b.high), a.phase, step});
}

static int64_t add_bounds(int64_t a, int64_t b) {
  return is_far(a) || is_far(b) ? FAR_OFFSET : a + b;
}

OffsetSet offsets_add(OffsetSet a, OffsetSet b) {
  return normalize((OffsetSet){add_bounds(a.low, b.low), add_bounds(a.high, b.high),
                               a.phase + b.phase, common_divisor(a.step, b.step)});
}

static int64_t scale_bound(int64_t bound, int64_t factor) {
  return llabs(bound) >= FAR_OFFSET / llabs(factor) ? FAR_OFFSET : bound * factor;
}

OffsetSet offsets_scale(OffsetSet set, int64_t factor) {
  if (!factor) return offsets_exactly(0);
  int64_t low = scale_bound(set.low, factor), high = scale_bound(set.high, factor);
  return normalize((OffsetSet){factor > 0 ? low : high, factor > 0 ? high : low,
                               scale_bound(set.phase, factor),
                               llabs(scale_bound(set.step, factor))});
}

OffsetSet offsets_within(OffsetSet set, int64_t low, int64_t high) {
  set.low = MAX(set.low, low);
  set.high = MIN(set.high, high);
  return offsets_are_empty(set) ? set : normalize(set);
}

OffsetSet offsets_modulo(OffsetSet set, int64_t divisor) {
  int64_t quotient = set.low / divisor;
  if (quotient == set.high / divisor) return offsets_shift(set, -quotient * divisor);
  return normalize((OffsetSet){0, divisor - 1, set.phase, common_divisor(set.step, divisor)});
}

int64_t offsets_alignment(OffsetSet set) {
  return common_divisor(common_divisor(set.phase, set.step), MAX_ALIGNMENT);
}

OffsetSet offsets_aligned(OffsetSet set, int64_t alignment) {
  if (!set.step || !alignment || alignment % set.step || set.phase) return set;
  OffsetSet aligned = normalize((OffsetSet){set.low, set.high, 0, alignment});
  return offsets_are_empty(aligned) ? set : aligned;
}

// ---- Indices ----

// What is left of a set that may not fit in so many bits: only its low bits are still known.
static OffsetSet wrap(OffsetSet set, uint32_t width) {
  int64_t half = INT64_C(1) << (MIN(width, 32) - 1);
  if (-half <= set.low && set.high < half) return set;
  return normalize((OffsetSet){-half, half - 1, set.phase, common_divisor(set.step, half)});
}

static OffsetSet values_of(const Module *m, Value value, uint32_t depth);

static OffsetSet zero_extended(const Module *m, Value narrow, uint32_t depth) {
  OffsetSet set = values_of(m, narrow, depth);
  uint32_t width = MIN(type_width(m, type_of(m, narrow)), 32);
  return set.low >= 0 ? set : offsets_join(set, offsets_shift(set, INT64_C(1) << width));
}

static OffsetSet masked(int64_t mask) {
  int64_t step = common_divisor(mask, MAX_ALIGNMENT);
  return normalize((OffsetSet){mask < 0 ? -FAR_OFFSET : 0, mask < 0 ? FAR_OFFSET : mask, 0, step});
}

static OffsetSet values_of_op(const Module *m, const Node *op, uint32_t depth) {
  if (op->opcode == SpvOpUConvert) return zero_extended(m, op->args[0], depth);
  if (op->opcode == SpvOpSConvert) return values_of(m, op->args[0], depth);
  if (op->arg_count != 2 || !op_is(op, OP_LANEWISE)) return offsets_any();
  OffsetSet a = values_of(m, op->args[0], depth), b = values_of(m, op->args[1], depth);
  if (op->opcode == SpvOpIAdd) return offsets_add(a, b);
  if (op->opcode == SpvOpISub) return offsets_add(a, offsets_scale(b, -1));
  bool swaps = offsets_are_constant(a) && spv_is_commutative(spv_instruction(op->opcode));
  uint64_t bits = 0;
  if (!const_get_int(m, op->args[!swaps], &bits)) return offsets_any();
  int64_t constant = swaps ? a.phase : b.phase;
  switch (op->opcode) {
  case SpvOpIMul: return offsets_scale(swaps ? b : a, constant);
  case SpvOpBitwiseAnd: return masked(constant);
  case SpvOpShiftLeftLogical:
    return bits < 32 ? offsets_scale(a, INT64_C(1) << bits) : offsets_any();
  case SpvOpUMod:
    return bits && bits <= INT32_MAX ? offsets_within(offsets_any(), 0, (int64_t)bits - 1)
                                     : offsets_any();
  default: return offsets_any();
  }
}

static OffsetSet values_of(const Module *m, Value value, uint32_t depth) {
  uint32_t width = type_width(m, type_of(m, value));
  uint64_t bits = 0;
  if (const_get_int(m, value, &bits))
    return offsets_exactly((int64_t)sign_extend(bits, MIN(width, 32)));
  if (!width || depth == MAX_INDEX_DEPTH) return offsets_any();
  return wrap(values_of_op(m, def_of(m, value), depth + 1), width);
}

// The ends of the index's own range say nothing, and would only be scaled and added up.
OffsetSet offsets_of_index(const Module *m, Value index) {
  OffsetSet set = values_of(m, index, 0);
  if (set.low - set.step < INT32_MIN) set.low = -FAR_OFFSET;
  if (set.high + set.step > INT32_MAX) set.high = FAR_OFFSET;
  return normalize(set);
}
