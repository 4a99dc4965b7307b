// Edits of the tree that keep its meaning, shared by lowering, lifting and passes.
#pragma once

#include "ir/core/ir.h"

// Makes a region jump to `target` only once, at its end. The region's nodes move into a new scope,
// and all jumps to `target` within it become breaks from that scope. Does nothing if the terminator
// is already the only such jump.
void region_funnel_jumps(Module *m, Region *region, const Region *target);

// Moves all of the continuing region but the repeat and its test to the end of the body.
void loop_empty_continuing(Module *m, Node *loop);

// Turns a conditional break at the end of the body into the repeat test, if the continuing region
// is empty. The caller must check that the body has no other jump to the continuing region.
bool loop_sink_test(Module *m, Node *loop);

// Moves a control node into a new scope, which takes over its merge with all jumps to it. The node
// gets a new merge. The caller must end the scope's region, which is returned.
Region *node_wrap_in_scope(Module *m, Node *node);

// Replaces a scope by its nodes. Its yield, if it has one, must be the only jump to its merge. If
// it has none, the code after the scope is unreachable and is removed.
void scope_dissolve(Module *m, Node *scope);

// Replaces a region's inputs by values, and removes the inputs. The caller updates the jumps to it.
void region_bind_inputs(Module *m, Region *region, Values values);

// Brings a function's variables to its top. Returns whether it has any control node.
bool function_hoist_variables(Module *m, Node *function);

// Fails if an edit has nested a function deeper than MAX_NESTING.
void function_check_depth(Module *m, const Node *function);
