// The table of algebraic identities. A result has at most one op, so no row makes the code grow.
//
// A float identity holds for zeros of either sign, infinities and NaNs, unless its row names the
// fast-math flags that it needs. Such rows come last among the rows of their op.
#include "ir/passes/fold/identities.h"

#include "ir/support/bits.h"
#include "ir/support/float_bits.h"

#include <spirv/unified1/GLSL.std.450.h>

// clang-format off
#define TERM(...) (&(const Term){.kind = __VA_ARGS__})
#define OP(name, ...) TERM(TERM_OP, SpvOp##name, .operands = {__VA_ARGS__})
#define GLSL(name, ...) TERM(TERM_OP, SpvOpExtInst, GLSLstd450##name, .operands = {__VA_ARGS__})
#define X TERM(TERM_X)
#define Y TERM(TERM_Y)
#define Z TERM(TERM_Z)
#define W TERM(TERM_W)
#define J TERM(TERM_J)
#define K TERM(TERM_K)
#define INT(value) TERM(TERM_INT, .number = (value))
#define FLOAT(value) TERM(TERM_FLOAT, .number = (value))
#define YES TERM(TERM_BOOL, .number = 1)
#define NO TERM(TERM_BOOL, .number = 0)
#define OPERAND(index) TERM(TERM_OPERAND, .number = (index))
#define ROW(from, ...) {.pattern = (from), .result = __VA_ARGS__}
#define FAST(from, to, flags) {.pattern = (from), .result = (to), .needs = (flags)}
#define ROWS(...) (const Identity[]){__VA_ARGS__, {0}}

#define REASSOCIATES(name) ROW(OP(name, OP(name, X, J), K), OP(name, X, OP(name, J, K)))
#define UNDOES_ITSELF(name) ROW(OP(name, OP(name, X)), X)
#define SHIFTS(name) ROW(OP(name, X, INT(0)), X), \
                     ROW(OP(name, OP(name, X, J), K), OP(name, X, OP(IAdd, J, K)), IF_SHIFTS_FIT)

