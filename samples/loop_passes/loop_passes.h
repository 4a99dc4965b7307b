// Two passes on loops, written on the public API. docs/writing-a-pass.md explains them.
#ifndef LOOP_PASSES_H
#define LOOP_PASSES_H

#include <spvt/spvt.h>

// Moves what is the same in each iteration of a loop in front of it.
spvt_status hoist_invariants(spvt_module *m, void *unused);

// Puts a copy of the first iteration in front of each innermost loop.
spvt_status peel_loops(spvt_module *m, void *unused);

#endif
