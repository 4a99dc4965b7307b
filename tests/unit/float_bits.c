// Halves, which the host has no type for, and the functions that stand in for the C library's.
#include "ir/support/float_bits.h"

#include <math.h>
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>

#include <cmocka.h>

enum { GREATEST = 0x7BFF, SIGN = 0x8000 };

static void known_halves_decode(void **state) {
  (void)state;
  assert_true(float_decode(0x0001, 16) == 0x1p-24);
  assert_true(float_decode(0x0400, 16) == 0x1p-14);
  assert_true(float_decode(0xBE00, 16) == -1.5);
  assert_true(float_decode(GREATEST, 16) == 65504);
  assert_true(float_decode(GREATEST + 1, 16) == INFINITY);
  assert_true(isnan(float_decode(GREATEST + 2, 16)));
}

static void every_half_encodes_to_itself(void **state) {
  (void)state;
  for (uint64_t bits = 0; bits <= GREATEST + 1; bits++) {
    assert_int_equal(float_encode(float_decode(bits, 16), 16), bits);
    assert_int_equal(float_encode(-float_decode(bits, 16), 16), bits | SIGN);
  }
}

static void ties_go_to_the_even_half(void **state) {
  (void)state;
  for (uint64_t bits = 0; bits <= GREATEST; bits++) {
    double above = bits == GREATEST ? 0x1p16 : float_decode(bits + 1, 16);
    double tie = (float_decode(bits, 16) + above) / 2;
    assert_int_equal(float_encode(nextafter(tie, 0), 16), bits);
    assert_int_equal(float_encode(tie, 16), bits + bits % 2);
    assert_int_equal(float_encode(nextafter(tie, INFINITY), 16), bits + 1);
  }
}

static void halves_round_away_from_zero(void **state) {
  (void)state;
  const double numbers[] = {0,   0x1.fffffffffffffp-2, 0.5,        1.5,
                            2.5, 0x1p52 - 0.5,         0x1p52 + 1, INFINITY};
  for (size_t i = 0; i < 2 * sizeof numbers / sizeof *numbers; i++) {
    double x = i % 2 ? -numbers[i / 2] : numbers[i / 2];
    assert_int_equal(float_encode(round_away(x), 64), float_encode(round(x), 64));
  }
}

static uint64_t next_random(uint64_t *seed) {
  *seed ^= *seed << 13;
  *seed ^= *seed >> 7;
  return *seed ^= *seed << 17;
}

// Few bits make ties; the other forms reach denormals, zeros, infinities and sums that cancel.
static double random_float(uint64_t *seed, uint32_t width) {
  uint64_t bits = next_random(seed), choice = next_random(seed);
  if (choice & 1) bits &= UINT64_MAX << (choice >> 8) % width;
  if (choice & 2) return float_decode(bits, width);
  if (choice & 4) return float_decode(bits >> (choice >> 16) % 64, width);
  double near_one = ldexp((double)(int64_t)bits, (int)((choice >> 16) % 64) - 96);
  return float_decode(float_encode(near_one, width), width);
}

static void fused_sums_equal_those_of_the_c_library(void **state) {
  (void)state;
  uint64_t seed = 1;
  for (int i = 0; i < 2000000; i++) {
    uint32_t width = i % 2 ? 32 : 64;
    double a = random_float(&seed, width), b = random_float(&seed, width);
    double c = random_float(&seed, width);
    if (i % 3 == 0)
      c = float_decode(float_encode(-a * b, width) + next_random(&seed) % 3 - 1, width);
    double wanted = width == 32 ? fmaf((float)a, (float)b, (float)c) : fma(a, b, c);
    double found = fused_multiply_add(a, b, c, width);
    if (isnan(wanted))
      assert_true(isnan(found));
    else
      assert_int_equal(float_encode(found, width), float_encode(wanted, width));
  }
}

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(known_halves_decode),
      cmocka_unit_test(every_half_encodes_to_itself),
      cmocka_unit_test(ties_go_to_the_even_half),
      cmocka_unit_test(halves_round_away_from_zero),
      cmocka_unit_test(fused_sums_equal_those_of_the_c_library),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
