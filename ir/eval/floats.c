// Evaluates operations on floats.
//
// All widths are computed as doubles. For +, -, *, / and sqrt, rounding that result again gives the
// correctly rounded float or half, since a double has over twice their precision.
#include "ir/eval/scalars.h"
#include "ir/support/bits.h"
#include "ir/support/float_bits.h"

#include <math.h>
#include <spirv/unified1/GLSL.std.450.h>

// Below this, the rounding error of a double may itself be too small to show.
#define LEAST_WITH_EXACT_ERROR 0x1p-900

static bool may_be_flushed(const ScalarOp *op, double number, uint32_t width) {
  double least_normal = width == 16 ? 0x1p-14 : width == 32 ? 0x1p-126 : 0x1p-1022;
  return (op->modes.may_flush & width) && number != 0 && fabs(number) < least_normal;
}

// `is_certain` is false where a device may choose another number.
static Outcome give_if(bool is_certain, const ScalarOp *op, double number, uint64_t *result) {
  *result = float_encode(isnan(number) ? (double)NAN : number, op->result_width);
  return is_certain && !isnan(number) && !may_be_flushed(op, number, op->result_width)
             ? OUTCOME_EXACT
             : OUTCOME_ONE_OF;
}

static Outcome give(const ScalarOp *op, double number, uint64_t *result) {
  return give_if(true, op, number, result);
}

// `is_exact` says that the double is the true result. If it fits the type too, no mode can matter.
static Outcome give_rounded(const ScalarOp *op, double number, bool is_exact, uint64_t *result) {
  uint32_t width = op->result_width;
  bool is_certain = !(op->modes.may_round_otherwise & width) ||
                    (is_exact && float_decode(float_encode(number, width), width) == number);
  return give_if(is_certain, op, number, result);
}

// When rounding downward, a sum of opposites is -0.0.
static Outcome give_sum(const ScalarOp *op, double a, double b, uint64_t *result) {
  double sum = a + b;
  bool is_exact = sum == 0 ? !signbit(a) == !signbit(b) : sum - a == b && sum - b == a;
  return give_rounded(op, sum, is_exact, result);
}

// Whether a * b is `product` with no rounding.
static bool is_product(double a, double b, double product) {
  if (product == 0) return a == 0 || b == 0;
  return fabs(product) >= LEAST_WITH_EXACT_ERROR && fused_multiply_add(a, b, -product, 64) == 0;
}

static Outcome give_quotient(const ScalarOp *op, double a, double b, uint64_t *result) {
  if (b == 0) return give_if(false, op, a * copysign(INFINITY, b), result);
  return give_rounded(op, a / b, is_product(a / b, b, a), result);
}

// A double keeps 53 bits. Those below are gathered in its last one, so that it rounds to a narrower
// type as the whole number would.
static Outcome from_integer(const ScalarOp *op, uint64_t *result) {
  bool is_negative = op->opcode == SpvOpConvertSToF && op->bits[0] >> (op->width - 1);
  uint64_t magnitude = is_negative ? -sign_extend(op->bits[0], op->width) : op->bits[0];
  const uint64_t low_bits = (1 << 11) - 1;
  bool is_exact = !(magnitude >> 53) || !(magnitude & low_bits);
  if (!is_exact && op->result_width < 64) magnitude = (magnitude & ~low_bits) | (low_bits + 1);
  return give_rounded(op, is_negative ? -(double)magnitude : (double)magnitude, is_exact, result);
}

static Outcome to_integer(const ScalarOp *op, double number, uint64_t *result) {
  bool is_signed = op->opcode == SpvOpConvertFToS;
  double whole = trunc(number), limit = ldexp(1, (int)op->result_width - is_signed);
  if (!(whole < limit && whole >= (is_signed ? -limit : 0))) return OUTCOME_UNDEFINED;
  *result = is_signed ? (uint64_t)(int64_t)whole : (uint64_t)whole;
  return OUTCOME_EXACT;
}

// The rounding is the device's choice, and a denormal half becomes a zero of either sign.
static Outcome quantize(const ScalarOp *op, double number, uint64_t *result) {
  double half =
      fabs(number) < 0x1p-14 ? copysign(0, number) : float_decode(float_encode(number, 16), 16);
  return give_if(half == number, op, half, result);
}

static Outcome give_truth(bool truth, uint64_t *result) {
  *result = truth;
  return OUTCOME_EXACT;
}

