// Evaluates operations on integers and bools. The opcode decides the sign, never the type.
#include "ir/eval/scalars.h"
#include "ir/support/bits.h"

#include <spirv/unified1/GLSL.std.450.h>

static Outcome give(uint64_t bits, uint64_t *result) {
  *result = bits;
  return OUTCOME_EXACT;
}

static int64_t signed_operand(const ScalarOp *op, int index) {
  return (int64_t)sign_extend(op->bits[index], op->width);
}

static uint64_t count_ones(uint64_t bits) {
  uint64_t count = 0;
  for (; bits; bits &= bits - 1) count++;
  return count;
}

// All ones if no bit is set.
static uint64_t highest_bit(uint64_t bits) {
  uint64_t index = UINT64_MAX;
  for (; bits; bits >>= 1) index++;
  return index;
}

static uint64_t reverse_bits(uint64_t bits, uint32_t width) {
  uint64_t reversed = 0;
  for (uint32_t i = 0; i < width; i++) reversed = reversed << 1 | (bits >> i & 1);
  return reversed;
}

static Outcome divide_signed(const ScalarOp *op, uint64_t *result) {
  int64_t a = signed_operand(op, 0), b = signed_operand(op, 1);
  if (b == 0 || (b == -1 && op->bits[0] == UINT64_C(1) << (op->width - 1)))
    return OUTCOME_UNDEFINED;
  int64_t remainder = a % b;
  if (op->opcode == SpvOpSMod && remainder && (remainder < 0) != (b < 0)) remainder += b;
  *result = (uint64_t)(op->opcode == SpvOpSDiv ? a / b : remainder);
  return OUTCOME_EXACT;
}

static Outcome shift(const ScalarOp *op, uint64_t *result) {
  uint64_t a = op->bits[0], count = op->bits[1];
  if (count >= op->width) return OUTCOME_POISON;
  *result = op->opcode == SpvOpShiftLeftLogical ? a << count : a >> count;
  if (op->opcode == SpvOpShiftRightArithmetic)
    *result = sign_extend(*result, op->width - (uint32_t)count);
  return OUTCOME_EXACT;
}

static Outcome bit_field(const ScalarOp *op, uint64_t *result) {
  bool inserts = op->opcode == SpvOpBitFieldInsert;
  uint64_t offset = op->bits[1 + inserts], count = op->bits[2 + inserts];
  if (offset > op->width || count > op->width - offset) return OUTCOME_POISON;
  if (!count) return give(inserts ? op->bits[0] : 0, result);
  uint64_t mask = truncate_bits(UINT64_MAX, (uint32_t)count) << offset;
  if (inserts)
    *result = (op->bits[0] & ~mask) | (op->bits[1] << offset & mask);
  else
    *result = (op->bits[0] & mask) >> offset;
  if (op->opcode == SpvOpBitFieldSExtract) *result = sign_extend(*result, (uint32_t)count);
  return OUTCOME_EXACT;
}

static Outcome evaluate_glsl(const ScalarOp *op, uint64_t *result) {
  uint64_t a = op->bits[0], b = op->bits[1], c = op->bits[2];
  int64_t sa = signed_operand(op, 0), sb = signed_operand(op, 1), sc = signed_operand(op, 2);
  switch (op->glsl) {
  case GLSLstd450SAbs: return give(sa < 0 ? -a : a, result);
  case GLSLstd450SSign: return give(sa < 0 ? UINT64_MAX : sa > 0, result);
  case GLSLstd450UMin: return give(MIN(a, b), result);
  case GLSLstd450UMax: return give(MAX(a, b), result);
  case GLSLstd450SMin: return give((uint64_t)MIN(sa, sb), result);
  case GLSLstd450SMax: return give((uint64_t)MAX(sa, sb), result);
  case GLSLstd450UClamp: return b <= c ? give(MIN(MAX(a, b), c), result) : OUTCOME_POISON;
  case GLSLstd450SClamp:
    return sb <= sc ? give((uint64_t)MIN(MAX(sa, sb), sc), result) : OUTCOME_POISON;
  case GLSLstd450FindILsb: return give(highest_bit(a & -a), result);
  case GLSLstd450FindUMsb: return give(highest_bit(a), result);
  case GLSLstd450FindSMsb: return give(highest_bit((uint64_t)(sa < 0 ? ~sa : sa)), result);
  default: return OUTCOME_UNKNOWN;
  }
}

Outcome evaluate_integer(const ScalarOp *op, uint64_t *result) {
  uint64_t a = op->bits[0], b = op->bits[1];
  int64_t sa = signed_operand(op, 0), sb = signed_operand(op, 1);
  switch (op->opcode) {
  case SpvOpIAdd: return give(a + b, result);
  case SpvOpISub: return give(a - b, result);
  case SpvOpIMul: return give(a * b, result);
  case SpvOpSNegate: return give(-a, result);
  case SpvOpUDiv: return b ? give(a / b, result) : OUTCOME_UNDEFINED;
  case SpvOpUMod: return b ? give(a % b, result) : OUTCOME_UNDEFINED;
  case SpvOpSDiv:
  case SpvOpSRem:
  case SpvOpSMod: return divide_signed(op, result);
  case SpvOpShiftLeftLogical:
  case SpvOpShiftRightLogical:
  case SpvOpShiftRightArithmetic: return shift(op, result);
  case SpvOpBitFieldInsert:
  case SpvOpBitFieldSExtract:
  case SpvOpBitFieldUExtract: return bit_field(op, result);
  case SpvOpLogicalAnd:
  case SpvOpBitwiseAnd: return give(a & b, result);
  case SpvOpLogicalOr:
  case SpvOpBitwiseOr: return give(a | b, result);
  case SpvOpBitwiseXor: return give(a ^ b, result);
  case SpvOpLogicalNot:
  case SpvOpNot: return give(~a, result);
  case SpvOpBitCount: return give(count_ones(a), result);
  case SpvOpBitReverse: return give(reverse_bits(a, op->width), result);
  case SpvOpUConvert: return give(a, result);
  case SpvOpSConvert: return give((uint64_t)sa, result);
  case SpvOpLogicalEqual:
  case SpvOpIEqual: return give(a == b, result);
  case SpvOpLogicalNotEqual:
  case SpvOpINotEqual: return give(a != b, result);
  case SpvOpULessThan: return give(a < b, result);
  case SpvOpULessThanEqual: return give(a <= b, result);
  case SpvOpUGreaterThan: return give(a > b, result);
  case SpvOpUGreaterThanEqual: return give(a >= b, result);
  case SpvOpSLessThan: return give(sa < sb, result);
  case SpvOpSLessThanEqual: return give(sa <= sb, result);
  case SpvOpSGreaterThan: return give(sa > sb, result);
  case SpvOpSGreaterThanEqual: return give(sa >= sb, result);
  case SpvOpSelect: return give(a ? b : op->bits[2], result);
  case SpvOpExtInst: return evaluate_glsl(op, result);
  default: return OUTCOME_UNKNOWN;
  }
}
