// Arithmetic on ranges.
#include "ir/analysis/ranges.h"
#include "ir/support/bits.h"

#include <spirv/unified1/GLSL.std.450.h>

static const Range either_truth = {0, 1};

Range range_of_all(uint32_t width) {
  return (Range){0, truncate_bits(UINT64_MAX, width)};
}

// Ordered as unsigned numbers are, if all are on one side of zero.
static Range with_sign_flipped(Range range, uint32_t width) {
  uint64_t sign = UINT64_C(1) << (width - 1);
  return (range.low ^ range.high) & sign ? range_of_all(width)
                                         : (Range){range.low ^ sign, range.high ^ sign};
}

static Range is_less(Range a, Range b, bool or_equal) {
  return (Range){or_equal ? a.high <= b.low : a.high < b.low,
                 or_equal ? a.low <= b.high : a.low < b.high};
}

static Range compare(uint32_t opcode, Range a, Range b, uint32_t width) {
  bool may_meet = a.low <= b.high && b.low <= a.high,
       must_meet = may_meet && range_is_point(a) && range_is_point(b);
  switch (opcode) {
  case SpvOpLogicalEqual:
  case SpvOpIEqual: return (Range){must_meet, may_meet};
  case SpvOpLogicalNotEqual:
  case SpvOpINotEqual: return (Range){!may_meet, !must_meet};
  case SpvOpULessThan:
  case SpvOpULessThanEqual: return is_less(a, b, opcode == SpvOpULessThanEqual);
  case SpvOpSLessThan:
  case SpvOpSLessThanEqual:
    return is_less(with_sign_flipped(a, width), with_sign_flipped(b, width),
                   opcode == SpvOpSLessThanEqual);
  case SpvOpUGreaterThan:
  case SpvOpUGreaterThanEqual:
  case SpvOpSGreaterThan:
  case SpvOpSGreaterThanEqual: return compare(spv_instruction(opcode)->mirror, b, a, width);
  default: return either_truth;
  }
}

// A sum stays a range if both of its ends wrap around, or neither.
static Range add(Range a, Range b, uint32_t width) {
  uint64_t greatest = range_of_all(width).high;
  if ((a.low > greatest - b.low) != (a.high > greatest - b.high)) return range_of_all(width);
  return (Range){truncate_bits(a.low + b.low, width), truncate_bits(a.high + b.high, width)};
}

static Range subtract(Range a, Range b, uint32_t width) {
  if ((a.low < b.high) != (a.high < b.low)) return range_of_all(width);
  return (Range){truncate_bits(a.low - b.high, width), truncate_bits(a.high - b.low, width)};
}

static Range multiply(Range a, Range b, uint32_t width) {
  bool overflows = b.high && a.high > range_of_all(width).high / b.high;
  return overflows ? range_of_all(width) : (Range){a.low * b.low, a.high * b.high};
}

static uint64_t ones_up_to(uint64_t number) {
  for (uint32_t shift = 1; shift < 64; shift *= 2) number |= number >> shift;
  return number;
}

static Range of_glsl(uint32_t number, const Range x[3], uint32_t width) {
  bool is_signed =
      number == GLSLstd450SMin || number == GLSLstd450SMax || number == GLSLstd450SClamp;
  Range a = x[0], b = x[1], c = x[2];
  if (is_signed)
    a = with_sign_flipped(a, width), b = with_sign_flipped(b, width),
    c = with_sign_flipped(c, width);
  Range result;
  switch (number) {
  case GLSLstd450UMin:
  case GLSLstd450SMin: result = (Range){MIN(a.low, b.low), MIN(a.high, b.high)}; break;
  case GLSLstd450UMax:
  case GLSLstd450SMax: result = (Range){MAX(a.low, b.low), MAX(a.high, b.high)}; break;
  case GLSLstd450UClamp:
  case GLSLstd450SClamp:
    if (b.high > c.low) return range_of_all(width);
    result = (Range){MIN(MAX(a.low, b.low), c.low), MIN(MAX(a.high, b.high), c.high)};
    break;
  default: return range_of_all(width);
  }
  return is_signed ? with_sign_flipped(result, width) : result;
}

