#include "exercise.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static _Noreturn void broken(const spvt_module *module, const char *promise) {
  (void)fprintf(stderr, "broken promise: %s\n", promise);
  for (size_t i = 0; i < spvt_diagnostic_count(module); i++)
    (void)fprintf(stderr, "%s\n", spvt_diagnostic_text(spvt_diagnostic_at(module, i)));
  abort();
}

static spvt_status may_refuse(const spvt_module *module, spvt_status status) {
  if (status == SPVT_OK) return status;
  if (status == SPVT_MISUSE) broken(module, "no input is a misuse");
  for (size_t i = 0; i < spvt_diagnostic_count(module); i++) {
    if (spvt_diagnostic_severity(spvt_diagnostic_at(module, i)) == SPVT_ERROR) return status;
  }
  broken(module, "a failure leaves an error");
}

static spvt_status must_take(const spvt_module *module, spvt_status status, const char *promise) {
  if (status == SPVT_BAD_INPUT) broken(module, promise);
  return may_refuse(module, status);
}

static spvt_status compare(spvt_module *module, spvt_module *copy) {
  bool differ = false;
  const char *text = NULL;
  size_t size = 0;
  spvt_status status = spvt_diff(module, copy, 0, 1, &differ, &text, &size);
  if (status == SPVT_NO_MEMORY) return status;
  if (differ) (void)fputs(text, stderr);
  if (status || differ) broken(copy, "printed text parses to an equal module");
  return SPVT_OK;
}

static spvt_status print_and_parse(spvt_module *module, uint32_t flags) {
  const char *text = NULL;
  size_t size = 0;
  spvt_status status = must_take(module, spvt_print(module, flags, &text, &size), "IR prints");
  if (status || (flags & (SPVT_PRINT_HTML | SPVT_PRINT_DOT))) return status;
  spvt_module *copy = spvt_module_create();
  if (!copy) return SPVT_NO_MEMORY;
  status = must_take(copy, spvt_parse(copy, text, size, "printed"), "printed text parses");
  if (!status && !flags) status = compare(module, copy);
  spvt_module_destroy(copy);
  return status;
}

static spvt_status check(const void *bytes, size_t size, bool must_pass) {
  spvt_module *module = spvt_module_create();
  if (!module) return SPVT_NO_MEMORY;
  spvt_status status = spvt_check_binary(module, bytes, size, "checked");
  if (must_pass) must_take(module, status, "sound control flow stays sound");
  may_refuse(module, status);
  spvt_module_destroy(module);
  return status;
}

// The size picks the environment, as it does the pass.
static spvt_status set_some_target(spvt_module *module, size_t size) {
  size_t count = 1;
  while (spvt_target_name(count)) count++;
  size_t choice = size / sizeof(uint32_t);
  return may_refuse(module,
                    spvt_set_target(module, spvt_target_name(choice % count), choice / count % 2));
}

static spvt_status check_whole_binary(const void *bytes, size_t size) {
  spvt_module *module = spvt_module_create();
  if (!module) return SPVT_NO_MEMORY;
  spvt_status status = set_some_target(module, size);
  if (!status)
    status = may_refuse(
        module, spvt_check_whole_binary(module, bytes, size, "checked", SPVT_CHECK_LIST_UNCHECKED));
  spvt_module_destroy(module);
  return status;
}

// Faults are no reason to stop here, since the module can still be used.
static spvt_status check_rules(spvt_module *module, size_t size) {
  size_t type_faults = 0;
  spvt_status status = set_some_target(module, size);
  if (!status)
    status =
        must_take(module, spvt_count_type_faults(module, &type_faults), "faults can be counted");
  if (status) return status;
  status = may_refuse(module, spvt_check(module, 0));
  if (!status && type_faults) broken(module, "the whole check finds the faults in types");
  return status == SPVT_NO_MEMORY ? status : SPVT_OK;
}

static spvt_status lint(spvt_module *module) {
  spvt_status status = must_take(module, spvt_lint(module, 0), "the lint only warns");
  spvt_node function = spvt_region_last(module, spvt_module_functions(module));
  spvt_control_uniformity(module, spvt_node_walk(module, function, spvt_module_functions(module)));
  return status ? status : must_take(module, spvt_module_status(module), "IR is analysed");
}

