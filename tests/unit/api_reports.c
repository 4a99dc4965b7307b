// A pass report that a program drives: with its own passes and edits, and several modules.
#include "api_support.h"

// The page's data. Each step starts with {"input":NAME or {"pass":NAME, and has hunks if it changed
// something.
static const char *steps(spvt_pass_report *report) {
  static const char *text; // GCC 12 takes a pointer from a local one for a dangling one
  size_t size = 0;
  assert_int_equal(spvt_pass_report_html(report, &text, &size), SPVT_OK);
  return strstr(text, "\"steps\":[");
}

static void assert_in_order(const char *text, const char *const *parts) {
  for (; *parts; parts++) {
    assert_has(text, *parts);
    text = strstr(text, *parts) + 1;
  }
}

static spvt_status erase_and_clean(spvt_module *m, void *unused) {
  (void)unused;
  spvt_node_erase(m, node(m, "seen"));
  return spvt_run_pass(m, "promote");
}

TEST_ON(counting, what_a_pass_does_before_an_inner_one_is_its_own_work) {
  spvt_pass_report *report = spvt_pass_report_create();
  spvt_observe_passes(m, spvt_pass_report_observe, report);
  assert_int_equal(spvt_apply_pass(m, "outer", erase_and_clean, NULL), SPVT_OK);
  assert_in_order(steps(report), (const char *[]){"{\"input\":\"text\"", "{\"pass\":\"outer\",",
                                                  "%seen", "{\"pass\":\"promote\"}]}", NULL});
  spvt_pass_report_destroy(report);
}

TEST_ON(counting, an_edit_between_passes_is_blamed_on_neither) {
  spvt_pass_report *report = spvt_pass_report_create();
  spvt_observe_passes(m, spvt_pass_report_observe, report);
  assert_int_equal(spvt_run_pass(m, "promote"), SPVT_OK);
  spvt_node_erase(m, node(m, "seen"));
  assert_int_equal(spvt_run_pass(m, "promote"), SPVT_OK);
  assert_in_order(steps(report),
                  (const char *[]){"{\"pass\":\"promote\"},{\"pass\":\"(between passes)\",",
                                   "%seen", "{\"pass\":\"promote\"}]}", NULL});
  spvt_pass_report_destroy(report);
}

static void a_report_outlives_its_modules(void **state) {
  (void)state;
  const char *texts[] = {counting, HEAD "func @small() {\n%dead = Not 1u32 : u32\n}\n", counting};
  spvt_pass_report *report = spvt_pass_report_create();
  for (size_t i = 0; i < 3; i++) {
    spvt_module *m = parsed(texts[i]);
    spvt_observe_passes(m, spvt_pass_report_observe, report);
    assert_int_equal(spvt_run_pass(m, "dead-code"), SPVT_OK);
    spvt_module_destroy(m);
  }
  assert_in_order(steps(report), (const char *[]){"{\"input\"", "%total", "{\"input\"", "%dead",
                                                  "{\"input\"", "%total", NULL});
  spvt_pass_report_destroy(report);
}

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(what_a_pass_does_before_an_inner_one_is_its_own_work),
      cmocka_unit_test(an_edit_between_passes_is_blamed_on_neither),
      cmocka_unit_test(a_report_outlives_its_modules),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
