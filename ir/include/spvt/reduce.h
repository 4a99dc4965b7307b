// Shrinking a module as far as possible while it still shows a fault. docs/reduce.md describes how.
#ifndef SPVT_REDUCE_H
#define SPVT_REDUCE_H

#include "module.h"

#ifdef __cplusplus
extern "C" {
#endif

typedef enum spvt_reduce_verdict {
  SPVT_REDUCE_REJECT = 0, // the fault is gone
  SPVT_REDUCE_KEEP = 1,   // the fault shows, so this candidate is the best so far
  SPVT_REDUCE_STOP = 2,   // end the search, and keep the best candidate before this one
} spvt_reduce_verdict;

// Your test, which says whether a candidate still shows the fault. The candidate is a verified copy
// that exists only during the call. The test may lift it, change it or make it fail, but must not
// destroy it. `step` names what was removed, such as "regions". The first candidate is the input
// itself, and its step is "input".
typedef spvt_reduce_verdict (*spvt_reduce_test)(spvt_module *candidate, const char *step,
                                                void *context);

// Fills the empty module `output` with the smallest module found that `test` keeps. Returns
// SPVT_BAD_INPUT if the test rejects the input itself. The input is not changed. `flags` must be 0.
//
// If the input passes spvt_check() for its target, so does every candidate. If it has no target,
// the first environment in which it is valid is used, with Vulkan's tried before the universal
// ones.
SPVT_API spvt_status spvt_reduce(spvt_module *output, spvt_module *input, uint32_t flags,
                                 spvt_reduce_test test, void *context);

#ifdef __cplusplus
}
#endif
#endif
