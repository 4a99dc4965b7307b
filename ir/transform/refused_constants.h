// Constants that consumers refuse where they take any other value.
//
// A negative index or a divisor of zero is undefined only if the op runs, and unrolling or
// specializing often makes one in a branch that is never taken. But spirv-val and Naga refuse it
// as soon as it is a constant.
#pragma once

#include "ir/core/ir.h"

// Gives each such operand a sum that computes the same number.
void module_hide_refused_constants(Module *m);
