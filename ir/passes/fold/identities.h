// Identities of scalars, as rows of a table. They hold for each lane of a vector too.
//
// A row says that an op which looks like its pattern may be replaced by its result. An op also
// matches as its mirror, so one row serves for both `x + 0` and `0 + x`, or `x < y` and `y > x`.
// tests/unit/identities.c checks every row against a model of its own.
#pragma once

#include "ir/core/ir.h"

typedef enum {
  // Variables. One that stands twice in a pattern matches the same value both times.
  TERM_X,
  TERM_Y,
  TERM_Z,
  TERM_W,
  TERM_J, // these two match constants only
  TERM_K,
  TERM_VARIABLES,

  TERM_OP = TERM_VARIABLES, // within a result, an op on constants, which is evaluated
  TERM_BOOL,                // these three are constants, with the same `number` in all lanes
  TERM_INT,
  TERM_FLOAT,
  TERM_OPERAND, // in a result: what matched the pattern's operand with that `number`
} TermKind;

enum { MAX_TERM_OPERANDS = 3 };

typedef struct Term {
  TermKind kind;
  uint16_t opcode;
  uint16_t glsl; // for OpExtInst
  double number;
  const struct Term *operands[MAX_TERM_OPERANDS]; // in a pattern, no op has an op within an op
} Term;

// What may be assumed about a float op, or done to it. The bits are those of FPFastMathMode.
typedef enum {
  FAST_NO_NAN = 1 << 0,
  FAST_NO_INF = 1 << 1,
  FAST_NO_SIGNED_ZERO = 1 << 2,
  FAST_RECIPROCAL = 1 << 3,
  FAST_CONTRACT = 1 << 16,
  FAST_REASSOCIATE = 1 << 17,
  FAST_TRANSFORM = 1 << 18,

  FAST_PLAIN_NUMBERS = FAST_NO_NAN | FAST_NO_INF | FAST_NO_SIGNED_ZERO,
  FAST_REARRANGE = FAST_CONTRACT | FAST_REASSOCIATE | FAST_TRANSFORM,
  FAST_ALL = FAST_PLAIN_NUMBERS | FAST_RECIPROCAL | FAST_REARRANGE,
} FastFlag;

// When a row holds.
typedef enum {
  ALWAYS,
  IF_SHIFTS_FIT,   // J + K is less than the width, and the op has full precision
  IF_PLAIN_FLOATS, // denormals are kept, rounding is to nearest, and no fast-math flags are implied
  IF_X_IS_NO_POISON,
  IF_K_IS_MODERATE, // see constant_is_moderate()
} Proviso;

typedef struct {
  const Term *pattern, *result;
  Proviso proviso;
  uint32_t needs; // the FastFlag bits that the op must have
} Identity;

// The rows for one op, up to one with no pattern. Null if there are none.
const Identity *identities_of(uint32_t opcode, uint32_t glsl);

// As a Rule of fold, for an op with these FastFlag bits.
Value apply_identities(Module *m, Node *op, uint32_t fast_flags);

// The bits of a constant term in a type of this width.
uint64_t term_bits(const Term *term, uint32_t width);
