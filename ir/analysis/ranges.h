// Value range analysis: the range of each integer and bool in a function, through branches and
// loops.
//
// A branch narrows the ranges of its operands in all code that it dominates: after `break unless i
// < 4`, the range of `i` ends at 3. Loops are treated optimistically. An input starts with the
// range of its initial value, which is widened until the loop stays within it. That takes several
// walks, so in a large function an input is simply given the full range. Code that the ranges show
// to be unreachable adds nothing.
#pragma once

#include "ir/analysis/dominance.h"

// A range of unsigned numbers, with both ends included. A bool is 0 or 1.
typedef struct {
  uint64_t low, high;
} IntRange;

typedef struct RangeFinder RangeFinder;

// `visit` is called for each reachable op, and each region with inputs, once their ranges are
// known. One of `op` and `region` is null. If `restart` is called afterwards, the ranges seen so
// far were too narrow, and the visitor must forget them.
typedef struct {
  void (*visit)(const RangeFinder *finder, Node *op, Region *region, void *context);
  void (*restart)(void *context);
  void *context;
} RangeVisitor;

// Walks the function a few times.
void function_find_ranges(Module *m, const Node *function, RangeVisitor visitor);

// The width of an integer of up to 64 bits, 1 for a bool, and 0 for any other value.
uint32_t range_width(const Module *m, Value value);

// For a visitor: the range of a value with such a width, where the walk is.
IntRange range_here(const RangeFinder *finder, Value value);

// ---- range_rules.c ----

IntRange range_of_all(uint32_t width);

static inline bool range_is_point(IntRange range) {
  return range.low == range.high;
}

// Whether it has no number that is negative as a signed one.
static inline bool range_is_nonnegative(IntRange range, uint32_t width) {
  return !(range.high >> (width - 1));
}

// The range of an op's result, from those of up to three operands. `width` is that of the first.
IntRange range_of_op(const Node *op, const IntRange operands[3], uint32_t width,
                     uint32_t result_width);

// Narrows `left` to the numbers for which an integer comparison holds with some number in `right`.
// The result may be wider than that, but never narrower.
IntRange range_where(uint32_t comparison, IntRange left, IntRange right, uint32_t width);
