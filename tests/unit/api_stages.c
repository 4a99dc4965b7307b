// Entry points, pairs of stages and what is preserved: a request that fails leaves the module
// usable.
#include "api_support.h"

#define BOTH_STAGES                                                                                \
  HEAD "EntryPoint Vertex, @vertex, \"main\", @out\n"                                              \
       "EntryPoint Fragment, @fragment, \"main\"\n"                                                \
       "ExecutionMode @fragment, OriginUpperLeft\n"                                                \
       "@scale = SpecConstant 1 : u32 [SpecId(3)]\n"                                               \
       "@out = Variable Output : ptr<Output, f32> [Location(0)]\n"                                 \
       "func @vertex() {\n  Store @out, 1.0f32\n  return\n}\n"                                     \
       "func @fragment() {\n  return\n}\n"

static void selectors_are_checked_before_anything_changes(void **state) {
  (void)state;
  spvt_module *m = parsed(BOTH_STAGES);
  assert_int_equal(spvt_count_entry_points(m, NULL), 2);
  assert_int_equal(spvt_count_entry_points(m, "main@Vertex"), 1);
  assert_int_equal(spvt_count_entry_points(m, "main@Nothing"), 0);
  assert_int_equal(spvt_keep_entry_point(m, "main"), SPVT_MISUSE);
  assert_int_equal(spvt_rename_entry_point(m, "@Vertex", NULL), SPVT_MISUSE);
  assert_int_equal(spvt_keep_entry_point(m, "@Vertex"), SPVT_OK);
  assert_int_equal(spvt_rename_entry_point(m, NULL, "vs"), SPVT_OK);
  assert_has(printed(m), "EntryPoint Vertex, @vertex, \"vs\", @out\n");
  assert_int_equal(spvt_remove_entry_points(m), SPVT_OK);
  assert_null(strstr(printed(m), "@out"));
  spvt_module_destroy(m);
}

static void a_module_can_be_its_own_next_stage(void **state) {
  (void)state;
  spvt_module *m = parsed(BOTH_STAGES), *empty = parsed(HEAD);
  assert_int_equal(spvt_remove_unread_outputs(m, NULL), SPVT_MISUSE);
  assert_int_equal(spvt_remove_unread_outputs(m, empty), SPVT_BAD_INPUT);
  assert_has(last_message(m), "it has no entry point");
  assert_int_equal(spvt_remove_unread_outputs(m, m), SPVT_OK);
  assert_null(strstr(printed(m), "@out"));
  spvt_module_destroy(empty);
  spvt_module_destroy(m);
}

static void a_module_with_imports_is_no_whole_stage(void **state) {
  (void)state;
  spvt_module *m = parsed(BOTH_STAGES);
  spvt_module *open = parsed(BOTH_STAGES "func @other() [LinkageAttributes(\"other\", Import)]\n");
  assert_int_equal(spvt_remove_unread_outputs(m, open), SPVT_BAD_INPUT);
  assert_int_equal(spvt_remove_unread_outputs(open, m), SPVT_BAD_INPUT);
  assert_has(printed(m), "Store @out");
  spvt_module_destroy(open);
  spvt_module_destroy(m);
}

static void a_preserved_constant_takes_a_default_and_then_a_value(void **state) {
  (void)state;
  spvt_module *m = parsed(BOTH_STAGES);
  assert_int_equal(spvt_preserve(m, 8), SPVT_MISUSE);
  assert_int_equal(spvt_preserve(m, SPVT_PRESERVE_SPEC_CONSTANTS), SPVT_OK);
  assert_int_equal(spvt_run_pass(m, "strip-unused-interface"), SPVT_OK);
  assert_true(spvt_has_spec_id(m, 3));
  assert_false(spvt_has_spec_id(m, 4));
  assert_int_equal(spvt_set_spec_default(m, 4, "7"), SPVT_MISUSE);
  assert_int_equal(spvt_set_spec_default(m, 3, "7"), SPVT_OK);
  assert_has(printed(m), "SpecConstant 7 : u32 [SpecId(3)]");
  assert_int_equal(spvt_specialize(m, 3, "8"), SPVT_OK);
  assert_false(spvt_has_spec_id(m, 3));
  spvt_module_destroy(m);
}

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(selectors_are_checked_before_anything_changes),
      cmocka_unit_test(a_module_can_be_its_own_next_stage),
      cmocka_unit_test(a_module_with_imports_is_no_whole_stage),
      cmocka_unit_test(a_preserved_constant_takes_a_default_and_then_a_value),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
