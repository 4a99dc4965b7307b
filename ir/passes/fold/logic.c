// The rules for bools and selects that cannot be written as rows of identities.c.
#include "ir/analysis/poison.h"
#include "ir/passes/fold/rules.h"

Value fold_not(Module *m, Node *op) {
  const Node *inner = look_through(m, op->args[0]);
  uint32_t opposite = spv_instruction(inner->opcode)->opposite;
  // The op's decorations would spread to the comparison.
  if (!opposite || value_is_decorated(m, op->result, DECORATION_FOLLOWS_VALUE)) return NO_VALUE;
  return rewrite(m, op, opposite, node_args(inner), NO_WORDS);
}

// An undefined operand may as well equal the other.
Value fold_logical_pair(Module *m, Node *op) {
  for (int side = 0; side < 2; side++) {
    if (value_is_undef(m, op->args[side]))
      return rewrite(m, op, op->opcode, VALUES(op->args[!side], op->args[!side]), NO_WORDS);
  }
  return NO_VALUE;
}

bool value_can_stand_for_undef(Module *m, Value value) {
  return value_poison_risk(m, value) != POISON_SEEN;
}

// These hold for a select of any type.
Value fold_select(Module *m, Node *op) {
  Value condition = op->args[0], yes = op->args[1], no = op->args[2];
  uint64_t truth;
  if (constant_splat_bits(m, condition, &truth)) return truth ? yes : no;
  if (SAME(yes, no) || value_is_undef(m, condition)) return yes;
  if (value_is_undef(m, no) && value_can_stand_for_undef(m, yes)) return yes;
  return value_is_undef(m, yes) && value_can_stand_for_undef(m, no) ? no : NO_VALUE;
}

// An op on constants and one select of constants is a select of two results. This is what turns
// `(c ? 1 : 0) != 0` into `c`.
Value fold_through_select(Module *m, Node *op) {
  if (op->arg_count != 1 && op->arg_count != 2) return NO_VALUE;
  uint32_t place = op->arg_count == 2 && is_constant(m, op->args[0]);
  if (opcode_of(m, op->args[place]) != SpvOpSelect) return NO_VALUE;
  const Node *select = look_through(m, op->args[place]);
  Value type = type_of(m, op->result), results[2];
  Shape shape, condition;
  if (!select->opcode || !type_shape(m, type, &shape) ||
      !type_shape(m, type_of(m, select->args[0]), &condition) || shape.lanes != condition.lanes)
    return NO_VALUE;
  // A vector condition picks lane by lane, so the op must not move lanes.
  if (shape.lanes > 1 && !op_is(op, OP_LANEWISE)) return NO_VALUE;
  for (int side = 0; side < 2; side++) {
    Value args[2] = {op->args[0], node_arg(op, 1)};
    args[place] = select->args[1 + side];
    results[side] =
        fold_constant(m, (Inst){op->opcode, {args, op->arg_count}, node_literals(op)}, type);
    if (!results[side].id) return NO_VALUE;
  }
  return rewrite(m, op, SpvOpSelect, VALUES(select->args[0], results[0], results[1]), NO_WORDS);
}
