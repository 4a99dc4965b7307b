// Divergence: seeing where invocations differ, and warnings about code that needs them together.
#ifndef SPVT_LINT_H
#define SPVT_LINT_H

#include "module.h"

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

#ifdef __cplusplus
}
#endif
#endif
