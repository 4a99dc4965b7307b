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
  uint32_t opencl, second_width; // for the evaluators that only the interpreter asks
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

// ---- What only the interpreter evaluates ----
//
// These results may have stray bits too. A float is never OUTCOME_EXACT: most come from the host's
// math library, where a device has approximations of its own.

#define PI 3.14159265358979323846

// The rest of the core and of GLSL.std.450.
Outcome evaluate_math(const ScalarOp *op, uint64_t *result);

// The instruction of OpenCL.std whose number is `opencl`.
Outcome evaluate_opencl_integer(const ScalarOp *op, uint64_t *result);
Outcome evaluate_opencl_float(const ScalarOp *op, uint64_t *result);

// Gives a number as the result. All NaNs become the same one, whatever the host makes.
Outcome give_approximate(const ScalarOp *op, double number, uint64_t *result);

// x * 2^exponent, where the exponent is the op's second operand.
double scale_by_second_operand(const ScalarOp *op, double x);

// The upper half of a product of twice the width.
uint64_t multiply_high(uint64_t a, uint64_t b, uint32_t width, bool is_signed);

// How a result is rounded and limited, where a decoration or an execution mode says so.
typedef struct {
  bool has_mode, saturates;
  SpvFPRoundingMode mode;
} Rounding;

// A conversion, a sum, a product or a quotient under such rules. OUTCOME_UNKNOWN for any op on
// which they have no effect.
Outcome evaluate_rounded(const ScalarOp *op, Rounding rounding, uint64_t *result);
