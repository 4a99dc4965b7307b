// Conversions that saturate or name their rounding, in ops that do neither.
#include "ir/passes/legalize/expressions.h"
#include "ir/passes/legalize/kernels/kernels.h"
#include "ir/support/float_bits.h"

#include <math.h>

enum { NO_MODE = SpvFPRoundingModeMax };

static uint32_t rounding_of(const Module *m, const Node *op) {
  Words mode;
  return value_decoration(m, op->result, SpvDecorationFPRoundingMode, &mode) ? mode.at[0] : NO_MODE;
}

static bool saturates(const Module *m, const Node *op) {
  return op->opcode == SpvOpSatConvertSToU || op->opcode == SpvOpSatConvertUToS ||
         value_decoration(m, op->result, SpvDecorationSaturatedConversion, NULL);
}

bool op_is_special_conversion(const Module *m, const Node *op) {
  return op->kind == NODE_OP && op->arg_count == 1 &&
         (saturates(m, op) || rounding_of(m, op) != NO_MODE);
}

// The value, or the bound if it compares so with that.
static Value build_bounded(Builder *b, uint32_t comparison, Value value, uint64_t bound) {
  Value limit = const_scalar(b->m, type_of(b->m, value), bound);
  return build_select(b, build_test(b, comparison, value, limit), limit, value);
}

static Value integer_to_integer(Builder *b, Value type, Value x, bool from_signed, bool to_signed) {
  uint32_t from_bits = type_width(b->m, type_of(b->m, x)) - from_signed;
  uint32_t to_bits = type_width(b->m, type) - to_signed;
  uint64_t largest = truncate_bits(UINT64_MAX, to_bits);
  if (from_signed && (!to_signed || to_bits < from_bits))
    x = build_bounded(b, SpvOpSLessThan, x, to_signed ? ~largest : 0);
  if (to_bits < from_bits)
    x = build_bounded(b, from_signed ? SpvOpSGreaterThan : SpvOpUGreaterThan, x, largest);
  return build_resize(b, type, x, from_signed);
}

static Value float_constant(Module *m, Value type, double number) {
  return const_scalar(m, type, float_encode(number, type_width(m, type)));
}

// Only a number that fits is converted, since any other would be undefined.
static Value saturate_float(Builder *b, uint32_t opcode, Value type, Value x) {
  Module *m = b->m;
  bool is_signed = opcode == SpvOpConvertFToS;
  uint32_t bits = type_width(m, type) - is_signed;
  Value from = type_of(m, x), end = float_constant(m, from, ldexp(1, (int)bits));
  Value start = float_constant(m, from, is_signed ? -ldexp(1, (int)bits) : 0);
  Value is_high = build_test(b, SpvOpFOrdGreaterThanEqual, x, end);
  Value is_low = build_test(b, SpvOpFOrdLessThanEqual, x, start);
  Value fits = build_test(b, SpvOpLogicalAnd, build_test(b, SpvOpFOrdLessThan, x, end),
                          build_test(b, SpvOpFOrdGreaterThan, x, start));
  Value inside =
      build_folded(b, opcode, type, VALUES(build_select(b, fits, x, float_constant(m, from, 0))));
  uint64_t largest = truncate_bits(UINT64_MAX, bits);
  inside = build_select(b, is_low, const_scalar(m, type, is_signed ? ~largest : 0), inside);
  return build_select(b, is_high, const_scalar(m, type, largest), inside);
}

static Value float_to_integer(Builder *b, Value glsl, const Node *op, Value type, Value x) {
  uint32_t mode = rounding_of(b->m, op);
  const char *rounding = mode == SpvFPRoundingModeRTE   ? "RoundEven"
                         : mode == SpvFPRoundingModeRTP ? "Ceil"
                         : mode == SpvFPRoundingModeRTN ? "Floor"
                                                        : NULL;
  if (rounding) x = build_recipe(b, glsl, rounding, type_of(b->m, x), VALUES(x));
  return saturates(b->m, op) ? saturate_float(b, op->opcode, type, x)
                             : build_folded(b, op->opcode, type, VALUES(x));
}

// Converts to the nearest float, converts back to see on which side that lies, and then steps to
// its neighbour if it is the wrong one.
static Value to_float(Builder *b, Value glsl, const Node *op, Value type, Value x) {
  Module *m = b->m;
  uint32_t mode = rounding_of(m, op);
  Value nearest = build_folded(b, op->opcode, type, VALUES(x)), from = type_of(m, x), back,
        is_above;
  if (mode == SpvFPRoundingModeRTE || mode == NO_MODE) return nearest;
  uint32_t less = SpvOpFOrdLessThan;
  if (op->opcode == SpvOpFConvert) {
    back = build_folded(b, SpvOpFConvert, from, VALUES(nearest));
    is_above = build_test(b, less, x, back);
  } else {
    bool is_signed = op->opcode == SpvOpConvertSToF;
    less = is_signed ? SpvOpSLessThan : SpvOpULessThan;
    back = saturate_float(b, is_signed ? SpvOpConvertFToS : SpvOpConvertFToU, from, nearest);
    Value end = float_constant(m, type, ldexp(1, (int)(type_width(m, from) - is_signed)));
    is_above = build_test(b, SpvOpLogicalOr, build_test(b, less, x, back),
                          build_test(b, SpvOpFOrdGreaterThanEqual, nearest, end));
  }
  Value is_below = build_test(b, less, back, x);
  Value up = build_recipe(b, glsl, "nextafter a inf", type, VALUES(nearest));
  Value down = build_recipe(b, glsl, "nextafter a FNegate inf", type, VALUES(nearest));
  up = build_select(b, is_below, up, nearest);
  down = build_select(b, is_above, down, nearest);
  if (mode != SpvFPRoundingModeRTZ) return mode == SpvFPRoundingModeRTP ? up : down;
  return build_select(b, build_test(b, SpvOpFOrdLessThan, nearest, float_constant(m, type, 0)), up,
                      down);
}

Value build_conversion(Builder *b, Value glsl, const Node *op, Value type, Value operand) {
  Shape from, to;
  if (!type_shape(b->m, type_of(b->m, operand), &from) || !type_shape(b->m, type, &to) ||
      from.width < 8 || to.width < 8)
    return NO_VALUE;
  bool from_float = from.opcode == SpvOpTypeFloat, to_floats = to.opcode == SpvOpTypeFloat;
  switch (op->opcode) {
  case SpvOpUConvert: return integer_to_integer(b, type, operand, false, false);
  case SpvOpSConvert: return integer_to_integer(b, type, operand, true, true);
  case SpvOpSatConvertSToU: return integer_to_integer(b, type, operand, true, false);
  case SpvOpSatConvertUToS: return integer_to_integer(b, type, operand, false, true);
  case SpvOpConvertFToU:
  case SpvOpConvertFToS:
    return from_float ? float_to_integer(b, glsl, op, type, operand) : NO_VALUE;
  case SpvOpConvertUToF:
  case SpvOpConvertSToF:
  case SpvOpFConvert: return to_floats ? to_float(b, glsl, op, type, operand) : NO_VALUE;
  default: return NO_VALUE;
  }
}
