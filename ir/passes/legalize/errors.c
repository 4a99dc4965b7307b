// What cannot be made legal: recursion, and the problems that are left in the end.
#include "ir/core/diagnostic.h"
#include "ir/core/trail.h"
#include "ir/core/types.h"
#include "ir/passes/legalize/legalize.h"
#include "ir/passes/promote/promote.h"

enum { MAX_ERRORS = 50 };

// ---- Chains of calls ----

// The roots are the entry points, and after all that they reach, any other function.
static IdMap *find_callers(const ReferenceGraph *graph, const Node *function) {
  Module *m = graph->m;
  IdMap *callers = idmap_take(m);
  FOR_NODES (m, node, m->header) {
    if (node->opcode == SpvOpEntryPoint) idmap_set(callers, node->args[0].id, node->args[0].id);
  }
  references_follow(graph, callers);
  if (!idmap_get(callers, function->result.id))
    idmap_set(callers, function->result.id, function->result.id);
  return callers;
}

static const Node *find_call(const ReferenceGraph *graph, Value caller, Value callee) {
  FOR_EACH (const Reference, reference, references_of(graph, caller)) {
    if (SAME(reference->target, callee)) return reference->user;
  }
  return NULL;
}

// Adds the shortest chain of calls that leads to the function.
static uint32_t origin_via_callers(const ReferenceGraph *graph, uint32_t origin,
                                   const Node *start) {
  IdMap *callers = find_callers(graph, start);
  for (Value function = start->result, caller; function.id; function = caller) {
    caller.id = idmap_get(callers, function.id);
    if (SAME(caller, function)) caller = NO_VALUE;
    origin = origin_via_call(graph->m, origin, function, find_call(graph, caller, function));
  }
  idmap_return(callers);
  return origin;
}

// The chain goes once around the cycle, and from there to an entry point.
void fail_on_recursion(const ReferenceGraph *graph, References path, void *unused) {
  (void)unused;
  Module *m = graph->m;
  Reference closing = POP(path);
  Spot spot = node_spot(closing.user);
  for (; !SAME(LAST(path).target, closing.target); path.count--)
    spot.origin = origin_via_call(m, spot.origin, LAST(path).target, LAST(path).user);
  spot.origin = origin_via_callers(graph, spot.origin, def_of(m, closing.target));
  fail_at(m, spot, "this call of %s is recursive, which no shader may be",
          describe_value(m, closing.target));
}

// ---- What is left ----

// The op may yet be inlined, so it is known by where it comes from.
static uint32_t *blame_number(Legalizer *l, const Node *op) {
  return pairmap_at(l->m, &l->blamed, origin_in_input(l->m, op->origin), op->opcode);
}

void blame(Legalizer *l, const Node *op, const char *problem) {
  PUSH(l->m, l->blames, problem);
  *blame_number(l, op) = l->blames.count;
}

static const char *problem_of(Legalizer *l, const Node *node) {
  const char *problem = l->is_kernel && node->kind == NODE_OP ? kernel_problem(l, node) : NULL;
  if (problem) return problem;
  problem = node_problem(l, node);
  uint32_t number = problem ? *blame_number(l, node) : 0;
  return number ? l->blames.at[number - 1] : problem;
}

// A variable stays because of some use, and a phi because of some op. Those are the causes to show.
static bool is_consequence(const Legalizer *l, const Node *node) {
  if (node->kind != NODE_OP || node->opcode == SpvOpSelect || spv_is_variable(node->opcode))
    return true;
  for (uint32_t i = 0; i < node->arg_count; i++) {
    bool is_local =
        type_storage_class(l->m, type_of(l->m, node->args[i])) == SpvStorageClassFunction;
    if (is_local && points_to_restricted_local(l, node->args[i]) &&
        use_is_promotable(l->m, node, i))
      return true;
  }
  return false;
}

// An op on the result of one that was reported is part of the same error.
static bool follows_reported(const IdMap *reported, const Node *node) {
  FOR_EACH (const Value, arg, node_args(node)) {
    if (idmap_get(reported, arg->id)) return true;
  }
  return false;
}

static uint32_t report_problems(Legalizer *l, const Node *function, bool shows_consequences,
                                uint32_t errors) {
  Module *m = l->m;
  const Region *body = first_region(m, function);
  IdMap *reported = idmap_take(m);
  FOR_TREE (m, node, body) {
    const char *problem = problem_of(l, node);
    if (!problem || is_consequence(l, node) != shows_consequences) continue;
    bool is_new = !follows_reported(reported, node);
    if (node->result.id) idmap_set(reported, node->result.id, true);
    if (!is_new || errors++ >= MAX_ERRORS) continue;
    Spot spot = node_spot(node);
    spot.origin = origin_via_callers(module_references(m), spot.origin, function);
    report(m, SPVT_ERROR, spot, "cannot legalize: %s", problem);
  }
  idmap_return(reported);
  return errors;
}

void fail_on_problems(Legalizer *l) {
  Module *m = l->m;
  uint32_t errors = 0;
  rules_restrict(l, RESTRICT_POINTERS_AND_HANDLES);
  FOR_FUNCTIONS (m, function) {
    uint32_t before = errors;
    errors = report_problems(l, function, false, errors);
    if (errors == before) errors = report_problems(l, function, true, errors);
  }
  if (errors > MAX_ERRORS)
    report(m, SPVT_ERROR, (Spot){0}, "and %u more that cannot be legalized", errors - MAX_ERRORS);
  if (errors) give_up(m, SPVT_BAD_INPUT);
}
