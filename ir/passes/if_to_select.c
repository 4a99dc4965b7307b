// if-to-select: if-conversion. Where the arms of an if hold only a few ops that are safe to
// speculate, the if is replaced by those ops and a select for each result.
//
// In any other if, a result that is true from one arm and false from the other is replaced by the
// condition.
#include "ir/analysis/edges.h"
#include "ir/analysis/facts.h"
#include "ir/core/attrs.h"
#include "ir/core/builder.h"
#include "ir/core/constants.h"
#include "ir/passes/manager.h"
#include "ir/transform/debug_info.h"

enum { MAX_SPECULATED = 8, MAX_SPECULATED_IF_ASKED = 64 };

typedef struct {
  Module *m;
  Edges edges;
  bool changed;
} Selector;

// The yield of an arm, or null.
static Node *arm_yield(const Module *m, const Region *arm) {
  Node *end = region_terminator(m, arm);
  return end->kind == NODE_JUMP && jump_is_yield(m, end) ? end : NULL;
}

// What a decoration promises may hold only under the if's condition.
static bool can_speculate(Module *m, const Node *op) {
  const uint32_t binding = DECORATION_PROMISES_VALUE | DECORATION_PROMISES_OP | DECORATION_UNKNOWN;
  return op->kind == NODE_OP && !op_may(op, OP_ANY_EFFECT) &&
         !value_is_decorated(m, op->result, binding) &&
         !has_trait(m, type_of(m, op->result), TRAIT_UNKNOWN);
}

static bool arms_can_speculate(Module *m, const Node *node) {
  uint32_t control = node_literal(node, 0);
  uint32_t room =
      control & SpvSelectionControlFlattenMask ? MAX_SPECULATED_IF_ASKED : MAX_SPECULATED;
  FOR_REGIONS (m, arm, node) {
    FOR_NODES (m, op, arm) {
      if (op->next.id && !op_is_debug(op) && (!can_speculate(m, op) || !room--)) return false;
    }
  }
  return !(control & SpvSelectionControlDontFlattenMask);
}

// SPIR-V 1.4 can select any composite, but Naga cannot.
static bool results_can_be_selected(Module *m, const Node *node) {
  enum { MAX_SELECTED_LANES = 16 };
  FOR_EACH (const Value, result, region_inputs(node_merge(m, node))) {
    Shape shape;
    if (!type_shape(m, type_of(m, *result), &shape) || shape.lanes > MAX_SELECTED_LANES ||
        !type_is_computable(m, shape.lane))
      return false;
  }
  return true;
}

// Before SPIR-V 1.4, vectors are selected by a vector of conditions.
static Value condition_for(Builder *b, Value condition, Value type) {
  Module *m = b->m;
  if (m->version >= SPIRV_1_4 || opcode_of(m, type) != SpvOpTypeVector) return condition;
  uint32_t lanes = type_member_count(m, type);
  Value bools = type_vector(m, type_bool(m), lanes);
  Value splat = build_op(b, SpvOpCompositeConstruct, bools, NO_VALUES, NO_WORDS);
  while (lanes--) node_add_arg(m, def_of(m, splat), condition);
  return splat;
}

static void flatten(Module *m, Node *node, const Node *yes, const Node *no) {
  Builder b = builder_before(m, node);
  FOR_REGIONS (m, arm, node) {
    debug_leave_region(m, arm, node);
    nodes_move(m, node_at(m, arm->first), region_terminator(m, arm), b.region, node);
  }
  Values results = region_inputs(node_merge(m, node));
  for (uint32_t i = 0; i < results.count; i++) {
    Value type = type_of(m, results.at[i]);
    Value condition = condition_for(&b, node->args[0], type);
    Node *select = build_node(
        &b, NODE_OP, (Inst){SpvOpSelect, VALUES(condition, yes->args[i], no->args[i]), NO_WORDS});
    node_define(m, select, results.at[i], type);
  }
  node_remove(m, node);
}

static bool replace_flags(Module *m, Node *node, Node *yes, Node *no) {
  Region *merge = node_merge(m, node);
  IdMap *kept = idmap_take(m);
  for (uint32_t i = 0; i < merge->input_count; i++) {
    bool if_true = false, if_false = false;
    if (!const_get_bool(m, yes->args[i], &if_true) || !const_get_bool(m, no->args[i], &if_false) ||
        if_true == if_false) {
      idmap_set(kept, merge->inputs[i].id, true);
      continue;
    }
    Builder b = builder_before(m, node);
    Value flag = node->args[0];
    if (if_false) flag = build_op(&b, SpvOpLogicalNot, type_of(m, flag), VALUES(flag), NO_WORDS);
    build_replacement(&b, merge->inputs[i], flag);
    node_set_arg(m, yes, i, NO_VALUE);
    node_set_arg(m, no, i, NO_VALUE);
  }
  bool changed = kept->keys.count < merge->input_count;
  region_keep_inputs(m, merge, kept);
  node_drop_blank_args(m, yes);
  node_drop_blank_args(m, no);
  idmap_return(kept);
  return changed;
}

static void convert(Selector *s, Node *node) {
  Module *m = s->m;
  Node *yes = arm_yield(m, first_region(m, node));
  Node *no = arm_yield(m, second_region(m, node));
  if (!yes || !no || jumps_into(&s->edges, node->merge) != 2) return;
  if (arms_can_speculate(m, node) && results_can_be_selected(m, node)) {
    flatten(m, node, yes, no);
    s->changed = true;
  } else if (yes->arg_count) {
    s->changed |= replace_flags(m, node, yes, no);
  }
}

static void visit(Selector *s, const Region *region) {
  FOR_NODES (s->m, node, region) {
    if (node_is_jump(node)) edges_add(&s->edges, node);
    FOR_REGIONS (s->m, inner, node) visit(s, inner);
    if (node->kind == NODE_IF) convert(s, node);
  }
}

bool pass_if_to_select(PassManager *pm, Node *function) {
  Module *m = pm->m;
  Selector s = {.m = m};
  edges_begin(&s.edges, m);
  visit(&s, first_region(m, function));
  edges_end(&s.edges);
  return s.changed;
}
