// The questions of lint.h.
#include "api_support.h"

static const char search[] = HEAD //
    "EntryPoint GLCompute, @main, \"main\", @index, @group\n"
    "@index = Variable Input : ptr<Input, u32> [BuiltIn(LocalInvocationIndex)]\n"
    "@group = Variable Input : ptr<Input, vec3<u32>> [BuiltIn(WorkgroupId)]\n"
    "func @main() {\n"
    "  %id = Load @index : u32\n"
    "  %place = Load @group : vec3<u32>\n"
    "  loop (%i: u32 = 0) {\n"
    "    %done = IEqual %i, %id : bool\n"
    "    break if %done\n"
    "    %next = IAdd %i, 1u32 : u32\n"
    "    continue (%next)\n"
    "  }\n"
    "  %last = IAdd %i, 1u32 : u32\n"
    "}\n";

TEST_ON(search, values_args_and_control_flow) {
  assert_int_equal(spvt_analyze_uniformity(m), SPVT_OK);
  assert_int_equal(spvt_value_uniformity(m, value(m, "id")), SPVT_DIVERGENT);
  assert_int_equal(spvt_value_uniformity(m, value(m, "place")), SPVT_UNIFORM_IN_WORKGROUP);
  assert_int_equal(spvt_value_uniformity(m, value(m, "i")), SPVT_UNIFORM_IN_DRAW);
  assert_int_equal(spvt_arg_uniformity(m, node(m, "next"), 0), SPVT_UNIFORM_IN_DRAW);
  assert_int_equal(spvt_arg_uniformity(m, node(m, "last"), 0), SPVT_DIVERGENT);
  assert_int_equal(spvt_arg_uniformity(m, node(m, "last"), 1), SPVT_UNIFORM_IN_DRAW);
  assert_int_equal(spvt_control_uniformity(m, node(m, "next")), SPVT_DIVERGENT);
  assert_int_equal(spvt_control_uniformity(m, node(m, "last")), SPVT_UNIFORM_IN_DRAW);
}

TEST_ON(search, what_was_not_analysed_is_unknown) {
  assert_int_equal(spvt_value_uniformity(m, value(m, "i")), SPVT_UNIFORMITY_UNKNOWN);
  assert_int_equal(spvt_analyze_uniformity(m), SPVT_OK);
  assert_int_equal(spvt_value_uniformity(m, u32(m, 77)), SPVT_UNIFORMITY_UNKNOWN);
  assert_int_equal(spvt_arg_uniformity(m, node(m, "last"), 2), SPVT_UNIFORMITY_UNKNOWN);
  assert_int_equal(spvt_control_uniformity(m, node(m, "index")), SPVT_UNIFORMITY_UNKNOWN);
  assert_int_equal(spvt_control_uniformity(NULL, node(m, "last")), SPVT_UNIFORMITY_UNKNOWN);

  assert_int_equal(spvt_run_pass(m, "close"), SPVT_OK);
  assert_int_equal(spvt_value_uniformity(m, value(m, "id")), SPVT_UNIFORMITY_UNKNOWN);
  assert_int_equal(spvt_analyze_uniformity(m), SPVT_OK);
  assert_int_equal(spvt_value_uniformity(m, value(m, "last")), SPVT_DIVERGENT);
}

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(values_args_and_control_flow),
      cmocka_unit_test(what_was_not_analysed_is_unknown),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
