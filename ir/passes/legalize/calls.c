// The order of functions, recursion, and the chains of calls in errors.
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

enum { ON_PATH = 1, ORDERED = 2 };

typedef struct {
  Value function;
  uint32_t next; // among its references
} CallFrame;

typedef VEC(CallFrame) CallPath;

static const Reference *last_taken(const ReferenceGraph *graph, CallFrame frame) {
  return &references_of(graph, frame.function).at[frame.next - 1];
}

// The chain goes once around the cycle, and from there to an entry point.
_Noreturn static void fail_on_recursion(const ReferenceGraph *graph, CallPath path) {
  Module *m = graph->m;
  const Reference *closing = last_taken(graph, LAST(path));
  Spot spot = node_spot(closing->user);
  for (; !SAME(LAST(path).function, closing->target); path.count--)
    spot.origin = origin_via_call(m, spot.origin, LAST(path).function,
                                  last_taken(graph, path.at[path.count - 2])->user);
  spot.origin = origin_via_callers(graph, spot.origin, def_of(m, closing->target));
  fail_at(m, spot, "this call of %s is recursive, which no shader may be",
          describe_value(m, closing->target));
}

static void order_from(const ReferenceGraph *graph, Value root, IdMap *state, ValueVec *order) {
  Module *m = graph->m;
  CallPath path = {0};
  PUSH(m, path, (CallFrame){root, 0});
  while (path.count) {
    CallFrame *frame = &LAST(path);
    References references = references_of(graph, frame->function);
    idmap_set(state, frame->function.id, frame->next < references.count ? ON_PATH : ORDERED);
    if (frame->next == references.count) {
      PUSH(m, *order, POP(path).function);
      continue;
    }
    Reference next = references.at[frame->next++];
    const Node *callee = def_of(m, next.target);
    if (callee->kind != NODE_FUNCTION || function_is_imported(m, callee)) continue;
    if (idmap_get(state, next.target.id) == ON_PATH) fail_on_recursion(graph, path);
    if (!idmap_get(state, next.target.id)) PUSH(m, path, (CallFrame){next.target, 0});
  }
  VEC_FREE(path);
}

ValueVec functions_callees_first(const ReferenceGraph *graph) {
  Module *m = graph->m;
  ValueVec order = {0};
  IdMap *state = idmap_take(m);
  FOR_FUNCTIONS (m, function) {
    if (!idmap_get(state, function->result.id)) order_from(graph, function->result, state, &order);
  }
  idmap_return(state);
  return order;
}
