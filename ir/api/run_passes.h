// For the public functions that are passes with arguments.
#pragma once

#include "ir/passes/manager.h"

// Runs a module pass as spvt_run_pass() would. `name` is what an observer calls it.
spvt_status module_run_pass_with(Module *m, const char *name,
                                 bool (*pass)(PassManager *pm, void *context), void *context);
