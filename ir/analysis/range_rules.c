// Interval arithmetic: the range of an op's result, given the ranges of its operands.
#include "ir/analysis/ranges.h"
#include "ir/support/bits.h"

#include <spirv/unified1/GLSL.std.450.h>

static const IntRange either_truth = {0, 1};

IntRange range_of_all(uint32_t width) {
  return (IntRange){0, truncate_bits(UINT64_MAX, width)};
}

// Ordered as unsigned numbers are, if all are on one side of zero.
static IntRange with_sign_flipped(IntRange range, uint32_t width) {
  uint64_t sign = UINT64_C(1) << (width - 1);
  return (range.low ^ range.high) & sign ? range_of_all(width)
                                         : (IntRange){range.low ^ sign, range.high ^ sign};
}

static IntRange is_less(IntRange a, IntRange b, bool or_equal) {
  return (IntRange){or_equal ? a.high <= b.low : a.high < b.low,
                    or_equal ? a.low <= b.high : a.low < b.high};
}

static IntRange compare(uint32_t opcode, IntRange a, IntRange b, uint32_t width) {
  bool may_meet = a.low <= b.high && b.low <= a.high,
       must_meet = may_meet && range_is_point(a) && range_is_point(b);
  switch (opcode) {
  case SpvOpLogicalEqual:
  case SpvOpIEqual: return (IntRange){must_meet, may_meet};
  case SpvOpLogicalNotEqual:
  case SpvOpINotEqual: return (IntRange){!may_meet, !must_meet};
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
static IntRange add(IntRange a, IntRange b, uint32_t width) {
  uint64_t greatest = range_of_all(width).high;
  if ((a.low > greatest - b.low) != (a.high > greatest - b.high)) return range_of_all(width);
  return (IntRange){truncate_bits(a.low + b.low, width), truncate_bits(a.high + b.high, width)};
}

static IntRange subtract(IntRange a, IntRange b, uint32_t width) {
  if ((a.low < b.high) != (a.high < b.low)) return range_of_all(width);
  return (IntRange){truncate_bits(a.low - b.high, width), truncate_bits(a.high - b.low, width)};
}

static IntRange multiply(IntRange a, IntRange b, uint32_t width) {
  bool overflows = b.high && a.high > range_of_all(width).high / b.high;
  return overflows ? range_of_all(width) : (IntRange){a.low * b.low, a.high * b.high};
}

static uint64_t ones_up_to(uint64_t number) {
  for (uint32_t shift = 1; shift < 64; shift *= 2) number |= number >> shift;
  return number;
}

static IntRange of_glsl(uint32_t number, const IntRange x[3], uint32_t width) {
  bool is_signed =
      number == GLSLstd450SMin || number == GLSLstd450SMax || number == GLSLstd450SClamp;
  IntRange a = x[0], b = x[1], c = x[2];
  if (is_signed)
    a = with_sign_flipped(a, width), b = with_sign_flipped(b, width),
    c = with_sign_flipped(c, width);
  IntRange result;
  switch (number) {
  case GLSLstd450UMin:
  case GLSLstd450SMin: result = (IntRange){MIN(a.low, b.low), MIN(a.high, b.high)}; break;
  case GLSLstd450UMax:
  case GLSLstd450SMax: result = (IntRange){MAX(a.low, b.low), MAX(a.high, b.high)}; break;
  case GLSLstd450UClamp:
  case GLSLstd450SClamp:
    if (b.high > c.low) return range_of_all(width);
    result = (IntRange){MIN(MAX(a.low, b.low), c.low), MIN(MAX(a.high, b.high), c.high)};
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

IntRange range_of_op(const Node *op, const IntRange operands[3], uint32_t width,
                     uint32_t result_width) {
  IntRange a = operands[0], b = operands[1], c = operands[2], all = range_of_all(result_width);
  bool are_nonnegative = range_is_nonnegative(a, width) && range_is_nonnegative(b, width);
  switch (are_nonnegative ? unsigned_twin(op->opcode) : op->opcode) {
  case SpvOpIAdd: return add(a, b, width);
  case SpvOpISub: return subtract(a, b, width);
  case SpvOpIMul: return multiply(a, b, width);
  case SpvOpUDiv: return b.low ? (IntRange){a.low / b.high, a.high / b.low} : all;
  case SpvOpUMod: return !b.low ? all : a.high < b.low ? a : (IntRange){0, MIN(a.high, b.high - 1)};
  case SpvOpShiftRightLogical:
    return b.high < width ? (IntRange){a.low >> b.high, a.high >> b.low} : all;
  case SpvOpShiftLeftLogical:
    return b.high < width
               ? multiply(a, (IntRange){UINT64_C(1) << b.low, UINT64_C(1) << b.high}, width)
               : all;
  case SpvOpLogicalAnd: return (IntRange){a.low & b.low, a.high & b.high};
  case SpvOpLogicalOr: return (IntRange){a.low | b.low, a.high | b.high};
  case SpvOpLogicalNot: return (IntRange){!a.high, !a.low};
  case SpvOpBitwiseAnd: return (IntRange){0, MIN(a.high, b.high)};
  case SpvOpBitwiseOr: return (IntRange){MAX(a.low, b.low), ones_up_to(a.high | b.high)};
  case SpvOpBitwiseXor: return (IntRange){0, ones_up_to(a.high | b.high)};
  case SpvOpBitCount: return (IntRange){0, width};
  case SpvOpBitcast:
  case SpvOpCopyObject:
  case SpvOpUConvert: return a.high <= all.high ? a : all;
  case SpvOpSelect:
    return a.low ? b : !a.high ? c : (IntRange){MIN(b.low, c.low), MAX(b.high, c.high)};
  case SpvOpExtInst:
    return op->ext_set == SPV_SET_GLSL ? of_glsl(node_literal(op, 0), operands, width) : all;
  default: return result_width == 1 ? compare(op->opcode, a, b, width) : all;
  }
}

static IntRange intersect(IntRange a, IntRange b) {
  IntRange both = {MAX(a.low, b.low), MIN(a.high, b.high)};
  return both.low <= both.high ? both : a;
}

static IntRange signed_where(uint32_t unsigned_comparison, IntRange left, IntRange right,
                             uint32_t width) {
  IntRange narrowed = range_where(unsigned_comparison, with_sign_flipped(left, width),
                                  with_sign_flipped(right, width), width);
  return intersect(left, with_sign_flipped(narrowed, width));
}

IntRange range_where(uint32_t comparison, IntRange left, IntRange right, uint32_t width) {
  switch (comparison) {
  case SpvOpIEqual: return intersect(left, right);
  case SpvOpINotEqual:
    if (!range_is_point(right) || range_is_point(left)) return left;
    return (IntRange){left.low + (left.low == right.low), left.high - (left.high == right.low)};
  case SpvOpULessThan: return right.high ? intersect(left, (IntRange){0, right.high - 1}) : left;
  case SpvOpULessThanEqual: return intersect(left, (IntRange){0, right.high});
  case SpvOpUGreaterThan: return intersect(left, (IntRange){right.low + 1, UINT64_MAX});
  case SpvOpUGreaterThanEqual: return intersect(left, (IntRange){right.low, UINT64_MAX});
  case SpvOpSLessThan: return signed_where(SpvOpULessThan, left, right, width);
  case SpvOpSLessThanEqual: return signed_where(SpvOpULessThanEqual, left, right, width);
  case SpvOpSGreaterThan: return signed_where(SpvOpUGreaterThan, left, right, width);
  case SpvOpSGreaterThanEqual: return signed_where(SpvOpUGreaterThanEqual, left, right, width);
  default: return left;
  }
}
