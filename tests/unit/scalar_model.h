// What scalar ops compute, written from SPIR-V's specification and sharing nothing with ir/eval:
// integers of 8 bits as plain ints, and floats in the host's own float and double.
#pragma once

#include <math.h>
#include <spirv/unified1/GLSL.std.450.h>
#include <spirv/unified1/spirv.h>
#include <stdbool.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>

// One number for each op of the core and of GLSL.std.450.
enum { GLSL_OPS = 0x10000 };
#define GLSL_OP(name) (GLSL_OPS + GLSLstd450##name)

typedef enum { DEFINED, POISON, UNDEFINED, NO_MODEL } State;

typedef struct {
  State state;
  uint64_t bits;
} Scalar;

static inline Scalar defined(uint64_t bits) {
  return (Scalar){DEFINED, bits};
}

// ---- Integers and bools ----

static inline Scalar byte(int number) {
  return defined((uint8_t)number);
}

static inline Scalar byte_if(bool is_defined, int number, State otherwise) {
  return is_defined ? byte(number) : (Scalar){otherwise, 0};
}

static inline int floor_quotient(int a, int b) {
  return (int)floor((double)a / b);
}

static inline int nth_bit(int number, int index) {
  return floor_quotient(number, 1 << index) & 1;
}

// The first of the eight bits, from `start` on in steps of `step`, that equals `wanted`; or -1.
static inline int find_bit(int number, int wanted, int start, int step) {
  for (int i = start; i >= 0 && i < 8; i += step) {
    if (nth_bit(number, i) == wanted) return i;
  }
  return -1;
}

static inline Scalar model_bits(uint32_t op, int a, int b, int c, int d) {
  bool inserts = op == SpvOpBitFieldInsert, extends = op == SpvOpBitFieldSExtract;
  int offset = inserts ? c : b, count = inserts ? d : c, result = 0;
  bool is_field = op != SpvOpBitCount && op != SpvOpBitReverse;
  if (is_field && offset + count > 8) return (Scalar){POISON, 0};
  for (int i = 0; i < 8; i++) {
    if (op == SpvOpBitCount)
      result += nth_bit(a, i);
    else if (op == SpvOpBitReverse)
      result += nth_bit(a, 7 - i) << i;
    else if (inserts)
      result += (i >= offset && i < offset + count ? nth_bit(b, i - offset) : nth_bit(a, i)) << i;
    else if (i < count || (extends && count))
      result += nth_bit(a, offset + (i < count ? i : count - 1)) << i;
  }
  return byte(result);
}

static inline Scalar model_glsl_integer(uint32_t op, int a, int b, int c) {
  int sa = (a ^ 128) - 128, sb = (b ^ 128) - 128, sc = (c ^ 128) - 128;
  switch (op) {
  case GLSL_OP(SAbs): return byte(abs(sa));
  case GLSL_OP(SSign): return byte((sa > 0) - (sa < 0));
  case GLSL_OP(UMin): return byte(b < a ? b : a);
  case GLSL_OP(UMax): return byte(a < b ? b : a);
  case GLSL_OP(SMin): return byte(sb < sa ? b : a);
  case GLSL_OP(SMax): return byte(sa < sb ? b : a);
  case GLSL_OP(UClamp): return byte_if(b <= c, a < b ? b : a > c ? c : a, POISON);
  case GLSL_OP(SClamp): return byte_if(sb <= sc, sa < sb ? b : sa > sc ? c : a, POISON);
  case GLSL_OP(FindILsb): return byte(find_bit(a, 1, 0, 1));
  case GLSL_OP(FindUMsb): return byte(find_bit(a, 1, 7, -1));
  case GLSL_OP(FindSMsb): return byte(find_bit(a, sa >= 0, 7, -1));
  default: return (Scalar){NO_MODEL, 0};
  }
}

