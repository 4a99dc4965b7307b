// The edits of transforms.h, and moving.
#include "api_support.h"

#include <fenv.h>

TEST_ON(counting, a_clone_keeps_decorations_and_weights_and_follows_the_map) {
  spvt_node loop = node(m, "total");
  spvt_cursor_after(m, loop);
  spvt_clone_map_value(m, value(m, "n"), value(m, "total"));
  spvt_node copy = spvt_node_clone(m, loop);
  spvt_value result = spvt_cloned_value(m, value(m, "total"));
  assert_same(result, spvt_region_input(m, spvt_node_merge(m, copy), 0));
  spvt_node_set_arg(m, spvt_node_next(m, copy), 0, result);
  assert_has(printed(m), "    %more#2 = ULessThan %i#2, %total : bool\n"
                         "    break (%acc#2) unless %more#2 weights(9, 1)\n"
                         "    %picked#2: u32 = if %c weights(3, 4) {\n"
                         "      %twice#2 = IAdd %i#2, %i#2 : u32 [NoUnsignedWrap]\n");
  spvt_clone_begin(m);
  assert_same(spvt_cloned_value(m, value(m, "n")), value(m, "n"));
}

TEST_ON(counting, a_cloned_function_is_not_exported) {
  spvt_set_linkage(m, value(m, "f"), "f", SpvLinkageTypeExport);
  spvt_value copy = spvt_node_result(m, spvt_node_clone(m, node(m, "f")));
  spvt_node_set_arg(m, node(m, "r"), 0, copy);
  assert_has(printed(m), "call @f#2(7u32, true)");
  assert_has(printed(m), "func @f#2(%n: u32, %c: bool) -> u32 {\n  %total: u32 = loop");
}

TEST_ON(counting, nothing_is_cloned_into_itself) {
  spvt_cursor_before(m, node(m, "twice"));
  spvt_node_clone(m, node(m, "total"));
  assert_misuse(m, "spvt_node_clone: the cursor is inside the node itself");
}

TEST_ON(counting, nothing_is_moved_into_itself) {
  spvt_cursor_before(m, node(m, "twice"));
  spvt_region_move(m, spvt_node_first_region(m, node(m, "total")));
  assert_misuse(m, "spvt_region_move: the cursor is inside the region itself");
}

TEST_ON(counting, a_cloned_module_is_equal_and_independent) {
  spvt_value three = u32(m, 3);
  spvt_node_set_arg(m, node(m, "step"), 1, three);
  spvt_module *copy = spvt_module_create();
  assert_int_equal(spvt_module_clone(copy, m), SPVT_OK);
  assert_string_equal(printed(copy), printed(m));
  assert_same(spvt_node_arg(copy, node(copy, "step"), 1), u32(copy, 3));
  spvt_diagnose(copy, SPVT_ERROR, node(copy, "step"), "here");
  assert_string_equal(last_message(copy), "text:17: error: here");
  assert_int_equal(spvt_module_status(m), SPVT_OK);

  spvt_module *third = spvt_module_create();
  assert_int_equal(spvt_module_clone(third, copy), SPVT_BAD_INPUT);
  assert_has(last_message(third), "the module cannot be cloned: here");
  spvt_module_destroy(third);
  spvt_module_destroy(copy);
}

TEST_ON(counting, control_nodes_and_regions_move) {
  spvt_node branch = node(m, "picked");
  spvt_cursor_before(m, node(m, "more"));
  spvt_node_move(m, branch);
  assert_has(printed(m), "      yield (%acc)\n    }\n    %more = ");

  spvt_region then = spvt_node_first_region(m, branch);
  spvt_node yield = spvt_region_last(m, then);
  spvt_cursor_before(m, branch);
  spvt_node scope = spvt_build_scope(m);
  spvt_value type = spvt_value_type(m, value(m, "picked"));
  spvt_value result = spvt_region_add_input(m, spvt_node_merge(m, scope), type);
  spvt_cursor_at_end(m, spvt_node_first_region(m, scope));
  spvt_region_move(m, then);
  spvt_node_set_target(m, yield, spvt_node_merge(m, scope));
  spvt_value_replace(m, value(m, "picked"), result);
  spvt_node_erase(m, branch);
  assert_has(printed(m), "    %1: u32 = scope {\n      %twice = ");
}

TEST_ON(counting, an_input_goes_with_its_args) {
  spvt_value counter = value(m, "i"), flag = value(m, "c");
  spvt_value_replace(m, counter, value(m, "n"));
  spvt_region_remove_inputs(m, spvt_value_region(m, counter), &counter, 1);
  assert_false(spvt_value_exists(m, counter));
  assert_has(printed(m), "loop (%acc: u32 = 1) {");
  assert_has(printed(m), "repeat (%picked)");

  spvt_region_remove_inputs(m, spvt_value_region(m, flag), &flag, 1);
  assert_int_equal(spvt_verify(m, SPVT_FORM_OPEN), SPVT_BAD_INPUT);
  assert_has(last_message(m), "'c' has been erased, but is still used");
  spvt_node_set_arg(m, node(m, "picked"), 0, value(m, "more"));
  assert_has(printed(m), "func @f(%n: u32) -> u32 {");
  assert_has(printed(m), "call @f(7u32)");
}

