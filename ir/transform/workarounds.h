// Keeps the output of passes from what a consumer refuses, although it takes equivalent code.
//
//  - A negative index or a divisor of zero is undefined only if the op runs, and unrolling or
//    specializing often makes one in a branch that is never taken. But spirv-val and Naga refuse it
//    as soon as it is a constant.
//  - Naga can only compute with the result of OpAtomicCompareExchange. It cannot store it, or hand
//    it on to another block.
#pragma once

#include "ir/core/ir.h"

// Puts `x + 0` in the place of each such operand.
void module_apply_workarounds(Module *m);
