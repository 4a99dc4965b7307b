// Whether an op is safe to speculate, which is to run it on paths where it did not run before.
#pragma once

#include "ir/analysis/facts.h"

// What a decoration promises may hold only under the conditions that lead to the op.
static inline bool op_can_speculate(Module *m, const Node *op) {
  const uint32_t binding = DECORATION_PROMISES_VALUE | DECORATION_PROMISES_OP | DECORATION_UNKNOWN;
  return op->kind == NODE_OP && !op_may(op, OP_ANY_EFFECT) &&
         !value_is_decorated(m, op->result, binding) &&
         !has_trait(m, type_of(m, op->result), TRAIT_UNKNOWN);
}
