// Running the legalizer's steps, and the general passes between them.
#include "ir/core/diagnostic.h"
#include "ir/passes/inline/inline.h"
#include "ir/passes/legalize/legalize.h"
#include "ir/passes/promote/promote.h"

void check_growth(const Legalizer *l, const Node *cause) {
  if (growth_is_over(l))
    fail_on(l->m, cause, "spelling out each case of this would make the module too large");
}

bool run_step(Legalizer *l, LegalizeStep *step, const IdMap *functions) {
  bool changed = false;
  FOR_EACH (const uint32_t, id, functions->keys) {
    Node *function = node_at(l->m, (NodeId){*id});
    changed |= step(l, function);
    function_resolve(l->m, function);
  }
  return changed;
}

bool run_step_on_all(Legalizer *l, LegalizeStep *step) {
  bool changed = false;
  FOR_FUNCTIONS (l->m, function) {
    changed |= step(l, function);
    function_resolve(l->m, function);
  }
  return changed;
}

bool tidy_functions(Legalizer *l, const IdMap *functions) {
  bool changed = pass_run_on(l->pm, pass_fold, functions, NULL);
  changed |= pass_run_on(l->pm, pass_simplify_control, functions, NULL);
  return pass_run_on(l->pm, pass_dead_code, functions, NULL) || changed;
}

bool function_drop_debug_uses(Legalizer *l, Node *function) {
  const Region *body = first_region(l->m, function);
  bool changed = false;
  FOR_TREE (l->m, node, body) {
    if (!describes_what_must_go(l, node)) continue;
    node_remove(l->m, node);
    changed = true;
  }
  return changed;
}

static bool promote_restricted(Legalizer *l, Node *function) {
  ValueVec variables = function_variables(l->m, function);
  uint32_t count = 0;
  FOR_EACH (Value, variable, variables) {
    if (points_to_restricted_local(l, *variable)) variables.at[count++] = *variable;
  }
  bool changed = promote_variables(l->m, function, (Values){variables.at, count}, true);
  VEC_FREE(variables);
  return changed;
}

bool promote_all_variables(Legalizer *l, const IdMap *functions) {
  bool changed = run_step(l, function_drop_debug_uses, functions);
  changed |= pass_run_on(l->pm, pass_promote, functions, NULL);
  return run_step(l, promote_restricted, functions) || changed;
}

// ---- Inlining ----

typedef struct {
  Legalizer *l;
  const IdMap *callees; // null for the calls that are illegal
} CallChoice;

// A pointer can be passed as an address instead, so inlining for its sake stops well before the
// inliner's own limit.
static bool is_chosen(Module *m, const Node *call, void *context) {
  const CallChoice *choice = context;
  const Legalizer *l = choice->l;
  if (l->restriction != RESTRICT_POINTERS_AND_HANDLES && m->nodes.count > l->inlining_limit)
    return false;
  return choice->callees ? idmap_get(choice->callees, call->args[0].id)
                         : call_problem(l, call) != NULL;
}

bool inline_functions(Legalizer *l, const IdMap *callees) {
  pass_notify(l->pm, "inline", false, false);
  bool changed = inline_calls(l->m, is_chosen, &(CallChoice){l, callees});
  pass_notify(l->pm, "inline", true, changed);
  if (changed) pass_run(l->pm, "dead-globals");
  return changed;
}

bool run_rounds(Legalizer *l, MendFunctions *mend, int max_rounds) {
  Module *m = l->m;
  IdMap *functions = idmap_take(m);
  int rounds = 0;
  for (; rounds < max_rounds; rounds++) {
    bool changed = inline_functions(l, NULL);
    idmap_clear(functions);
    FOR_FUNCTIONS (m, function) {
      if (function_has_work(l, function)) idmap_set(functions, function->self.id, true);
    }
    if (!mend(l, functions) && !changed) break;
  }
  idmap_return(functions);
  return rounds > 0;
}
