// Checking and tidying the IR after a user has edited it through the public API. All other code
// trusts the IR, so this must run first.
#pragma once

#include "ir/core/ir.h"

// Applies replacements, sorts declarations and verifies, unless nothing was edited since last time.
void module_accept_edits(Module *m);

// Applies replacements within a function that may have blocks. Fails on a use of what is erased.
void function_accept_uses(Module *m, const Node *function);

// Interns the attributes that are still being added to. Both of the above do this first.
void finish_annotating(Module *m);

// Ends a series of calls to spvt_specialize(), if there is one.
void finish_specializing(Module *m);
