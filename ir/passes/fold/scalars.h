// Arithmetic on the bits of scalars, as SPIR-V defines it.
#pragma once

#include <stdbool.h>
#include <stdint.h>

enum { MAX_SCALAR_OPERANDS = 4 };

typedef struct {
  uint32_t opcode;
  uint32_t glsl;                              // for OpExtInst, the number in GLSL.std.450
  uint64_t bits[MAX_SCALAR_OPERANDS];         // zero-extended; a bool is 0 or 1
  uint32_t width, result_width;               // `width` is that of the first operand
  uint32_t flushes_denormals, rounds_to_zero; // as in Facts
} ScalarOp;

// These return false for other operations, and where there is no single right result.
// The result may have stray bits above its width.
bool evaluate_integer(const ScalarOp *op, uint64_t *result);
bool evaluate_float(const ScalarOp *op, uint64_t *result);
