// Every op that ir/eval evaluates, and the table's mirrors and opposites, against scalar_model.h.
#include "ir/eval/scalars.h"
#include "scalar_model.h"

#include <fenv.h>
#include <inttypes.h>
#include <setjmp.h>
#include <stdarg.h>

#include <cmocka.h>

static const uint32_t float_widths[] = {16, 32, 64};

static const SpvEntry *entry_of(uint32_t op) {
  return op < GLSL_OPS ? spv_find_opcode(op)
                       : spv_find_number(&spv_sets[SPV_SET_GLSL].instructions, op - GLSL_OPS);
}

#define FOR_OPS(op)                                                                                \
  for (uint32_t op = 0; op < GLSL_OPS + GLSLstd450Count; op++)                                     \
    if (entry_of(op))

static ScalarOp scalar_op(uint32_t op, uint32_t width, uint32_t result_width) {
  return (ScalarOp){.opcode = op < GLSL_OPS ? op : SpvOpExtInst,
                    .glsl = op < GLSL_OPS ? 0 : op - GLSL_OPS,
                    .width = width,
                    .result_width = result_width};
}

static bool has_model(uint32_t op) {
  return operand_class(op) != FLOAT || model_float(op, 32, (uint64_t[3]){0}).state != NO_MODEL;
}

static void expect(bool holds, const ScalarOp *op, const char *what) {
  if (holds) return;
  fail_msg("%s at %u bits on %#" PRIx64 ", %#" PRIx64 ", %#" PRIx64 ": %s",
           entry_of(op->glsl ? GLSL_OPS + op->glsl : op->opcode)->name, op->width, op->bits[0],
           op->bits[1], op->bits[2], what);
}

static Outcome expect_as_model(const ScalarOp *op, Scalar model, bool gives_float) {
  uint64_t bits = 0;
  Outcome outcome = evaluate_scalar(op, &bits);
  expect((outcome == OUTCOME_POISON) == (model.state == POISON), op, "poison");
  expect((outcome == OUTCOME_UNDEFINED) == (model.state == UNDEFINED), op, "undefined");
  expect(outcome != OUTCOME_UNKNOWN, op, "not evaluated");
  if (outcome == OUTCOME_EXACT) expect(bits == model.bits, op, "wrong bits");
  if (outcome == OUTCOME_EXACT && gives_float)
    expect(!isnan(number_of(bits, op->result_width)), op, "a NaN's bits are not certain");
  return outcome;
}

static void whatever_folds_has_a_model(void **unused) {
  (void)unused;
  FOR_OPS (op) {
    bool is_conversion = op == SpvOpFConvert || op == SpvOpConvertSToF || op == SpvOpConvertUToF;
    ScalarOp call = scalar_op(op, 32, 32);
    for (int i = 0; i < MAX_SCALAR_OPERANDS; i++) call.bits[i] = rounded(1, 32).bits;
    if (evaluate_scalar(&call, &(uint64_t){0}) == OUTCOME_EXACT)
      expect(has_model(op) || is_conversion, &call, "has no model");
  }
}

// How many values an operand takes: all 256, but a bit field's offset and count go just past 8.
static uint32_t range_of(uint32_t op, uint32_t index) {
  uint32_t count = entry_of(op)->leading_ids;
  bool is_field = op >= SpvOpBitFieldInsert && op <= SpvOpBitFieldUExtract;
  if (index >= count) return 1;
  if (operand_class(op) == BOOL || (op == SpvOpSelect && !index)) return 2;
  return is_field && index + 2 >= count ? 10 : 256;
}

static void check_integer_op(uint32_t op) {
  bool converts = op == SpvOpUConvert || op == SpvOpSConvert;
  ScalarOp call = scalar_op(op, operand_class(op) == BOOL ? 1 : 8,
                            converts                   ? 16
                            : result_class(op) == BOOL ? 1
                                                       : 8);
  const uint64_t ranges[] = {range_of(op, 0), range_of(op, 1), range_of(op, 2), range_of(op, 3)};
  uint64_t *bits = call.bits;
  for (int carry = 0; carry < MAX_SCALAR_OPERANDS;) {
    Scalar model = model_integer(op, (int)bits[0], (int)bits[1], (int)bits[2], (int)bits[3]);
    expect(expect_as_model(&call, model, false) != OUTCOME_ONE_OF, &call, "not certain");
    for (carry = 0; carry < MAX_SCALAR_OPERANDS && ++bits[carry] == ranges[carry]; carry++)
      bits[carry] = 0;
  }
}

