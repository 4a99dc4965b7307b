// Runs the passes on the inputs of all file tests, a function at a time. Each must leave sound IR,
// and say truly whether it changed anything: -O goes by that to give a function another round.
#include "ir/api/jobs.h"
#include "ir/passes/manager.h"

#include <glob.h>
#include <setjmp.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>

#include <cmocka.h>

typedef struct {
  const Pass *pass;  // null only removes unreachable code, as all runs do first
  uint32_t function; // counted from 0, for a function pass
  bool has_run, changed;
} Step;

static void take_step(Module *m, void *context) {
  Step *step = context;
  PassManager pm = passes_begin(m, NULL);
  if (step->pass && step->pass->on_module) {
    step->has_run = !step->function;
    step->changed = step->has_run && pass_run(&pm, step->pass->name);
  } else if (step->pass) {
    IdMap *chosen = idmap_take(m);
    uint32_t index = 0;
    FOR_FUNCTIONS (m, function) {
      if (index++ == step->function) idmap_set(chosen, function->self.id, true);
    }
    step->has_run = chosen->keys.count;
    step->changed = pass_run_on(&pm, step->pass->on_function, chosen, NULL);
    idmap_return(chosen);
  }
  pm.has_changed = false; // what passes_end() would add is not the pass's doing
  passes_end(&pm);
}

static char *printed(Module *m) {
  const char *text;
  size_t size;
  assert_int_equal(spvt_print(m, 0, &text, &size), SPVT_OK);
  char *copy = calloc(size + 1, 1);
  assert_non_null(copy);
  return memcpy(copy, text, size);
}

// A later step of -O may undo an earlier one, and number-values may replace an input with no uses.
static bool may_change_in_vain(const Pass *pass) {
  return strstr(pass->name, "optimize") || pass->on_function == pass_number_values;
}

// Returns how many runs changed something. A pass may refuse a module, and so may the parser.
static uint32_t check_pass(const Pass *pass, const char *path, const char *text, size_t size) {
  Module *m = spvt_module_create();
  uint32_t changes = 0;
  bool goes_on = spvt_parse(m, text, size, path) == SPVT_OK &&
                 module_change(m, take_step, &(Step){0}) == SPVT_OK;
  for (uint32_t function = 0; goes_on; function++) {
    char *before = printed(m);
    Step step = {.pass = pass, .function = function};
    goes_on = module_change(m, take_step, &step) == SPVT_OK && step.has_run;
    if (goes_on) {
      if (spvt_verify(m, SPVT_FORM_OPEN) != SPVT_OK) fail_msg("%s breaks %s", pass->name, path);
      char *after = printed(m);
      bool differs = strcmp(before, after) != 0;
      if (step.changed ? !differs && !may_change_in_vain(pass) : differs)
        fail_msg("%s says %d of function %u in %s", pass->name, step.changed, function, path);
      changes += step.changed;
      free(after);
    }
    free(before);
  }
  spvt_module_destroy(m);
  return changes;
}

static void passes_say_what_they_did(void **unused) {
  (void)unused;
  static char text[1 << 16];
  glob_t paths;
  assert_int_equal(glob(SPVT_FILE_TESTS "/*/*.spvt", 0, NULL, &paths), 0);
  for (size_t p = 0; pass_at(p); p++) {
    if (pass_at(p)->on_module == pass_legalize) continue; // it is no step of -O
    uint32_t changes = 0;
    for (size_t i = 0; i < paths.gl_pathc; i++) {
      FILE *file = fopen(paths.gl_pathv[i], "rb");
      assert_non_null(file);
      size_t size = fread(text, 1, sizeof text, file);
      assert_true(feof(file));
      assert_int_equal(fclose(file), 0);
      changes += check_pass(pass_at(p), paths.gl_pathv[i], text, size);
    }
    if (!changes) fail_msg("no file test has an input that %s changes", pass_at(p)->name);
  }
  globfree(&paths);
}

int main(void) {
  const struct CMUnitTest tests[] = {cmocka_unit_test(passes_say_what_they_did)};
  return cmocka_run_group_tests(tests, NULL, NULL);
}
