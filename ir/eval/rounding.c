// Evaluates ops that round in a given direction, or saturate.
//
// The host only ever rounds to nearest. Its result is then moved by one step if the true one, which
// the rounding error shows, lies on the wrong side of it.
#include "ir/eval/scalars.h"
#include "ir/support/bits.h"
#include "ir/support/float_bits.h"

#include <math.h>

// ---- To integers ----

static uint64_t greatest_integer(uint32_t width, bool is_signed) {
  return truncate_bits(UINT64_MAX, width) >> is_signed;
}

static Outcome saturate_integer(const ScalarOp *op, bool from_signed, bool to_signed,
                                uint64_t *result) {
  uint64_t greatest = greatest_integer(op->result_width, to_signed);
  uint64_t least = to_signed ? ~greatest : 0, extended = sign_extend(op->bits[0], op->width);
  if (from_signed && (int64_t)extended < 0)
    *result = (uint64_t)MAX((int64_t)extended, (int64_t)least);
  else
    *result = MIN(op->bits[0], greatest);
  return OUTCOME_EXACT;
}

static double round_whole(double number, SpvFPRoundingMode mode) {
  switch (mode) {
  case SpvFPRoundingModeRTE: return round_to_even(number);
  case SpvFPRoundingModeRTP: return ceil(number);
  case SpvFPRoundingModeRTN: return floor(number);
  default: return trunc(number);
  }
}

static Outcome to_integer(const ScalarOp *op, Rounding rounding, uint64_t *result) {
  double number = float_decode(op->bits[0], op->width);
  ScalarOp whole = *op;
  if (rounding.has_mode)
    whole.bits[0] = float_encode(round_whole(number, rounding.mode), op->width);
  Outcome outcome = evaluate_float(&whole, result);
  if (outcome != OUTCOME_UNDEFINED || !rounding.saturates) return outcome;
  bool is_signed = op->opcode == SpvOpConvertFToS;
  uint64_t greatest = greatest_integer(op->result_width, is_signed);
  *result = number > 0 ? greatest : number < 0 && is_signed ? ~greatest : 0;
  return OUTCOME_EXACT;
}

// ---- To floats ----

static double integer_error(const ScalarOp *op, double nearest) {
  bool is_negative = op->opcode == SpvOpConvertSToF && op->bits[0] >> (op->width - 1);
  uint64_t magnitude = is_negative ? -sign_extend(op->bits[0], op->width) : op->bits[0];
  if (fabs(nearest) >= 0x1p64) return -nearest;
  uint64_t rounded = (uint64_t)fabs(nearest);
  return magnitude == rounded ? 0 : (magnitude > rounded) != is_negative ? 1 : -1;
}

// Knuth's two-sum gives what the sum of two doubles loses.
static double sum_error(double a, double b, double nearest) {
  double sum = a + b, from_b = sum - a;
  return sum != nearest ? sum - nearest : (a - (sum - from_b)) + (b - from_b);
}

// A number with the sign of the true result less the nearest one. NaN or 0 if that is exact.
static double rounding_error(const ScalarOp *op, double nearest) {
  if (op->opcode == SpvOpConvertSToF || op->opcode == SpvOpConvertUToF)
    return integer_error(op, nearest);
  double a = float_decode(op->bits[0], op->width), b = float_decode(op->bits[1], op->width);
  bool is_by_zero = op->opcode == SpvOpFDiv && b == 0;
  if (isinf(nearest)) return isfinite(a) && isfinite(b) && !is_by_zero ? -nearest : 0;
  switch (op->opcode) {
  case SpvOpFAdd: return sum_error(a, b, nearest);
  case SpvOpFSub: return sum_error(a, -b, nearest);
  case SpvOpFMul: return fused_multiply_add(a, b, -nearest, 64);
  case SpvOpFDiv: return copysign(1, b) * fused_multiply_add(-nearest, b, a, 64);
  default: return a - nearest;
  }
}

static Outcome to_float(const ScalarOp *op, SpvFPRoundingMode mode, uint64_t *result) {
  evaluate_float(op, result);
  double nearest = float_decode(*result, op->result_width), error = rounding_error(op, nearest);
  bool is_negative = signbit(nearest);
  bool goes_up = mode == SpvFPRoundingModeRTP || (mode == SpvFPRoundingModeRTZ && is_negative);
  if (mode != SpvFPRoundingModeRTE && (goes_up ? isgreater(error, 0) : isless(error, 0)))
    *result += goes_up != is_negative ? 1 : UINT64_MAX; // neighbours differ by one in their bits
  return OUTCOME_ONE_OF;
}

Outcome evaluate_rounded(const ScalarOp *op, Rounding rounding, uint64_t *result) {
  bool is_signed = op->opcode == SpvOpSConvert;
  switch (op->opcode) {
  case SpvOpSatConvertSToU: return saturate_integer(op, true, false, result);
  case SpvOpSatConvertUToS: return saturate_integer(op, false, true, result);
  case SpvOpSConvert:
  case SpvOpUConvert:
    return rounding.saturates ? saturate_integer(op, is_signed, is_signed, result)
                              : OUTCOME_UNKNOWN;
  case SpvOpConvertFToS:
  case SpvOpConvertFToU: return to_integer(op, rounding, result);
  case SpvOpConvertSToF:
  case SpvOpConvertUToF:
  case SpvOpFConvert:
  case SpvOpFAdd:
  case SpvOpFSub:
  case SpvOpFMul:
  case SpvOpFDiv: return rounding.has_mode ? to_float(op, rounding.mode, result) : OUTCOME_UNKNOWN;
  default: return OUTCOME_UNKNOWN;
  }
}