static void integer_ops_are_right_for_all_bytes(void **unused) {
  (void)unused;
  FOR_OPS (op) {
    if (operand_class(op) != FLOAT) check_integer_op(op);
  }
}

static bool is_denormal(uint64_t bits, uint32_t width) {
  double number = fabs(number_of(bits, width));
  return number > 0 && number < (width == 16 ? 0x1p-14 : width == 32 ? 0x1p-126 : 0x1p-1022);
}

// What is certain although the modes are unknown must be what each of them gives.
static void check_under_all_modes(uint32_t op, ScalarOp call) {
  static const int directions[] = {FE_UPWARD, FE_DOWNWARD, FE_TOWARDZERO};
  call.modes = (FloatModes){16 | 32 | 64, 16 | 32 | 64};
  uint64_t bits = 0;
  if (evaluate_scalar(&call, &bits) != OUTCOME_EXACT) return;
  for (int i = 0; i < 3; i++)
    expect(!is_denormal(call.bits[i], call.width), &call, "may be flushed");
  if (result_class(op) == FLOAT) expect(!is_denormal(bits, call.width), &call, "may be flushed");
  for (size_t i = 0; i < LENGTH(directions); i++) {
    fesetround(directions[i]);
    Scalar model = model_float(op, call.width, call.bits);
    fesetround(FE_TONEAREST);
    expect(model.bits == bits, &call, "depends on the rounding mode");
  }
}

static void check_float_op(uint32_t op, uint32_t width) {
  Class result = result_class(op);
  ScalarOp call = scalar_op(op, width, result == FLOAT ? width : result == INT ? 8 : 1);
  uint32_t count = entry_of(op)->leading_ids, cases = 1, certain = 0;
  for (uint32_t i = 0; i < count; i++) cases *= EDGE_VALUES;
  for (uint32_t number = 0; number < cases; number++) {
    for (uint32_t i = 0, rest = number; i < count; i++, rest /= EDGE_VALUES)
      call.bits[i] = edge_value(rest % EDGE_VALUES, width);
    certain +=
        expect_as_model(&call, model_float(op, width, call.bits), result == FLOAT) == OUTCOME_EXACT;
    check_under_all_modes(op, call);
  }
  expect(certain > cases / 4, &call, "is seldom evaluated");
}

static void float_ops_are_right_on_edge_values(void **unused) {
  (void)unused;
  FOR_OPS (op) {
    for (size_t i = 0; i < LENGTH(float_widths) && operand_class(op) == FLOAT && has_model(op); i++)
      check_float_op(op, float_widths[i]);
  }
}

static Outcome outcome_of(uint32_t op, double a, double b, double c) {
  ScalarOp call = scalar_op(op, 32, 32);
  const double operands[] = {a, b, c};
  for (int i = 0; i < 3; i++) call.bits[i] = rounded(operands[i], 32).bits;
  return evaluate_scalar(&call, &(uint64_t){0});
}

static void a_choice_of_the_device_is_not_certain(void **unused) {
  (void)unused;
  assert_int_equal(outcome_of(GLSL_OP(Round), 2.5, 0, 0), OUTCOME_ONE_OF);
  assert_int_equal(outcome_of(GLSL_OP(FSign), -0.0, 0, 0), OUTCOME_ONE_OF);
  assert_int_equal(outcome_of(GLSL_OP(FMin), -0.0, 0, 0), OUTCOME_ONE_OF);
  assert_int_equal(outcome_of(GLSL_OP(FMax), NAN, 1, 0), OUTCOME_ONE_OF);
  assert_int_equal(outcome_of(GLSL_OP(FClamp), -0.0, 0, 1), OUTCOME_ONE_OF);
  assert_int_equal(outcome_of(GLSL_OP(FClamp), -0.0, -1, 0), OUTCOME_ONE_OF);
  assert_int_equal(outcome_of(GLSL_OP(Step), NAN, 1, 0), OUTCOME_ONE_OF);
  assert_int_equal(outcome_of(SpvOpFDiv, 1, 0, 0), OUTCOME_ONE_OF);
  assert_int_equal(outcome_of(SpvOpQuantizeToF16, 0.1, 0, 0), OUTCOME_ONE_OF);
}

