// The questions about uniformity in analyses.h.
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
  assert_int_equal(spvt_value_uniformity(m, value(m, "id")), SPVT_DIVERGENT);
  assert_int_equal(spvt_value_uniformity(m, value(m, "place")), SPVT_UNIFORM_IN_WORKGROUP);
  assert_int_equal(spvt_value_uniformity(m, value(m, "i")), SPVT_UNIFORM_IN_DRAW);
  assert_int_equal(spvt_arg_uniformity(m, node(m, "next"), 0), SPVT_UNIFORM_IN_DRAW);
  assert_int_equal(spvt_arg_uniformity(m, node(m, "last"), 0), SPVT_DIVERGENT);
  assert_int_equal(spvt_arg_uniformity(m, node(m, "last"), 1), SPVT_UNIFORM_IN_DRAW);
  assert_int_equal(spvt_control_uniformity(m, node(m, "next")), SPVT_DIVERGENT);
  assert_int_equal(spvt_control_uniformity(m, node(m, "last")), SPVT_UNIFORM_IN_DRAW);
}

TEST_ON(search, what_is_not_there_is_unknown) {
  assert_int_equal(spvt_value_uniformity(m, (spvt_value){0}), SPVT_UNIFORMITY_UNKNOWN);
  assert_int_equal(spvt_arg_uniformity(m, node(m, "last"), 2), SPVT_UNIFORMITY_UNKNOWN);
  assert_int_equal(spvt_control_uniformity(m, node(m, "index")), SPVT_UNIFORMITY_UNKNOWN);
  assert_int_equal(spvt_control_uniformity(NULL, node(m, "last")), SPVT_UNIFORMITY_UNKNOWN);
}

static spvt_status make_the_exit_uniform(spvt_module *m, void *unused) {
  (void)unused;
  spvt_hold_analyses(m, true);
  assert_int_equal(spvt_value_uniformity(m, value(m, "last")), SPVT_DIVERGENT);
  spvt_node_set_arg(m, node(m, "done"), 1, u32(m, 9));
  assert_int_equal(spvt_value_uniformity(m, value(m, "last")), SPVT_DIVERGENT);
  spvt_hold_analyses(m, false);
  assert_int_equal(spvt_value_uniformity(m, value(m, "last")), SPVT_UNIFORM_IN_DRAW);
  return SPVT_OK;
}

TEST_ON(search, answers_follow_passes_and_edits_unless_they_are_held) {
  assert_int_equal(spvt_value_uniformity(m, value(m, "last")), SPVT_DIVERGENT);
  assert_int_equal(spvt_run_pass(m, "close"), SPVT_OK);
  assert_int_equal(spvt_apply_pass(m, "edit", make_the_exit_uniform, NULL), SPVT_OK);
  assert_int_equal(spvt_control_uniformity(m, node(m, "next")), SPVT_UNIFORM_IN_DRAW);
}

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(values_args_and_control_flow),
      cmocka_unit_test(what_is_not_there_is_unknown),
      cmocka_unit_test(answers_follow_passes_and_edits_unless_they_are_held),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
