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

// For evaluating code on constants without changing it. `known` maps some values to constants.
static inline Value known_constant(const Module *m, const IdMap *known, Value value) {
  return value_is_global(m, value) ? value : (Value){idmap_get(known, value.id)};
}

// Adds an op's result to `known`, if it can be computed from what is there. Returns whether it can.
bool fold_known(Module *m, IdMap *known, const Node *op);

// Whether undef may be replaced by this value. It may not be replaced by poison, which is worse.
bool value_can_stand_for_undef(Module *m, Value value);
