#include "ir/support/float_bits.h"

#include "ir/support/memory.h"

#include <float.h>
#include <math.h>

// x87 computes with 64-bit significands, and so rounds a double twice. CMakeLists.txt asks for SSE.
_Static_assert(FLT_EVAL_METHOD != 2, "doubles must be computed as doubles: use -mfpmath=sse");

enum { HALF_SIGN = 0x8000, HALF_INFINITY = 0x7C00, HALF_FRACTION_BITS = 10 };
enum { HALF_MIN_EXPONENT = -14, SINGLE_FRACTION_BITS = 23 };
enum { DOUBLE_FRACTION_BITS = 52, DOUBLE_BIAS = 1023, DOUBLE_INFINITE_FIELD = 0x7FF };

double round_away(double x) {
  return fabs(x - trunc(x)) >= 0.5 ? trunc(x) + copysign(1, x) : trunc(x);
}

double round_to_even(double x) {
  return fabs(x - trunc(x)) == 0.5 ? 2 * round_away(x / 2) : round_away(x);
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

// ---- Fused multiply-add ----

// An integer of 128 bits, times two to the exponent.
typedef struct {
  uint64_t high, low;
  int exponent;
} WideFloat;

// The magnitude of a product of finite numbers other than 0. Its leading one is bit 124 or 125, and
// its last 20 bits are 0.
static WideFloat exact_product(double a, double b) {
  int a_exponent = 0, b_exponent = 0;
  uint64_t x = (uint64_t)(frexp(fabs(a), &a_exponent) * 0x1p63);
  uint64_t y = (uint64_t)(frexp(fabs(b), &b_exponent) * 0x1p63);
  uint64_t x_low = (uint32_t)x, y_low = (uint32_t)y;
  uint64_t middle = (x >> 32) * y_low + x_low * (y >> 32) + (x_low * y_low >> 32);
  return (WideFloat){(x >> 32) * (y >> 32) + (middle >> 32), x * y, a_exponent + b_exponent - 126};
}

// Shifts right until the exponent is reached. Bits that are lost set the last one, so that the
// number still rounds as it would have.
static WideFloat raise_exponent(WideFloat x, int exponent) {
  for (int left = MIN(exponent - x.exponent, 128); left > 0; left -= 32) {
    int bits = MIN(left, 32);
    x.low = x.high << (64 - bits) | x.low >> bits | (x.low << (64 - bits) != 0);
    x.high >>= bits;
  }
  return (WideFloat){x.high, x.low, exponent};
}

static int bit_length(uint64_t number) {
  int length = 0;
  for (int step = 32; step; step /= 2) length += number >> length >> step ? step : 0;
  return number ? length + 1 : 0;
}

static double round_wide(WideFloat x, uint32_t width) {
  int precision = width == 16 ? 11 : width == 32 ? 24 : 53;
  int least_exponent = width == 16 ? -24 : width == 32 ? -149 : -1074;
  int length = x.high ? 64 + bit_length(x.high) : bit_length(x.low);
  int exponent = MAX(x.exponent + MAX(length - precision, 0), least_exponent);
  if (exponent == x.exponent) return ldexp((double)x.low, exponent);
  x = raise_exponent(x, MAX(exponent - 2, x.exponent)); // two more bits decide the rounding
  return ldexp((double)round_off(x.low, exponent - x.exponent), exponent);
}

double fused_multiply_add(double a, double b, double c, uint32_t width) {
  if (!isfinite(a) || !isfinite(b) || a == 0 || b == 0) return a * b + c;
  if (!isfinite(c)) return c;
  WideFloat product = exact_product(a, b);
  WideFloat term = c == 0 ? (WideFloat){.exponent = product.exponent} : exact_product(c, 1);
  int exponent = MAX(product.exponent, term.exponent);
  product = raise_exponent(product, exponent);
  term = raise_exponent(term, exponent);

  bool term_leads = term.high != product.high ? term.high > product.high : term.low > product.low;
  WideFloat sum = term_leads ? term : product, rest = term_leads ? product : term;
  if ((a < 0) ^ (b < 0) ^ (c < 0)) {
    sum.high -= rest.high + (sum.low < rest.low);
    sum.low -= rest.low;
  } else {
    sum.low += rest.low;
    sum.high += rest.high + (sum.low < rest.low);
  }
  if (!sum.high && !sum.low) return 0;
  return copysign(round_wide(sum, width), term_leads ? c : copysign(1, a) * b);
}
