// Simplifying single ops, for passes that make or copy code.
#pragma once

#include "ir/core/ir.h"

// Resolves an op's args and simplifies it: in place, or by replacing its result and removing it.
// Returns whether it did either. It makes no new op.
bool fold_op(Module *m, Node *op);

// A plain constant or undef: what a constant composite may hold.
static inline bool is_constant(const Module *m, Value value) {
  switch (opcode_of(m, value)) {
  case SpvOpConstantTrue:
  case SpvOpConstantFalse:
  case SpvOpConstant:
  case SpvOpConstantComposite:
  case SpvOpConstantNull: return true;
  case SpvOpUndef: return value_is_global(m, value);
  default: return false;
  }
}

// The constant that an instruction with resolved args gives, or NO_VALUE: if some arg is no
// constant, or the result is undefined, or it could differ from what a device computes.
Value fold_constant(Module *m, Inst inst, Value type);

// The same for an op with other args. Its decorations count, since they can change its result.
Value fold_with_args(Module *m, const Node *op, Values args);
