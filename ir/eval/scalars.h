// What ops compute on the bits of scalars, as SPIR-V defines it.
#pragma once

#include "ir/analysis/facts.h"

enum { MAX_SCALAR_OPERANDS = 4 };

typedef struct {
  uint32_t opcode;
  uint32_t glsl;                      // for OpExtInst, the number in GLSL.std.450
  uint64_t bits[MAX_SCALAR_OPERANDS]; // zero-extended; a bool is 0 or 1
  uint32_t width, result_width;       // `width` is that of the first operand
  FloatModes modes;
} ScalarOp;

typedef enum {
  OUTCOME_UNKNOWN, // no op that is evaluated here
  OUTCOME_EXACT,   // exact or correctly rounded, under all the modes: it may stand for the op
  // One of the results that a device may give. The others differ in their rounding, in the sign of
  // a zero, in the bits of a NaN, or in whether a denormal is flushed.
  OUTCOME_ONE_OF,
  OUTCOME_POISON,
  OUTCOME_UNDEFINED, // undefined behaviour
} Outcome;

// The result comes zero-extended from its width. It is 0 unless the outcome is EXACT or ONE_OF.
Outcome evaluate_scalar(const ScalarOp *op, uint64_t *result);

// The two halves of that. Their results may have stray bits above the width.
Outcome evaluate_integer(const ScalarOp *op, uint64_t *result);
Outcome evaluate_float(const ScalarOp *op, uint64_t *result);