static spvt_status lift(spvt_module *module, bool must_pass_check) {
  const uint32_t *words = NULL;
  size_t count = 0;
  spvt_status status = may_refuse(module, spvt_lift(module, &words, &count));
  if (status) return status;
  status = check(words, count * sizeof *words, must_pass_check);
  return status == SPVT_NO_MEMORY ? status : SPVT_OK;
}

static spvt_status verify_after_pass(spvt_module *module, const char *pass, bool after,
                                     bool changed, void *report) {
  spvt_status status =
      report ? spvt_pass_report_observe(module, pass, after, changed, report) : SPVT_OK;
  if (status || !after) return must_take(module, status, "a pass can be reported");
  status = spvt_verify(module, SPVT_FORM_OPEN);
  if (status == SPVT_BAD_INPUT) (void)fprintf(stderr, "after the pass '%s':\n", pass);
  return must_take(module, status, "a pass leaves valid IR");
}

static spvt_status read_module(spvt_module *module, const void *bytes, size_t size) {
  return may_refuse(module, spvt_is_binary(bytes, size) ? spvt_lower(module, bytes, size, "input")
                                                        : spvt_parse(module, bytes, size, "input"));
}

// Reads, runs one pass or none, and writes in both forms.
static spvt_status convert(const void *bytes, size_t size, const char *pass, uint32_t flags,
                           bool is_sound) {
  spvt_module *module = spvt_module_create();
  if (!module) return SPVT_NO_MEMORY;
  spvt_status status = read_module(module, bytes, size);
  spvt_pass_report *report = flags & SPVT_PRINT_HTML ? spvt_pass_report_create() : NULL;
  if ((flags & SPVT_PRINT_HTML) && !report) status = SPVT_NO_MEMORY;
  spvt_observe_passes(module, verify_after_pass, report);
  if (!status && pass) status = may_refuse(module, spvt_run_pass(module, pass));
  spvt_pass_report_destroy(report);
  if (!status) status = must_take(module, spvt_verify(module, SPVT_FORM_OPEN), "the IR is valid");
  if (!status && !pass) status = check_rules(module, size);
  if (!status && !pass) status = lint(module);
  if (!status) status = print_and_parse(module, flags);
  if (!status) status = lift(module, is_sound);
  spvt_module_destroy(module);
  return status;
}

// The size picks one, so that the fuzzer tries each pass alone at little cost.
static const char *some_pass(size_t size) {
  size_t count = 1;
  while (spvt_pass_name(count)) count++;
  return spvt_pass_name(size / sizeof(uint32_t) % count);
}

static uint32_t some_style(size_t size) {
  static const uint32_t styles[] = {0, SPVT_PRINT_HTML, SPVT_PRINT_DOT, SPVT_PRINT_DIVERGENCE};
  return styles[size / 16 % 4];
}

spvt_status exercise(const void *bytes, size_t size) {
  spvt_status checked = spvt_is_binary(bytes, size) ? check(bytes, size, false) : SPVT_BAD_INPUT;
  if (checked == SPVT_NO_MEMORY) return checked;
  if (!checked && check_whole_binary(bytes, size) == SPVT_NO_MEMORY) return SPVT_NO_MEMORY;
  spvt_status status = convert(bytes, size, NULL, 0, checked == SPVT_OK);
  // Passes rely on types that the checker does not look at, so what they make may fail it.
  if (!status) status = convert(bytes, size, "optimize", SPVT_PRINT_STABLE_NAMES, false);
  if (!status) status = convert(bytes, size, some_pass(size), some_style(size), false);
  return status;
}

// ---- The reducer ----

enum { MAX_REDUCER_TESTS = 60 };

typedef struct {
  uint64_t random;
  unsigned tests;
  spvt_status status;
} RandomTest;

// Keeps the input and then one candidate in four, so that the later steps still find work.
static spvt_reduce_verdict judge_at_random(spvt_module *candidate, const char *step,
                                           void *context) {
  RandomTest *test = context;
  (void)step;
  test->status = must_take(candidate, spvt_verify(candidate, SPVT_FORM_OPEN), "candidates verify");
  if (!test->status && lift(candidate, false) == SPVT_NO_MEMORY) test->status = SPVT_NO_MEMORY;
  if (test->status || test->tests == MAX_REDUCER_TESTS) return SPVT_REDUCE_STOP;
  test->random = test->random * 6364136223846793005U + 1442695040888963407U;
  return !test->tests++ || !(test->random >> 62) ? SPVT_REDUCE_KEEP : SPVT_REDUCE_REJECT;
}