static Outcome compare(uint32_t opcode, double a, double b, uint64_t *result) {
  switch (opcode) {
  case SpvOpFOrdEqual: return give_truth(a == b, result);
  case SpvOpFOrdNotEqual: return give_truth(islessgreater(a, b), result);
  case SpvOpFOrdLessThan: return give_truth(isless(a, b), result);
  case SpvOpFOrdLessThanEqual: return give_truth(islessequal(a, b), result);
  case SpvOpFOrdGreaterThan: return give_truth(isgreater(a, b), result);
  case SpvOpFOrdGreaterThanEqual: return give_truth(isgreaterequal(a, b), result);
  case SpvOpFUnordEqual: return give_truth(!islessgreater(a, b), result);
  case SpvOpFUnordNotEqual: return give_truth(a != b, result);
  case SpvOpFUnordLessThan: return give_truth(!isgreaterequal(a, b), result);
  case SpvOpFUnordLessThanEqual: return give_truth(!isgreater(a, b), result);
  case SpvOpFUnordGreaterThan: return give_truth(!islessequal(a, b), result);
  case SpvOpFUnordGreaterThanEqual: return give_truth(!isless(a, b), result);
  default: return OUTCOME_UNKNOWN;
  }
}

// Which of 0.0 and -0.0 is the lesser is left to the device, and so is what a NaN does.
static bool are_ordered(double a, double b) {
  return islessgreater(a, b) || (a == b && !signbit(a) == !signbit(b));
}

// These two pass over a NaN. Unlike fmin() and fmax(), they choose the same zero on every host.
static double lesser(double a, double b) {
  return isless(b, a) || isnan(a) ? b : a;
}

static double greater(double a, double b) {
  return isless(a, b) || isnan(a) ? b : a;
}

static Outcome clamp(const ScalarOp *op, double x, double low, double high, uint64_t *result) {
  if (isgreater(low, high)) return OUTCOME_POISON;
  bool is_certain = are_ordered(x, low) && are_ordered(greater(x, low), high);
  return give_if(is_certain, op, lesser(greater(x, low), high), result);
}

static Outcome evaluate_glsl(const ScalarOp *op, double a, double b, double c, uint64_t *result) {
  switch (op->glsl) {
  case GLSLstd450FAbs: return give(op, fabs(a), result);
  case GLSLstd450FSign:
    return give_if(islessgreater(a, 0), op, islessgreater(a, 0) ? copysign(1, a) : 0, result);
  case GLSLstd450Floor: return give(op, floor(a), result);
  case GLSLstd450Ceil: return give(op, ceil(a), result);
  case GLSLstd450Trunc: return give(op, trunc(a), result);
  case GLSLstd450RoundEven: return give(op, round_to_even(a), result);
  case GLSLstd450Round: return give_if(fabs(a - trunc(a)) != 0.5, op, round_to_even(a), result);
  case GLSLstd450Fract: return give_sum(op, a, -floor(a), result);
  case GLSLstd450Sqrt:
    return a < 0 ? OUTCOME_POISON
                 : give_rounded(op, sqrt(a), is_product(sqrt(a), sqrt(a), a), result);
  case GLSLstd450Step: return give_if(!isunordered(a, b), op, isless(b, a) ? 0 : 1, result);
  case GLSLstd450FMin:
  case GLSLstd450NMin: return give_if(are_ordered(a, b), op, lesser(a, b), result);
  case GLSLstd450FMax:
  case GLSLstd450NMax: return give_if(are_ordered(a, b), op, greater(a, b), result);
  case GLSLstd450FClamp:
  case GLSLstd450NClamp: return clamp(op, a, b, c, result);
  default: return OUTCOME_UNKNOWN;
  }
}

static Outcome evaluate_on(const ScalarOp *op, double a, double b, double c, uint64_t *result) {
  switch (op->opcode) {
  case SpvOpFNegate: return give(op, -a, result);
  case SpvOpFAdd: return give_sum(op, a, b, result);
  case SpvOpFSub: return give_sum(op, a, -b, result);
  case SpvOpVectorTimesScalar:
  case SpvOpFMul: return give_rounded(op, a * b, is_product(a, b, a * b), result);
  case SpvOpFDiv: return give_quotient(op, a, b, result);
  case SpvOpFConvert: return give_rounded(op, a, true, result);
  case SpvOpQuantizeToF16: return quantize(op, a, result);
  case SpvOpConvertFToS:
  case SpvOpConvertFToU: return to_integer(op, a, result);
  case SpvOpIsNan: return give_truth(isnan(a), result);
  case SpvOpIsInf: return give_truth(isinf(a), result);
  case SpvOpExtInst: return evaluate_glsl(op, a, b, c, result);
  default: return compare(op->opcode, a, b, result);
  }
}

Outcome evaluate_float(const ScalarOp *op, uint64_t *result) {
  if (op->opcode == SpvOpConvertSToF || op->opcode == SpvOpConvertUToF)
    return from_integer(op, result);
  double operands[3];
  bool is_certain = true;
  for (size_t i = 0; i < LENGTH(operands); i++) {
    operands[i] = float_decode(op->bits[i], op->width);
    is_certain &= !may_be_flushed(op, operands[i], op->width);
  }
  Outcome outcome = evaluate_on(op, operands[0], operands[1], operands[2], result);
  return outcome == OUTCOME_EXACT && !is_certain ? OUTCOME_ONE_OF : outcome;
}
