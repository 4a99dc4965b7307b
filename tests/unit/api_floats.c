// Results do not depend on the caller's float environment, and the caller keeps that environment.
#define _GNU_SOURCE // NOLINT(bugprone-reserved-identifier): for feenableexcept()
#include <spvt/spvt.h>

#include <fenv.h>
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <string.h>

#include <cmocka.h>

#ifdef __SSE__
#include <xmmintrin.h>
#endif

enum { FLUSH_TO_ZERO = 0x8000, DENORMALS_ARE_ZERO = 0x40 }; // in x86's MXCSR

typedef struct {
  int rounding, traps, flags;
  unsigned flushing;
} FloatSettings;

static const FloatSettings odd_settings[] = {
    {.rounding = FE_TONEAREST},
    {.rounding = FE_UPWARD},
    {.rounding = FE_DOWNWARD, .flags = FE_DIVBYZERO},
    {.rounding = FE_TOWARDZERO, .flags = FE_ALL_EXCEPT},
    {.rounding = FE_TONEAREST, .traps = FE_ALL_EXCEPT},
    {.rounding = FE_TONEAREST, .flushing = FLUSH_TO_ZERO},
    {.rounding = FE_TONEAREST, .flushing = DENORMALS_ARE_ZERO},
};

// The settings as the processor has them, which may lack traps or flushing.
static FloatSettings current_settings(void) {
  FloatSettings settings = {fegetround(), fegetexcept(), fetestexcept(FE_ALL_EXCEPT), 0};
#ifdef __SSE__
  settings.flushing = _mm_getcsr() & (FLUSH_TO_ZERO | DENORMALS_ARE_ZERO);
#endif
  return settings;
}

static FloatSettings apply(FloatSettings settings) {
  fesetenv(FE_DFL_ENV);
  fesetround(settings.rounding);
  feraiseexcept(settings.flags);
  feenableexcept(settings.traps);
#ifdef __SSE__
  _mm_setcsr(_mm_getcsr() | settings.flushing);
#endif
  return current_settings();
}

static void assert_settings(const FloatSettings *expected) {
  FloatSettings found = current_settings();
  assert_memory_equal(&found, expected, sizeof found);
}

typedef void Scenario(spvt_module *m, FloatSettings *settings);

static void in_each_environment(void **scenario) {
  for (size_t i = 0; i < sizeof odd_settings / sizeof *odd_settings; i++) {
    FloatSettings settings = apply(odd_settings[i]);
    spvt_module *m = spvt_module_create();
    (**(Scenario ***)scenario)(m, &settings);
    spvt_module_destroy(m);
    assert_settings(&settings);
    fesetenv(FE_DFL_ENV);
  }
}

static const char program[] = //
    "spvt 1\n"
    "Capability Shader\n"
    "Capability Float64\n"
    "MemoryModel Logical, GLSL450\n"
    "@scale = SpecConstant 1.0 : f32 [SpecId(0)]\n"
    "func @f(%p: ptr<Private, f32>, %q: ptr<Private, f64>) {\n"
    "  %up = FAdd 1.0f32, 1e-10f32 : f32\n"
    "  %down = FSub 2.0f32, 1e-10f32 : f32\n"
    "  %denormal = FMul 1e-40f32, 2.0f32 : f32\n"
    "  %huge = FMul 1e30f32, 1e30f32 : f32\n"
    "  %third = FDiv 1.0f64, 3.0f64 : f64\n"
    "  Store %p, %up\n"
    "  Store %p, %down\n"
    "  Store %p, %denormal\n"
    "  Store %p, %huge\n"
    "  Store %q, %third\n"
    "  Store %p, @scale\n"
    "}\n";

static void parse(spvt_module *m) {
  if (spvt_parse(m, program, strlen(program), "program") != SPVT_OK)
    fail_msg("%s", spvt_diagnostic_text(spvt_diagnostic_at(m, 0)));
}

static void assert_prints(spvt_module *m, const char *part) {
  const char *text = NULL;
  size_t size = 0;
  assert_int_equal(spvt_print(m, 0, &text, &size), SPVT_OK);
  if (!strstr(text, part)) fail_msg("no '%s' in:\n%s", part, text);
}

static void assert_folded(spvt_module *m) {
  assert_prints(m, "  Store %p, 1.0f32\n"
                   "  Store %p, 2.0f32\n"
                   "  Store %p, 1.99999e-40f32\n"
                   "  Store %p, f32(inf)\n"
                   "  Store %q, 0.3333333333333333f64\n");
}

static void text_keeps_its_numbers(spvt_module *m, FloatSettings *settings) {
  parse(m);
  assert_settings(settings);
  assert_prints(m, "FAdd 1.0f32, 1.0e-10f32");
  assert_prints(m, "FMul 9.99995e-41f32");
}

