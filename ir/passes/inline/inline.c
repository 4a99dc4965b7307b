// inline: chooses calls to inline, and the order.
//
// Callees come before their callers, so each is expanded and simplified once and then copied. A
// function with a single call is the exception: it is moved into its caller untouched, and its own
// calls are met there. Otherwise a long chain of calls would be walked once for each link.
#include "ir/passes/inline/inline.h"

#include "ir/analysis/aliasing.h"
#include "ir/core/attrs.h"
#include "ir/core/diagnostic.h"
#include "ir/core/edit.h"
#include "ir/core/types.h"
#include "ir/transform/flow.h"
#include "ir/transform/reshape.h"

enum {
  MIN_BUDGET = 1 << 20, // nodes that may be copied: this many, or GROWTH_FACTOR times the module
  GROWTH_FACTOR = 16,
  MAX_DEPTH = MAX_NESTING / 2, // leaves room for the scopes that lifting adds
  TINY = 6,                    // nodes: no larger than a call with its arguments
  TOLERATED_GROWTH = 32,       // nodes for each callee: some will fold at their call
};

typedef enum { UNSEEN, ON_PATH, ORDERED } VisitState;

typedef struct {
  Node *node;
  uint32_t next_callee, end_callee; // its part of Inliner.callees
  uint32_t calls;
  uint8_t visit;
  bool is_referenced; // other than by a call
  bool is_recursive;
  bool is_waiting; // to be moved into its caller

  bool is_measured;
  Extent extent;
  uint32_t returns;
  bool aborts;
} Function;

