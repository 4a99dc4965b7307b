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

// Whether an undefined value may be taken to be this one. Poison is worse than undefined.
bool value_can_stand_for_undef(Module *m, Value value);
