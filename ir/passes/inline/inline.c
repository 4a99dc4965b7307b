// inline: chooses which calls to inline, and in what order.
//
// It works bottom-up: callees come before their callers, so each is expanded and simplified once
// and then copied. A function with a single call is the exception. It is moved into its caller
// untouched, and its own calls are handled there. Otherwise a long chain of calls would be walked
// once for each link.
#include "ir/passes/inline/inline.h"

#include "ir/analysis/aliasing.h"
#include "ir/analysis/facts.h"
#include "ir/analysis/references.h"
#include "ir/analysis/summary.h"
#include "ir/core/attrs.h"
#include "ir/core/constants.h"
#include "ir/core/diagnostic.h"
#include "ir/core/edit.h"
#include "ir/core/types.h"
#include "ir/transform/debug_info.h"
#include "ir/transform/flow.h"

enum {
  MIN_BUDGET = 1 << 20, // nodes that may be copied: this many, or GROWTH_FACTOR times the module
  GROWTH_FACTOR = 16,
  MAX_DEPTH = MAX_NESTING / 2, // leaves room for the scopes that lifting adds
  TINY = 6,                    // nodes: no larger than a call with its arguments
  MAX_FAR_RETURNS = 256,       // lifting hands the values of a loop on at each of them
  TOLERATED_GROWTH = 32,       // nodes for each callee: some will fold at their call
};

typedef struct {
  Node *node;
  uint32_t calls;
  bool has_calls;     // of its own
  bool is_referenced; // other than by a call
  bool is_recursive;
  bool is_waiting; // to be moved into its caller

  bool is_measured;
  FunctionSummary summary;
  bool can_return_far; // see measure()
} Function;

typedef struct {
  PassManager *pm; // null with a filter
  Module *m;
  InlineFilter *wanted; // null for the callees' own controls
  void *context;
  Simplify *simplify; // set when inlining for size
  VEC(Function) functions;
  IdMap *index_of; // function value -> index + 1
  IdMap *consumed; // function values
  WordVec queue;   // functions to expand, the next one last
  uint64_t budget, estimate_budget, debug_room;
  bool changed;
} Inliner;

typedef struct {
  Node *caller;
  uint32_t depth;
  bool is_in_loop, is_in_continuing;
} CallSite;

static Function *function_of(const Inliner *in, Value value) {
  uint32_t index = idmap_get(in->index_of, value.id);
  return index ? &in->functions.at[index - 1] : NULL;
}

// ---- The call graph ----

static void note_references(Inliner *in, Function *caller, References references) {
  FOR_EACH (const Reference, reference, references) {
    Function *callee = function_of(in, reference->target);
    if (!callee) continue;
    callee->calls += reference->calls;
    caller->has_calls = true;
  }
}

static void note_recursion(const ReferenceGraph *graph, References path, void *inliner) {
  (void)graph;
  function_of(inliner, LAST(path).target)->is_recursive = true;
}

// Returns the functions, callees first.
static ValueVec survey_calls(Inliner *in) {
  Module *m = in->m;
  const ReferenceGraph *graph = module_references(m);
  IdMap *escaping = idmap_take(m);
  functions_find_escaping(graph, escaping);
  FOR_EACH (Function, function, in->functions) {
    function->is_referenced = idmap_get(escaping, function->node->result.id);
    note_references(in, function, references_of(graph, function->node->result));
  }
  idmap_return(escaping);
  ValueVec order = functions_callees_first(graph, note_recursion, in);
  FOR_EACH (Function, function, in->functions)
    function->is_waiting =
        function->calls == 1 && !function->is_referenced && !function->is_recursive;
  return order;
}

// ---- Choosing ----

// A return from within a loop becomes a break that SPIR-V does not allow. Lifting sends it through
// the loop's merge, and must then pass out whatever the loop defines for later use.
static void measure(Module *m, Function *function) {
  function->summary = function_summary(m, function->node);
  function->can_return_far = true;
  function->is_measured = true;
  if (!function->summary.returns_from_loops) return;
  const Region *body = first_region(m, function->node);
  FOR_TREE (m, node, body) {
    if (node->result.id && !SAME(node->parent, body->self) &&
        !value_can_be_handed_on(m, node->result))
      function->can_return_far = false;
  }
}

// A parameter can be Volatile or Coherent where its argument is not.
static bool loses_volatility(Module *m, Value parameter, Value argument) {
  return is_declared_volatile(m, parameter) && !is_declared_volatile(m, pointer_root(m, argument));
}

