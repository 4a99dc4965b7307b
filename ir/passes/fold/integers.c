// Evaluates operations on integers and bools. The opcode decides the sign, never the type.
#include "ir/core/constants.h"
#include "ir/passes/fold/scalars.h"

#include <spirv/unified1/GLSL.std.450.h>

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

static bool divide_signed(const ScalarOp *op, uint64_t *result) {
  int64_t a = signed_operand(op, 0), b = signed_operand(op, 1);
  if (b == 0 || (b == -1 && op->bits[0] == UINT64_C(1) << (op->width - 1))) return false;
  int64_t remainder = a % b;
  if (op->opcode == SpvOpSMod && remainder && (remainder < 0) != (b < 0)) remainder += b;
  *result = (uint64_t)(op->opcode == SpvOpSDiv ? a / b : remainder);
  return true;
}

static bool shift(const ScalarOp *op, uint64_t *result) {
  uint64_t a = op->bits[0], count = op->bits[1];
  if (count >= op->width) return false;
  *result = op->opcode == SpvOpShiftLeftLogical ? a << count : a >> count;
  if (op->opcode == SpvOpShiftRightArithmetic)
    *result = sign_extend(*result, op->width - (uint32_t)count);
  return true;
}

static bool bit_field(const ScalarOp *op, uint64_t *result) {
  bool inserts = op->opcode == SpvOpBitFieldInsert;
  uint64_t offset = op->bits[1 + inserts], count = op->bits[2 + inserts];
  if (offset >= op->width || count > op->width - offset) return false;
  uint64_t mask = truncate_bits(UINT64_MAX, (uint32_t)count) << offset;
  if (inserts)
    *result = (op->bits[0] & ~mask) | (op->bits[1] << offset & mask);
  else
    *result = (op->bits[0] & mask) >> offset;
  if (op->opcode == SpvOpBitFieldSExtract) *result = sign_extend(*result, (uint32_t)count);
  return true;
}

static bool evaluate_glsl(const ScalarOp *op, uint64_t *result) {
  uint64_t a = op->bits[0], b = op->bits[1], c = op->bits[2];
  int64_t sa = signed_operand(op, 0), sb = signed_operand(op, 1), sc = signed_operand(op, 2);
  switch (op->glsl) {
  case GLSLstd450SAbs: *result = sa < 0 ? -a : a; return true;
  case GLSLstd450SSign: *result = sa < 0 ? UINT64_MAX : sa > 0; return true;
  case GLSLstd450UMin: *result = MIN(a, b); return true;
  case GLSLstd450UMax: *result = MAX(a, b); return true;
  case GLSLstd450SMin: *result = (uint64_t)MIN(sa, sb); return true;
  case GLSLstd450SMax: *result = (uint64_t)MAX(sa, sb); return true;
  case GLSLstd450UClamp: *result = MIN(MAX(a, b), c); return b <= c;
  case GLSLstd450SClamp: *result = (uint64_t)MIN(MAX(sa, sb), sc); return sb <= sc;
  case GLSLstd450FindILsb: *result = highest_bit(a & -a); return true;
  case GLSLstd450FindUMsb: *result = highest_bit(a); return true;
  case GLSLstd450FindSMsb: *result = highest_bit((uint64_t)(sa < 0 ? ~sa : sa)); return true;
  default: return false;
  }
}

bool evaluate_integer(const ScalarOp *op, uint64_t *result) {
  uint64_t a = op->bits[0], b = op->bits[1];
  int64_t sa = signed_operand(op, 0), sb = signed_operand(op, 1);
  switch (op->opcode) {
  case SpvOpIAdd: *result = a + b; return true;
  case SpvOpISub: *result = a - b; return true;
  case SpvOpIMul: *result = a * b; return true;
  case SpvOpSNegate: *result = -a; return true;
  case SpvOpUDiv: *result = b ? a / b : 0; return b != 0;
  case SpvOpUMod: *result = b ? a % b : 0; return b != 0;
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
  case SpvOpBitwiseAnd: *result = a & b; return true;
  case SpvOpLogicalOr:
  case SpvOpBitwiseOr: *result = a | b; return true;
  case SpvOpBitwiseXor: *result = a ^ b; return true;
  case SpvOpLogicalNot:
  case SpvOpNot: *result = ~a; return true;
  case SpvOpBitCount: *result = count_ones(a); return true;
  case SpvOpBitReverse: *result = reverse_bits(a, op->width); return true;
  case SpvOpUConvert: *result = a; return true;
  case SpvOpSConvert: *result = (uint64_t)sa; return true;
  case SpvOpLogicalEqual:
  case SpvOpIEqual: *result = a == b; return true;
  case SpvOpLogicalNotEqual:
  case SpvOpINotEqual: *result = a != b; return true;
  case SpvOpULessThan: *result = a < b; return true;
  case SpvOpULessThanEqual: *result = a <= b; return true;
  case SpvOpUGreaterThan: *result = a > b; return true;
  case SpvOpUGreaterThanEqual: *result = a >= b; return true;
  case SpvOpSLessThan: *result = sa < sb; return true;
  case SpvOpSLessThanEqual: *result = sa <= sb; return true;
  case SpvOpSGreaterThan: *result = sa > sb; return true;
  case SpvOpSGreaterThanEqual: *result = sa >= sb; return true;
  case SpvOpSelect: *result = a ? b : op->bits[2]; return true;
  case SpvOpExtInst: return evaluate_glsl(op, result);
  default: return false;
  }
}