// A conversion gives 16 bits.
static inline Scalar model_integer(uint32_t op, int a, int b, int c, int d) {
  int sa = (a ^ 128) - 128, sb = (b ^ 128) - 128;
  bool divides = sb != 0 && !(sa == -128 && sb == -1);
  switch (op) {
  case SpvOpIAdd: return byte(a + b);
  case SpvOpISub: return byte(a - b);
  case SpvOpIMul: return byte(a * b);
  case SpvOpSNegate: return byte(-sa);
  case SpvOpUDiv: return byte_if(b, b ? a / b : 0, UNDEFINED);
  case SpvOpUMod: return byte_if(b, b ? a - a / b * b : 0, UNDEFINED);
  case SpvOpSDiv: return byte_if(divides, divides ? sa / sb : 0, UNDEFINED);
  case SpvOpSRem: return byte_if(divides, divides ? sa - sa / sb * sb : 0, UNDEFINED);
  case SpvOpSMod:
    return byte_if(divides, divides ? sa - floor_quotient(sa, sb) * sb : 0, UNDEFINED);
  case SpvOpShiftLeftLogical: return byte_if(b < 8, a * (1 << b % 8), POISON);
  case SpvOpShiftRightLogical: return byte_if(b < 8, a / (1 << b % 8), POISON);
  case SpvOpShiftRightArithmetic: return byte_if(b < 8, floor_quotient(sa, 1 << b % 8), POISON);
  case SpvOpBitwiseAnd: return byte(a & b);
  case SpvOpBitwiseOr: return byte(a | b);
  case SpvOpBitwiseXor: return byte(a ^ b);
  case SpvOpNot: return byte(255 - a);
  case SpvOpBitCount:
  case SpvOpBitReverse:
  case SpvOpBitFieldInsert:
  case SpvOpBitFieldSExtract:
  case SpvOpBitFieldUExtract: return model_bits(op, a, b, c, d);
  case SpvOpUConvert: return defined((uint16_t)a);
  case SpvOpSConvert: return defined((uint16_t)sa);
  case SpvOpLogicalAnd: return byte(a && b);
  case SpvOpLogicalOr: return byte(a || b);
  case SpvOpLogicalNot: return byte(!a);
  case SpvOpLogicalEqual:
  case SpvOpIEqual: return byte(a == b);
  case SpvOpLogicalNotEqual:
  case SpvOpINotEqual: return byte(a != b);
  case SpvOpULessThan: return byte(a < b);
  case SpvOpULessThanEqual: return byte(a <= b);
  case SpvOpUGreaterThan: return byte(a > b);
  case SpvOpUGreaterThanEqual: return byte(a >= b);
  case SpvOpSLessThan: return byte(sa < sb);
  case SpvOpSLessThanEqual: return byte(sa <= sb);
  case SpvOpSGreaterThan: return byte(sa > sb);
  case SpvOpSGreaterThanEqual: return byte(sa >= sb);
  case SpvOpSelect: return byte(a ? b : c);
  default: return model_glsl_integer(op, a, b, c);
  }
}

// ---- Floats ----

static inline double half_magnitude(uint64_t bits) {
  int exponent = (int)(bits >> 10), fraction = (int)(bits & 1023);
  return exponent ? ldexp(1024 + fraction, exponent - 25) : ldexp(fraction, -24);
}

static inline double number_of(uint64_t bits, uint32_t width) {
  double number = 0;
  float single = 0;
  if (width == 64) return memcpy(&number, &bits, sizeof number), number;
  if (width == 32) return memcpy(&single, &(uint32_t){(uint32_t)bits}, sizeof single), single;
  uint64_t magnitude = bits & 0x7FFF;
  number = magnitude > 0x7C00 ? NAN : magnitude == 0x7C00 ? INFINITY : half_magnitude(magnitude);
  return bits >> 15 ? -number : number;
}

// Searches the halves for the two around a number. Infinity counts as 65536, as IEEE 754 has it.
static inline uint64_t nearest_half(double number) {
  if (isnan(number)) return 0x7E00;
  uint64_t low = 0, high = 0x7C00;
  while (high - low > 1)
    *(half_magnitude((low + high) / 2) <= fabs(number) ? &low : &high) = (low + high) / 2;
  double middle = (half_magnitude(low) + half_magnitude(high)) / 2;
  bool is_low = fabs(number) < middle || (fabs(number) == middle && low % 2 == 0);
  return (is_low ? low : high) | (signbit(number) ? 0x8000 : 0);
}

static inline Scalar rounded(double number, uint32_t width) {
  uint64_t bits = 0;
  uint32_t word = 0;
  if (width == 64) return memcpy(&bits, &number, sizeof bits), defined(bits);
  if (width == 16) return defined(nearest_half(number));
  volatile float single = (float)number;
  return memcpy(&word, &(float){single}, sizeof word), defined(word);
}

static inline Scalar model_comparison(uint32_t op, double a, double b) {
  bool are_unordered = isnan(a) || isnan(b);
  switch (op) {
  case SpvOpFOrdEqual: return defined(!are_unordered && a == b);
  case SpvOpFOrdNotEqual: return defined(!are_unordered && a != b);
  case SpvOpFOrdLessThan: return defined(!are_unordered && a < b);
  case SpvOpFOrdLessThanEqual: return defined(!are_unordered && a <= b);
  case SpvOpFOrdGreaterThan: return defined(!are_unordered && a > b);
  case SpvOpFOrdGreaterThanEqual: return defined(!are_unordered && a >= b);
  case SpvOpFUnordEqual: return defined(are_unordered || a == b);
  case SpvOpFUnordNotEqual: return defined(are_unordered || a != b);
  case SpvOpFUnordLessThan: return defined(are_unordered || a < b);
  case SpvOpFUnordLessThanEqual: return defined(are_unordered || a <= b);
  case SpvOpFUnordGreaterThan: return defined(are_unordered || a > b);
  case SpvOpFUnordGreaterThanEqual: return defined(are_unordered || a >= b);
  case SpvOpIsNan: return defined(a != a);
  case SpvOpIsInf: return defined(fabs(a) == INFINITY);
  default: return (Scalar){NO_MODEL, 0};
  }
}

// The whole number at or below, found without floor().
static inline double whole_below(double number) {
  if (!(fabs(number) < 0x1p52)) return number;
  double whole = copysign((double)(int64_t)number, number);
  return whole > number ? whole - 1 : whole;
}

