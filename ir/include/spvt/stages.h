// Entry points, and what passes from one stage of a pipeline to the next.
//
// A selector names an entry point: "main", or with its execution model "main@Vertex", or by that
// alone "@Vertex". A null selector fits every entry point.
#ifndef SPVT_STAGES_H
#define SPVT_STAGES_H

#include "module.h"

#ifdef __cplusplus
extern "C" {
#endif

// How many entry points a selector fits. 0 for a module that has failed.
SPVT_API size_t spvt_count_entry_points(spvt_module *module, const char *selector);

// Removes the other entry points, with their execution modes and the functions and variables that
// only they need. Unless the selector fits just one, it is SPVT_MISUSE and the module stays as it
// was.
SPVT_API spvt_status spvt_keep_entry_point(spvt_module *module, const char *selector);

// The same for all entry points, which leaves the exports.
SPVT_API spvt_status spvt_remove_entry_points(spvt_module *module);

// The selector must fit just one, and no other entry point of its stage may have the name.
SPVT_API spvt_status spvt_rename_entry_point(spvt_module *module, const char *selector,
                                             const char *name);

// Removes the outputs that `next_stage` never reads, with the code that computes them. An output
// for which it declares an input stays declared, so the two interfaces go on matching. Dead code
// counts as reading, so run "optimize" on `next_stage` first. This call does not change that
// module.
//
// If `next_stage` has several entry points that may follow, what any of them reads stays. It is
// SPVT_BAD_INPUT, and the module stays as it was, if none of its stages can come before them or
// more than one can, and if either module is yet to be linked.
SPVT_API spvt_status spvt_remove_unread_outputs(spvt_module *module, spvt_module *next_stage);

#ifdef __cplusplus
}
#endif
#endif
