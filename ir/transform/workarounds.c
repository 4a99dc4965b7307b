#include "ir/transform/workarounds.h"

#include "ir/analysis/aliasing.h"
#include "ir/analysis/facts.h"
#include "ir/core/builder.h"
#include "ir/core/constants.h"

static Value build_plus_zero(Builder b, Value value) {
  Value type = type_of(b.m, value);
  if (!type_is_computable(b.m, type)) return value;
  return build_op(&b, SpvOpIAdd, type, VALUES(value, const_null(b.m, type)), NO_WORDS);
}

// ---- Constants ----

static void hide(Module *m, Node *op, uint32_t index) {
  node_set_arg(m, op, index, build_plus_zero(builder_before(m, op), op->args[index]));
}

// Whether a value is a constant integer, or has a lane, that is less than `low` or above `high`.
static bool is_outside(const Module *m, Value value, uint64_t low, uint64_t high) {
  const Node *def = def_of(m, value);
  uint64_t bits = 0;
  if (def->opcode == SpvOpConstantNull) return low > 0;
  if (def->opcode != SpvOpConstantComposite)
    return const_get_int(m, value, &bits) && (bits < low || bits > high);
  FOR_EACH (const Value, lane, node_args(def)) {
    if (const_get_int(m, *lane, &bits) && (bits < low || bits > high)) return true;
  }
  return false;
}

static void check_index(Module *m, Node *op, uint32_t index, Value composite) {
  if (opcode_of(m, op->args[index]) != SpvOpConstant) return;
  NumberType type = number_type_of(m, type_of(m, op->args[index]));
  uint64_t greatest = truncate_bits(UINT64_MAX, type.width) >> (type.kind == 'i');
  uint32_t count = type_member_count(m, composite);
  if (is_outside(m, op->args[index], 0, count ? MIN(greatest, count - 1) : greatest))
    hide(m, op, index);
}

static void check_indices(Module *m, Node *chain, uint32_t first, Value type) {
  for (uint32_t i = first; i < chain->arg_count && type.id; i++) {
    uint64_t member = 0;
    if (opcode_of(m, type) != SpvOpTypeStruct)
      check_index(m, chain, i, type);
    else if (!const_get_int(m, chain->args[i], &member))
      return;
    type = type_member(m, type, (uint32_t)member);
  }
}

static void check_op(Module *m, Node *op) {
  Shape shape;
  switch (op->opcode) {
  case SpvOpAccessChain:
  case SpvOpInBoundsAccessChain:
  case SpvOpPtrAccessChain:
  case SpvOpInBoundsPtrAccessChain:
    check_indices(m, op, is_access_chain(op) ? 1 : 2, type_pointee(m, type_of(m, op->args[0])));
    break;
  case OP_UNTYPED_ACCESS_CHAIN:
  case OP_UNTYPED_IN_BOUNDS_ACCESS_CHAIN: check_indices(m, op, 2, op->args[0]); break;
  case SpvOpVectorExtractDynamic:
  case SpvOpVectorInsertDynamic:
    check_index(m, op, op->arg_count - 1, type_of(m, op->args[0]));
    break;
  case SpvOpUDiv:
  case SpvOpSDiv:
  case SpvOpUMod:
  case SpvOpSRem:
  case SpvOpSMod:
    if (is_outside(m, op->args[1], 1, UINT64_MAX)) hide(m, op, 1);
    break;
  case SpvOpShiftLeftLogical:
  case SpvOpShiftRightLogical:
  case SpvOpShiftRightArithmetic:
    if (type_shape(m, type_of(m, op->result), &shape) &&
        is_outside(m, op->args[1], 0, shape.width - 1))
      hide(m, op, 1);
    break;
  default: break;
  }
}

// ---- Exchanges ----

// `sum_of` has the sum that stands for each exchange so far.
static void check_exchanges(Module *m, Node *user, IdMap *sum_of) {
  for (uint32_t i = 0; i < user->arg_count && !op_is_debug(user); i++) {
    Node *def = def_of(m, user->args[i]);
    if (def->opcode != SpvOpAtomicCompareExchange ||
        (op_is_pure(user) && SAME(user->parent, def->parent)))
      continue;
    if (!idmap_get(sum_of, def->result.id))
      idmap_set(sum_of, def->result.id, build_plus_zero(builder_after(m, def), def->result).id);
    node_set_arg(m, user, i, (Value){idmap_get(sum_of, def->result.id)});
  }
}

void module_apply_workarounds(Module *m) {
  if (!module_facts(m)->has_logical_pointers) return; // kernels may index out of bounds
  IdMap *sum_of = idmap_take(m);
  FOR_FUNCTIONS (m, function) {
    const Region *body = first_region(m, function);
    bool has_exchange = false;
    FOR_TREE (m, node, body) {
      check_op(m, node);
      if (has_exchange) check_exchanges(m, node, sum_of);
      has_exchange |= node->opcode == SpvOpAtomicCompareExchange;
    }
  }
  idmap_return(sum_of);
}
