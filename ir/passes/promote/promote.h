// Turning variables into values, for passes that choose the variables themselves.
#pragma once

#include "ir/core/ir.h"

// Promotes those of the function's `variables` that are only loaded and stored, whole or at
// constant indices. One that would need a phi of a pointer or image stays, unless `allows_any_phi`.
// Replacements are left to resolve.
bool promote_variables(Module *m, Node *function, Values variables, bool allows_any_phi);

// The Function variables at the top of a function.
ValueVec function_variables(Module *m, const Node *function);

// Whether `user` uses the pointer in arg `index` only in a way that promotion can handle: a plain
// load, store or copy of the pointee, a pointer to a fixed part of it, or a lifetime marker.
bool use_is_promotable(Module *m, const Node *user, uint32_t index);

// Whether an op only derives another pointer from its first arg.
bool op_derives_pointer(const Node *op);
