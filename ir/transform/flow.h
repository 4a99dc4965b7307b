// Restoring the IR's rules after control flow has changed.
#pragma once

#include "ir/core/ir.h"

// Removes unreachable code: the rest of a region after a node that never completes, and the code of
// a continuing region that nothing continues to. Returns whether there was any.
bool function_prune(Module *m, Node *function);

// Repairs SSA form, by passing values to their uses through new inputs and results (phis). Returns
// whether it had anything to do.
//
// Call it after an edit that adds paths which bypass a definition, but which never go on to a use
// at run time. Those paths pass undef. For the closed form, it also passes out each value that is
// used outside its region.
//
// Logical pointers, images and samplers cannot go through a phi, so they are computed again at
// their use. It fails where that is impossible. The function must have no unreachable code and no
// unresolved replacements.
bool function_repair(Module *m, Node *function, spvt_form form);

// Brings just some local values into the closed form. Do this before their definitions are copied
// or bypassed, so that all uses further out come through jumps. Returns false and changes
// nothing where that is impossible, or would let the function grow by more than a constant factor.
bool function_close_values(Module *m, Node *function, const IdMap *values);

// False for the rare pointer or image on which the two functions above would fail, because it can
// neither go through a phi nor be computed again.
bool value_can_be_handed_on(Module *m, Value value);

// Replaces `first` and all nodes after it, which are unreachable, by a terminator. Returns whether
// that changed anything.
bool region_cut(Module *m, Region *region, Node *first);