static inline double whole_nearest(double number) {
  return fabs(number) < 0x1p52 ? copysign(number - remainder(number, 1), number) : number;
}

static inline Scalar model_glsl_float(uint32_t op, uint32_t width, double a, double b, double c) {
  switch (op) {
  case GLSL_OP(FAbs): return rounded(signbit(a) ? -a : a, width);
  case GLSL_OP(FSign): return rounded((a > 0) - (a < 0), width);
  case GLSL_OP(Floor): return rounded(whole_below(a), width);
  case GLSL_OP(Ceil): return rounded(-whole_below(-a), width);
  case GLSL_OP(Trunc): return rounded(copysign(whole_below(fabs(a)), a), width);
  case GLSL_OP(Round):
  case GLSL_OP(RoundEven): return rounded(whole_nearest(a), width);
  case GLSL_OP(Fract): return rounded(a - whole_below(a), width);
  case GLSL_OP(Sqrt):
    return a < 0 ? (Scalar){POISON, 0} : rounded(width == 64 ? sqrt(a) : sqrtf((float)a), width);
  case GLSL_OP(Step): return rounded(b < a ? 0 : 1, width);
  case GLSL_OP(FMin):
  case GLSL_OP(NMin): return rounded(fmin(a, b), width);
  case GLSL_OP(FMax):
  case GLSL_OP(NMax): return rounded(fmax(a, b), width);
  case GLSL_OP(FClamp):
  case GLSL_OP(NClamp): return b > c ? (Scalar){POISON, 0} : rounded(fmin(fmax(a, b), c), width);
  default: return model_comparison(op, a, b);
  }
}

// Computes in the host's current rounding mode, except that halves round to nearest.
// Conversions to integers give 8 bits.
static inline Scalar model_float(uint32_t op, uint32_t width, const uint64_t bits[3]) {
  volatile double a = number_of(bits[0], width), b = number_of(bits[1], width);
  bool is_double = width == 64;
  switch (op) {
  case SpvOpFNegate: return defined(bits[0] ^ UINT64_C(1) << (width - 1));
  case SpvOpFAdd: return rounded(is_double ? a + b : (float)a + (float)b, width);
  case SpvOpFSub: return rounded(is_double ? a - b : (float)a - (float)b, width);
  case SpvOpVectorTimesScalar:
  case SpvOpFMul: return rounded(is_double ? a * b : (float)a * (float)b, width);
  case SpvOpFDiv: return rounded(is_double ? a / b : (float)a / (float)b, width);
  case SpvOpQuantizeToF16:
    return rounded(fabs(a) < 0x1p-14 ? copysign(0, a) : number_of(nearest_half(a), 16), width);
  case SpvOpConvertFToU: return a > -1 && a < 256 ? byte((int)a) : (Scalar){UNDEFINED, 0};
  case SpvOpConvertFToS: return a > -129 && a < 128 ? byte((int)a) : (Scalar){UNDEFINED, 0};
  default: return model_glsl_float(op, width, a, b, number_of(bits[2], width));
  }
}

enum { EDGE_VALUES = 48 };

// Zeros, denormals, ties, the ends of each range, infinities and NaNs, each with both signs.
static inline uint64_t edge_value(uint32_t index, uint32_t width) {
  static const double plain[] = {0, 0.1,    0.5, 1,     1.5, 2,    2.5,
                                 3, 127.75, 128, 255.5, 256, 2049, 65504};
  uint32_t fraction_bits = width == 16 ? 10 : width == 32 ? 23 : 52;
  uint64_t least_normal = UINT64_C(1) << fraction_bits, infinity = rounded(INFINITY, width).bits;
  uint64_t one = rounded(1, width).bits,
           last_fraction = rounded((double)least_normal, width).bits - 1;
  const uint64_t special[] = {
      1,       least_normal - 1, least_normal, least_normal + 1, one - 1,
      one + 1, last_fraction,    infinity - 1, infinity,         infinity + least_normal / 2};
  const size_t plain_count = sizeof plain / sizeof *plain;
  uint32_t i = index / 2;
  uint64_t magnitude = i < plain_count ? rounded(plain[i], width).bits : special[i - plain_count];
  return magnitude | (uint64_t)(index % 2) << (width - 1);
}

// Equal bits, or NaNs of any bits.
static inline bool same_float(uint64_t a, uint64_t b, uint32_t width) {
  return a == b || (isnan(number_of(a, width)) && isnan(number_of(b, width)));
}

// ---- Types ----

typedef enum { BOOL, INT, FLOAT } Class;

static inline Class operand_class(uint32_t op) {
  if (op >= SpvOpLogicalEqual && op <= SpvOpLogicalNot) return BOOL;
  return model_integer(op, 1, 1, 1, 1).state == NO_MODEL ? FLOAT : INT;
}

static inline Class result_class(uint32_t op) {
  if (op == SpvOpConvertFToU || op == SpvOpConvertFToS) return INT;
  bool compares = op >= SpvOpIsNan && op <= SpvOpFUnordGreaterThanEqual && op != SpvOpSelect;
  return compares ? BOOL : operand_class(op);
}
