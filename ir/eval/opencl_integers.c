// Evaluates the integer functions of OpenCL.std.
#include "ir/eval/scalars.h"
#include "ir/support/bits.h"

#include <spirv/unified1/GLSL.std.450.h>
#include <spirv/unified1/OpenCL.std.h>

// A two's complement number of 128 bits, which holds any sum or product of the operands.
typedef struct {
  uint64_t low, high;
} Wide;

static Wide widen(uint64_t bits, uint32_t width, bool is_signed) {
  uint64_t low = is_signed ? sign_extend(bits, width) : bits;
  return (Wide){low, is_signed && low >> 63 ? UINT64_MAX : 0};
}

static Wide wide_add(Wide a, Wide b) {
  return (Wide){a.low + b.low, a.high + b.high + (a.low + b.low < a.low)};
}

static Wide wide_subtract(Wide a, Wide b) {
  return (Wide){a.low - b.low, a.high - b.high - (a.low < b.low)};
}

static Wide wide_multiply(Wide a, Wide b) {
  uint64_t a0 = (uint32_t)a.low, a1 = a.low >> 32, b0 = (uint32_t)b.low, b1 = b.low >> 32;
  uint64_t middle = a1 * b0 + (a0 * b0 >> 32), other = a0 * b1 + (uint32_t)middle;
  uint64_t high = a1 * b1 + (middle >> 32) + (other >> 32);
  return (Wide){a.low * b.low, high + a.low * b.high + a.high * b.low};
}

// The low word of the number shifted right by 1 to 64 bits.
static uint64_t wide_shift(Wide number, uint32_t count) {
  return count == 64 ? number.high : number.low >> count | number.high << (64 - count);
}

static uint64_t wide_saturate(Wide number, uint32_t width, bool is_signed) {
  Wide cut = widen(truncate_bits(number.low, width), width, is_signed);
  if (cut.low == number.low && cut.high == number.high) return number.low;
  uint64_t greatest = truncate_bits(UINT64_MAX, width) >> is_signed;
  return is_signed && number.high >> 63 ? ~greatest : greatest;
}

uint64_t multiply_high(uint64_t a, uint64_t b, uint32_t width, bool is_signed) {
  return wide_shift(wide_multiply(widen(a, width, is_signed), widen(b, width, is_signed)), width);
}

static Outcome give_bits(uint64_t bits, uint64_t *result) {
  *result = bits;
  return OUTCOME_EXACT;
}

// The functions that come in a signed and an unsigned form.
static Outcome evaluate_wide(const ScalarOp *op, bool is_signed, uint64_t *result) {
  uint32_t width = op->width;
  Wide a = widen(op->bits[0], width, is_signed), b = widen(op->bits[1], width, is_signed);
  Wide c = widen(op->bits[2], width, is_signed);
  Wide sum = wide_add(a, b), difference = wide_subtract(a, b), product = wide_multiply(a, b);
  bool is_less = difference.high >> 63;
  switch (op->opencl) {
  case OpenCLstd_SAbs_diff:
  case OpenCLstd_UAbs_diff: return give_bits(is_less ? -difference.low : difference.low, result);
  case OpenCLstd_SAdd_sat:
  case OpenCLstd_UAdd_sat: return give_bits(wide_saturate(sum, width, is_signed), result);
  case OpenCLstd_USub_sat:
  case OpenCLstd_SSub_sat:
    return give_bits(is_less && !is_signed ? 0 : wide_saturate(difference, width, is_signed),
                     result);
  case OpenCLstd_SHadd:
  case OpenCLstd_UHadd: return give_bits(wide_shift(sum, 1), result);
  case OpenCLstd_SRhadd:
  case OpenCLstd_URhadd: return give_bits(wide_shift(wide_add(sum, (Wide){1, 0}), 1), result);
  case OpenCLstd_SMul_hi:
  case OpenCLstd_UMul_hi: return give_bits(wide_shift(product, width), result);
  case OpenCLstd_SMad_hi:
  case OpenCLstd_UMad_hi: return give_bits(wide_shift(product, width) + c.low, result);
  case OpenCLstd_SMad_sat:
  case OpenCLstd_UMad_sat:
    return give_bits(wide_saturate(wide_add(product, c), width, is_signed), result);
  default: return OUTCOME_UNKNOWN;
  }
}

static Outcome evaluate_as(const ScalarOp *op, uint32_t opcode, uint32_t glsl, uint64_t *result) {
  ScalarOp same = *op;
  same.opcode = opcode;
  same.glsl = glsl;
  return evaluate_integer(&same, result);
}

static Outcome count_zeros(const ScalarOp *op, bool are_leading, uint64_t *result) {
  evaluate_as(op, SpvOpExtInst, are_leading ? GLSLstd450FindUMsb : GLSLstd450FindILsb, result);
  return give_bits(are_leading ? op->width - 1 - *result : MIN(*result, op->width), result);
}

static uint64_t rotate_left(uint64_t bits, uint64_t count, uint32_t width) {
  count %= width;
  return count ? bits << count | bits >> (width - count) : bits;
}

Outcome evaluate_opencl_integer(const ScalarOp *op, uint64_t *result) {
  uint64_t a = op->bits[0], b = op->bits[1], c = op->bits[2];
  switch (op->opencl) {
  case OpenCLstd_UAbs: return give_bits(a, result);
  case OpenCLstd_SAbs: return evaluate_as(op, SpvOpExtInst, GLSLstd450SAbs, result);
  case OpenCLstd_SMin: return evaluate_as(op, SpvOpExtInst, GLSLstd450SMin, result);
  case OpenCLstd_UMin: return evaluate_as(op, SpvOpExtInst, GLSLstd450UMin, result);
  case OpenCLstd_SMax: return evaluate_as(op, SpvOpExtInst, GLSLstd450SMax, result);
  case OpenCLstd_UMax: return evaluate_as(op, SpvOpExtInst, GLSLstd450UMax, result);
  case OpenCLstd_SClamp: return evaluate_as(op, SpvOpExtInst, GLSLstd450SClamp, result);
  case OpenCLstd_UClamp: return evaluate_as(op, SpvOpExtInst, GLSLstd450UClamp, result);
  case OpenCLstd_Popcount: return evaluate_as(op, SpvOpBitCount, 0, result);
  case OpenCLstd_Clz: return count_zeros(op, true, result);
  case OpenCLstd_Ctz: return count_zeros(op, false, result);
  case OpenCLstd_Rotate: return give_bits(rotate_left(a, b, op->width), result);
  case OpenCLstd_S_Upsample:
  case OpenCLstd_U_Upsample: return give_bits(a << MIN(op->width, 32) | b, result);
  case OpenCLstd_SMul24:
  case OpenCLstd_UMul24: return give_bits(a * b, result);
  case OpenCLstd_SMad24:
  case OpenCLstd_UMad24: return give_bits(a * b + c, result);
  case OpenCLstd_Bitselect: return give_bits((a & ~c) | (b & c), result);
  case OpenCLstd_SAbs_diff:
  case OpenCLstd_SAdd_sat:
  case OpenCLstd_SSub_sat:
  case OpenCLstd_SHadd:
  case OpenCLstd_SRhadd:
  case OpenCLstd_SMul_hi:
  case OpenCLstd_SMad_hi:
  case OpenCLstd_SMad_sat: return evaluate_wide(op, true, result);
  default: return evaluate_wide(op, false, result);
  }
}
