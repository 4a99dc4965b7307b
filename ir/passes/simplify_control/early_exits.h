// Part of simplify-control: a few early exits from a scope or if become the arms of nested ifs.
//
//     scope { if c { a; break }  b }    becomes    if c { a } else { b }
//
// That is how a callee's early return ends up after inlining. Many exits stay flat, which is
// smaller.
#pragma once

#include "ir/core/ir.h"

// `jumps` is the number of jumps to the node's merge. A scope goes if no early exit is left.
bool nest_early_exits(Module *m, Node *node, uint32_t jumps);
