// Divergence: seeing where invocations differ, and warnings about code that needs them together.
#ifndef SPVT_LINT_H
#define SPVT_LINT_H

#include "query.h"

#ifdef __cplusplus
extern "C" {
#endif

// One more flag for spvt_print(): ends each line with a comment on those of its values and branches
// that may differ between invocations. The text still parses to the same module.
enum { SPVT_PRINT_DIVERGENCE = 16 };

// Adds a warning to the module's diagnostics for each derivative, implicit-LOD sample and barrier
// under divergent control flow, with the branch that is the cause. Warnings are no failure, and the
// module stays as it was. `flags` must be 0. docs/uniformity.md has the rules.
SPVT_API spvt_status spvt_lint(spvt_module *module, uint32_t flags);

// The widest set of invocations that agree, in the order of growing divergence.
typedef enum spvt_uniformity {
  SPVT_UNIFORM_IN_DRAW = 0, // or dispatch
  SPVT_UNIFORM_IN_WORKGROUP = 1,
  SPVT_UNIFORM_IN_SUBGROUP = 2,
  SPVT_UNIFORM_IN_QUAD = 3,
  SPVT_UNIFORMITY_UNKNOWN = 4, // assume the worst
  SPVT_DIVERGENT = 5,
} spvt_uniformity;

// Analyses the whole module, which must verify, for the three questions below. They answer for the
// module as it was then, whatever you edit. What is newer is unknown, as is all once a pass has
// run.
SPVT_API spvt_status spvt_analyze_uniformity(spvt_module *module);

// A value where it is defined.
SPVT_API spvt_uniformity spvt_value_uniformity(spvt_module *module, spvt_value value);

// A value where a node uses it. That is worse behind a loop which invocations leave at different
// times, since each then has the value of its own last iteration.
SPVT_API spvt_uniformity spvt_arg_uniformity(spvt_module *module, spvt_node node, size_t index);

// Among which invocations all reach a node of a function together, if any of them does.
SPVT_API spvt_uniformity spvt_control_uniformity(spvt_module *module, spvt_node node);

#ifdef __cplusplus
}
#endif
#endif
