// float_encode() narrows a double with integers. The host's own conversion must agree.
#include "ir/support/float_bits.h"

#include <math.h>
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <string.h>

#include <cmocka.h>

static void assert_narrows_as_the_host(uint64_t bits) {
  double wide = 0;
  memcpy(&wide, &bits, sizeof wide);
  float narrow = (float)wide;
  uint32_t expected = 0;
  memcpy(&expected, &narrow, sizeof expected);
  assert_int_equal(float_encode(wide, 32), expected);
}

// With each sign and exponent: ties at each place and their neighbours, also with a carry that runs
// through all the bits above.
static void doubles_round_to_the_nearest_single(void **state) {
  (void)state;
  const uint64_t fraction_mask = (UINT64_C(1) << 52) - 1;
  for (uint64_t head = 0; head < 1 << 12; head++) {
    for (int place = 0; place <= 52; place++) {
      uint64_t tie = UINT64_C(1) << place;
      const uint64_t fractions[] = {tie - 1, tie, tie + 1, 3 * tie - 1, 3 * tie, ~tie, 0 - tie};
      for (size_t i = 0; i < sizeof fractions / sizeof *fractions; i++)
        assert_narrows_as_the_host(head << 52 | (fractions[i] & fraction_mask));
    }
  }
}

static void halves_out_of_range_keep_their_sign(void **state) {
  (void)state;
  assert_int_equal(float_encode(NAN, 16), 0x7E00);
  assert_int_equal(float_encode(-NAN, 16), 0xFE00);
  assert_int_equal(float_encode(-1e300, 16), 0xFC00);
  assert_int_equal(float_encode(-0x1p-1074, 16), 0x8000);
}

int main(void) {
  const struct CMUnitTest tests[] = {cmocka_unit_test(doubles_round_to_the_nearest_single),
                                     cmocka_unit_test(halves_out_of_range_keep_their_sign)};
  return cmocka_run_group_tests(tests, NULL, NULL);
}
