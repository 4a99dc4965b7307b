// Running a module with no driver, and comparing two by what they do. docs/run.md describes both.
//
//   spvt_runner *runner = spvt_runner_create(module);
//   spvt_runner_set_groups(runner, 64, 1, 1);
//   spvt_runner_bind(runner, 0, 0, 0, words, sizeof words);
//   spvt_status status = spvt_runner_dispatch(runner, NULL);
//   spvt_runner_destroy(runner);
//
// A runner holds settings, and can run any number of times. Its errors are among the module's
// diagnostics. None of these calls changes the module, and after a failure both can still be used.
#ifndef SPVT_RUN_H
#define SPVT_RUN_H

#include "text.h"

#ifdef __cplusplus
extern "C" {
#endif

typedef struct spvt_runner spvt_runner;

// Returns null without memory. In the calls below, a null runner counts as SPVT_NO_MEMORY.
// A runner goes with its module at the latest.
SPVT_API spvt_runner *spvt_runner_create(spvt_module *module);
SPVT_API void spvt_runner_destroy(spvt_runner *runner);

// How many workgroups run: 1, 1, 1 unless set.
SPVT_API spvt_status spvt_runner_set_groups(spvt_runner *runner, uint32_t x, uint32_t y,
                                            uint32_t z);

// The size of a workgroup, for a kernel that leaves it open: 1, 1, 1 unless set.
SPVT_API spvt_status spvt_runner_set_local_size(spvt_runner *runner, uint32_t x, uint32_t y,
                                                uint32_t z);

// A power of two up to 128: 32 unless set.
SPVT_API spvt_status spvt_runner_set_subgroup_size(spvt_runner *runner, uint32_t size);

// A run fails if the invocations of one workgroup together take more steps. 0 is the default.
SPVT_API spvt_status spvt_runner_set_step_limit(spvt_runner *runner, uint64_t steps);

// Each of these gives the module a buffer, in place of an earlier one for the same place. The bytes
// stay the caller's and must last until the run, which writes to them only if it succeeds. Places
// that are given the very same bytes share their memory; any other overlap is a misuse.
//
// `element` is the index in an array of buffers, and else 0. A kernel's or function's pointer
// parameter N is set 0, binding N.
SPVT_API spvt_status spvt_runner_bind(spvt_runner *runner, uint32_t set, uint32_t binding,
                                      uint32_t element, void *bytes, size_t size);
SPVT_API spvt_status spvt_runner_bind_address(spvt_runner *runner, uint64_t address, void *bytes,
                                              size_t size);
SPVT_API spvt_status spvt_runner_push_constants(spvt_runner *runner, const void *bytes,
                                                size_t size);

// The value of the next parameter that has no buffer: its scalars in order, as in "1, 2.5, true".
// For a pointer it is the value pointed to, and for one to workgroup memory the number of bytes.
// Null forgets all that were added.
SPVT_API spvt_status spvt_runner_add_argument(spvt_runner *runner, const char *text);

// Where the module's printf writes, and where a line goes for each value that is computed. Null
// turns them off.
SPVT_API spvt_status spvt_runner_set_output(spvt_runner *runner, spvt_text_sink sink,
                                            void *context);
SPVT_API spvt_status spvt_runner_set_trace(spvt_runner *runner, spvt_text_sink sink, void *context);

// Runs a compute or kernel entry point. The name may be null if the module has just one.
// Undefined behaviour, the step limit, and an op that cannot be computed give SPVT_BAD_INPUT.
SPVT_API spvt_status spvt_runner_dispatch(spvt_runner *runner, const char *entry_point);

// Runs one function, which is named as for spvt_print_function(). The text has the result, and what
// became of the values that pointer arguments were given. It belongs to the module, as with
// spvt_print().
SPVT_API spvt_status spvt_runner_call(spvt_runner *runner, const char *function, const char **text,
                                      size_t *size);

// ---- Comparing by behaviour ----

// Which seeds are tried. With a count of 0, the default, that depends on how much code they reach.
SPVT_API spvt_status spvt_runner_set_seeds(spvt_runner *runner, uint64_t first, uint32_t count);

// Floats count as equal if they differ by no more than this, or by this share of the larger one.
// With 0, the default, their bits must be the same.
SPVT_API spvt_status spvt_runner_set_tolerance(spvt_runner *runner, double tolerance);

typedef enum spvt_verdict {
  SPVT_VERDICT_SAME = 0, // on the seeds that were tried
  SPVT_VERDICT_DIFFERENT = 1,
  SPVT_VERDICT_UNKNOWN = 2, // a warning among the diagnostics of one of the two says why
} spvt_verdict;

// Runs the runner's module and `after` on the same seeded inputs, and compares their outputs,
// memory and effects. It does so for the entry point or export with this name, or for all if that
// is null. The step limit is for one seed; groups, buffers, arguments and sinks play no part.
//
// The text says what was found. It belongs to `after`, as with spvt_print(). An error is among the
// diagnostics of one of the two.
SPVT_API spvt_status spvt_runner_compare(spvt_runner *runner, spvt_module *after, const char *name,
                                         spvt_verdict *verdict, const char **text, size_t *size);

#ifdef __cplusplus
}
#endif
#endif
