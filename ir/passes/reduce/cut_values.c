// The reducer's steps that remove single nodes, and the values that flow between nodes.
#include "ir/analysis/edges.h"
#include "ir/analysis/references.h"
#include "ir/core/globals.h"
#include "ir/core/types.h"
#include "ir/passes/reduce/cuts.h"

// ---- Nodes ----

// A range that ends within a control node spares it, or it would take more than its share.
void cut_nodes(Cutter *c, Node *function) {
  Module *m = c->m;
  NodeVec nodes = function_nodes(m, function), taken = {0};
  IdMap *is_spared = idmap_take(m);
  FOR_EACH (Node *, node, nodes) {
    if (node_is_terminator(*node)) continue;
    if (cut_takes(c)) {
      PUSH(m, taken, *node);
      continue;
    }
    for (const Node *outer = *node; outer != function && !idmap_get(is_spared, outer->self.id);
         outer = region_owner(m, node_parent(m, outer)))
      idmap_set(is_spared, outer->self.id, true);
  }
  FOR_EACH (Node *, node, taken) {
    if (!idmap_get(is_spared, (*node)->self.id) || c->cut->count == 1) node_remove(m, *node);
  }
  idmap_return(is_spared);
}

// Takes an op out of a chain: one of its operands stands for its result.
void cut_to_operands(Cutter *c, Node *function) {
  Module *m = c->m;
  NodeVec nodes = function_nodes(m, function);
  FOR_EACH (Node *, op, nodes) {
    Value type = type_of(m, (*op)->result), taken = NO_VALUE;
    if (!type.id) continue;
    FOR_EACH (const Value, arg, node_args(*op)) {
      if (SAME(type_of(m, *arg), type) && !value_is_global(m, *arg) && cut_takes(c)) taken = *arg;
    }
    if (taken.id) node_replace(m, *op, taken);
  }
}

void cut_operands(Cutter *c, Node *function) {
  Module *m = c->m;
  const Region *body = first_region(m, function);
  FOR_TREE (m, node, body) {
    for (uint32_t i = 0; i < node->arg_count && !op_is_debug(node); i++) {
      Value arg = node->args[i];
      if (!value_is_global(m, arg) && idmap_get(c->has_zero, type_of(m, arg).id) && cut_takes(c))
        cut_arg(c, node, i);
    }
  }
}

// ---- Inputs and results of control nodes ----

// What the first edge in the text gives an input, unless that is a constant.
static Value first_edge_value(const Module *m, const Edges *edges, const Region *region,
                              uint32_t input) {
  Value first = NO_VALUE;
  FOR_EDGES (edges, edge, region) {
    if (!value_is_global(m, edge_arg(edge, input))) first = edge_arg(edge, input);
  }
  return first;
}

// Leaves blanks in the edges' args.
static void offer_inputs(Cutter *c, const Edges *edges, Region *region, bool forwards) {
  Module *m = c->m;
  IdMap *kept = idmap_take(m);
  for (uint32_t i = 0; i < region->input_count; i++) {
    Value first = forwards ? first_edge_value(m, edges, region, i) : NO_VALUE;
    if ((forwards && !first.id) || !cut_takes(c)) {
      idmap_set(kept, region->inputs[i].id, true);
      continue;
    }
    if (forwards) value_replace(m, region->inputs[i], first);
    FOR_EDGES (edges, edge, region) node_set_arg(m, edge->node, edge_arg_index(edge, i), NO_VALUE);
  }
  region_keep_inputs(m, region, kept);
  idmap_return(kept);
}

static void cut_region_inputs(Cutter *c, const Node *function, bool forwards) {
  Module *m = c->m;
  const Edges *edges = function_edges(m, function);
  const Region *body = first_region(m, function);
  FOR_TREE (m, node, body) {
    FOR_REGIONS (m, region, node) offer_inputs(c, edges, region, forwards);
    if (node_is_control(node)) offer_inputs(c, edges, node_merge(m, node), forwards);
    node_drop_blank_args(m, node);
  }
}

void cut_inputs(Cutter *c, Node *function) {
  cut_region_inputs(c, function, false);
}

void cut_to_first_edges(Cutter *c, Node *function) {
  cut_region_inputs(c, function, true);
}

// ---- Parameters and returned values ----

// `kept` gets the parameters that stay. The function keeps all until its calls are mended.
static void offer_signature(Cutter *c, Node *function, bool is_fixed, IdMap *kept) {
  Module *m = c->m;
  Value returned = type_of(m, function->result);
  if (!is_fixed && opcode_of(m, returned) != SpvOpTypeVoid && cut_takes(c))
    value_set_type(m, function->result, type_void(m));
  ValueVec types = {0};
  PUSH(m, types, type_of(m, function->result));
  FOR_EACH (const Value, parameter, region_inputs(first_region(m, function))) {
    if (!is_fixed && cut_takes(c)) continue;
    idmap_set(kept, parameter->id, true);
    PUSH(m, types, type_of(m, *parameter));
  }
  Inst type = {SpvOpTypeFunction, VALUES_OF(types), NO_WORDS};
  if (!inst_equal(type, node_inst(def_of(m, function->args[0]))))
    node_set_arg(m, function, 0, global_intern(m, type, NO_VALUE));
}

// A call that now gives void gets a new result, so that the old one's users find it gone.
static void fit_call(Module *m, Node *call, const IdMap *kept) {
  const Node *callee = def_of(m, call->args[0]);
  Values parameters = region_inputs(first_region(m, callee));
  for (uint32_t i = 0; i < parameters.count; i++) {
    if (!idmap_get(kept, parameters.at[i].id)) node_set_arg(m, call, i + 1, NO_VALUE);
  }
  node_drop_blank_args(m, call);
  Value returned = type_of(m, callee->result);
  if (!SAME(type_of(m, call->result), returned)) node_define(m, call, NO_VALUE, returned);
}

void cut_signatures(Cutter *c) {
  Module *m = c->m;
  IdMap *escapes = idmap_take(m), *kept = idmap_take(m);
  FOR_EACH (const Reference, reference, module_references(m)->references) {
    if (reference->escapes) idmap_set(escapes, reference->target.id, true);
  }
  FOR_NODES (m, node, m->functions) {
    if (node->kind == NODE_FUNCTION)
      offer_signature(c, node, idmap_get(escapes, node->result.id), kept);
  }
  FOR_FUNCTIONS (m, function) {
    const Region *body = first_region(m, function);
    bool is_void = opcode_of(m, type_of(m, function->result)) == SpvOpTypeVoid;
    FOR_TREE (m, node, body) {
      if (node->opcode == SpvOpFunctionCall) fit_call(m, node, kept);
      if (node->kind == NODE_RETURN && is_void) node_truncate_args(m, node, 0);
    }
  }
  FOR_NODES (m, node, m->functions) {
    if (node->kind == NODE_FUNCTION) region_keep_inputs(m, first_region(m, node), kept);
  }
}
