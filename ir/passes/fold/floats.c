// Evaluates operations on floats, where the result is exact or correctly rounded.
//
// All widths are computed as doubles. For +, -, *, / and sqrt, rounding that result again gives the
// correctly rounded float or half, since a double has over twice their precision. A NaN is never
// produced, as its bits are the device's choice.
#include "ir/core/constants.h"
#include "ir/passes/fold/scalars.h"
#include "ir/support/float_bits.h"

#include <math.h>
#include <spirv/unified1/GLSL.std.450.h>

static bool is_flushed(const ScalarOp *op, double number, uint32_t width) {
  double least_normal = width == 16 ? 0x1p-14 : width == 32 ? 0x1p-126 : 0x1p-1022;
  return (op->flushes_denormals & width) && number != 0 && fabs(number) < least_normal;
}

static bool give_exact(const ScalarOp *op, double number, uint64_t *result) {
  *result = float_encode(number, op->result_width);
  return !isnan(number) && !is_flushed(op, number, op->result_width);
}

static bool give_rounded(const ScalarOp *op, double number, uint64_t *result) {
  return !(op->rounds_to_zero & op->result_width) && give_exact(op, number, result);
}

static bool from_integer(const ScalarOp *op, uint64_t *result) {
  bool is_negative = op->opcode == SpvOpConvertSToF && op->bits[0] >> (op->width - 1);
  uint64_t magnitude = is_negative ? -sign_extend(op->bits[0], op->width) : op->bits[0];
  if (magnitude >> 53) return false; // it would be rounded twice
  return give_rounded(op, is_negative ? -(double)magnitude : (double)magnitude, result);
}

static bool to_integer(const ScalarOp *op, double number, uint64_t *result) {
  bool is_signed = op->opcode == SpvOpConvertFToS;
  double whole = trunc(number), limit = ldexp(1, (int)op->result_width - is_signed);
  if (!(whole < limit && whole >= (is_signed ? -limit : 0))) return false;
  *result = is_signed ? (uint64_t)(int64_t)whole : (uint64_t)whole;
  return true;
}

// The opcodes come in pairs, ordered before unordered.
static bool compare(uint32_t opcode, double a, double b) {
  bool is_unordered = (opcode - SpvOpFOrdEqual) % 2;
  if (isnan(a) || isnan(b)) return is_unordered;
  switch (opcode - is_unordered) {
  case SpvOpFOrdEqual: return a == b;
  case SpvOpFOrdNotEqual: return a != b;
  case SpvOpFOrdLessThan: return a < b;
  case SpvOpFOrdGreaterThan: return a > b;
  case SpvOpFOrdLessThanEqual: return a <= b;
  default: return a >= b;
  }
}

// Which of 0.0 and -0.0 is the lesser is left to the device.
static bool are_ordered(double a, double b) {
  return a != b || !signbit(a) == !signbit(b);
}

static bool evaluate_glsl(const ScalarOp *op, double a, double b, double c, uint64_t *result) {
  if (isnan(a) || isnan(b) || isnan(c)) return false;
  switch (op->glsl) {
  case GLSLstd450FAbs: return give_exact(op, fabs(a), result);
  case GLSLstd450FSign: return a != 0 && give_exact(op, copysign(1, a), result);
  case GLSLstd450Floor: return give_exact(op, floor(a), result);
  case GLSLstd450Ceil: return give_exact(op, ceil(a), result);
  case GLSLstd450Trunc: return give_exact(op, trunc(a), result);
  case GLSLstd450RoundEven: return give_exact(op, round_to_even(a), result);
  case GLSLstd450Round: return fabs(a - trunc(a)) != 0.5 && give_exact(op, round(a), result);
  case GLSLstd450Fract: return give_rounded(op, a - floor(a), result);
  case GLSLstd450Sqrt: return give_rounded(op, sqrt(a), result);
  case GLSLstd450Step: return give_exact(op, b < a ? 0 : 1, result);
  case GLSLstd450FMin:
  case GLSLstd450NMin: return are_ordered(a, b) && give_exact(op, MIN(a, b), result);
  case GLSLstd450FMax:
  case GLSLstd450NMax: return are_ordered(a, b) && give_exact(op, MAX(a, b), result);
  case GLSLstd450FClamp:
  case GLSLstd450NClamp:
    return b <= c && are_ordered(a, b) && are_ordered(MAX(a, b), c) &&
           give_exact(op, MIN(MAX(a, b), c), result);
  default: return false;
  }
}

bool evaluate_float(const ScalarOp *op, uint64_t *result) {
  if (op->opcode == SpvOpConvertSToF || op->opcode == SpvOpConvertUToF)
    return from_integer(op, result);
  double a = float_decode(op->bits[0], op->width), b = float_decode(op->bits[1], op->width),
         c = float_decode(op->bits[2], op->width);
  if (is_flushed(op, a, op->width) || is_flushed(op, b, op->width) || is_flushed(op, c, op->width))
    return false;
  if (op->opcode >= SpvOpFOrdEqual && op->opcode <= SpvOpFUnordGreaterThanEqual) {
    *result = compare(op->opcode, a, b);
    return true;
  }
  switch (op->opcode) {
  case SpvOpFNegate: return give_exact(op, -a, result);
  case SpvOpFAdd: return give_rounded(op, a + b, result);
  case SpvOpFSub: return give_rounded(op, a - b, result);
  case SpvOpVectorTimesScalar:
  case SpvOpFMul: return give_rounded(op, a * b, result);
  case SpvOpFDiv: return b != 0 && give_rounded(op, a / b, result);
  case SpvOpFConvert: return give_rounded(op, a, result);
  case SpvOpQuantizeToF16:
    return (a == 0 || fabs(a) >= 0x1p-14) && float_decode(float_encode(a, 16), 16) == a &&
           give_exact(op, a, result);
  case SpvOpConvertFToS:
  case SpvOpConvertFToU: return to_integer(op, a, result);
  case SpvOpIsNan: *result = (bool)isnan(a); return true;
  case SpvOpIsInf: *result = (bool)isinf(a); return true;
  case SpvOpExtInst: return evaluate_glsl(op, a, b, c, result);
  default: return false;
  }
}
