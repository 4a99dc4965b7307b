// Shrinking a module to the least that still shows a fault. docs/reduce.md describes how.
#ifndef SPVT_REDUCE_H
#define SPVT_REDUCE_H

#include "module.h"

#ifdef __cplusplus
extern "C" {
#endif

typedef enum spvt_reduce_verdict {
  SPVT_REDUCE_REJECT = 0, // the fault is gone
  SPVT_REDUCE_KEEP = 1,   // the fault shows, so this candidate is the best so far
  SPVT_REDUCE_STOP = 2,   // end the search, with the best before this one
} spvt_reduce_verdict;

// Judges a candidate, which is verified. It is a copy that the test may lift, change or make fail,
// but not destroy, and it is gone after the call. `step` names what was taken away, such as
// "regions". The first candidate is the input itself, and its step is "input".
typedef spvt_reduce_verdict (*spvt_reduce_test)(spvt_module *candidate, const char *step,
                                                void *context);

// Fills the empty module `output` with the smallest module that was found for which `test` holds.
// It is SPVT_BAD_INPUT if the test rejects the input. The input stays as it was. `flags` must be 0.
//
// If the input passes spvt_check() for its target, so does every candidate. Without a target, the
// first environment that takes the input serves, Vulkan's before the universal ones.
SPVT_API spvt_status spvt_reduce(spvt_module *output, spvt_module *input, uint32_t flags,
                                 spvt_reduce_test test, void *context);

#ifdef __cplusplus
}
#endif
#endif
