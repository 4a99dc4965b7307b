#include "ir/passes/legalize/widths/word_pairs.h"

#include "ir/passes/legalize/expressions.h"

static bool is_zero(const Module *m, Value word) {
  uint64_t bits = 1;
  return const_get_int(m, word, &bits) && !bits;
}

// 1 if x < y, and else 0.
static Value build_borrow(Builder *b, Value x, Value y) {
  return build_select(b, build_test(b, SpvOpULessThan, x, y), const_u32(b->m, 1),
                      const_u32(b->m, 0));
}

static Value high_of_product(Builder *b, WordPair x, WordPair y) {
  Value across = build_word(b, SpvOpIAdd, build_word(b, SpvOpIMul, x.low, y.high),
                            build_word(b, SpvOpIMul, x.high, y.low));
  if (is_zero(b->m, x.low) || is_zero(b->m, y.low)) return across;
  return build_word(b, SpvOpIAdd, across, build_high_half(b, x.low, y.low, false));
}

Value pair_high_word(Builder *b, uint32_t opcode, WordPair x, WordPair y) {
  Value zero = const_u32(b->m, 0);
  switch (opcode) {
  case SpvOpIAdd: {
    Value carry = build_borrow(b, build_word(b, SpvOpIAdd, x.low, y.low), x.low);
    return build_word(b, opcode, build_word(b, opcode, x.high, y.high), carry);
  }
  case SpvOpISub:
    return build_word(b, opcode, build_word(b, opcode, x.high, y.high),
                      build_borrow(b, x.low, y.low));
  case SpvOpSNegate: return pair_high_word(b, SpvOpISub, (WordPair){zero, zero}, x);
  case SpvOpIMul: return high_of_product(b, x, y);
  case SpvOpNot: return build_folded(b, opcode, type_word(b->m), VALUES(x.high));
  default: return build_word(b, opcode, x.high, y.high);
  }
}

// The bits of `above` and `below` that lie in one word, `by` bits up from the start of `below`.
static Value word_across(Builder *b, Value above, Value below, uint32_t by) {
  return build_word(b, SpvOpBitwiseOr, build_word_by(b, SpvOpShiftLeftLogical, above, 32 - by),
                    build_word_by(b, SpvOpShiftRightLogical, below, by));
}

WordPair pair_shift(Builder *b, uint32_t opcode, WordPair x, uint32_t by) {
  Value zero = const_u32(b->m, 0);
  if (!by) return x;
  if (opcode == SpvOpShiftLeftLogical)
    return by >= 32 ? (WordPair){zero, build_word_by(b, opcode, x.low, by - 32)}
                    : (WordPair){build_word_by(b, opcode, x.low, by),
                                 word_across(b, x.high, x.low, 32 - by)};
  if (by < 32)
    return (WordPair){word_across(b, x.high, x.low, by), build_word_by(b, opcode, x.high, by)};
  return (WordPair){build_word_by(b, opcode, x.high, by - 32),
                    opcode == SpvOpShiftRightLogical ? zero : build_word_by(b, opcode, x.high, 31)};
}

// Low words have no sign. 0 for an op that is no comparison.
static uint32_t comparison_of_low_words(uint32_t opcode) {
  switch (opcode) {
  case SpvOpIEqual:
  case SpvOpINotEqual: return opcode;
  case SpvOpULessThan:
  case SpvOpSLessThan: return SpvOpULessThan;
  case SpvOpULessThanEqual:
  case SpvOpSLessThanEqual: return SpvOpULessThanEqual;
  case SpvOpUGreaterThan:
  case SpvOpSGreaterThan: return SpvOpUGreaterThan;
  case SpvOpUGreaterThanEqual:
  case SpvOpSGreaterThanEqual: return SpvOpUGreaterThanEqual;
  default: return 0;
  }
}

Value pair_compare(Builder *b, uint32_t opcode, WordPair x, WordPair y) {
  if (!comparison_of_low_words(opcode)) return NO_VALUE;
  Value by_low = build_test(b, comparison_of_low_words(opcode), x.low, y.low);
  Value by_high = build_test(b, opcode, x.high, y.high);
  return build_select(b, build_test(b, SpvOpIEqual, x.high, y.high), by_low, by_high);
}
