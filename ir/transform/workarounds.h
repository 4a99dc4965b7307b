// Works around consumers that refuse some code which passes produce, although they accept
// equivalent code.
//
// - A negative index or a divisor of zero is undefined only if the op runs, and unrolling or
//   specializing often makes one in a branch that is never taken. But spirv-val and Naga refuse it
//   as soon as it is a constant.
// - Naga can use the result of OpAtomicCompareExchange only in a computation. It cannot store it,
//   or pass it to another block.
#pragma once

#include "ir/core/ir.h"

// Replaces each such operand `x` by `x + 0`.
void module_apply_workarounds(Module *m);
