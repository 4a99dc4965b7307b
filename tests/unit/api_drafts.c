// What is left to see when a pass has gone wrong: all its errors, and the IR as it stands.
#include "api_support.h"

static const char *draft(spvt_module *m) {
  const char *text = "";
  size_t size = 0;
  if (spvt_print_draft(m, &text, &size) != SPVT_OK) fail_msg("%s", last_message(m));
  assert_int_equal(size, strlen(text));
  return text;
}

static void assert_node_prints(spvt_module *m, spvt_node shown, const char *expected) {
  const char *text = "";
  size_t size = 0;
  assert_int_equal(spvt_print_node(m, shown, &text, &size), SPVT_OK);
  assert_string_equal(text, expected);
}

static spvt_status forbid_sums(spvt_module *m, void *unused) {
  (void)unused;
  spvt_region code = spvt_module_functions(m);
  for (spvt_node n = spvt_region_first(m, code); n.id; n = spvt_node_walk(m, n, code)) {
    if (spvt_node_opcode(m, n) != SpvOpIAdd) continue;
    bool is_shared = spvt_value_uses(m, spvt_node_result(m, n), NULL, NULL) > 1;
    spvt_diagnose(m, SPVT_ERROR, n, is_shared ? "a shared sum" : "a sum");
    assert_int_equal(spvt_module_status(m), SPVT_BAD_INPUT);
    spvt_node_erase(m, n);
  }
  spvt_diagnose(m, SPVT_WARNING, (spvt_node){0}, "that is all");
  return SPVT_OK;
}

TEST_ON(counting, a_pass_reports_all_its_errors) {
  assert_int_equal(spvt_apply_pass(m, "forbid-sums", forbid_sums, NULL), SPVT_BAD_INPUT);
  const char *expected[] = {"text:10: error: a shared sum", "text:17: error: a sum",
                            "text: warning: that is all"};
  assert_int_equal(spvt_diagnostic_count(m), 3);
  for (size_t i = 0; i < 3; i++)
    assert_string_equal(spvt_diagnostic_text(spvt_diagnostic_at(m, i)), expected[i]);
  assert_has(draft(m), "%twice = IAdd");
  assert_int_equal(spvt_run_pass(m, "fold"), SPVT_BAD_INPUT);
}

static spvt_status use_too_early(spvt_module *m, void *unused) {
  (void)unused;
  spvt_node_set_arg(m, node(m, "more"), 0, value(m, "step"));
  return SPVT_OK;
}

TEST_ON(counting, what_a_pass_has_left_can_be_printed_and_walked) {
  assert_int_equal(spvt_apply_pass(m, "wrong", use_too_early, NULL), SPVT_BAD_INPUT);
  assert_true(spvt_module_is_readable(m));
  assert_has(draft(m), "%more = ULessThan %step, %n : bool");
  assert_false(spvt_value_dominates(m, value(m, "step"), node(m, "more")));
  assert_int_equal(spvt_module_status(m), SPVT_BAD_INPUT);
}

static void a_module_that_was_not_read_has_no_draft(void **state) {
  (void)state;
  spvt_module *m = spvt_module_create();
  const char *text = HEAD "func @f() { if true {";
  size_t size = strlen(text);
  assert_int_equal(spvt_parse(m, text, size, "text"), SPVT_BAD_INPUT);
  assert_false(spvt_module_is_readable(m));
  assert_int_equal(spvt_print_draft(m, &text, &size), SPVT_BAD_INPUT);
  spvt_module_destroy(m);
}

TEST_ON(counting, a_draft_shows_what_is_missing_and_stays_as_it_was) {
  assert_string_equal(draft(m), printed(m));
  spvt_cursor_before(m, node(m, "seen"));
  spvt_node loop = spvt_build_loop(m, NULL, 0);
  assert_has(draft(m), "  loop {\n    // no terminator\n  } continuing {\n    // no repeat\n  }\n");

  spvt_region body = spvt_node_first_region(m, loop);
  assert_int_equal(spvt_region_first(m, body).id, 0);
  spvt_cursor_at_end(m, body);
  spvt_build_return(m, (spvt_value){0});
  spvt_build_jump(m, spvt_node_merge(m, node(m, "total")), NULL, 0);
  spvt_node_erase(m, node(m, "total"));
  assert_has(draft(m), "  return %total\n");
  assert_has(draft(m), "    return\n    // the region has ended, but there is more\n"
                       "    // the target of this jump has been erased\n    break\n");
}

TEST_ON(HEAD "func @f() { return }\n", a_draft_shows_blocks_and_gotos) {
  spvt_region block = spvt_add_block(m, value(m, "f"));
  spvt_value one = u32(m, 1);
  spvt_region_add_input(m, block, spvt_value_type(m, one));
  spvt_cursor_before(m, spvt_region_first(m, spvt_function_body(m, value(m, "f"))));
  spvt_build_jump_if(m, spvt_const_bool(m, true), true, block, &one, 1);
  spvt_cursor_at_end(m, block);
  spvt_build_unreachable(m);
  assert_int_equal(block.id, 5);
  assert_has(draft(m),
             "  goto block 5 (1u32) if true\n  return\n  %1: u32 = block 5 {\n    unreachable\n");
  assert_int_equal(spvt_structurize(m, value(m, "f")), SPVT_OK);
  assert_has(printed(m), "unreachable");
}

TEST_ON(counting, parts_print_as_in_the_whole) {
  assert_node_prints(m, node(m, "twice"), "%twice = IAdd %i, %i : u32 [NoUnsignedWrap]");
  assert_node_prints(m, node(m, "g"), "@g = Variable Private : ptr<Private, u32>");
  assert_node_prints(m, spvt_value_node(m, u32(m, 7)), "7u32");
  assert_node_prints(m, spvt_node_next(m, node(m, "picked")), "continue");
  assert_node_prints(m, node(m, "main"),
                     "func @main() {\n  %r = call @f(7u32, true) : u32\n"
                     "  %seen = Load @g : u32\n  return\n}");
  const char *text = "";
  size_t size = 0;
  spvt_print_region(m, spvt_node_parent(m, node(m, "step")), &text, &size);
  assert_string_equal(text, "%step = IAdd %i, 1u32 : u32\nrepeat (%step, %picked)");
  spvt_print_value(m, spvt_value_type(m, value(m, "g")), &text, &size);
  assert_string_equal(text, "ptr<Private, u32>");

  spvt_node load = node(m, "seen");
  spvt_node_erase(m, load);
  assert_int_equal(spvt_print_node(m, load, &text, &size), SPVT_MISUSE);
  assert_int_equal(spvt_module_status(m), SPVT_OK);
}

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(a_pass_reports_all_its_errors),
      cmocka_unit_test(what_a_pass_has_left_can_be_printed_and_walked),
      cmocka_unit_test(a_module_that_was_not_read_has_no_draft),
      cmocka_unit_test(a_draft_shows_what_is_missing_and_stays_as_it_was),
      cmocka_unit_test(a_draft_shows_blocks_and_gotos),
      cmocka_unit_test(parts_print_as_in_the_whole),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
