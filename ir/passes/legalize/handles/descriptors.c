// The order of the steps for handles.
//
// One step uncovers work for another, so they run in rounds. If problems remain, their functions
// are inlined all the way into the entry points, where Private variables can become local and
// arguments may be constant.
#include "ir/passes/legalize/handles/descriptors.h"

enum { MAX_ROUNDS = 64 }; // each takes at least one level of aggregates apart

// Plain variables go too, since they may hold indices and conditions that are constant.
static bool mend_functions(Legalizer *l, const IdMap *functions) {
  bool changed = run_step(l, function_take_aggregates_apart, functions);
  changed |= pass_run_on(l->pm, pass_split_aggregates, functions, NULL);
  changed |= promote_all_variables(l, functions);
  changed |= tidy_functions(l, functions);
  changed |= run_step(l, function_take_aggregates_apart, functions);
  changed |= run_step(l, function_mend_ops, functions);
  changed |= run_step(l, function_select_for_phis, functions);
  changed |= run_step(l, function_push_through_selects, functions);
  return tidy_functions(l, functions) || changed;
}

// Inlines each function that has work left, or calls one that has. Returns whether any has.
static bool inline_into_roots(Legalizer *l) {
  Module *m = l->m;
  const ReferenceGraph *graph = module_references(m);
  ValueVec order = functions_callees_first(graph, fail_on_recursion, NULL);
  IdMap *wanted = idmap_take(m);
  FOR_EACH (Value, function, order) {
    bool is_wanted = function_has_work(l, def_of(m, *function));
    FOR_EACH (const Reference, reference, references_of(graph, *function))
      is_wanted |= idmap_get(wanted, reference->target.id);
    if (is_wanted) idmap_set(wanted, function->id, true);
  }
  VEC_FREE(order);
  bool has_any = wanted->keys.count;
  if (has_any) inline_functions(l, wanted);
  idmap_return(wanted);
  return has_any;
}

// A texel offset must be constant, which a loop's counter only becomes by unrolling.
static bool unroll_for_constants(Legalizer *l) {
  Module *m = l->m;
  IdMap *functions = idmap_take(m);
  FOR_FUNCTIONS (m, function) {
    if (function_has_work(l, function)) idmap_set(functions, function->self.id, true);
  }
  bool changed = pass_run_on(l->pm, pass_unroll, functions, NULL);
  idmap_return(functions);
  return changed;
}

bool module_legalize_handles(Legalizer *l) {
  rules_restrict(l, RESTRICT_POINTERS_AND_HANDLES);
  bool changed = run_rounds(l, mend_functions, MAX_ROUNDS);
  pass_run(l->pm, "dead-globals");
  if (!inline_into_roots(l)) return changed;
  run_step_on_all(l, function_drop_debug_uses);
  pass_run(l->pm, "promote-private");
  run_rounds(l, mend_functions, MAX_ROUNDS);
  if (unroll_for_constants(l)) run_rounds(l, mend_functions, MAX_ROUNDS);
  return true;
}
