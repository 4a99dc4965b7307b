// The guards of jobs.h, and the public functions that make and end a module.
#include "ir/api/jobs.h"

#include "ir/api/accept.h"
#include "ir/core/diagnostic.h"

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

// Saves the thread's float environment, flags included. Then sets the default one: rounding to
// nearest, denormals kept, and no traps.
static void reset_floats(fenv_t *saved) {
  (void)fegetenv(saved);
  (void)fesetenv(FE_DFL_ENV);
}

static spvt_status guard_with_default_floats(Module *m, Job *job, void *context) {
  fenv_t users_floats;
  fenv_t *outer = m->editor->users_floats;
  m->editor->users_floats = &users_floats;
  reset_floats(&users_floats);
  spvt_status status = module_guard(m, job, context);
  (void)fesetenv(&users_floats);
  m->editor->users_floats = outer;
  return status;
}

void callback_begin(Module *m) {
  m->editor->knows_what_is_gone = false;
  (void)fesetenv(m->editor->users_floats);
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
  spvt_status status = module_read(m, job, context);
  m->editor->knows_what_is_gone = false;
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
