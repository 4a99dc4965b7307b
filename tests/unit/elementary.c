// The elementary functions of fast-math, against the C library's.
#include "ir/passes/fast_math/elementary.h"

#include <math.h>
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>

#include <cmocka.h>

static void expect_close(double ours, double theirs, double x) {
  if (!(fabs(ours - theirs) <= 1e-12 * fmax(fabs(theirs), 1e-3)))
    fail_msg("at %g: %.17g, not %.17g", x, ours, theirs);
}

static void they_agree_to_twelve_digits(void **unused) {
  (void)unused;
  for (int i = -3000; i <= 3000; i++) {
    double x = i * 0.0371, wide = exp(x), angle = i * 3.333;
    expect_close(elementary_exp2(x), exp2(x), x);
    expect_close(elementary_log2(wide), log2(wide), wide);
    expect_close(elementary_sin(angle), sin(angle), angle);
    expect_close(elementary_cos(angle), cos(angle), angle);
    expect_close(elementary_atan2(sin(x) * wide, cos(angle)), atan2(sin(x) * wide, cos(angle)), x);
  }
}

static void they_give_nan_outside_their_domains(void **unused) {
  (void)unused;
  assert_true(isnan(elementary_log2(0)) && isnan(elementary_log2(-1)));
  assert_true(isnan(elementary_sin(1e9)) && isnan(elementary_exp2(1e9)));
  assert_true(isnan(elementary_atan2(0, 0)));
}

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(they_agree_to_twelve_digits),
      cmocka_unit_test(they_give_nan_outside_their_domains),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
