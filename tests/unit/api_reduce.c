// spvt_reduce(): what the test is given, and what each of its verdicts does.
#include "api_support.h"

typedef struct {
  const char *needed; // in the text of a candidate
  unsigned calls, stop_at;
} Search;

static spvt_reduce_verdict holds_text(spvt_module *candidate, const char *step, void *context) {
  Search *search = context;
  assert_int_equal(strcmp(step, "input") == 0, search->calls == 0);
  assert_int_equal(spvt_verify(candidate, SPVT_FORM_OPEN), SPVT_OK);
  if (++search->calls == search->stop_at) return SPVT_REDUCE_STOP;
  bool holds = strstr(printed(candidate), search->needed);
  spvt_run_pass(candidate, "optimize"); // the test may do as it likes with its copy
  return holds ? SPVT_REDUCE_KEEP : SPVT_REDUCE_REJECT;
}

TEST_ON(counting, the_output_shrinks_and_the_input_stays) {
  spvt_module *output = spvt_module_create(), *original = parsed(counting);
  assert_int_equal(spvt_reduce(output, m, 0, holds_text, &(Search){.needed = "ULessThan"}),
                   SPVT_OK);
  assert_has(printed(output), "() {\n  %1 = ULessThan 0u32, 0u32 : bool\n  return\n}\n");
  assert_string_equal(printed(m), printed(original));
  spvt_module_destroy(output);
  spvt_module_destroy(original);
}

TEST_ON(counting, a_stop_ends_the_search_with_a_module_that_holds) {
  for (unsigned stop_at = 1; stop_at < 8; stop_at++) {
    spvt_module *output = spvt_module_create();
    Search search = {"Store", .stop_at = stop_at};
    assert_int_equal(spvt_reduce(output, m, 0, holds_text, &search), SPVT_OK);
    assert_int_equal(search.calls, stop_at);
    assert_has(printed(output), "Store");
    spvt_module_destroy(output);
  }
}

TEST_ON(counting, a_test_that_rejects_the_input_is_an_error) {
  spvt_module *output = spvt_module_create();
  Search search = {.needed = "Sqrt"};
  assert_int_equal(spvt_reduce(output, m, 0, holds_text, &search), SPVT_BAD_INPUT);
  assert_int_equal(search.calls, 1);
  assert_has(last_message(output), "the test does not hold for the input");
  spvt_module_destroy(output);
}

static void expect_misuse(spvt_module *input, uint32_t flags, spvt_reduce_test test,
                          const char *message) {
  spvt_module *output = spvt_module_create();
  assert_int_equal(spvt_reduce(output, input, flags, test, NULL), SPVT_MISUSE);
  assert_has(last_message(output), message);
  spvt_module_destroy(output);
}

TEST_ON(counting, misuse) {
  expect_misuse(m, 1, holds_text, "unknown flags");
  expect_misuse(m, 0, NULL, "there is no test");
  expect_misuse(NULL, 0, holds_text, "the input is null");
  assert_int_equal(spvt_reduce(m, m, 0, holds_text, NULL), SPVT_MISUSE);
}

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(the_output_shrinks_and_the_input_stays),
      cmocka_unit_test(a_stop_ends_the_search_with_a_module_that_holds),
      cmocka_unit_test(a_test_that_rejects_the_input_is_an_error),
      cmocka_unit_test(misuse),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
