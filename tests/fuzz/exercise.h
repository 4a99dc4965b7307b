// Takes one input through every stage of the library, and aborts if a promise is broken.
#pragma once

#include <spvt/spvt.h>

// The input is a binary or text. Returns the first status that was not SPVT_OK: any stage may
// refuse a module that is past a limit, and any may run out of memory.
spvt_status exercise(const void *bytes, size_t size);

// The same for the reducer, with a test that holds at random.
spvt_status exercise_reducer(const void *bytes, size_t size);

// The same for a run, and for a comparison by behaviour with the result of -O.
spvt_status exercise_interpreter(const void *bytes, size_t size);

// All of those, though the reducer only for some inputs.
void exercise_for_fuzzer(const void *bytes, size_t size);
