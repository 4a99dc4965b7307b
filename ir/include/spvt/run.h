// Running a module in an interpreter, and comparing two modules by what they do. docs/run.md
// describes both.
//
//   spvt_runner *runner = spvt_runner_create(module);
//   spvt_runner_set_groups(runner, 64, 1, 1);
//   spvt_runner_bind(runner, 0, 0, 0, words, sizeof words);
//   spvt_status status = spvt_runner_dispatch(runner, NULL);
//   spvt_runner_destroy(runner);
//
// A runner holds the settings for a run, and can run any number of times. It reports errors in the
// module's diagnostics. None of these calls changes the module, and both the runner and the module
// can still be used after a failure.
#ifndef SPVT_RUN_H
#define SPVT_RUN_H

#include "text.h"

#ifdef __cplusplus
extern "C" {
#endif

typedef struct spvt_runner spvt_runner;

// Returns null if memory runs out. The calls below then return SPVT_NO_MEMORY for that null runner.
// Destroying a module also destroys its runners.
SPVT_API spvt_runner *spvt_runner_create(spvt_module *module);
SPVT_API void spvt_runner_destroy(spvt_runner *runner);

// Sets how many workgroups run. The default is 1, 1, 1.
SPVT_API spvt_status spvt_runner_set_groups(spvt_runner *runner, uint32_t x, uint32_t y,
                                            uint32_t z);

// Sets the workgroup size for a kernel that does not declare one. The default is 1, 1, 1.
SPVT_API spvt_status spvt_runner_set_local_size(spvt_runner *runner, uint32_t x, uint32_t y,
                                                uint32_t z);

// Sets the subgroup size, which must be a power of two up to 128. The default is 32.
SPVT_API spvt_status spvt_runner_set_subgroup_size(spvt_runner *runner, uint32_t size);

// Makes a run fail if the invocations of one workgroup together take more steps than this. 0
// selects the default limit.
SPVT_API spvt_status spvt_runner_set_step_limit(spvt_runner *runner, uint64_t steps);

// These give the module a buffer: at a descriptor binding, at a physical address, or as its push
// constants. A new buffer replaces an earlier one at the same binding or address.
//
// The bytes stay yours, and must remain valid until the run, which writes to them only if it
// succeeds. Two bindings that get exactly the same bytes alias each other. Any other overlap is
// misuse.
//
// `element` is the index in an array of buffers, and otherwise 0. To pass a buffer as pointer
// parameter N of a kernel or function, bind it at set 0, binding N.
SPVT_API spvt_status spvt_runner_bind(spvt_runner *runner, uint32_t set, uint32_t binding,
                                      uint32_t element, void *bytes, size_t size);
SPVT_API spvt_status spvt_runner_bind_address(spvt_runner *runner, uint64_t address, void *bytes,
                                              size_t size);
SPVT_API spvt_status spvt_runner_push_constants(spvt_runner *runner, const void *bytes,
                                                size_t size);

// Gives a value to the next parameter that has no buffer. `text` lists its scalars in order, as in
// "1, 2.5, true". For a pointer, give the value that it points to. For a pointer to workgroup
// memory, give the number of bytes. A null `text` removes all the arguments added so far.
SPVT_API spvt_status spvt_runner_add_argument(spvt_runner *runner, const char *text);

// The output sink receives what the module prints with printf. The trace sink receives a line for
// each value that is computed. A null sink turns either off.
SPVT_API spvt_status spvt_runner_set_output(spvt_runner *runner, spvt_text_sink sink,
                                            void *context);
SPVT_API spvt_status spvt_runner_set_trace(spvt_runner *runner, spvt_text_sink sink, void *context);

// Runs a compute or kernel entry point. The name may be null if the module has just one. Returns
// SPVT_BAD_INPUT on undefined behaviour, at the step limit, and for an op that the interpreter
// cannot compute.
SPVT_API spvt_status spvt_runner_dispatch(spvt_runner *runner, const char *entry_point);

// Runs one function, which is named as for spvt_print_function(). The text shows the result, and
// the final values behind the pointer arguments. It belongs to the module, as with spvt_print().
SPVT_API spvt_status spvt_runner_call(spvt_runner *runner, const char *function, const char **text,
                                      size_t *size);

// ---- Comparing by behaviour ----

// Sets the seeds from which inputs are generated. With a count of 0, which is the default, the
// number of seeds depends on how much of the code they reach.
SPVT_API spvt_status spvt_runner_set_seeds(spvt_runner *runner, uint64_t first, uint32_t count);

// Makes two floats count as equal if their absolute difference, or their difference relative to the
// larger one, is at most `tolerance`. With 0, the default, their bits must be the same.
SPVT_API spvt_status spvt_runner_set_tolerance(spvt_runner *runner, double tolerance);

typedef enum spvt_verdict {
  SPVT_VERDICT_SAME = 0, // on the seeds that were tried
  SPVT_VERDICT_DIFFERENT = 1,
  SPVT_VERDICT_UNKNOWN = 2, // a warning in the diagnostics of either module says why
} spvt_verdict;

// Runs the runner's module and `after` on the same seeded inputs, and compares their outputs,
// memory and effects. It compares the entry point or export called `name`, or all of them if `name`
// is null. The step limit applies to each seed. The runner's groups, buffers, arguments and sinks
// are not used.
//
// The text describes what was found, and belongs to `after`, as with spvt_print(). After a failure,
// look for the error in the diagnostics of both modules.
SPVT_API spvt_status spvt_runner_compare(spvt_runner *runner, spvt_module *after, const char *name,
                                         spvt_verdict *verdict, const char **text, size_t *size);

#ifdef __cplusplus
}
#endif
#endif