static void folding_rounds_to_nearest(spvt_module *m, FloatSettings *settings) {
  parse(m);
  spvt_run_pass(m, "fold");
  assert_settings(settings);
  assert_folded(m);
}

static void specializing_rounds_to_nearest(spvt_module *m, FloatSettings *settings) {
  parse(m);
  assert_int_equal(spvt_specialize(m, 0, "0.7"), SPVT_OK);
  assert_settings(settings);
  assert_prints(m, "@scale = 0.7f32");
}

static uint64_t bits_of_float(spvt_module *m, double number) {
  uint64_t bits = 0;
  assert_true(spvt_value_constant(m, spvt_const_float(m, spvt_type_float(m, 32), number), &bits));
  return bits;
}

static void constants_round_to_nearest(spvt_module *m, FloatSettings *settings) {
  (void)settings;
  assert_int_equal(bits_of_float(m, 0.1), 0x3DCCCCCD);
  assert_int_equal(bits_of_float(m, 0.7), 0x3F333333);
  assert_int_equal(bits_of_float(m, 0x1p-140), 0x200);
  assert_int_equal(bits_of_float(m, 1e300), 0x7F800000);
}

static void a_diff_sees_denormals(spvt_module *m, FloatSettings *settings) {
  (void)settings;
  spvt_module *folded = spvt_module_create();
  parse(m);
  parse(folded);
  spvt_run_pass(folded, "fold");
  bool differ = false;
  const char *text = NULL;
  size_t size = 0;
  assert_int_equal(spvt_diff(m, folded, 0, 0, &differ, &text, &size), SPVT_OK);
  assert_non_null(strstr(text, "1.99999e-40f32"));
  spvt_module_destroy(folded);
}

static void errors_restore_the_environment(spvt_module *m, FloatSettings *settings) {
  parse(m);
  assert_int_equal(spvt_specialize(m, 0, "1e99"), SPVT_MISUSE);
  assert_settings(settings);
  assert_int_equal(spvt_run_pass(m, "no-such-pass"), SPVT_MISUSE);
}

static spvt_status observe(spvt_module *m, const char *pass, bool after, bool changed,
                           void *settings) {
  (void)pass, (void)after, (void)changed;
  assert_settings(settings);
  assert_prints(m, "9.99995e-41f32");
  assert_settings(settings);
  return SPVT_OK;
}

static spvt_status fold_within(spvt_module *m, void *settings) {
  assert_settings(settings);
  spvt_status status = spvt_run_pass(m, "fold");
  assert_settings(settings);
  return status;
}

static void callbacks_run_in_the_users_environment(spvt_module *m, FloatSettings *settings) {
  parse(m);
  spvt_observe_passes(m, observe, settings);
  spvt_register_pass(m, "mine", fold_within, settings);
  assert_int_equal(spvt_run_pass(m, "mine"), SPVT_OK);
  assert_folded(m);
}

static spvt_status round_upward(spvt_module *m, const char *pass, bool after, bool changed,
                                void *settings) {
  (void)m, (void)pass, (void)changed;
  if (after) return SPVT_OK;
  *(FloatSettings *)settings = apply((FloatSettings){.rounding = FE_UPWARD, .flags = FE_INVALID});
  return SPVT_OK;
}

static void a_callback_changes_only_the_users(spvt_module *m, FloatSettings *settings) {
  parse(m);
  spvt_observe_passes(m, round_upward, settings);
  spvt_run_pass(m, "fold");
  assert_folded(m);
}

static spvt_status give_up_upward(spvt_module *m, void *settings) {
  round_upward(m, "", false, false, settings);
  spvt_diagnose(m, SPVT_ERROR, (spvt_node){0}, "no");
  return SPVT_OK;
}

static void a_failed_callback_keeps_its_changes(spvt_module *m, FloatSettings *settings) {
  parse(m);
  spvt_register_pass(m, "mine", give_up_upward, settings);
  assert_int_equal(spvt_run_pass(m, "mine"), SPVT_BAD_INPUT);
}

#define SCENARIO(name)                                                                             \
  {                                                                                                \
#name, in_each_environment, NULL, NULL, &(Scenario *) {                                        \
      name                                                                                         \
    }                                                                                              \
  }

int main(void) {
  const struct CMUnitTest tests[] = {
      SCENARIO(text_keeps_its_numbers),
      SCENARIO(folding_rounds_to_nearest),
      SCENARIO(specializing_rounds_to_nearest),
      SCENARIO(constants_round_to_nearest),
      SCENARIO(a_diff_sees_denormals),
      SCENARIO(errors_restore_the_environment),
      SCENARIO(callbacks_run_in_the_users_environment),
      SCENARIO(a_callback_changes_only_the_users),
      SCENARIO(a_failed_callback_keeps_its_changes),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
