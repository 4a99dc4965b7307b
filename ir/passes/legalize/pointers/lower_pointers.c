// The order of the steps for pointers.
//
// Most pointers that a naive front end writes need no lowering: they come out plain once calls are
// inlined, variables promoted and casts sunk. So that is tried first, and lowering takes the rest.
#include "ir/passes/legalize/pointers/pointers.h"
#include "ir/transform/reshape.h"

enum { MAX_ROUNDS = 8 }; // each resolves at least one level of pointers to pointers

// Aggregates are not split here: from a raw pointer to one member, code can reach the others.
static bool simplify_functions(Legalizer *l, const IdMap *functions) {
  bool changed = run_step(l, function_expand_fixed_copies, functions);
  if (run_step(l, function_sink_casts, functions)) {
    pass_run_on(l->pm, pass_dead_code, functions, NULL);
    changed = true;
  }
  changed |= run_step(l, function_split_member_phis, functions);
  changed |= promote_all_variables(l, functions);
  changed |= run_step(l, function_sink_casts, functions);
  return tidy_functions(l, functions) || changed;
}

// ---- Calls ----

static bool passes_pointers(const Legalizer *l, const Node *function) {
  FOR_EACH (const Value, type, node_args(def_of(l->m, function->args[0]))) {
    if (type_holds_pointer(l, *type)) return true;
  }
  return false;
}

static uint32_t group_of(IdMap *parents, uint32_t function) {
  for (uint32_t parent; (parent = idmap_get(parents, function)); function = parent) {
    if (idmap_get(parents, parent)) idmap_set(parents, function, idmap_get(parents, parent));
  }
  return function;
}

// Functions that hand pointers to each other form a group. If one of a group has work left, all
// its functions that take or give pointers are added to the set.
static void find_raw_functions(Legalizer *l, IdMap *functions) {
  Module *m = l->m;
  const ReferenceGraph *graph = module_references(m);
  IdMap *parents = idmap_take(m), *has_work = idmap_take(m);
  FOR_FUNCTIONS (m, caller) {
    FOR_EACH (const Reference, reference, references_of(graph, caller->result)) {
      if (!reference->calls || !passes_pointers(l, def_of(m, reference->target))) continue;
      uint32_t one = group_of(parents, caller->result.id);
      uint32_t other = group_of(parents, reference->target.id);
      if (one != other) idmap_set(parents, one, other);
    }
  }
  FOR_FUNCTIONS (m, function) {
    if (l->is_physical || function_has_work(l, function))
      idmap_set(has_work, group_of(parents, function->result.id), true);
  }
  FOR_FUNCTIONS (m, function) {
    if (idmap_get(has_work, group_of(parents, function->result.id)) && passes_pointers(l, function))
      idmap_set(functions, function->result.id, true);
  }
  idmap_return(has_work);
  idmap_return(parents);
}

static void drop_open_functions(Module *m, IdMap *functions) {
  IdMap *open = idmap_take(m);
  functions_find_escaping(module_references(m), open);
  FOR_EACH (const uint32_t, function, open->keys) idmap_set(functions, *function, false);
  idmap_return(open);
}

// ---- Lowering ----

static bool expand_all_copies(Legalizer *l, Node *function) {
  function_expand_all_copies(l, function);
  return function_sink_casts(l, function);
}

static void lower_module(Legalizer *l, const IdMap *lowered_functions) {
  Module *m = l->m;
  bool has_memory_model = module_has_capability(m, SpvCapabilityVulkanMemoryModel);
  PointerLowering p = {l,
                       m,
                       lowered_functions,
                       .object_of = idmap_take(m),
                       .first_referent = idmap_take(m),
                       .is_plain = idmap_take(m),
                       .evaluated = idmap_take(m),
                       .buffer_scope = has_memory_model ? SpvScopeQueueFamily : SpvScopeDevice};
  find_referents(&p);
  assign_tags(&p);
  evaluate_constant_addresses(&p);
  choose_object_types(&p);
  FOR_FUNCTIONS (m, function) {
    if (function_lower_pointers(&p, function)) idmap_set(l->lowered, function->self.id, true);
  }
  redeclare_objects(&p);
  FOR_FUNCTIONS (m, function) function_hoist_variables(m, function);
  idmap_return(p.evaluated);
  idmap_return(p.is_plain);
  idmap_return(p.first_referent);
  idmap_return(p.object_of);
  VEC_FREE(p.referents);
  VEC_FREE(p.objects);
}

static bool module_has_work(const Legalizer *l) {
  FOR_FUNCTIONS (l->m, function) {
    if (function_has_work(l, function)) return true;
  }
  return false;
}

static bool remove_dead_code(Legalizer *l, Node *function) {
  return pass_dead_code(l->pm, function);
}

bool module_lower_pointers(Legalizer *l) {
  Module *m = l->m;
  rules_restrict(l, RESTRICT_POINTERS);
  bool changed = module_make_casts_explicit(l);
  changed |= run_rounds(l, simplify_functions, MAX_ROUNDS);
  if (!l->is_physical && !module_has_work(l)) return changed;

  rules_restrict(l, RESTRICT_ALL_POINTERS);
  IdMap *raw_functions = idmap_take(m);
  find_raw_functions(l, raw_functions);
  inline_functions(l, raw_functions);
  run_rounds(l, simplify_functions, MAX_ROUNDS);
  drop_open_functions(m, raw_functions);
  run_step_on_all(l, expand_all_copies);

  pass_notify(l->pm, "lower-pointers", false, false);
  lower_module(l, raw_functions);
  rules_restrict(l, RESTRICT_POINTERS);
  run_step_on_all(l, remove_dead_code);
  pass_notify(l->pm, "lower-pointers", true, true);
  tidy_functions(l, l->lowered);
  idmap_return(raw_functions);
  return true;
}
