// The public functions that run and compare modules.
#include "api_support.h"

#include <fenv.h>

// Divides the first word of 0.0 by the push constant, and stores that in the second word of 0.1.
static const char dividing[] = HEAD //
    "EntryPoint GLCompute, @main, \"main\"\n"
    "ExecutionMode @main, LocalSize(1, 1, 1)\n"
    "@Pair = struct [Block] {\n u32 [Offset(0)]\n u32 [Offset(4)]\n}\n"
    "@in = Variable StorageBuffer : ptr<StorageBuffer, @Pair> [DescriptorSet(0), Binding(0)]\n"
    "@out = Variable StorageBuffer : ptr<StorageBuffer, @Pair> [DescriptorSet(0), Binding(1)]\n"
    "@push = Variable PushConstant : ptr<PushConstant, @Pair>\n"
    "func @main() {\n"
    "  %to = AccessChain @out, 1u32 : ptr<StorageBuffer, u32>\n"
    "  Store %to, 99u32\n"
    "  %from = AccessChain @in, 0u32 : ptr<StorageBuffer, u32>\n"
    "  %by = AccessChain @push, 0u32 : ptr<PushConstant, u32>\n"
    "  %a = Load %from : u32\n"
    "  %b = Load %by : u32\n"
    "  %q = UDiv %a, %b : u32\n"
    "  Store %to, %q\n"
    "}\n"
    "func @third(%x: f32) -> f32 {\n"
    "  %y = FDiv %x, 3.0f32 : f32\n"
    "  return %y\n"
    "}\n";

static spvt_runner *runner_on(spvt_module *m, uint32_t in[2], uint32_t out[2],
                              const uint32_t *divisor) {
  spvt_runner *runner = spvt_runner_create(m);
  assert_int_equal(spvt_runner_bind(runner, 0, 0, 0, in, 8), SPVT_OK);
  assert_int_equal(spvt_runner_bind(runner, 0, 1, 0, out, 8), SPVT_OK);
  assert_int_equal(spvt_runner_push_constants(runner, divisor, 4), SPVT_OK);
  return runner;
}

TEST_ON(dividing, a_failed_run_writes_nothing_and_the_next_one_works) {
  uint32_t in[] = {42, 1}, out[] = {5, 6}, divisor = 0;
  spvt_runner *runner = runner_on(m, in, out, &divisor);
  assert_int_equal(spvt_runner_dispatch(runner, NULL), SPVT_BAD_INPUT);
  assert_has(last_message(m), "division by zero");
  assert_int_equal(out[1], 6);
  divisor = 6;
  assert_int_equal(spvt_runner_dispatch(runner, "main"), SPVT_OK);
  assert_int_equal(out[0], 5);
  assert_int_equal(out[1], 7);
  spvt_runner_destroy(runner);
}

TEST_ON(dividing, a_runner_sees_later_edits_and_goes_with_its_module) {
  uint32_t in[] = {42, 1}, out[2] = {0}, divisor = 6;
  spvt_runner *runner = runner_on(m, in, out, &divisor);
  assert_int_equal(spvt_runner_dispatch(runner, NULL), SPVT_OK);
  spvt_node_set_arg(m, node(m, "q"), 0, u32(m, 60));
  assert_int_equal(spvt_run_pass(m, "optimize"), SPVT_OK);
  assert_int_equal(spvt_runner_dispatch(runner, NULL), SPVT_OK);
  assert_int_equal(out[1], 10);
}

TEST_ON(dividing, buffers_are_the_same_or_apart) {
  uint32_t words[] = {42, 1, 0}, divisor = 2;
  spvt_runner *runner = runner_on(m, words, words, &divisor);
  assert_int_equal(spvt_runner_dispatch(runner, NULL), SPVT_OK);
  assert_int_equal(words[1], 21);
  assert_int_equal(spvt_runner_bind(runner, 0, 1, 0, words + 1, 8), SPVT_MISUSE);
  assert_has(last_message(m), "binding 0.1 overlaps binding 0.0");
}

TEST_ON(dividing, a_call_rounds_to_nearest_whatever_the_caller_does) {
  spvt_runner *runner = spvt_runner_create(m);
  const char *text = NULL;
  size_t size = 0;
  assert_int_equal(spvt_runner_add_argument(runner, "2"), SPVT_OK);
  assert_int_equal(spvt_runner_add_argument(runner, NULL), SPVT_OK);
  assert_int_equal(spvt_runner_add_argument(runner, "1"), SPVT_OK);
  assert_int_equal(fesetround(FE_DOWNWARD), 0);
  spvt_status status = spvt_runner_call(runner, "third", &text, &size);
  assert_int_equal(fegetround(), FE_DOWNWARD);
  assert_int_equal(fesetround(FE_TONEAREST), 0);
  assert_int_equal(status, SPVT_OK);
  assert_string_equal(text, "0.33333334\n");
  assert_int_equal(size, strlen(text));
}