static const Identity *const core_identities[] = {
  [SpvOpIAdd] = ROWS(
    ROW(OP(IAdd, X, INT(0)),                  X),
    REASSOCIATES(IAdd),
    ROW(OP(IAdd, OP(ISub, X, J), K),          OP(ISub, X, OP(ISub, J, K))),
    ROW(OP(IAdd, OP(ISub, X, Y), Y),          X),
    ROW(OP(IAdd, X, OP(SNegate, Y)),          OP(ISub, X, Y))),
  [SpvOpISub] = ROWS(
    ROW(OP(ISub, X, INT(0)),                  X),
    ROW(OP(ISub, X, X),                       INT(0)),
    ROW(OP(ISub, OP(IAdd, X, J), K),          OP(IAdd, X, OP(ISub, J, K))),
    ROW(OP(ISub, OP(ISub, X, J), K),          OP(ISub, X, OP(IAdd, J, K))),
    ROW(OP(ISub, OP(IAdd, X, Y), Y),          X),
    ROW(OP(ISub, X, OP(SNegate, Y)),          OP(IAdd, X, Y))),
  [SpvOpIMul] = ROWS(
    ROW(OP(IMul, X, INT(0)),                  INT(0)),
    ROW(OP(IMul, X, INT(1)),                  X),
    REASSOCIATES(IMul)),
  [SpvOpSNegate] = ROWS(UNDOES_ITSELF(SNegate)),
  [SpvOpUDiv] = ROWS(ROW(OP(UDiv, X, INT(1)), X)),
  [SpvOpSDiv] = ROWS(ROW(OP(SDiv, X, INT(1)), X)),
  [SpvOpUMod] = ROWS(ROW(OP(UMod, X, INT(1)), INT(0))),
  [SpvOpSRem] = ROWS(ROW(OP(SRem, X, INT(1)), INT(0))),
  [SpvOpSMod] = ROWS(ROW(OP(SMod, X, INT(1)), INT(0))),

  [SpvOpBitwiseAnd] = ROWS(
    ROW(OP(BitwiseAnd, X, INT(0)),            INT(0)),
    ROW(OP(BitwiseAnd, X, INT(-1)),           X),
    ROW(OP(BitwiseAnd, X, X),                 X),
    REASSOCIATES(BitwiseAnd)),
  [SpvOpBitwiseOr] = ROWS(
    ROW(OP(BitwiseOr, X, INT(0)),             X),
    ROW(OP(BitwiseOr, X, INT(-1)),            INT(-1)),
    ROW(OP(BitwiseOr, X, X),                  X),
    REASSOCIATES(BitwiseOr)),
  [SpvOpBitwiseXor] = ROWS(
    ROW(OP(BitwiseXor, X, INT(0)),            X),
    ROW(OP(BitwiseXor, X, X),                 INT(0)),
    REASSOCIATES(BitwiseXor),
    ROW(OP(BitwiseXor, OP(BitwiseXor, X, Y), Y), X)),
  [SpvOpNot] = ROWS(UNDOES_ITSELF(Not)),
  [SpvOpShiftLeftLogical] = ROWS(SHIFTS(ShiftLeftLogical)),
  [SpvOpShiftRightLogical] = ROWS(SHIFTS(ShiftRightLogical)),
  [SpvOpShiftRightArithmetic] = ROWS(SHIFTS(ShiftRightArithmetic)),

  [SpvOpIEqual] = ROWS(ROW(OP(IEqual, X, X),                 YES)),
  [SpvOpINotEqual] = ROWS(ROW(OP(INotEqual, X, X),           NO)),
  [SpvOpULessThan] = ROWS(ROW(OP(ULessThan, X, X),           NO)),
  [SpvOpSLessThan] = ROWS(ROW(OP(SLessThan, X, X),           NO)),
  [SpvOpULessThanEqual] = ROWS(ROW(OP(ULessThanEqual, X, X), YES)),
  [SpvOpSLessThanEqual] = ROWS(ROW(OP(SLessThanEqual, X, X), YES)),

  [SpvOpFNegate] = ROWS(
    ROW(OP(FNegate, OP(FNegate, X)),          X, IF_PLAIN_FLOATS)),
  [SpvOpFAdd] = ROWS(
    ROW(OP(FAdd, X, FLOAT(-0.0)),             X, IF_PLAIN_FLOATS),
    ROW(OP(FAdd, X, OP(FNegate, Y)),          OP(FSub, X, Y)),
    FAST(OP(FAdd, X, FLOAT(0.0)),             X, FAST_NO_SIGNED_ZERO)),
  [SpvOpFSub] = ROWS(
    ROW(OP(FSub, X, FLOAT(0.0)),              X, IF_PLAIN_FLOATS),
    ROW(OP(FSub, X, OP(FNegate, Y)),          OP(FAdd, X, Y)),
    FAST(OP(FSub, FLOAT(0.0), X),             OP(FNegate, X), FAST_NO_SIGNED_ZERO),
    FAST(OP(FSub, X, X),                      FLOAT(0.0), FAST_PLAIN_NUMBERS)),
  [SpvOpFMul] = ROWS(
    ROW(OP(FMul, X, FLOAT(1.0)),              X, IF_PLAIN_FLOATS),
    ROW(OP(FMul, OP(FNegate, X), OP(FNegate, Y)), OP(FMul, X, Y)),
    FAST(OP(FMul, X, FLOAT(0.0)),             FLOAT(0.0), FAST_PLAIN_NUMBERS),
    FAST(OP(FMul, X, FLOAT(-1.0)),            OP(FNegate, X), FAST_NO_NAN)),
  [SpvOpFDiv] = ROWS(
    ROW(OP(FDiv, X, FLOAT(1.0)),              X, IF_PLAIN_FLOATS),
    ROW(OP(FDiv, OP(FNegate, X), OP(FNegate, Y)), OP(FDiv, X, Y)),
    FAST(OP(FDiv, FLOAT(0.0), X),             FLOAT(0.0), FAST_PLAIN_NUMBERS),
    ROW(OP(FDiv, X, K),                       OP(FMul, X, OP(FDiv, FLOAT(1.0), K)),
        IF_K_IS_MODERATE, FAST_RECIPROCAL)),
  [SpvOpVectorTimesScalar] = ROWS(
    ROW(OP(VectorTimesScalar, X, FLOAT(1.0)), X, IF_PLAIN_FLOATS),
    ROW(OP(VectorTimesScalar, OP(FNegate, X), OP(FNegate, Y)), OP(VectorTimesScalar, X, Y)),
    FAST(OP(VectorTimesScalar, X, FLOAT(0.0)), FLOAT(0.0), FAST_PLAIN_NUMBERS),
    FAST(OP(VectorTimesScalar, FLOAT(0.0), X), FLOAT(0.0), FAST_PLAIN_NUMBERS)),
  [SpvOpDot] = ROWS(
    FAST(OP(Dot, X, FLOAT(0.0)),              FLOAT(0.0), FAST_PLAIN_NUMBERS)),

  [SpvOpLogicalNot] = ROWS(UNDOES_ITSELF(LogicalNot)),
  [SpvOpLogicalAnd] = ROWS(
    ROW(OP(LogicalAnd, X, YES),                    X),
    ROW(OP(LogicalAnd, X, NO),                     NO),
    ROW(OP(LogicalAnd, X, X),                      X),
    ROW(OP(LogicalAnd, X, OP(LogicalNot, X)),      NO),
    ROW(OP(LogicalAnd, X, OP(LogicalAnd, X, Y)),   OPERAND(1)),
    ROW(OP(LogicalAnd, X, OP(LogicalOr, X, Y)),    X)),
  [SpvOpLogicalOr] = ROWS(
    ROW(OP(LogicalOr, X, YES),                     YES),
    ROW(OP(LogicalOr, X, NO),                      X),
    ROW(OP(LogicalOr, X, X),                       X),
    ROW(OP(LogicalOr, X, OP(LogicalNot, X)),       YES),
    ROW(OP(LogicalOr, X, OP(LogicalOr, X, Y)),     OPERAND(1)),
    ROW(OP(LogicalOr, X, OP(LogicalAnd, X, Y)),    X)),
  [SpvOpLogicalEqual] = ROWS(
    ROW(OP(LogicalEqual, X, YES),                  X),
    ROW(OP(LogicalEqual, X, NO),                   OP(LogicalNot, X)),
    ROW(OP(LogicalEqual, X, X),                    YES),
    ROW(OP(LogicalEqual, X, OP(LogicalNot, X)),    NO)),
  [SpvOpLogicalNotEqual] = ROWS(
    ROW(OP(LogicalNotEqual, X, YES),               OP(LogicalNot, X)),
    ROW(OP(LogicalNotEqual, X, NO),                X),
    ROW(OP(LogicalNotEqual, X, X),                 NO),
    ROW(OP(LogicalNotEqual, X, OP(LogicalNot, X)), YES)),

  [SpvOpSelect] = ROWS(
    ROW(OP(Select, OP(LogicalNot, Z), X, Y),       OP(Select, Z, Y, X)),
    ROW(OP(Select, OP(IEqual, X, Y), X, Y),        Y),
    ROW(OP(Select, OP(INotEqual, X, Y), X, Y),     X),
    ROW(OP(Select, Z, OP(Select, Z, X, W), Y),     OP(Select, Z, X, Y)),
    ROW(OP(Select, Z, X, OP(Select, Z, W, Y)),     OP(Select, Z, X, Y)),
    ROW(OP(Select, Z, Z, X),                       OP(Select, Z, YES, X)),
    ROW(OP(Select, Z, X, Z),                       OP(Select, Z, X, NO)),
    ROW(OP(Select, Z, YES, NO),                    Z),
    ROW(OP(Select, Z, NO, YES),                    OP(LogicalNot, Z)),
    ROW(OP(Select, Z, YES, X),                     OP(LogicalOr, Z, X), IF_X_IS_NO_POISON),
    ROW(OP(Select, Z, X, NO),                      OP(LogicalAnd, Z, X), IF_X_IS_NO_POISON)),
};

