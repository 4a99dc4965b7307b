// The lengths of arrays and long vectors, and the sizes of workgroups. SPIR-V has rules for them
// that only apply once they are plain constants.
#pragma once

#include "ir/passes/specialize/specialize.h"

// If a node lists each member of an array or long vector, returns that type's length, and else
// none.
Value listed_length(const Module *m, const Node *node);

// These fail if the value that a constant has just been given makes the module invalid. The first
// checks it as an operand of `user`, and the second as the length of the type of `composite`.
void check_fixed_operand(Module *m, const Node *user, Value constant,
                         const Specialization *request);
void check_fixed_length(Module *m, const Node *composite, const Specialization *request);

// Makes each literal index that lies past the end name the last member. Such code is undefined if
// it runs, and usually stands behind a test of the length, but it is invalid even there.
void module_clamp_literal_indices(Module *m);
