// Restoring the IR's rules after control flow has changed.
#pragma once

#include "ir/core/ir.h"

// Removes what no path reaches: the rest of a region behind a node that never completes, and the
// code of a continuing region that nothing continues to. Returns whether there was any.
bool function_prune(Module *m, Node *function);

// Makes every use see its value again, by handing values on through new inputs and results.
// It is for edits that add paths which skip a definition, but never run on to one of its uses:
// such paths hand on undef. In the closed form, it also hands on what leaves a region.
// Logical pointers, images and samplers are computed again at their use instead; it fails where
// that is impossible. The function may have no unreachable code and no unresolved replacements.
// Returns whether it had anything to do.
bool function_repair(Module *m, Node *function, spvt_form form);

// Brings just some local values into the closed form. Do this before their definitions are copied
// or bypassed, so that all uses further out come through jumps. Returns false and changes
// nothing where that is impossible, or would let the function grow by more than a constant factor.
bool function_close_values(Module *m, Node *function, const IdMap *values);

// False for the rare pointer or image on which those two would fail.
bool value_can_be_handed_on(Module *m, Value value);

// Ends a region in place of `first` and all that follows it, which no path reaches.
// Returns whether that changed anything.
bool region_cut(Module *m, Region *region, Node *first);