static spvt_status take_three_lines(const char *text, size_t size, void *count) {
  assert_int_equal(text[size - 1], '\n');
  return ++*(int *)count < 3 ? SPVT_OK : SPVT_NO_MEMORY;
}

TEST_ON(dividing, a_sink_can_end_the_run) {
  uint32_t in[] = {42, 1}, out[2] = {0}, divisor = 6;
  spvt_runner *runner = runner_on(m, in, out, &divisor);
  int count = 0;
  assert_int_equal(spvt_runner_set_trace(runner, take_three_lines, &count), SPVT_OK);
  assert_int_equal(spvt_runner_dispatch(runner, NULL), SPVT_NO_MEMORY);
  assert_int_equal(count, 3);
  assert_int_equal(spvt_runner_set_trace(runner, NULL, NULL), SPVT_OK);
  assert_int_equal(spvt_runner_dispatch(runner, NULL), SPVT_OK);
  assert_int_equal(count, 3);
}

static spvt_verdict verdict_on(spvt_runner *runner, spvt_module *after, const char *part) {
  spvt_verdict verdict = SPVT_VERDICT_UNKNOWN;
  const char *text = NULL;
  size_t size = 0;
  assert_int_equal(spvt_runner_compare(runner, after, NULL, &verdict, &text, &size), SPVT_OK);
  assert_has(text, part);
  return verdict;
}

TEST_ON(dividing, each_verdict) {
  spvt_runner *runner = spvt_runner_create(m);
  spvt_module *after = parsed(dividing);
  assert_int_equal(verdict_on(runner, m, "no difference"), SPVT_VERDICT_SAME);
  assert_int_equal(verdict_on(runner, after, "no difference"), SPVT_VERDICT_SAME);
  spvt_node_set_arg(after, node(after, "q"), 0, u32(after, 1000));
  assert_int_equal(spvt_runner_set_seeds(runner, 40, 9), SPVT_OK);
  assert_int_equal(verdict_on(runner, after, "seed 4"), SPVT_VERDICT_DIFFERENT);
  assert_int_equal(spvt_runner_set_step_limit(runner, 2), SPVT_OK);
  assert_int_equal(verdict_on(runner, after, "too long on 9"), SPVT_VERDICT_UNKNOWN);
  assert_has(last_message(m), "step limit");
  spvt_module_destroy(after);
}

TEST_ON(dividing, misuse_leaves_the_module_usable) {
  spvt_runner *runner = spvt_runner_create(m);
  spvt_verdict verdict;
  const char *text = NULL;
  size_t size = 0;
  assert_int_equal(spvt_runner_set_groups(runner, 1, 0, 1), SPVT_MISUSE);
  assert_int_equal(spvt_runner_set_local_size(runner, 0, 1, 1), SPVT_MISUSE);
  assert_int_equal(spvt_runner_set_subgroup_size(runner, 256), SPVT_MISUSE);
  assert_int_equal(spvt_runner_set_tolerance(runner, -1), SPVT_MISUSE);
  assert_int_equal(spvt_runner_bind(runner, 0, 0, 0, NULL, 4), SPVT_MISUSE);
  assert_int_equal(spvt_runner_bind_address(runner, UINT64_MAX, &size, 2), SPVT_MISUSE);
  assert_int_equal(spvt_runner_call(runner, NULL, &text, &size), SPVT_MISUSE);
  assert_int_equal(spvt_runner_compare(runner, m, NULL, NULL, &text, &size), SPVT_MISUSE);
  assert_int_equal(spvt_runner_compare(runner, m, "none", &verdict, &text, &size), SPVT_MISUSE);
  assert_int_equal(spvt_runner_dispatch(runner, NULL), SPVT_MISUSE);
  assert_has(last_message(m), "nothing is bound to binding 0.1");
  assert_int_equal(spvt_runner_compare(runner, NULL, NULL, &verdict, &text, &size), SPVT_NO_MEMORY);
  assert_int_equal(spvt_runner_dispatch(spvt_runner_create(NULL), NULL), SPVT_NO_MEMORY);
  assert_int_equal(spvt_module_status(m), SPVT_OK);
}

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(a_failed_run_writes_nothing_and_the_next_one_works),
      cmocka_unit_test(a_runner_sees_later_edits_and_goes_with_its_module),
      cmocka_unit_test(buffers_are_the_same_or_apart),
      cmocka_unit_test(a_call_rounds_to_nearest_whatever_the_caller_does),
      cmocka_unit_test(a_sink_can_end_the_run),
      cmocka_unit_test(each_verdict),
      cmocka_unit_test(misuse_leaves_the_module_usable),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