// Even a filter cannot have a number stand for a pointer, or the like.
static bool args_fit(const Module *m, const Node *call, const Function *callee) {
  const Region *body = first_region(m, callee->node);
  for (uint32_t i = 0; i < body->input_count; i++) {
    Value wanted = type_of(m, body->inputs[i]);
    Value given = type_of(m, call->args[i + 1]);
    if (!SAME(wanted, given) && !(type_is_pointer(m, wanted) && type_is_pointer(m, given)))
      return false;
  }
  return true;
}

static bool returns_can_be_breaks(Module *m, const Function *function) {
  Value type = type_of(m, function->node->result);
  FunctionSummary summary = function->summary;
  bool allows_phi = type_allows_phi(m, type) && summary.returns <= MAX_PHI_ENTRIES;
  if (summary.returns_early && opcode_of(m, type) != SpvOpTypeVoid && !allows_phi) return false;
  return function->can_return_far && summary.returns_from_loops <= MAX_FAR_RETURNS;
}

bool function_can_merge_returns(Module *m, Node *node) {
  Function function = {.node = node};
  measure(m, &function);
  return function.summary.extent.height < MAX_DEPTH && returns_can_be_breaks(m, &function);
}

// Whether the result is valid SPIR-V with the same meaning.
static bool keeps_validity(Module *m, const Node *call, const Function *callee, CallSite site) {
  const Region *body = first_region(m, callee->node);
  for (uint32_t i = 0; i < body->input_count; i++) {
    if (!SAME(type_of(m, body->inputs[i]), type_of(m, call->args[i + 1])) ||
        parameter_has_attribute(m, body->inputs[i], SpvFunctionParameterAttributeByVal) ||
        loses_volatility(m, body->inputs[i], call->args[i + 1]))
      return false;
  }
  return returns_can_be_breaks(m, callee) && !(callee->summary.aborts && site.is_in_continuing);
}

// A decoration that is not known may say anything about a function or a call.
static bool is_allowed(const Module *m, const Node *call, const Function *callee, CallSite site) {
  return !(node_literal(callee->node, 0) & SpvFunctionControlDontInlineMask) &&
         !function_is_opt_none(callee->node) && !function_is_opt_none(site.caller) &&
         !value_is_decorated(m, callee->node->result, DECORATION_UNKNOWN) &&
         !value_is_decorated(m, call->result, DECORATION_UNKNOWN);
}

// A pointer argument usually costs a variable, a store and a load that inlining saves.
static bool pays(Inliner *in, const Node *call, const Function *callee) {
  Module *m = in->m;
  uint64_t saved = 2, size = callee->summary.extent.nodes;
  bool has_constants = false;
  FOR_EACH (const Value, arg, values_from(node_args(call), 1)) {
    saved += opcode_of(m, *arg) == SpvOpVariable ? 3 : value_is_global(m, *arg);
    has_constants |= is_constant(m, *arg);
  }
  uint64_t tolerated = in->pm->goal == GOAL_SIZE ? 0 : TOLERATED_GROWTH;
  uint64_t room = saved * callee->calls + tolerated + (callee->is_referenced ? 0 : size);
  if (size <= (tolerated ? TINY : saved) || size * callee->calls <= room) return true;
  if (!has_constants || size > in->estimate_budget) return false;
  in->estimate_budget -= size;
  uint64_t left = size_for_arguments(m, call);
  return left <= saved || left * callee->calls <= room;
}

static bool should_inline(Inliner *in, const Node *call, Function *callee, CallSite site) {
  Module *m = in->m;
  uint32_t control = node_literal(callee->node, 0);
  if (callee->is_recursive || !args_fit(m, call, callee)) return false;
  if (!callee->is_measured) measure(m, callee);
  if (site.depth + callee->summary.extent.height >= MAX_DEPTH) return false;
  if (in->wanted ? !in->wanted(m, call, in->context)
                 : !is_allowed(m, call, callee, site) || !keeps_validity(m, call, callee, site))
    return false;
  if (callee->is_waiting) return true;
  if (in->simplify && (!(control & SpvFunctionControlInlineMask) || in->pm->goal == GOAL_SIZE) &&
      !pays(in, call, callee))
    return false;
  if (callee->summary.extent.nodes <= in->budget) return true;
  if (!in->wanted) return false;
  fail_on(m, call, "inlining would copy over %d nodes and over %d times the module, the limit",
          MIN_BUDGET, GROWTH_FACTOR);
}

// ---- Expanding ----