typedef struct {
  Module *m;
  InlineFilter *wanted; // null for the callees' own controls
  void *context;
  Simplify *simplify; // set when inlining for size
  VEC(Function) functions;
  IdMap *index_of; // function value -> index + 1
  WordVec callees;
  WordVec queue; // functions to expand, the next one last
  size_t budget;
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

static void note_references(Inliner *in, const Node *node) {
  for (uint32_t i = 0; i < node->arg_count; i++) {
    Function *function = function_of(in, node->args[i]);
    if (!function) continue;
    if (node->opcode != SpvOpFunctionCall || i > 0) {
      function->is_referenced = true;
      continue;
    }
    function->calls++;
    PUSH(in->m, in->callees, (uint32_t)(function - in->functions.at));
  }
}

static void build_graph(Inliner *in) {
  Module *m = in->m;
  FOR_FUNCTIONS (m, node) {
    bool is_exported = value_decoration(m, node->result, SpvDecorationLinkageAttributes, NULL);
    PUSH(m, in->functions, (Function){.node = node, .is_referenced = is_exported});
    idmap_set(in->index_of, node->result.id, in->functions.count);
  }
  const Region *sections[] = {m->header, m->globals, m->functions};
  for (size_t i = 0; i < LENGTH(sections); i++) {
    FOR_NODES (m, node, sections[i]) note_references(in, node);
  }
  if (in->functions.count < 2) return;
  FOR_EACH (Function, function, in->functions) {
    const Region *body = first_region(m, function->node);
    function->next_callee = in->callees.count;
    FOR_TREE (m, node, body) note_references(in, node);
    function->end_callee = in->callees.count;
  }
}

// Appends the functions that `root` reaches, callees first.
static void order_from(Inliner *in, uint32_t root, WordVec *order) {
  WordVec path = {0};
  PUSH(in->m, path, root);
  while (path.count) {
    Function *function = &in->functions.at[LAST(path)];
    function->visit = ON_PATH;
    if (function->next_callee == function->end_callee) {
      function->visit = ORDERED;
      PUSH(in->m, *order, LAST(path));
      path.count--;
      continue;
    }
    uint32_t callee = in->callees.at[function->next_callee++];
    if (in->functions.at[callee].visit == ON_PATH) in->functions.at[callee].is_recursive = true;
    if (in->functions.at[callee].visit == UNSEEN) PUSH(in->m, path, callee);
  }
  VEC_FREE(path);
}

// ---- Choosing ----

static void measure(const Module *m, Function *function) {
  const Region *body = first_region(m, function->node);
  function->extent = region_extent(m, body);
  function->returns = 0;
  function->aborts = false;
  FOR_TREE (m, node, body) {
    function->returns += node->kind == NODE_RETURN;
    function->aborts |= node->kind == NODE_ABORT;
  }
  function->is_measured = true;
}

static bool is_passed_by_value(const Module *m, Value parameter) {
  FOR_ATTRS (m, attr, value_at(m, parameter)->attrs) {
    if (attr.opcode == SpvOpDecorate && attr.literals.at[0] == SpvDecorationFuncParamAttr &&
        attr.literals.at[1] == SpvFunctionParameterAttributeByVal)
      return true;
  }
  return false;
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

// Whether the result is valid SPIR-V with the same meaning.
static bool keeps_validity(Module *m, const Node *call, const Function *callee, CallSite site) {
  const Region *body = first_region(m, callee->node);
  for (uint32_t i = 0; i < body->input_count; i++) {
    if (!SAME(type_of(m, body->inputs[i]), type_of(m, call->args[i + 1])) ||
        is_passed_by_value(m, body->inputs[i]) ||
        loses_volatility(m, body->inputs[i], call->args[i + 1]))
      return false;
  }
  Value type = type_of(m, call->result);
  bool returns_early = callee->returns > (region_terminator(m, body)->kind == NODE_RETURN);
  if (returns_early && opcode_of(m, type) != SpvOpTypeVoid && !type_allows_phi(m, type))
    return false;
  return !(callee->aborts && site.is_in_continuing);
}

// A pointer argument usually costs a variable, a store and a load that inlining saves.
static bool pays(const Module *m, const Node *call, const Function *callee) {
  uint64_t saved = 2;
  FOR_EACH (const Value, arg, values_from(node_args(call), 1))
    saved += opcode_of(m, *arg) == SpvOpVariable ? 3 : value_is_global(m, *arg);
  uint64_t copies = callee->calls - !callee->is_referenced;
  return callee->extent.nodes <= TINY ||
         callee->extent.nodes * copies <= saved * callee->calls + TOLERATED_GROWTH;
}

static bool should_inline(Inliner *in, const Node *call, Function *callee, CallSite site) {
  Module *m = in->m;
  uint32_t control = node_literal(callee->node, 0);
  if (callee->is_recursive || !args_fit(m, call, callee)) return false;
  if (!callee->is_measured) measure(m, callee);
  if (site.depth + callee->extent.height >= MAX_DEPTH) return false;
  if (in->wanted
          ? !in->wanted(m, call, in->context)
          : (control & SpvFunctionControlDontInlineMask) || !keeps_validity(m, call, callee, site))
    return false;
  if (callee->is_waiting) return true;
  if (in->simplify && !(control & SpvFunctionControlInlineMask) && !pays(m, call, callee))
    return false;
  if (callee->extent.nodes <= in->budget) return true;
  if (in->simplify) return false;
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
  if (!consumes) in->budget -= callee->extent.nodes;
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
  if (function->end_callee)
    expand_region(in, first_region(m, function->node), (CallSite){.caller = function->node});
  if (in->changed) {
    function_resolve(m, function->node);
    function_prune(m, function->node); // behind calls that never return
  }
  in->changed |= changed_before;
  if (in->simplify && function->calls) in->simplify(m, function->node, in->context);
  function->is_measured = false;
}

static bool run(Inliner *in) {
  Module *m = in->m;
  in->index_of = idmap_take(m);
  in->budget = MAX((size_t)MIN_BUDGET, (size_t)GROWTH_FACTOR * m->nodes.count);
  build_graph(in);
  WordVec order = {0};
  for (uint32_t i = 0; i < in->functions.count; i++) {
    if (in->functions.at[i].visit == UNSEEN) order_from(in, i, &order);
  }
  FOR_EACH (Function, function, in->functions)
    function->is_waiting =
        function->calls == 1 && !function->is_referenced && !function->is_recursive;
  WordVec roots = {0};
  FOR_EACH (uint32_t, index, order) {
    if (!in->functions.at[*index].is_waiting) PUSH(m, roots, *index);
  }
  FOR_EACH (uint32_t, root, roots) {
    PUSH(m, in->queue, *root);
    while (in->queue.count) expand_function(in, &in->functions.at[POP(in->queue)]);
  }
  VEC_FREE(roots);
  VEC_FREE(order);
  VEC_FREE(in->queue);
  VEC_FREE(in->callees);
  VEC_FREE(in->functions);
  idmap_return(in->index_of);
  return in->changed;
}

bool inline_calls(Module *m, InlineFilter *wanted, void *context) {
  return run(&(Inliner){.m = m, .wanted = wanted, .context = context});
}

bool inline_for_size(Module *m, Simplify *simplify, void *context) {
  return run(&(Inliner){.m = m, .simplify = simplify, .context = context});
}

bool pass_inline(PassManager *pm) {
  return run(&(Inliner){.m = pm->m});
}
