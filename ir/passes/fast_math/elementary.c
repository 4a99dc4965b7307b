// Each function reduces its argument to a small range, and then sums a fixed number of terms of a
// series.
#include "ir/passes/fast_math/elementary.h"

#include <math.h>

enum { TERMS = 20 };

double elementary_exp2(double x) {
  if (!(fabs(x) < 1000)) return NAN;
  double whole = floor(x + 0.5), rest = (x - whole) * LN_2, sum = 1;
  for (int n = TERMS; n > 0; n--) sum = 1 + sum * rest / n;
  return ldexp(sum, (int)whole);
}

// The sum of sign^n * t^(2n + 1) / (2n + 1): atanh for a sign of 1, and atan for -1.
static double odd_series(double t, double sign) {
  double sum = 0;
  for (int n = TERMS; n >= 0; n--) sum = 1.0 / (2 * n + 1) + sign * t * t * sum;
  return t * sum;
}

double elementary_log2(double x) {
  if (!(x > 0) || isinf(x)) return NAN;
  int exponent;
  double fraction = frexp(x, &exponent);
  if (fraction < 0.75) fraction *= 2, exponent--;
  return exponent + 2 * odd_series((fraction - 1) / (fraction + 1), 1) / LN_2;
}

// The sine of x plus so many quarter turns.
static double turned_sine(double x, int quarters) {
  // A quarter turn in two parts, the first of which has so few bits that its multiples are exact.
  const double high = 0x1.921fb544p0, low = 0x1.0b4611a626331p-34;
  if (!(fabs(x) <= 10000)) return NAN;
  double turns = floor(x / (PI / 2) + 0.5), rest = x - turns * high - turns * low, sum = 1;
  unsigned quadrant = (unsigned)((int)turns + quarters) % 4;
  for (int n = TERMS + (quadrant % 2 ? 0 : 1); n > 1; n -= 2)
    sum = 1 - sum * rest * rest / (n * (n - 1));
  return (quadrant % 2 ? sum : sum * rest) * (quadrant < 2 ? 1 : -1);
}

double elementary_sin(double x) {
  return turned_sine(x, 0);
}

double elementary_cos(double x) {
  return turned_sine(x, 1);
}

double elementary_atan2(double y, double x) {
  if (fabs(y) > fabs(x))
    return copysign(PI / 2, y) -
           copysign(1, y) * copysign(1, x) * elementary_atan2(fabs(x), fabs(y));
  double t = y / x;
  for (int halving = 0; halving < 2; halving++) t /= 1 + sqrt(1 + t * t);
  return 4 * odd_series(t, -1) + (x < 0 ? copysign(PI, y) : 0);
}