// Returns the node to go on with.
static Node *expand_call(Inliner *in, Node *call, CallSite site) {
  Module *m = in->m;
  Function *callee = function_of(in, call->args[0]);
  if (!callee) return node_at(m, call->next);
  node_resolve(m, call);
  bool inlines = should_inline(in, call, callee, site);
  bool consumes = callee->is_waiting;
  callee->is_waiting = false;
  if (!inlines) {
    if (consumes) PUSH(m, in->queue, (uint32_t)(callee - in->functions.at));
    return node_at(m, call->next);
  }
  if (consumes) {
    idmap_set(in->consumed, callee->node->result.id, true);
  } else {
    in->budget -= callee->summary.extent.nodes;
    debug_limit_copies(m, first_region(m, callee->node), 1, &in->debug_room);
  }
  in->changed = true;
  Node *behind = node_at(m, call->next);
  Node *first = inline_call(m, site.caller, call,
                            (InlineOptions){consumes, site.is_in_loop, in->wanted != NULL});
  // The calls in a copy were turned down in the original, but a filter sees new arguments.
  return consumes || in->wanted ? first : behind;
}

static void expand_region(Inliner *in, const Region *region, CallSite site) {
  Module *m = in->m;
  for (Node *node = node_at(m, region->first); node;) {
    if (node->opcode == SpvOpFunctionCall) {
      node = expand_call(in, node, site);
      continue;
    }
    FOR_REGIONS (m, inner, node) {
      CallSite within = {site.caller, site.depth + 1, site.is_in_loop || node->kind == NODE_LOOP,
                         site.is_in_continuing || inner->kind == REGION_CONTINUING};
      expand_region(in, inner, within);
    }
    node = node_at(m, node->next);
  }
}

static void expand_function(Inliner *in, Function *function) {
  Module *m = in->m;
  bool changed_before = in->changed;
  in->changed = false;
  if (function->has_calls)
    expand_region(in, first_region(m, function->node), (CallSite){.caller = function->node});
  if (in->changed) {
    function_resolve(m, function->node);
    function_prune(m, function->node); // behind calls that never return
    if (in->pm) pass_note_changed(in->pm, function->node);
  }
  in->changed |= changed_before;
  if (in->simplify && function->calls) in->simplify(m, function->node, in->context);
  function->is_measured = false;
}

// Copies may take half of the ids that are left, since lifting needs some too.
static uint64_t copy_budget(const Module *m) {
  if (m->nodes.count <= MIN_BUDGET / GROWTH_FACTOR) return MIN_BUDGET;
  uint64_t size = 0;
  FOR_FUNCTIONS (m, function) size += region_extent(m, first_region(m, function)).nodes;
  uint64_t ids_left = MAX_ID_BOUND - MIN((uint64_t)MAX_ID_BOUND, 2 * size);
  return MIN(MAX((uint64_t)MIN_BUDGET, GROWTH_FACTOR * size), ids_left / 2);
}

static void expand_all(Inliner *in) {
  Module *m = in->m;
  in->budget = in->estimate_budget = copy_budget(m);
  in->debug_room = debug_room_for(m);
  ValueVec order = survey_calls(in);
  WordVec roots = {0};
  FOR_EACH (Value, function, order) {
    if (!function_of(in, *function)->is_waiting)
      PUSH(m, roots, idmap_get(in->index_of, function->id) - 1);
  }
  FOR_EACH (uint32_t, root, roots) {
    PUSH(m, in->queue, *root);
    while (in->queue.count) expand_function(in, &in->functions.at[POP(in->queue)]);
  }
  debug_forget_globals(m, in->consumed);
  VEC_FREE(roots);
  VEC_FREE(order);
}

static bool run(Inliner *in) {
  Module *m = in->m;
  in->index_of = idmap_take(m);
  in->consumed = idmap_take(m);
  FOR_FUNCTIONS (m, node) {
    PUSH(m, in->functions, (Function){.node = node});
    idmap_set(in->index_of, node->result.id, in->functions.count);
  }
  if (in->functions.count > 1) expand_all(in);
  VEC_FREE(in->queue);
  VEC_FREE(in->functions);
  idmap_return(in->consumed);
  idmap_return(in->index_of);
  return in->changed;
}

bool inline_calls(Module *m, InlineFilter *wanted, void *context) {
  return run(&(Inliner){.m = m, .wanted = wanted, .context = context});
}

bool inline_for_size(PassManager *pm, Simplify *simplify, void *context) {
  return run(&(Inliner){pm, pm->m, .simplify = simplify, .context = context});
}

bool pass_inline(PassManager *pm) {
  return run(&(Inliner){.pm = pm, .m = pm->m});
}
