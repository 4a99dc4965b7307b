// Halves, which the host has no type for: all of them, and the borders between them.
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

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(known_halves_decode),
      cmocka_unit_test(every_half_encodes_to_itself),
      cmocka_unit_test(ties_go_to_the_even_half),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
