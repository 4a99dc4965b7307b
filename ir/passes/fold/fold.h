// Simplifying single ops, for passes that make or copy code.
#pragma once

#include "ir/core/constants.h"

// Resolves an op's args and simplifies it: in place, or by replacing its result and removing it.
// Returns whether it did either. It makes no new op.
bool fold_op(Module *m, Node *op);

// The constant that an instruction with resolved args gives, or NO_VALUE: if some arg is no
// constant, or the result is undefined, or it could differ from what a device computes.
Value fold_constant(Module *m, Inst inst, Value type);

// The same for an op with other args. Its decorations count, since they can change its result.
Value fold_with_args(Module *m, const Node *op, Values args);

// For trying out code on constants without changing it. `known` has the constant for some values.
static inline Value known_constant(const Module *m, const IdMap *known, Value value) {
  return value_is_global(m, value) ? value : (Value){idmap_get(known, value.id)};
}

// Enters an op's result in `known`, if it follows from what is there. Returns whether it does.
bool fold_known(Module *m, IdMap *known, const Node *op);

// Whether an undefined value may be taken to be this one. Poison is worse than undefined.
bool value_can_stand_for_undef(Module *m, Value value);
