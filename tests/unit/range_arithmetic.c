// The rules for ranges hold for every number in them, by scalar_model.h.
#include "ir/analysis/ranges.h"
#include "scalar_model.h"

#include <setjmp.h>
#include <stdarg.h>

#include <cmocka.h>

static const uint8_t ends[] = {0, 1, 2, 7, 8, 126, 127, 128, 129, 254, 255};

enum { RANGES = LENGTH(ends) * LENGTH(ends) };

static IntRange range_number(uint32_t number, bool is_bool) {
  uint64_t a = ends[number % LENGTH(ends)], b = ends[number / LENGTH(ends) % LENGTH(ends)];
  return is_bool ? (IntRange){a & b & 1, (a | b) & 1} : (IntRange){MIN(a, b), MAX(a, b)};
}

static bool holds(IntRange range, uint64_t number) {
  return range.low <= number && number <= range.high;
}

// A range's two ends, and numbers spread between them.
static int sample(IntRange range, uint32_t index) {
  return (int)(index % 5 == 4 ? range.high : MIN(range.low + index % 5 * (index % 61), range.high));
}

static void check_op(uint32_t op) {
  Value storage[2] = {{0}, {op - GLSL_OPS}}; // a set, and the number as a literal
  Node node = {.opcode = (uint16_t)op};
  if (op >= GLSL_OPS) node = (Node){storage, 1, 1, SpvOpExtInst, .ext_set = SPV_SET_GLSL};
  bool takes_bools = operand_class(op) == BOOL,
       converts = op == SpvOpUConvert || op == SpvOpSConvert;
  uint32_t width = converts ? 16 : result_class(op) == BOOL ? 1 : 8;
  for (uint32_t i = 0; i < RANGES * RANGES; i++) {
    IntRange x[] = {range_number(i, takes_bools || op == SpvOpSelect),
                    range_number(i / RANGES, takes_bools), range_number(i * 7 + i / 3, false)};
    IntRange range = range_of_op(&node, x, takes_bools || op == SpvOpSelect ? 1 : 8, width);
    for (uint32_t s = 0; s < 125; s++) {
      Scalar result = model_integer(op, sample(x[0], s + i * 5), sample(x[1], s / 5 + i * 5),
                                    sample(x[2], s / 25), 0);
      if (result.state == DEFINED && !holds(range, result.bits)) fail_msg("op %u, case %u", op, i);
    }
  }
}

static void a_result_is_within_its_range(void **unused) {
  (void)unused;
  for (uint32_t op = 0; op < GLSL_OPS + GLSLstd450Count; op++) {
    bool is_field = op >= SpvOpBitFieldInsert && op <= SpvOpBitReverse; // these have no rule
    if (operand_class(op) != FLOAT && !is_field) check_op(op);
  }
}

static void narrowing_loses_no_number(void **unused) {
  (void)unused;
  for (uint32_t op = SpvOpIEqual; op <= SpvOpSLessThanEqual; op++) {
    for (uint32_t i = 0; i < RANGES * RANGES; i++) {
      IntRange left = range_number(i, false), right = range_number(i / RANGES, false);
      IntRange narrowed = range_where(op, left, right, 8);
      for (uint32_t s = 0; s < 25; s++) {
        int a = sample(left, s + i * 5), b = sample(right, s / 5 + i * 5);
        if (model_integer(op, a, b, 0, 0).bits && !holds(narrowed, (uint64_t)a))
          fail_msg("op %u, case %u", op, i);
      }
    }
  }
}

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(a_result_is_within_its_range),
      cmocka_unit_test(narrowing_loses_no_number),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
