// spvt_specialize() among other calls: each sees the values that were set before it.
#include <spvt/spvt.h>

#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <string.h>

#include <cmocka.h>

static const char source[] = "spvt 1\n"
                             "Capability Shader\n"
                             "Capability Linkage\n"
                             "MemoryModel Logical, GLSL450\n"
                             "@1 = SpecConstant 1 : u32 [SpecId(0)]\n"
                             "@2 = SpecConstant 1 : u32 [SpecId(1)]\n"
                             "@sum = SpecConstantOp IAdd @1, @2 : u32\n"
                             "func @f() -> u32 {\n"
                             "  %x = IMul @1, @2 : u32\n"
                             "  return %x\n"
                             "}\n";

static int parse(void **state) {
  *state = spvt_module_create();
  return (int)spvt_parse(*state, source, sizeof source - 1, "source");
}

static int destroy(void **state) {
  spvt_module_destroy(*state);
  return 0;
}

static void assert_prints(spvt_module *m, const char *part) {
  const char *text = NULL;
  size_t size = 0;
  assert_int_equal(spvt_print(m, 0, &text, &size), SPVT_OK);
  assert_non_null(strstr(text, part));
}

static spvt_status set_second(spvt_module *m, void *unused) {
  (void)unused;
  return spvt_specialize(m, 1, "4");
}

static void assert_both_set(spvt_module *m) {
  assert_prints(m, "@sum = 8u32");
  assert_prints(m, "IMul 4u32, 4u32");
}

static void a_misuse_between_two_changes_nothing(void **state) {
  spvt_module *m = *state;
  assert_int_equal(spvt_specialize(m, 0, "4"), SPVT_OK);
  assert_int_equal(spvt_specialize(m, 0, "5"), SPVT_MISUSE);
  assert_int_equal(spvt_specialize(m, 1, "-1"), SPVT_MISUSE);
  assert_int_equal(set_second(m, NULL), SPVT_OK);
  assert_both_set(m);
}

static void printing_and_editing_between_two(void **state) {
  spvt_module *m = *state;
  assert_int_equal(spvt_specialize(m, 0, "4"), SPVT_OK);
  spvt_set_name(m, spvt_type_bool(m), "truth");
  assert_prints(m, "SpecConstantOp IAdd 4u32, @");
  assert_int_equal(set_second(m, NULL), SPVT_OK);
  assert_both_set(m);
}

static void the_second_in_a_pass(void **state) {
  spvt_module *m = *state;
  assert_int_equal(spvt_specialize(m, 0, "4"), SPVT_OK);
  assert_int_equal(spvt_register_pass(m, "set", set_second, NULL), SPVT_OK);
  assert_int_equal(spvt_run_pass(m, "set"), SPVT_OK);
  assert_both_set(m);
}

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test_setup_teardown(a_misuse_between_two_changes_nothing, parse, destroy),
      cmocka_unit_test_setup_teardown(printing_and_editing_between_two, parse, destroy),
      cmocka_unit_test_setup_teardown(the_second_in_a_pass, parse, destroy),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
