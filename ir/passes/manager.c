// The table of passes, and running them.
#include "ir/api/accept.h"
#include "ir/attrs.h"
#include "ir/diagnostic.h"
#include "ir/edit.h"
#include "ir/flow.h"
#include "ir/passes/passes.h"

typedef struct {
  const char *name;
  FunctionPass *on_function; // one of these two
  ModulePass *on_module;
  const char *summary;
} Pass;

static const Pass passes[] = {
    {"optimize", NULL, pass_optimize, "all of -O"},
    {"legalize", NULL, pass_legalize, "make logical addressing legal, or say why it is not"},
    {"close", pass_close, NULL, "make values leave regions through results only"},
    {"single-exit", pass_single_exit, NULL, "make every region yield or abort, and close it"},
    {"inline", NULL, pass_inline, "inline every call that may be inlined"},
    {"split-aggregates", pass_split_aggregates, NULL, "split struct and array variables by member"},
    {"promote", pass_promote, NULL, "turn Function variables into values"},
    {"promote-private", NULL, pass_promote_private,
     "turn an entry point's own Private variables into values"},
    {"simplify-control", pass_simplify_control, NULL,
     "remove constant branches, needless scopes and one-trip loops"},
    {"thread-flags", pass_thread_flags, NULL, "remove branches on flags that each path sets"},
    {"if-to-select", pass_if_to_select, NULL, "turn small ifs into selects"},
    {"unroll", pass_unroll, NULL, "write out constant loops that ask for it or shrink"},
    {"fold", pass_fold, NULL, "evaluate constants, and simplify ops by their operands"},
    {"number-values", pass_number_values, NULL, "share equal ops, and use known conditions"},
    {"forward-loads", pass_forward_loads, NULL, "remove redundant loads and stores"},
    {"dead-code", pass_dead_code, NULL, "remove what no effect depends on"},
    {"split-values", pass_split_values, NULL, "hand on the members of small structs one by one"},
    {"share-tables", pass_share_tables, NULL, "initialize and share constant local variables"},
    {"vectorize", pass_vectorize, NULL, "join equal ops on the lanes of a vector into one"},
    {"dead-globals", NULL, pass_dead_globals, "remove unused functions and declarations"},
    {"strip-debug", NULL, pass_strip_debug, "remove names, lines, sources and debug info"},
    {"strip-unused-interface", NULL, pass_strip_unused_interface,
     "remove unused inputs, outputs, bindings and specialization constants"},
};

const char *spvt_pass_name(size_t index) {
  return index < LENGTH(passes) ? passes[index].name : NULL;
}

const char *spvt_pass_summary(size_t index) {
  return index < LENGTH(passes) ? passes[index].summary : NULL;
}

void spvt_observe_passes(spvt_module *module, spvt_pass_observer observer, void *context) {
  if (!module) return;
  module->observer = observer;
  module->observer_context = context;
}

static const Pass *find_pass(Module *m, const char *name) {
  for (size_t i = 0; i < LENGTH(passes); i++) {
    if (strcmp(passes[i].name, name) == 0) return &passes[i];
  }
  fail_misuse(m, "there is no pass '%s'", name);
}

void pass_notify(Module *m, const char *name, bool after, bool changed) {
  // So that a user's pass which has run this one counts as a change too.
  m->editor.edits = m->editor.verified_edits += changed;
  if (!m->observer) return;
  uint64_t edits = m->editor.edits;
  m->editor.knows_what_is_gone = false;
  spvt_status status = m->observer(m, name, after, changed, m->observer_context);
  if (m->is_broken) give_up(m, m->failure);
  if (m->editor.edits != edits) fail_misuse(m, "an observer of passes may not edit the module");
  if (status == SPVT_OK) return;
  report(m, SPVT_ERROR, (Spot){0}, "stopped %s the pass '%s'", after ? "after" : "before", name);
  give_up(m, status);
}

static bool run_on_functions(Module *m, FunctionPass *pass) {
  bool changed = false;
  FOR_FUNCTIONS (m, function) {
    changed |= pass(m, function);
    function_resolve(m, function);
  }
  return changed;
}

bool pass_run(Module *m, const char *name) {
  const Pass *pass = find_pass(m, name);
  pass_notify(m, name, false, false);
  bool changed = pass->on_module ? pass->on_module(m) : run_on_functions(m, pass->on_function);
  pass_notify(m, name, true, changed);
  return changed;
}

static const char *name_of(FunctionPass *pass) {
  const Pass *row = passes;
  while (row->on_function != pass) row++;
  return row->name;
}

bool pass_run_on(Module *m, FunctionPass *pass, const IdMap *functions, IdMap *affected) {
  if (!functions->keys.count) return false;
  if (m->observer) pass_notify(m, name_of(pass), false, false);
  bool changed = false;
  FOR_EACH (const uint32_t, id, functions->keys) {
    Node *function = node_at(m, (NodeId){*id});
    bool has_changed = pass(m, function);
    function_resolve(m, function);
    if (has_changed && affected) idmap_set(affected, *id, true);
    changed |= has_changed;
  }
  if (m->observer) pass_notify(m, name_of(pass), true, changed);
  return changed;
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
  pass.older = m->user_passes;
  m->user_passes = memcpy(ARENA(m, &m->arena, UserPass, 1), &pass, sizeof pass);
}

spvt_status spvt_register_pass(spvt_module *module, const char *name, spvt_pass pass,
                               void *context) {
  return module_edit(module, register_job, &(UserPass){name, pass, context, NULL});
}

static void run_user_pass(Module *m, const UserPass *pass) {
  pass_notify(m, pass->name, false, false);
  uint64_t edits = m->editor.edits;
  m->editor.knows_what_is_gone = false;
  spvt_status status = pass->run(m, pass->context);
  if (m->is_broken) give_up(m, m->failure);
  if (status != SPVT_OK) {
    report(m, SPVT_ERROR, (Spot){0}, "the pass '%s' failed", pass->name);
    give_up(m, status);
  }
  module_accept_edits(m);
  pass_notify(m, pass->name, true, m->editor.edits != edits);
}

static void run_job(Module *m, void *context) {
  const char *name = *(const char **)context;
  if (!name) fail_misuse(m, "spvt_run_pass: the name is null");
  const UserPass *own = m->user_passes;
  while (own && strcmp(own->name, name) != 0) own = own->older;
  run_on_functions(m, function_prune);
  bool was_in_pass = m->is_in_pass;
  m->is_in_pass = true;
  if (own)
    run_user_pass(m, own);
  else
    pass_run(m, name);
  m->is_in_pass = was_in_pass;
}

spvt_status spvt_run_pass(spvt_module *module, const char *name) {
  return module_change(module, run_job, &name);
}
