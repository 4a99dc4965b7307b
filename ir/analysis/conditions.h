// What follows from the value of a condition.
#pragma once

#include "ir/core/constants.h"

// Stores in `parts` the bools whose values are implied when an op's result is `truth`, and returns
// how many there are. For example, if `a && b` is true, so are a and b. Each part equals `truth`,
// except for the operand of a LogicalNot.
static inline uint32_t condition_parts(const Module *m, const Node *op, bool truth,
                                       Value parts[2]) {
  parts[0] = node_arg(op, 0);
  parts[1] = node_arg(op, 1);
  if (op->opcode == SpvOpLogicalNot) return 1;
  if (op->opcode == (truth ? SpvOpLogicalAnd : SpvOpLogicalOr)) return 2;
  // `a && b` may be spelt `a ? b : false`, and `a || b` as `a ? true : b`.
  bool other = truth;
  if (op->opcode != SpvOpSelect || !const_get_bool(m, op->args[truth ? 2 : 1], &other) ||
      other == truth)
    return 0;
  parts[1] = op->args[truth ? 1 : 2];
  return 2;
}
