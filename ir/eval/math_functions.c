// Evaluates the float ops of the core and of GLSL.std.450 that are never folded.
#include "ir/eval/scalars.h"
#include "ir/support/bits.h"
#include "ir/support/float_bits.h"

#include <math.h>
#include <spirv/unified1/GLSL.std.450.h>

enum { BEYOND_ANY_EXPONENT = 4096 };

Outcome give_approximate(const ScalarOp *op, double number, uint64_t *result) {
  *result = float_encode(isnan(number) ? (double)NAN : number, op->result_width);
  return OUTCOME_ONE_OF;
}

double scale_by_second_operand(const ScalarOp *op, double x) {
  int64_t exponent = (int64_t)sign_extend(op->bits[1], op->second_width);
  return ldexp(x, (int)MAX(MIN(exponent, BEYOND_ANY_EXPONENT), -BEYOND_ANY_EXPONENT));
}

static Outcome give_unless(bool is_poison, const ScalarOp *op, double number, uint64_t *result) {
  return is_poison ? OUTCOME_POISON : give_approximate(op, number, result);
}

static Outcome give_flag(bool truth, uint64_t *result) {
  *result = truth;
  return OUTCOME_EXACT;
}

static Outcome smooth_step(const ScalarOp *op, double low, double high, double x,
                           uint64_t *result) {
  if (isgreaterequal(low, high)) return OUTCOME_POISON;
  double t = (x - low) / (high - low);
  t = t < 0 ? 0 : t > 1 ? 1 : t;
  return give_approximate(op, t * t * (3 - 2 * t), result);
}

static Outcome evaluate_glsl(const ScalarOp *op, double a, double b, double c, uint64_t *result) {
  switch (op->glsl) {
  case GLSLstd450Radians: return give_approximate(op, a * (PI / 180), result);
  case GLSLstd450Degrees: return give_approximate(op, a * (180 / PI), result);
  case GLSLstd450Sin: return give_approximate(op, sin(a), result);
  case GLSLstd450Cos: return give_approximate(op, cos(a), result);
  case GLSLstd450Tan: return give_approximate(op, tan(a), result);
  case GLSLstd450Asin: return give_unless(fabs(a) > 1, op, asin(a), result);
  case GLSLstd450Acos: return give_unless(fabs(a) > 1, op, acos(a), result);
  case GLSLstd450Atan: return give_approximate(op, atan(a), result);
  case GLSLstd450Sinh: return give_approximate(op, sinh(a), result);
  case GLSLstd450Cosh: return give_approximate(op, cosh(a), result);
  case GLSLstd450Tanh: return give_approximate(op, tanh(a), result);
  case GLSLstd450Asinh: return give_approximate(op, asinh(a), result);
  case GLSLstd450Acosh: return give_unless(a < 1, op, acosh(a), result);
  case GLSLstd450Atanh: return give_unless(fabs(a) >= 1, op, atanh(a), result);
  case GLSLstd450Atan2: return give_unless(a == 0 && b == 0, op, atan2(a, b), result);
  case GLSLstd450Pow: return give_unless(a < 0 || (a == 0 && b <= 0), op, pow(a, b), result);
  case GLSLstd450Exp: return give_approximate(op, exp(a), result);
  case GLSLstd450Exp2: return give_approximate(op, exp2(a), result);
  case GLSLstd450Log: return give_unless(a <= 0, op, log(a), result);
  case GLSLstd450Log2: return give_unless(a <= 0, op, log2(a), result);
  case GLSLstd450InverseSqrt: return give_unless(a <= 0, op, 1 / sqrt(a), result);
  case GLSLstd450FMix: return give_approximate(op, a * (1 - c) + b * c, result);
  case GLSLstd450SmoothStep: return smooth_step(op, a, b, c, result);
  case GLSLstd450Fma: return give_approximate(op, fused_multiply_add(a, b, c, op->width), result);
  case GLSLstd450Ldexp: return give_approximate(op, scale_by_second_operand(op, a), result);
  default: return OUTCOME_UNKNOWN;
  }
}

// The remainder that has the sign of the divisor.
static double modulo(double a, double b) {
  double remainder = fmod(a, b);
  return remainder != 0 && (remainder < 0) != (b < 0) ? remainder + b : remainder;
}

static bool is_normal(double number, uint32_t width) {
  return isfinite(number) && fabs(number) >= (width == 16   ? 0x1p-14
                                              : width == 32 ? 0x1p-126
                                                            : 0x1p-1022);
}

Outcome evaluate_math(const ScalarOp *op, uint64_t *result) {
  double a = float_decode(op->bits[0], op->width), b = float_decode(op->bits[1], op->width);
  double c = float_decode(op->bits[2], op->width);
  switch (op->opcode) {
  case SpvOpFRem: return give_unless(b == 0, op, fmod(a, b), result);
  case SpvOpFMod: return give_unless(b == 0, op, modulo(a, b), result);
  case OP_FMA: return give_approximate(op, fused_multiply_add(a, b, c, op->width), result);
  case SpvOpIsFinite: return give_flag(isfinite(a), result);
  case SpvOpIsNormal: return give_flag(is_normal(a, op->width), result);
  case SpvOpSignBitSet: return give_flag(op->bits[0] >> (op->width - 1), result);
  case SpvOpLessOrGreater: return give_flag(islessgreater(a, b), result);
  case SpvOpOrdered: return give_flag(!isunordered(a, b), result);
  case SpvOpUnordered: return give_flag(isunordered(a, b), result);
  case SpvOpExtInst: return evaluate_glsl(op, a, b, c, result);
  default: return OUTCOME_UNKNOWN;
  }
}
