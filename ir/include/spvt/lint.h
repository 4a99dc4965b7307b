// Showing where invocations diverge, and warning about code that needs them to run together.
#ifndef SPVT_LINT_H
#define SPVT_LINT_H

#include "module.h"

#ifdef __cplusplus
extern "C" {
#endif

// A further flag for spvt_print(). It ends each line with a comment on the values and branches
// there that may differ between invocations. The text still parses to the same module.
enum { SPVT_PRINT_DIVERGENCE = 16 };

// Adds a warning to the module's diagnostics for each derivative, implicit-LOD sample and barrier
// under divergent control flow. Each warning names the branch that causes the divergence. The call
// succeeds even if it warns, and does not change the module. `flags` must be 0. docs/uniformity.md
// has the rules.
SPVT_API spvt_status spvt_lint(spvt_module *module, uint32_t flags);

#ifdef __cplusplus
}
#endif
#endif
