// Picking out and renaming entry points. spvt/stages.h explains selectors.
#pragma once

#include "ir/core/ir.h"

uint32_t module_count_entry_points(const Module *m, const char *selector);

// Fails with SPVT_MISUSE, and lists the entry points, unless the selector matches exactly one.
Node *module_find_entry_point(Module *m, const char *selector);

// Removes all entry points but `kept`, which may be null, and what only they needed.
bool module_keep_entry_point(Module *m, const Node *kept);

// Fails with SPVT_MISUSE unless the entry point can have the name.
void entry_point_check_name(Module *m, const Node *entry_point, const char *name);
bool entry_point_rename(Module *m, Node *entry_point, const char *name);