// The unsigned op that gives the same for operands that are not negative.
static uint32_t unsigned_twin(uint32_t opcode) {
  switch (opcode) {
  case SpvOpSDiv: return SpvOpUDiv;
  case SpvOpSRem:
  case SpvOpSMod: return SpvOpUMod;
  case SpvOpShiftRightArithmetic: return SpvOpShiftRightLogical;
  case SpvOpSConvert: return SpvOpUConvert;
  default: return opcode;
  }
}

Range range_of_op(const Node *op, const Range operands[3], uint32_t width, uint32_t result_width) {
  Range a = operands[0], b = operands[1], c = operands[2], all = range_of_all(result_width);
  bool are_nonnegative = range_is_nonnegative(a, width) && range_is_nonnegative(b, width);
  switch (are_nonnegative ? unsigned_twin(op->opcode) : op->opcode) {
  case SpvOpIAdd: return add(a, b, width);
  case SpvOpISub: return subtract(a, b, width);
  case SpvOpIMul: return multiply(a, b, width);
  case SpvOpUDiv: return b.low ? (Range){a.low / b.high, a.high / b.low} : all;
  case SpvOpUMod: return !b.low ? all : a.high < b.low ? a : (Range){0, MIN(a.high, b.high - 1)};
  case SpvOpShiftRightLogical:
    return b.high < width ? (Range){a.low >> b.high, a.high >> b.low} : all;
  case SpvOpShiftLeftLogical:
    return b.high < width ? multiply(a, (Range){UINT64_C(1) << b.low, UINT64_C(1) << b.high}, width)
                          : all;
  case SpvOpLogicalAnd: return (Range){a.low & b.low, a.high & b.high};
  case SpvOpLogicalOr: return (Range){a.low | b.low, a.high | b.high};
  case SpvOpLogicalNot: return (Range){!a.high, !a.low};
  case SpvOpBitwiseAnd: return (Range){0, MIN(a.high, b.high)};
  case SpvOpBitwiseOr: return (Range){MAX(a.low, b.low), ones_up_to(a.high | b.high)};
  case SpvOpBitwiseXor: return (Range){0, ones_up_to(a.high | b.high)};
  case SpvOpBitCount: return (Range){0, width};
  case SpvOpBitcast:
  case SpvOpCopyObject:
  case SpvOpUConvert: return a.high <= all.high ? a : all;
  case SpvOpSelect:
    return a.low ? b : !a.high ? c : (Range){MIN(b.low, c.low), MAX(b.high, c.high)};
  case SpvOpExtInst:
    return op->ext_set == SPV_SET_GLSL ? of_glsl(node_literal(op, 0), operands, width) : all;
  default: return result_width == 1 ? compare(op->opcode, a, b, width) : all;
  }
}

static Range intersect(Range a, Range b) {
  Range both = {MAX(a.low, b.low), MIN(a.high, b.high)};
  return both.low <= both.high ? both : a;
}

static Range signed_where(uint32_t unsigned_comparison, Range left, Range right, uint32_t width) {
  Range narrowed = range_where(unsigned_comparison, with_sign_flipped(left, width),
                               with_sign_flipped(right, width), width);
  return intersect(left, with_sign_flipped(narrowed, width));
}

Range range_where(uint32_t comparison, Range left, Range right, uint32_t width) {
  switch (comparison) {
  case SpvOpIEqual: return intersect(left, right);
  case SpvOpINotEqual:
    if (!range_is_point(right) || range_is_point(left)) return left;
    return (Range){left.low + (left.low == right.low), left.high - (left.high == right.low)};
  case SpvOpULessThan: return right.high ? intersect(left, (Range){0, right.high - 1}) : left;
  case SpvOpULessThanEqual: return intersect(left, (Range){0, right.high});
  case SpvOpUGreaterThan: return intersect(left, (Range){right.low + 1, UINT64_MAX});
  case SpvOpUGreaterThanEqual: return intersect(left, (Range){right.low, UINT64_MAX});
  case SpvOpSLessThan: return signed_where(SpvOpULessThan, left, right, width);
  case SpvOpSLessThanEqual: return signed_where(SpvOpULessThanEqual, left, right, width);
  case SpvOpSGreaterThan: return signed_where(SpvOpUGreaterThan, left, right, width);
  case SpvOpSGreaterThanEqual: return signed_where(SpvOpUGreaterThanEqual, left, right, width);
  default: return left;
  }
}