TEST_ON(HEAD "func @f(%s: u32) {\n"
             "  switch %s {\n"
             "    case 1 (%a: u32 = 10) { fallthrough (11u32, 12u32) }\n"
             "    default (%b: u32 = 20, %c: u32 = 30) {}\n"
             "  }\n"
             "}\n",
        a_case_loses_its_part_of_the_switch) {
  spvt_value input = value(m, "b");
  spvt_region_remove_inputs(m, spvt_value_region(m, input), &input, 1);
  assert_has(printed(m),
             "(%a: u32 = 10) {\n      fallthrough (12u32)\n    }\n    default (%c: u32 = 30)");
}

TEST_ON(counting, an_input_that_a_pass_has_dropped_is_gone) {
  spvt_value unused = value(m, "acc");
  spvt_node_set_arg(m, spvt_node_next(m, node(m, "total")), 0, value(m, "n"));
  spvt_run_pass(m, "dead-code");
  assert_true(spvt_value_exists(m, value(m, "i")));
  assert_false(spvt_value_exists(m, unused));
}

TEST_ON(HEAD "@g = Variable Private : ptr<Private, f32>\n"
             "func @f(%x: f32) -> f32 {\n"
             "  %y = FNegate %x : f32\n"
             "  Store @g, %y\n"
             "  return %y\n"
             "}\n",
        values_take_other_types) {
  spvt_value half = spvt_type_float(m, 16);
  const char *names[] = {"x", "y", "f"};
  for (size_t i = 0; i < 3; i++) spvt_value_set_type(m, value(m, names[i]), half);
  spvt_value_set_type(m, value(m, "g"), spvt_type_pointer(m, SpvStorageClassWorkgroup, half));
  const spvt_value twice[] = {value(m, "x"), value(m, "x")};
  spvt_node_set_op(m, node(m, "y"), SpvOpFAdd, twice, 2, NULL, 0);
  assert_has(printed(m), "@g = Variable Workgroup : ptr<Workgroup, f16>");
  assert_has(printed(m), "func @f(%x: f16) -> f16 {\n  %y = FAdd %x, %x : f16");
  spvt_value_set_type(m, u32(m, 1), half);
  assert_misuse(m, "is a type or a constant");
}

TEST_ON(counting, weights_can_be_set_as_they_are_read) {
  spvt_node branch = node(m, "picked"), exit = spvt_node_previous(m, branch);
  uint32_t literals[3];
  assert_int_equal(spvt_node_literal_count(m, branch), 3);
  for (size_t i = 0; i < 3; i++) literals[i] = spvt_node_literal(m, branch, i);
  literals[0] = SpvSelectionControlFlattenMask;
  spvt_node_set_control(m, branch, literals, 3);
  spvt_node_set_control(m, exit, literals + 1, 2);
  assert_has(printed(m),
             "%more weights(3, 4)\n    %picked: u32 = if %c control(Flatten) weights(3, 4)");
  spvt_node_set_control(m, branch, literals, 2);
  assert_misuse(m, "do not fit");
}

TEST_ON(counting, repair_hands_a_value_past_a_new_path) {
  spvt_cursor_before(m, node(m, "picked"));
  spvt_region continuing = spvt_node_parent(m, node(m, "step"));
  spvt_build_jump_if(m, value(m, "c"), true, continuing, NULL, 0);
  assert_int_equal(spvt_verify(m, SPVT_FORM_OPEN), SPVT_BAD_INPUT);
  spvt_function_repair(m, value(m, "f"));
  assert_has(printed(m), "continue (undef<u32>) if %c");
  assert_has(printed(m), "continuing (%picked#2: u32) {");
}

TEST_ON(counting, ops_are_evaluated_on_constants) {
  spvt_value type = spvt_type_int(m, 32, false), f32 = spvt_type_float(m, 32);
  const spvt_value numbers[] = {u32(m, 42), u32(m, 5), u32(m, 0)};
  assert_same(spvt_evaluate(m, SpvOpUDiv, type, numbers, 2, NULL, 0), u32(m, 8));
  assert_int_equal(spvt_evaluate(m, SpvOpUDiv, type, numbers + 1, 2, NULL, 0).id, 0);
  assert_same(spvt_node_evaluate(m, node(m, "more"), numbers, 2), spvt_const_bool(m, false));
  const spvt_value unknown[] = {value(m, "n"), numbers[0]};
  assert_int_equal(spvt_node_evaluate(m, node(m, "step"), unknown, 2).id, 0);

  const spvt_value floats[] = {spvt_const_float(m, f32, 1), spvt_const_float(m, f32, 0x1p-30)};
  fesetround(FE_UPWARD);
  spvt_value sum = spvt_evaluate(m, SpvOpFAdd, f32, floats, 2, NULL, 0);
  assert_int_equal(fegetround(), FE_UPWARD);
  fesetround(FE_TONEAREST);
  assert_same(sum, floats[0]);
}

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(a_clone_keeps_decorations_and_weights_and_follows_the_map),
      cmocka_unit_test(a_cloned_function_is_not_exported),
      cmocka_unit_test(nothing_is_cloned_into_itself),
      cmocka_unit_test(nothing_is_moved_into_itself),
      cmocka_unit_test(a_cloned_module_is_equal_and_independent),
      cmocka_unit_test(control_nodes_and_regions_move),
      cmocka_unit_test(an_input_goes_with_its_args),
      cmocka_unit_test(a_case_loses_its_part_of_the_switch),
      cmocka_unit_test(an_input_that_a_pass_has_dropped_is_gone),
      cmocka_unit_test(values_take_other_types),
      cmocka_unit_test(weights_can_be_set_as_they_are_read),
      cmocka_unit_test(repair_hands_a_value_past_a_new_path),
      cmocka_unit_test(ops_are_evaluated_on_constants),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
