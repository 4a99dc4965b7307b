// Repairs a module after one of the reducer's steps has removed code that other code still uses.
#include "ir/analysis/dominance.h"
#include "ir/analysis/facts.h"
#include "ir/core/constants.h"
#include "ir/passes/reduce/cuts.h"
#include "ir/transform/flow.h"

// ---- Stand-ins ----

static bool type_has_zero(Module *m, const IdMap *has_zero, const Node *type) {
  Shape shape;
  if (type_is_pointer(m, type->result))
    return !module_facts(m)->has_logical_pointers && !type_is_forward_pointer(m, type->result);
  if (!type_is_computable(m, type->result)) return false;
  if (type->opcode == SpvOpTypeMatrix || type->opcode == SpvOpTypeArray)
    return idmap_get(has_zero, type->args[0].id);
  if (type->opcode != SpvOpTypeStruct) return type_shape(m, type->result, &shape);
  FOR_EACH (const Value, member, node_args(type)) {
    if (!idmap_get(has_zero, member->id)) return false;
  }
  return true;
}

IdMap *find_types_with_zero(Module *m) {
  IdMap *has_zero = idmap_take(m);
  FOR_NODES (m, node, m->globals) {
    if (value_is_type(m, node->result) && type_has_zero(m, has_zero, node))
      idmap_set(has_zero, node->result.id, true);
  }
  return has_zero;
}

// Undef would let a test that runs the code hold at one time and fail at the next.
Value stand_in(Cutter *c, Value type) {
  Module *m = c->m;
  if (!idmap_get(c->has_zero, type.id)) return const_undef(m, type);
  if (opcode_of(m, type) == SpvOpTypeBool) return const_bool(m, false);
  return type_width(m, type) ? const_scalar(m, type, 0) : const_null(m, type);
}

// Validators refuse a constant zero as a divisor and as the size of a copy.
static bool refuses_zero(const Node *op, uint32_t index) {
  if (op->opcode == SpvOpCopyMemorySized) return index == 2;
  return op_may(op, OP_PARTIAL) && op_is(op, OP_LANEWISE) && index == 1;
}

static Value integer_one(Module *m, Value type, Shape shape) {
  Value one = const_scalar(m, shape.lane, 1);
  if (SAME(type, shape.lane)) return one;
  ValueVec lanes = {0};
  while (lanes.count < shape.lanes) PUSH(m, lanes, one);
  return const_composite(m, type, VALUES_OF(lanes));
}

void cut_arg(Cutter *c, Node *node, uint32_t index) {
  Module *m = c->m;
  Value type = type_of(m, node->args[index]);
  Shape shape;
  bool is_one =
      refuses_zero(node, index) && type_shape(m, type, &shape) && shape.opcode == SpvOpTypeInt;
  node_set_arg(m, node, index, is_one ? integer_one(m, type, shape) : stand_in(c, type));
}

// ---- Uses ----

// Returns whether the node stays.
static bool mend_node(Cutter *c, const Dominance *dominance, Node *node) {
  for (uint32_t i = 0; i < node->arg_count; i++) {
    if (dominance_sees(dominance, node->args[i])) continue;
    bool has_zero = idmap_get(c->has_zero, type_of(c->m, node->args[i]).id);
    if (node->kind == NODE_OP && (!has_zero || op_is_debug(node))) {
      node_remove(c->m, node);
      return false;
    }
    cut_arg(c, node, i);
  }
  return true;
}

static void mend_region(Cutter *c, Dominance *dominance, const Region *region) {
  Module *m = c->m;
  dominance_enter(dominance, region);
  FOR_NODES (m, node, region) {
    if (!mend_node(c, dominance, node)) continue;
    dominance_step(dominance, node);
    FOR_REGIONS (m, inner, node) mend_region(c, dominance, inner);
    if (node_is_control(node)) dominance_enter(dominance, node_merge(m, node));
  }
}

void module_mend(Cutter *c) {
  Module *m = c->m;
  FOR_FUNCTIONS (m, function) function_prune(m, function);
  module_resolve(m);
  FOR_FUNCTIONS (m, function) {
    Dominance dominance;
    dominance_begin(&dominance, m);
    mend_region(c, &dominance, first_region(m, function));
    dominance_end(&dominance);
  }
}
