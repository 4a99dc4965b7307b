// Ends an invocation outside a fragment shader, where Kill and TerminateInvocation are not allowed.
//
// The entry point returns instead. A callee sets a Private variable to the abort's opcode and
// returns, and each call of it is followed by a test of that variable. Nothing is inlined or
// copied. A fragment shader that shares such a callee aborts once it is back in code of its own.
#include "ir/passes/legalize/expressions.h"
#include "ir/passes/legalize/legalize.h"
#include "ir/transform/reshape.h"

typedef struct {
  Module *m;
  IdMap *is_called; // by function
  IdMap *opcodes;   // function -> the aborts that it now returns from, as bits
  Value pending;    // the variable, once it is needed
} AbortRewriter;

static const uint32_t fragment_aborts[] = {SpvOpKill, SpvOpTerminateInvocation};

static uint32_t abort_bit(const Node *node) {
  for (uint32_t i = 0; i < LENGTH(fragment_aborts); i++) {
    if (node->opcode == fragment_aborts[i]) return 1U << i;
  }
  return 0;
}

static Value pending_abort(AbortRewriter *r) {
  Module *m = r->m;
  if (r->pending.id) return r->pending;
  r->pending = declare_variable(m, SpvStorageClassPrivate, type_word(m));
  node_add_arg(m, def_of(m, r->pending), const_u32(m, 0));
  value_at(m, r->pending)->name = str_intern(m, "aborted", strlen("aborted"));
  return r->pending;
}

static void build_early_return(Builder *b, const Node *function) {
  Value type = type_of(b->m, function->result);
  build_return(b, opcode_of(b->m, type) == SpvOpTypeVoid ? NO_VALUE : const_undef(b->m, type));
}

// Returns a cursor in the arm that runs if the variable compares so. The caller ends that arm.
static Builder build_if_pending(AbortRewriter *r, Node *call, uint32_t comparison, uint32_t with) {
  Builder b = builder_after(r->m, call);
  Value pending = build_load(&b, pending_abort(r));
  TwoWays ways = ways_begin(&b, build_test(&b, comparison, pending, const_u32(r->m, with)));
  build_jump(&ways.otherwise, ways.merge, NO_VALUES);
  return ways.then;
}

static void abort_after(AbortRewriter *r, Node *call, uint32_t aborts) {
  for (uint32_t i = 0; i < LENGTH(fragment_aborts); i++) {
    if (!(aborts & 1U << i)) continue;
    Builder b = build_if_pending(r, call, SpvOpIEqual, fragment_aborts[i]);
    build_node(&b, NODE_ABORT, (Inst){.opcode = fragment_aborts[i]});
  }
}

// `must_return` is whether another stage can reach the function.
static void rewrite_function(AbortRewriter *r, const Node *function, bool must_return) {
  Module *m = r->m;
  const Region *body = first_region(m, function);
  uint32_t own = 0;
  FOR_TREE (m, node, body) {
    uint32_t called =
        node->opcode == SpvOpFunctionCall ? idmap_get(r->opcodes, node->args[0].id) : 0;
    if (called && !must_return) abort_after(r, node, called);
    if (called && must_return) {
      Builder b = build_if_pending(r, node, SpvOpINotEqual, 0);
      build_early_return(&b, function);
    }
    own |= called | abort_bit(node);
    if (!must_return || !abort_bit(node)) continue;
    Builder b = builder_before(m, node);
    if (idmap_get(r->is_called, function->result.id))
      build_store(&b, pending_abort(r), const_u32(m, node->opcode));
    build_early_return(&b, function);
    node_remove(m, node);
  }
  if (own && must_return) idmap_set(r->opcodes, function->result.id, own);
  if (own) function_check_depth(m, function);
}

bool module_return_from_aborts(Legalizer *l) {
  Module *m = l->m;
  AbortRewriter r = {m, .is_called = idmap_take(m), .opcodes = idmap_take(m)};
  IdMap *reached = idmap_take(m);
  FOR_NODES (m, node, m->header) {
    if (node->opcode == SpvOpEntryPoint && node_literal(node, 0) != SpvExecutionModelFragment)
      idmap_set(reached, node->args[0].id, true);
  }
  const ReferenceGraph *graph = module_references(m);
  references_follow(graph, reached);
  FOR_EACH (const Reference, reference, graph->references)
    idmap_set(r.is_called, reference->target.id, true);
  ValueVec order = functions_callees_first(graph, fail_on_recursion, NULL);
  FOR_EACH (const Value, function, order)
    rewrite_function(&r, def_of(m, *function), idmap_get(reached, function->id));
  bool changed = r.opcodes->keys.count;
  VEC_FREE(order);
  idmap_return(reached);
  idmap_return(r.opcodes);
  idmap_return(r.is_called);
  return changed;
}
