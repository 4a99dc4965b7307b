// Edits of the tree that keep its meaning, shared by lowering, lifting and passes.
#pragma once

#include "ir/core/ir.h"

// Moves a region's nodes into a new scope, and ends the region with one jump to `target` behind it.
// All jumps to `target` from within become breaks from the scope. Does nothing if the terminator
// is the only such jump.
void region_funnel_jumps(Module *m, Region *region, const Region *target);

// Moves all of the continuing region but the repeat and its test to the end of the body.
void loop_empty_continuing(Module *m, Node *loop);

// Makes a conditional break at the end of the body the repeat test, if the body has no other way to
// the continuing region, which the caller checks, and that region is empty.
bool loop_sink_test(Module *m, Node *loop);

// Moves a control node into a new scope, which takes over its merge with all jumps to it. The node
// gets a new merge. The caller must end the scope's region, which is returned.
Region *node_wrap_in_scope(Module *m, Node *node);

// Puts a scope's nodes in its place. Its yield, if any, must be the only jump to its merge; without
// one, what follows the scope goes.
void scope_dissolve(Module *m, Node *scope);

// Replaces a region's inputs by values, and leaves it with none. Jumps to it are the caller's care.
void region_bind_inputs(Module *m, Region *region, Values values);

// Brings a function's variables to its top. Returns whether it has any control node.
bool function_hoist_variables(Module *m, Node *function);

// Fails if an edit has nested a function deeper than MAX_NESTING.
void function_check_depth(Module *m, const Node *function);
