// The table of passes, and the pass manager that runs them.
#include "ir/passes/manager.h"
#include "ir/analysis/summary.h"
#include "ir/core/diagnostic.h"
#include "ir/core/edit.h"
#include "ir/core/globals.h"
#include "ir/transform/debug_info.h"
#include "ir/transform/flow.h"
#include "ir/transform/workarounds.h"
#include "ir/verify/verify.h"

static const Pass passes[] = {
    {"optimize", "all of -O", .on_module = pass_optimize},
    {"legalize", "make logical addressing legal, or say why it is not", .on_module = pass_legalize},
    {"close", "make values leave regions through results only", .on_function = pass_close,
     .makes_form = true},
    {"single-exit", "make every region yield or abort, and close it",
     .on_function = pass_single_exit, .makes_form = true},
    {"inline", "inline every call that may be inlined", .on_module = pass_inline},
    {"split-aggregates", "split struct and array variables by member",
     .on_function = pass_split_aggregates},
    {"promote", "turn Function variables into values", .on_function = pass_promote},
    {"promote-private", "turn an entry point's own Private variables into values",
     .on_module = pass_promote_private},
    {"simplify-control", "remove constant branches, needless scopes and loops that never repeat",
     .on_function = pass_simplify_control},
    {"thread-flags", "remove branches on flags that each path sets",
     .on_function = pass_thread_flags},
    {"if-to-select", "turn small ifs into selects", .on_function = pass_if_to_select},
    {"unroll", "write out constant loops that ask for it or shrink", .on_function = pass_unroll},
    {"fold", "evaluate constants, and simplify ops by their operands", .on_function = pass_fold},
    {"number-values", "share equal ops, and use known conditions",
     .on_function = pass_number_values},
    {"forward-loads", "remove redundant loads and stores", .on_function = pass_forward_loads},
    {"dead-code", "remove what no effect depends on", .on_function = pass_dead_code},
    {"split-values", "pass the members of small structs through phis one by one",
     .on_function = pass_split_values},
    {"share-tables", "initialize and share constant local variables",
     .on_function = pass_share_tables},
    {"vectorize", "join equal ops on the lanes of a vector into one",
     .on_function = pass_vectorize},
    {"dead-globals", "remove unused functions and declarations", .on_module = pass_dead_globals},
    {"strip-debug", "remove names, lines, sources and debug info", .on_module = pass_strip_debug},
    {"strip-unused-interface",
     "remove unused inputs, outputs, bindings and specialization constants",
     .on_module = pass_strip_unused_interface},
    {"strip-nonsemantic", "remove non-semantic instructions, and decorations for reflection",
     .on_module = pass_strip_nonsemantic},
    {"trim-capabilities", "remove the capabilities that nothing needs",
     .on_module = pass_trim_capabilities},
    {"trim-entry-points", "make each entry point list only the variables that it uses",
     .on_module = pass_trim_entry_points},
    {"freeze-spec-constants", "fix each specialization constant at its default",
     .on_module = pass_freeze_spec_constants},
    {"merge-returns", "make each function return once, at its end",
     .on_function = pass_merge_returns, .makes_form = true},
    {"flatten-bindings", "make a bound array of arrays one array",
     .on_module = pass_flatten_bindings},
    {"mark-forward-refs", "mark the non-semantic instructions that refer forward",
     .on_module = pass_mark_forward_refs},
    {"optimize-size", "all of -Os", .on_module = pass_optimize_size},
    {"optimize-fast-math", "all of -O --fast-math", .on_module = pass_optimize_fast_math},
    {"optimize-size-fast-math", "all of -Os --fast-math",
     .on_module = pass_optimize_size_fast_math},
    {"fast-math", "rewrite floats as Vulkan allows, which changes their bits",
     .on_module = pass_fast_math},
    {"dead-lanes", "cut off what only feeds unread lanes of a vector",
     .on_function = pass_dead_lanes},
    {"read-in-place", "read elements where they are, and not from a copy",
     .on_function = pass_read_in_place},
    {"fold-ranges", "remove checks and clamps that integer ranges decide",
     .on_function = pass_fold_ranges},
    {"hoist-invariants", "move costly invariant ops out of loops",
     .on_function = pass_hoist_invariants},
    {"unread-variables", "remove the stores to Workgroup and Private variables that nothing reads",
     .on_module = pass_unread_variables},
    {"trim-signatures", "pass by value, and remove unused parameters, results and calls",
     .on_module = pass_trim_signatures},
    {"restrict-buffers", "promise that buffers do not overlap unless they are Aliased",
     .on_module = pass_restrict_buffers},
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
  globals_mark_on_demand(pm->m, pm->first_new_node);
  pm->first_new_node = pm->m->nodes.count;
}

PassManager passes_begin(Module *m, PassObserver *observer) {
  refuse_odd_references(m);
  FOR_FUNCTIONS (m, function) {
    function_prune(m, function);
    function_resolve(m, function);
  }
  return (PassManager){m, observer, .first_new_node = m->nodes.count,
                       .debug_room = debug_room_for(m)};
}

void passes_end(PassManager *pm) {
  if (pm->has_changed) module_apply_workarounds(pm->m);
  mark_new_globals_on_demand(pm);
}

void pass_notify(PassManager *pm, const char *name, bool after, bool changed) {
  if (!pm->observer) return;
  mark_new_globals_on_demand(pm);
  pm->observer(pm->m, name, after, changed);
}

bool pass_may_optimize(const PassManager *pm, const Node *function) {
  return pm->overrides_opt_none || !function_is_opt_none(function);
}

static bool run_on_function(PassManager *pm, const Pass *pass, Node *function) {
  if (!pass->makes_form && !pass_may_optimize(pm, function)) return false;
  bool changed = pass->on_function(pm, function);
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
    FOR_FUNCTIONS (pm->m, function) changed |= run_on_function(pm, pass, function);
  }
  pm->has_changed |= changed;
  pass_notify(pm, name, true, changed);
  return changed;
}

static const Pass *row_of(FunctionPass *pass) {
  const Pass *row = passes;
  while (row->on_function != pass) row++;
  return row;
}

bool pass_run_on(PassManager *pm, FunctionPass *pass, const IdMap *functions, IdMap *affected) {
  if (!functions->keys.count) return false;
  const Pass *row = row_of(pass);
  pass_notify(pm, row->name, false, false);
  bool changed = false;
  FOR_EACH (const uint32_t, id, functions->keys) {
    bool has_changed = run_on_function(pm, row, node_at(pm->m, (NodeId){*id}));
    if (has_changed && affected) idmap_set(affected, *id, true);
    changed |= has_changed;
  }
  pass_notify(pm, row->name, true, changed);
  return changed;
}
