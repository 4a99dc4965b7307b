#include "ir/support/float_bits.h"

#include "ir/support/memory.h"

#include <math.h>

enum { HALF_SIGN = 0x8000, HALF_INFINITY = 0x7C00, HALF_NAN = 0x7E00, HALF_FRACTION_BITS = 10 };
enum { HALF_MIN_EXPONENT = -14 };

double round_to_even(double x) {
  return fabs(x - trunc(x)) == 0.5 ? 2 * round(x / 2) : round(x);
}

static double half_decode(uint32_t bits) {
  uint32_t magnitude = bits & (HALF_SIGN - 1);
  int field = (int)(magnitude >> HALF_FRACTION_BITS), steps = MAX(field - 1, 0);
  double number = ldexp(magnitude - (uint32_t)(steps << HALF_FRACTION_BITS),
                        HALF_MIN_EXPONENT + steps - HALF_FRACTION_BITS);
  if (magnitude >= HALF_INFINITY) number = magnitude == HALF_INFINITY ? INFINITY : NAN;
  return bits & HALF_SIGN ? -number : number;
}

static uint32_t half_encode(double number) {
  uint32_t sign = signbit(number) ? HALF_SIGN : 0;
  if (isnan(number)) return sign | HALF_NAN;
  if (fabs(number) >= 0x1p16) return sign | HALF_INFINITY;
  int exponent = number == 0 ? HALF_MIN_EXPONENT : MAX(ilogb(number), HALF_MIN_EXPONENT);
  // The leading one, or a carry out of the fraction, adds to the exponent field.
  uint32_t units = (uint32_t)round_to_even(ldexp(fabs(number), HALF_FRACTION_BITS - exponent));
  return sign | (((uint32_t)(exponent - HALF_MIN_EXPONENT) << HALF_FRACTION_BITS) + units);
}

// clang-format off
typedef union { uint32_t bits; float number; } Single;
typedef union { uint64_t bits; double number; } Double;
// clang-format on

double float_decode(uint64_t bits, uint32_t width) {
  if (width == 16) return half_decode((uint32_t)bits);
  return width == 32 ? (Single){.bits = (uint32_t)bits}.number : (Double){.bits = bits}.number;
}

uint64_t float_encode(double number, uint32_t width) {
  if (width == 16) return half_encode(number);
  return width == 32 ? (Single){.number = (float)number}.bits : (Double){.number = number}.bits;
}
