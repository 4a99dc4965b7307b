// A trail is the chain of calls through which code was inlined, so that a diagnostic can show them.
// It is encoded in a node's origin, which every pass copies to the nodes that it makes.
#pragma once

#include "ir/core/ir.h"

// An origin for code of `function` that runs for `call`, or as an entry point if that is null.
uint32_t origin_via_call(Module *m, uint32_t origin, Value function, const Node *call);

// The word offset or line in the input, without the calls.
uint32_t origin_in_input(const Module *m, uint32_t origin);

// The calls, innermost first, each as a further line of a diagnostic.
const char *describe_calls(Module *m, uint32_t origin);
