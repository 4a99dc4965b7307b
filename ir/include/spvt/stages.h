// Choosing and renaming entry points, and optimizing across two stages of a pipeline.
//
// A selector picks entry points by name ("main"), by execution model ("@Vertex"), or by both
// ("main@Vertex"). A null selector matches every entry point.
#ifndef SPVT_STAGES_H
#define SPVT_STAGES_H

#include "module.h"

#ifdef __cplusplus
extern "C" {
#endif

// Returns how many entry points a selector matches, or 0 for a failed module.
SPVT_API size_t spvt_count_entry_points(spvt_module *module, const char *selector);

// Removes all other entry points, with their execution modes and the functions and variables that
// only they need. The selector must match exactly one entry point. Otherwise the call returns
// SPVT_MISUSE and leaves the module as it was.
SPVT_API spvt_status spvt_keep_entry_point(spvt_module *module, const char *selector);

// Removes every entry point in the same way. Exported functions and variables stay.
SPVT_API spvt_status spvt_remove_entry_points(spvt_module *module);

// Renames an entry point. The selector must match exactly one, and no other entry point of the same
// stage may already have the new name.
SPVT_API spvt_status spvt_rename_entry_point(spvt_module *module, const char *selector,
                                             const char *name);

// Removes the outputs that `next_stage` never reads, with the code that computes them. If
// `next_stage` declares an input for such an output, the output stays declared, so that the two
// interfaces still match. A read in dead code counts too, so run "optimize" on `next_stage` first.
// This call does not change `next_stage`.
//
// If several entry points of `next_stage` could follow, an output stays if any of them reads it.
//
// Exactly one stage of `module` must be able to come before them, and neither module may still need
// linking. Otherwise the call returns SPVT_BAD_INPUT and leaves the module as it was.
SPVT_API spvt_status spvt_remove_unread_outputs(spvt_module *module, spvt_module *next_stage);

#ifdef __cplusplus
}
#endif
#endif
