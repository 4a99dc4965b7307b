// Part of simplify-control: turns a few early exits from a scope or if into the arms of nested ifs.
//
//   scope { if c { a; break }  b }    becomes    if c { a } else { b }
//
// The left side is what a callee's early return looks like after inlining. If there are many exits
// they stay as they are, since that is smaller.
#pragma once

#include "ir/core/ir.h"

// `jumps` is the number of jumps to the node's merge. A scope goes if no early exit is left.
bool nest_early_exits(Module *m, Node *node, uint32_t jumps);