spvt_status exercise_reducer(const void *bytes, size_t size) {
  spvt_module *input = spvt_module_create(), *output = spvt_module_create();
  spvt_status status = input && output ? read_module(input, bytes, size) : SPVT_NO_MEMORY;
  RandomTest test = {.random = size};
  if (!status)
    status = must_take(output, spvt_reduce(output, input, 0, judge_at_random, &test), "IR reduces");
  if (!status) status = test.status ? test.status : print_and_parse(output, 0);
  spvt_module_destroy(input);
  spvt_module_destroy(output);
  return status;
}

// ---- The interpreter ----

enum { RUN_STEPS = 4000, RUN_SEEDS = 3, RUN_BUFFERS = 3, RUN_BUFFER_WORDS = 64 };

static spvt_status drop_text(const char *text, size_t size, void *context) {
  (void)text;
  (void)size;
  (void)context;
  return SPVT_OK;
}

// The module may well need other buffers than these, or stop. Neither harms it.
static spvt_status dispatch(spvt_module *module, spvt_runner *runner) {
  uint32_t words[RUN_BUFFERS][RUN_BUFFER_WORDS];
  for (uint32_t i = 0; i < RUN_BUFFERS * RUN_BUFFER_WORDS; i++)
    words[i / RUN_BUFFER_WORDS][i % RUN_BUFFER_WORDS] = i;
  spvt_status status = spvt_runner_push_constants(runner, words[0], sizeof words[0]);
  for (uint32_t i = 0; i < RUN_BUFFERS && !status; i++)
    status = spvt_runner_bind(runner, 0, i, 0, words[i], sizeof words[i]);
  if (!status) status = spvt_runner_set_groups(runner, 2, 1, 1);
  if (!status) status = spvt_runner_set_trace(runner, drop_text, NULL);
  if (!status) status = spvt_runner_dispatch(runner, NULL);
  if (status == SPVT_NO_MEMORY) return status;
  if (status != SPVT_MISUSE) may_refuse(module, status);
  return must_take(module, spvt_module_status(module), "a run leaves the module as it was");
}

// -O vouches only for modules that pass the whole check.
static spvt_status compare_runs(spvt_module *module, spvt_runner *runner, spvt_module *optimized,
                                size_t size) {
  spvt_verdict verdict = SPVT_VERDICT_UNKNOWN;
  const char *text = NULL;
  size_t length = 0;
  spvt_status status = spvt_runner_set_seeds(runner, size, RUN_SEEDS);
  if (!status) status = spvt_runner_set_tolerance(runner, size / 4 % 2 ? 1e-3 : 0);
  if (!status) status = spvt_runner_compare(runner, optimized, NULL, &verdict, &text, &length);
  if (status == SPVT_NO_MEMORY) return status;
  if (status) broken(module, "any two modules can be compared");
  if (verdict != SPVT_VERDICT_DIFFERENT) return SPVT_OK;
  status = spvt_set_target(module, "spv1.6", 0);
  if (!status) status = spvt_check(module, 0);
  if (status) return status;
  (void)fputs(text, stderr);
  broken(optimized, "-O keeps the behaviour");
}

spvt_status exercise_interpreter(const void *bytes, size_t size) {
  spvt_module *module = spvt_module_create(), *optimized = spvt_module_create();
  spvt_status status = module && optimized ? read_module(module, bytes, size) : SPVT_NO_MEMORY;
  spvt_runner *runner = status ? NULL : spvt_runner_create(module);
  if (!status) status = spvt_runner_set_step_limit(runner, RUN_STEPS);
  if (!status) status = dispatch(module, runner);
  if (!status) status = read_module(optimized, bytes, size);
  if (!status) status = may_refuse(optimized, spvt_run_pass(optimized, "optimize"));
  if (!status) status = compare_runs(module, runner, optimized, size);
  spvt_module_destroy(module);
  spvt_module_destroy(optimized);
  return status;
}

void exercise_for_fuzzer(const void *bytes, size_t size) {
  enum { REDUCED_SHARE = 7 }; // a reduction costs as much as many of the other runs
  if (exercise(bytes, size)) return;
  exercise_interpreter(bytes, size);
  if (size % REDUCED_SHARE == 0) exercise_reducer(bytes, size);
}