#define IS_IDEMPOTENT(name) [GLSLstd450##name] = ROWS(ROW(GLSL(name, GLSL(name, X)), OPERAND(0)))
#define PICKS_AN_OPERAND(name) [GLSLstd450##name] = ROWS(ROW(GLSL(name, X, X), X))

static const Identity *const glsl_identities[] = {
  IS_IDEMPOTENT(FAbs), IS_IDEMPOTENT(SAbs), IS_IDEMPOTENT(Floor), IS_IDEMPOTENT(Ceil),
  IS_IDEMPOTENT(Trunc), IS_IDEMPOTENT(RoundEven),
  PICKS_AN_OPERAND(UMin), PICKS_AN_OPERAND(UMax), PICKS_AN_OPERAND(SMin), PICKS_AN_OPERAND(SMax),
  [GLSLstd450FMix] = ROWS(
    FAST(GLSL(FMix, X, Y, FLOAT(0.0)),        X, FAST_PLAIN_NUMBERS),
    FAST(GLSL(FMix, X, Y, FLOAT(1.0)),        Y, FAST_PLAIN_NUMBERS),
    FAST(GLSL(FMix, X, X, Y),                 X, FAST_ALL),
    FAST(GLSL(FMix, FLOAT(0.0), X, Y),        OP(FMul, X, Y), FAST_PLAIN_NUMBERS)),
  [GLSLstd450Pow] = ROWS(
    FAST(GLSL(Pow, X, FLOAT(1.0)),            X, FAST_TRANSFORM),
    FAST(GLSL(Pow, X, FLOAT(2.0)),            OP(FMul, X, X), FAST_TRANSFORM)),
  [GLSLstd450Fma] = ROWS(
    FAST(GLSL(Fma, X, Y, FLOAT(0.0)),         OP(FMul, X, Y), FAST_NO_SIGNED_ZERO),
    FAST(GLSL(Fma, X, FLOAT(0.0), Y),         Y, FAST_PLAIN_NUMBERS),
    FAST(GLSL(Fma, FLOAT(0.0), X, Y),         Y, FAST_PLAIN_NUMBERS)),
  [GLSLstd450Normalize] = ROWS(
    FAST(GLSL(Normalize, GLSL(Normalize, X)), OPERAND(0), FAST_ALL)),
};
// clang-format on

const Identity *identities_of(uint32_t opcode, uint32_t glsl) {
  if (opcode == SpvOpExtInst) return glsl < LENGTH(glsl_identities) ? glsl_identities[glsl] : NULL;
  return opcode < LENGTH(core_identities) ? core_identities[opcode] : NULL;
}

uint64_t term_bits(const Term *term, uint32_t width) {
  if (term->kind == TERM_FLOAT) return float_encode(term->number, width);
  return truncate_bits((uint64_t)(int64_t)term->number, width);
}
