// Rewrites a function so that SPIR-V can express each of its jumps. The jumps that it can express
// are these:
// - from the end of an arm to its if's merge;
// - to the merge of the innermost loop, switch or scope;
// - to the merge or continuing region of the innermost loop;
// - fallthrough, repeat, and the repeat test, which is the only way out of a continuing region.
//
// It also removes unreachable code and moves the variables to the top.
#pragma once

#include "ir/core/ir.h"

void function_rewrite_exits(Module *m, Node *function);

// The second half of that, in far_exits.c: breaks that cross other nodes. Returns whether any did.
bool function_route_far_exits(Module *m, Node *function);
