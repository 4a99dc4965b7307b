// Implements the guarded jobs of jobs.h, and the public functions that create and destroy a module.
#include "ir/api/jobs.h"

#include "ir/api/accept.h"
#include "ir/api/handles.h"

const char *spvt_version(void) {
  return SPVT_VERSION;
}

const char *spvt_grammar_version(void) {
  return spv_grammar_version;
}

static void begin(Module *m, void *unused) {
  (void)unused;
  module_begin(m);
  m->editor = TEMP(m, Editor, 1);
  temp_keep(m, m->editor);
}

spvt_module *spvt_module_create(void) {
  Module *m = module_allocate();
  if (m && module_guard(m, begin, NULL) == SPVT_OK) return m;
  spvt_module_destroy(m);
  return NULL;
}

void spvt_module_destroy(spvt_module *module) {
  if (module) module_free(module);
}

spvt_status spvt_module_status(const spvt_module *module) {
  if (!module) return SPVT_NO_MEMORY;
  return module->is_broken ? module->failure : SPVT_OK;
}

bool spvt_module_is_readable(const spvt_module *module) {
  if (!module) return false;
  return !module->is_broken || (module->failure == SPVT_BAD_INPUT && module->editor->failed_whole);
}

// mingw-w64's fesetenv() sets the x87 unit alone, though SSE does the computing.
#if defined(__MINGW32__) && defined(__SSE2__)
#define READ_SSE() __builtin_ia32_stmxcsr()
#define WRITE_SSE(settings) __builtin_ia32_ldmxcsr(settings)
#else
#define READ_SSE() 0
#define WRITE_SSE(settings) (void)(settings)
#endif

enum { DEFAULT_SSE = 0x1F80 };

void reset_floats(SavedFloats *saved) {
  saved->sse = READ_SSE();
  (void)fegetenv(&saved->environment);
  (void)fesetenv(FE_DFL_ENV);
  WRITE_SSE(DEFAULT_SSE);
}

void restore_floats(const SavedFloats *saved) {
  (void)fesetenv(&saved->environment);
  WRITE_SSE(saved->sse);
}

static spvt_status guard_with_default_floats(Module *m, Job *job, void *context) {
  SavedFloats users_floats;
  SavedFloats *outer = m->editor->users_floats;
  m->editor->users_floats = &users_floats;
  reset_floats(&users_floats);
  spvt_status status = module_guard(m, job, context);
  restore_floats(&users_floats);
  m->editor->users_floats = outer;
  return status;
}

void callback_begin(Module *m) {
  m->editor->knows_what_is_gone = false;
  restore_floats(m->editor->users_floats);
}

void callback_end(Module *m) {
  reset_floats(m->editor->users_floats);
  if (m->is_broken) give_up(m, m->failure);
}

static void accept_edits(Module *m, void *unused) {
  (void)unused;
  module_accept_edits(m);
}

spvt_status module_read(Module *m, Job *job, void *context) {
  if (!m) return SPVT_NO_MEMORY;
  spvt_status status = guard_with_default_floats(m, accept_edits, NULL);
  if (status == SPVT_NO_MEMORY) module_break(m, status); // a rule that is broken can be mended
  return status == SPVT_OK ? guard_with_default_floats(m, job, context) : status;
}

spvt_status module_change(Module *m, Job *job, void *context) {
  if (!m) return SPVT_NO_MEMORY;
  if (m->is_broken) return m->failure;
  spvt_status status = guard_with_default_floats(m, accept_edits, NULL);
  m->editor->failed_whole = status == SPVT_BAD_INPUT;
  if (status == SPVT_OK) status = guard_with_default_floats(m, job, context);
  m->editor->knows_what_is_gone = false;
  return module_break(m, status);
}

void module_need_input(Module *m, Module *input, const char *problem) {
  spvt_status status = module_read(input, accept_edits, NULL);
  if (status == SPVT_OK) return;
  const spvt_diagnostic *last = spvt_diagnostic_at(input, spvt_diagnostic_count(input) - 1);
  report(m, SPVT_ERROR, (Spot){0}, "%s: %s", problem, spvt_diagnostic_message(last));
  give_up(m, status);
}

spvt_status module_inspect(Module *m, Job *job, void *context) {
  if (m) catch_up(m);
  spvt_status earlier = spvt_module_status(m);
  if (!m || (earlier != SPVT_OK && !m->editor->failed_whole)) return earlier;
  module_suspend_failure(m);
  spvt_status status = guard_with_default_floats(m, job, context);
  if (status == SPVT_OK || status == SPVT_MISUSE) {
    module_break(m, earlier);
    return status;
  }
  m->editor->failed_whole = false;
  return module_break(m, status);
}

spvt_status module_edit(Module *m, Job *job, void *context) {
  return m ? module_break(m, guard_with_default_floats(m, job, context)) : SPVT_NO_MEMORY;
}

static void set_name(Module *m, void *name) {
  module_set_name(m, *(const char **)name);
}

void spvt_module_set_name(spvt_module *module, const char *name) {
  module_edit(module, set_name, &name);
}
