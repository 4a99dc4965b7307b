// The public functions that list, register, observe and run passes.
#include "ir/api/run_passes.h"

#include "ir/api/accept.h"
#include "ir/api/jobs.h"
#include "ir/core/attrs.h"
#include "ir/core/diagnostic.h"

const char *spvt_pass_name(size_t index) {
  return pass_at(index) ? pass_at(index)->name : NULL;
}

const char *spvt_pass_summary(size_t index) {
  return pass_at(index) ? pass_at(index)->summary : NULL;
}

void spvt_observe_passes(spvt_module *module, spvt_pass_observer observer, void *context) {
  if (!module) return;
  module->editor->observer = observer;
  module->editor->observer_context = context;
}

static void call_observer(Module *m, const char *name, bool after, bool changed) {
  Editor *editor = m->editor;
  if (!editor->observer || editor->is_observing) return; // one that runs a pass would never end
  uint64_t edits = editor->edits;
  callback_begin(m);
  editor->is_observing = true;
  spvt_status status = editor->observer(m, name, after, changed, editor->observer_context);
  editor->is_observing = false;
  callback_end(m);
  if (editor->edits != edits) fail_misuse(m, "an observer of passes may not edit the module");
  finish_specializing(m);
  if (status == SPVT_OK) return;
  report(m, SPVT_ERROR, (Spot){0}, "stopped %s the pass '%s'", after ? "after" : "before", name);
  give_up(m, status);
}

typedef struct UserPass {
  const char *name;
  spvt_pass run;
  void *context;
  const struct UserPass *older;
} UserPass;

static void register_job(Module *m, void *context) {
  UserPass pass = *(UserPass *)context;
  if (!pass.name || !*pass.name || !pass.run)
    fail_misuse(m, "spvt_register_pass: a pass needs a name and a function");
  pass.name = str_text(m, str_intern(m, pass.name, strlen(pass.name)));
  pass.older = m->editor->user_passes;
  m->editor->user_passes = memcpy(ARENA(m, &m->heap.arena, UserPass, 1), &pass, sizeof pass);
}

spvt_status spvt_register_pass(spvt_module *module, const char *name, spvt_pass pass,
                               void *context) {
  return module_edit(module, register_job, &(UserPass){name, pass, context, NULL});
}

static void run_user_pass(PassManager *pm, const UserPass *pass) {
  Module *m = pm->m;
  pass_notify(pm, pass->name, false, false);
  uint64_t edits = m->editor->edits;
  callback_begin(m);
  spvt_status status = pass->run(m, pass->context);
  callback_end(m);
  m->editor->failed_whole = true; // if one of the next two steps fails
  if (status != SPVT_OK) {
    report(m, SPVT_ERROR, (Spot){0}, "the pass '%s' failed", pass->name);
    give_up(m, status);
  }
  module_accept_edits(m);
  m->editor->failed_whole = false;
  pass_notify(pm, pass->name, true, m->editor->edits != edits);
}

static void run_job(Module *m, void *context) {
  const char *name = *(const char **)context;
  if (!name) fail_misuse(m, "spvt_run_pass: the name is null");
  Editor *editor = m->editor;
  const UserPass *own = editor->user_passes;
  while (own && strcmp(own->name, name) != 0) own = own->older;
  PassManager pm = passes_begin(m, editor->observer ? call_observer : NULL);
  if (own)
    run_user_pass(&pm, own);
  else if (pass_run(&pm, name))
    editor->edits = ++editor->verified_edits; // a user's pass that ran this one has made a change
  passes_end(&pm);
}

spvt_status spvt_run_pass(spvt_module *module, const char *name) {
  return module_change(module, run_job, &name);
}

static void apply_job(Module *m, void *context) {
  const UserPass *pass = context;
  if (!pass->name || !pass->run)
    fail_misuse(m, "spvt_apply_pass: a pass needs a name and a function");
  PassManager pm = passes_begin(m, m->editor->observer ? call_observer : NULL);
  run_user_pass(&pm, pass);
  passes_end(&pm);
}

spvt_status spvt_apply_pass(spvt_module *module, const char *name, spvt_pass pass, void *context) {
  return module_change(module, apply_job, &(UserPass){name, pass, context, NULL});
}

typedef struct {
  const char *name;
  bool (*run)(PassManager *pm, void *context);
  void *context;
} PassCall;

static void call_job(Module *m, void *context) {
  const PassCall *call = context;
  PassManager pm = passes_begin(m, m->editor->observer ? call_observer : NULL);
  pass_notify(&pm, call->name, false, false);
  bool changed = call->run(&pm, call->context);
  pm.has_changed |= changed;
  if (changed) m->editor->edits = ++m->editor->verified_edits;
  pass_notify(&pm, call->name, true, changed);
  passes_end(&pm);
}

spvt_status module_run_pass_with(Module *m, const char *name,
                                 bool (*pass)(PassManager *pm, void *context), void *context) {
  return module_change(m, call_job, &(PassCall){name, pass, context});
}

static void preserve_job(Module *m, void *flags) {
  if (*(uint32_t *)flags >= 2 * SPVT_PRESERVE_SPEC_CONSTANTS)
    fail_misuse(m, "spvt_preserve: unknown flags");
  m->preserved = *(uint32_t *)flags;
}

spvt_status spvt_preserve(spvt_module *module, uint32_t flags) {
  return module ? module_guard(module, preserve_job, &flags) : SPVT_NO_MEMORY;
}
