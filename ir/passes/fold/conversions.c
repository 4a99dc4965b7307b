// Folds a conversion of a conversion, where the two cancel out or can be done as one.
#include "ir/passes/fold/rules.h"

static bool is_numeric(const Module *m, Value value, Shape *shape) {
  return type_shape(m, type_of(m, value), shape) && shape->opcode != SpvOpTypeBool;
}

Value fold_bitcast(Module *m, Node *op) {
  Value source = op->args[0], type = type_of(m, op->result);
  Shape from, via, to;
  if (SAME(type_of(m, source), type)) return source;
  if (!is_numeric(m, op->result, &to) || !is_numeric(m, source, &via)) return NO_VALUE;
  if (value_is_undef(m, source)) return const_undef(m, type);
  const Node *inner = look_through(m, source);
  if (inner->opcode != SpvOpBitcast || !is_numeric(m, inner->args[0], &from)) return NO_VALUE;
  // The lanes of one side of a bitcast must divide into those of the other.
  if (from.lanes % to.lanes && to.lanes % from.lanes) return NO_VALUE;
  return rewrite(m, op, SpvOpBitcast, node_args(inner), NO_WORDS);
}

// The operand of an op's operand, where the two ops are of one kind. Else none.
static Value source_of_both(Module *m, const Node *op) {
  const Node *inner = look_through(m, op->args[0]);
  bool are_alike = inner->opcode == op->opcode && type_is_computable(m, type_of(m, inner->args[0]));
  return are_alike ? inner->args[0] : NO_VALUE;
}

Value fold_integer_conversion(Module *m, Node *op) {
  Value source = source_of_both(m, op);
  Shape from, via, to;
  if (!is_numeric(m, source, &from) || !is_numeric(m, op->args[0], &via) ||
      !is_numeric(m, op->result, &to))
    return NO_VALUE;
  if (via.width < MIN(from.width, to.width)) return NO_VALUE; // bits are lost on the way
  return from.width == to.width ? source : rewrite(m, op, op->opcode, VALUES(source), NO_WORDS);
}

Value fold_logical_copy(Module *m, Node *op) {
  Value source = source_of_both(m, op);
  if (!source.id || SAME(type_of(m, source), type_of(m, op->result))) return source;
  return rewrite(m, op, op->opcode, VALUES(source), NO_WORDS);
}

Value fold_transpose(Module *m, Node *op) {
  return source_of_both(m, op);
}
