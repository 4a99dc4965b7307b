#include "ir/support/float_bits.h"

#include "ir/support/memory.h"

#include <float.h>
#include <math.h>

// x87 computes with 64-bit significands, and so rounds a double twice. CMakeLists.txt asks for SSE.
_Static_assert(FLT_EVAL_METHOD != 2, "doubles must be computed as doubles: use -mfpmath=sse");

enum { HALF_SIGN = 0x8000, HALF_INFINITY = 0x7C00, HALF_FRACTION_BITS = 10 };
enum { HALF_MIN_EXPONENT = -14, SINGLE_FRACTION_BITS = 23 };
enum { DOUBLE_FRACTION_BITS = 52, DOUBLE_BIAS = 1023, DOUBLE_INFINITE_FIELD = 0x7FF };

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

// clang-format off
typedef union { uint32_t bits; float number; } Single;
typedef union { uint64_t bits; double number; } Double;
// clang-format on

double float_decode(uint64_t bits, uint32_t width) {
  if (width == 16) return half_decode((uint32_t)bits);
  return width == 32 ? (Single){.bits = (uint32_t)bits}.number : (Double){.bits = bits}.number;
}

// Drops the lowest 1 to 63 bits, rounding to nearest and ties to even.
static uint64_t round_off(uint64_t number, int bits) {
  uint64_t half = UINT64_C(1) << (bits - 1), is_odd = number >> bits & 1;
  return (number + half - 1 + is_odd) >> bits;
}

// A double's bits as those of a narrower type, both without their sign.
static uint64_t narrow(uint64_t magnitude, int width, int fraction_bits) {
  const uint64_t leading_one = UINT64_C(1) << DOUBLE_FRACTION_BITS;
  uint64_t fraction = magnitude % leading_one;
  int double_field = (int)(magnitude / leading_one), dropped = DOUBLE_FRACTION_BITS - fraction_bits;
  int bias = (1 << (width - fraction_bits - 2)) - 1;
  uint64_t infinity = (uint64_t)(2 * bias + 1) << fraction_bits;
  if (double_field == DOUBLE_INFINITE_FIELD && fraction) // a NaN, which becomes a quiet one
    return infinity | (fraction | leading_one / 2) >> dropped;

  int field = double_field - DOUBLE_BIAS + bias;
  if (field < 1) // a denormal loses one more bit for each step below the least exponent
    return round_off(leading_one | fraction, MIN(dropped + 1 - field, 63));
  // The leading one, and a carry out of the fraction, add to the exponent field.
  uint64_t units = round_off(leading_one | fraction, dropped);
  return MIN(((uint64_t)(field - 1) << fraction_bits) + units, infinity);
}

uint64_t float_encode(double number, uint32_t width) {
  uint64_t bits = (Double){.number = number}.bits;
  if (width != 16 && width != 32) return bits;
  int fraction_bits = width == 16 ? HALF_FRACTION_BITS : SINGLE_FRACTION_BITS;
  return bits >> 63 << (width - 1) | narrow(bits & UINT64_MAX >> 1, (int)width, fraction_bits);
}
