// The table of passes, and running them.
#include "ir/passes/manager.h"
#include "ir/core/diagnostic.h"
#include "ir/core/edit.h"
#include "ir/transform/flow.h"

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

const Pass *pass_at(size_t index) {
  return index < LENGTH(passes) ? &passes[index] : NULL;
}

static const Pass *find_pass(Module *m, const char *name) {
  for (size_t i = 0; i < LENGTH(passes); i++) {
    if (strcmp(passes[i].name, name) == 0) return &passes[i];
  }
  fail_misuse(m, "there is no pass '%s'", name);
}

// Passes intern types and constants that they may then not use. Those are not to be written.
static void mark_new_globals_on_demand(PassManager *pm) {
  for (; pm->first_new_node < pm->m->nodes.count; pm->first_new_node++) {
    Node *node = node_at(pm->m, (NodeId){pm->first_new_node});
    if (node->flags & NODE_INTERNED) node->flags |= NODE_ON_DEMAND;
  }
}

PassManager passes_begin(Module *m, PassObserver *observer) {
  FOR_FUNCTIONS (m, function) {
    function_prune(m, function);
    function_resolve(m, function);
  }
  return (PassManager){m, observer, .first_new_node = m->nodes.count};
}

void passes_end(PassManager *pm) {
  mark_new_globals_on_demand(pm);
}

void pass_notify(PassManager *pm, const char *name, bool after, bool changed) {
  if (!pm->observer) return;
  mark_new_globals_on_demand(pm);
  pm->observer(pm->m, name, after, changed);
}

static bool run_on_function(PassManager *pm, FunctionPass *pass, Node *function) {
  bool changed = pass(pm, function);
  function_resolve(pm->m, function);
  return changed;
}

bool pass_run(PassManager *pm, const char *name) {
  const Pass *pass = find_pass(pm->m, name);
  pass_notify(pm, name, false, false);
  bool changed = false;
  if (pass->on_module) {
    changed = pass->on_module(pm);
  } else {
    FOR_FUNCTIONS (pm->m, function) changed |= run_on_function(pm, pass->on_function, function);
  }
  pass_notify(pm, name, true, changed);
  return changed;
}

static const char *name_of(FunctionPass *pass) {
  const Pass *row = passes;
  while (row->on_function != pass) row++;
  return row->name;
}

bool pass_run_on(PassManager *pm, FunctionPass *pass, const IdMap *functions, IdMap *affected) {
  if (!functions->keys.count) return false;
  if (pm->observer) pass_notify(pm, name_of(pass), false, false);
  bool changed = false;
  FOR_EACH (const uint32_t, id, functions->keys) {
    bool has_changed = run_on_function(pm, pass, node_at(pm->m, (NodeId){*id}));
    if (has_changed && affected) idmap_set(affected, *id, true);
    changed |= has_changed;
  }
  if (pm->observer) pass_notify(pm, name_of(pass), true, changed);
  return changed;
}
