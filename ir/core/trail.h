// The calls through which code came to be where it is, so that a diagnostic can show them after
// inlining. They are kept in a node's origin, which every pass hands on to the nodes that it makes.
#pragma once

#include "ir/core/ir.h"

// An origin for code of `function` that runs for `call`, or as an entry point if that is null.
uint32_t origin_via_call(Module *m, uint32_t origin, Value function, const Node *call);

// The word offset or line in the input, without the calls.
uint32_t origin_in_input(const Module *m, uint32_t origin);

// The calls, innermost first, each as a further line of a diagnostic.
const char *describe_calls(Module *m, uint32_t origin);
