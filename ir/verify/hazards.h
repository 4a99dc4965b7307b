// Warnings about code that is valid, but whose result is undefined on a GPU.
#pragma once

#include "ir/verify/speller.h"

// Warns of each derivative, implicit-LOD sample and barrier that only some of the invocations which
// it needs may reach.
void module_lint(Module *m, const Speller *speller);