static void check_conversions_to(uint32_t width) {
  static const uint64_t integers[] = {0,
                                      1,
                                      2049,
                                      65520,
                                      0x1000001,
                                      0x1000003,
                                      0x8000008000000001,
                                      0x20000000000001,
                                      0x4000004000000001,
                                      INT64_MAX,
                                      UINT64_MAX};
  for (size_t i = 0; i < LENGTH(integers) * 2; i++) {
    ScalarOp call = scalar_op(i % 2 ? SpvOpConvertSToF : SpvOpConvertUToF, 64, width);
    uint64_t bits = call.bits[0] = integers[i / 2];
    double single = i % 2 ? (float)(int64_t)bits : (float)bits;
    double number = width < 64 ? single : i % 2 ? (double)(int64_t)bits : (double)bits;
    assert_int_equal(expect_as_model(&call, rounded(number, width), true), OUTCOME_EXACT);
  }
  for (uint32_t i = 0; i < LENGTH(float_widths) * EDGE_VALUES; i++) {
    ScalarOp call = scalar_op(SpvOpFConvert, float_widths[i / EDGE_VALUES], width);
    call.bits[0] = edge_value(i % EDGE_VALUES, call.width);
    double number = number_of(call.bits[0], call.width);
    expect_as_model(&call, rounded(number, width), true);
    call.modes.may_round_otherwise = width;
    bool fits = number_of(rounded(number, width).bits, width) == number;
    expect((evaluate_scalar(&call, &(uint64_t){0}) == OUTCOME_EXACT) == fits, &call, "rounds");
  }
}

static void conversions_to_floats_round_once(void **unused) {
  (void)unused;
  for (size_t i = 0; i < LENGTH(float_widths); i++) check_conversions_to(float_widths[i]);
}

static uint64_t apply(uint32_t op, uint32_t a, uint32_t b) {
  Class class = operand_class(op);
  if (class != FLOAT)
    return model_integer(op, (int)(class == BOOL ? a % 2 : a), (int)(class == BOOL ? b % 2 : b), 0,
                         0)
        .bits;
  uint64_t bits =
      model_float(op, 32,
                  (uint64_t[3]){edge_value(a % EDGE_VALUES, 32), edge_value(b % EDGE_VALUES, 32)})
          .bits;
  return isnan(number_of(bits, 32)) ? UINT64_MAX : bits;
}

static void mirrors_and_opposites_are_true(void **unused) {
  (void)unused;
  uint32_t checked = 0;
  FOR_OPS (op) {
    const SpvEntry *entry = entry_of(op);
    if (!entry->mirror || op == SpvOpDot) continue;
    assert_true(has_model(op));
    for (uint32_t a = 0; a < 256; a++) {
      for (uint32_t b = 0; b < 256; b++) {
        assert_int_equal(apply(op, a, b), apply(op - entry->number + entry->mirror, b, a));
        if (entry->opposite) assert_int_equal(apply(op, a, b), !apply(entry->opposite, a, b));
      }
    }
    checked++;
  }
  assert_true(checked >= 30);
}

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(whatever_folds_has_a_model),
      cmocka_unit_test(integer_ops_are_right_for_all_bytes),
      cmocka_unit_test(float_ops_are_right_on_edge_values),
      cmocka_unit_test(a_choice_of_the_device_is_not_certain),
      cmocka_unit_test(conversions_to_floats_round_once),
      cmocka_unit_test(mirrors_and_opposites_are_true),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
