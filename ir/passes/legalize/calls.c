// Recursion, and the chains of calls in errors.
#include "ir/core/diagnostic.h"
#include "ir/core/trail.h"
#include "ir/passes/legalize/legalize.h"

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

void report_with_calls(const ReferenceGraph *graph, const Node *function, const Node *node,
                       const char *message) {
  Spot spot = node_spot(node);
  spot.origin = origin_via_callers(graph, spot.origin, function);
  report(graph->m, SPVT_ERROR, spot, "%s", message);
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
