// Evaluates the float functions of OpenCL.std. Unlike those of GLSL, they have a result for every
// operand. The half_ and native_ forms are computed like the full ones.
#include "ir/eval/scalars.h"
#include "ir/support/bits.h"
#include "ir/support/float_bits.h"

#include <math.h>
#include <spirv/unified1/OpenCL.std.h>

// ---- Of one operand ----

// The argument is reduced first, which is exact, so that whole numbers give zeros.
static double sin_pi(double x) {
  double turn = remainder(x, 2);
  if (turn == trunc(turn)) return copysign(0, x);
  return sin(PI * (fabs(turn) > 0.5 ? copysign(1, turn) - turn : turn));
}

static double cos_pi(double x) {
  return sin(PI * (0.5 - fabs(remainder(x, 2))));
}

// clang-format off
static double tan_pi(double x) { return sin_pi(x) / cos_pi(x); }
static double asin_pi(double x) { return asin(x) / PI; }
static double acos_pi(double x) { return acos(x) / PI; }
static double atan_pi(double x) { return atan(x) / PI; }
static double power_of_ten(double x) { return pow(10, x); }
static double reciprocal(double x) { return 1 / x; }
static double inverse_root(double x) { return 1 / sqrt(x); }
static double to_degrees(double x) { return x * (180 / PI); }
static double to_radians(double x) { return x * (PI / 180); }
static double sign_of(double x) { return isnan(x) ? 0 : x == 0 ? x : copysign(1, x); }

#define WITH_FAST_FORMS(Name, name, function) \
  [OpenCLstd_##Name] = function, [OpenCLstd_Half_##name] = function, \
  [OpenCLstd_Native_##name] = function

static double (*const unary_functions[])(double) = {
    [OpenCLstd_Acos] = acos, [OpenCLstd_Acosh] = acosh, [OpenCLstd_Acospi] = acos_pi,
    [OpenCLstd_Asin] = asin, [OpenCLstd_Asinh] = asinh, [OpenCLstd_Asinpi] = asin_pi,
    [OpenCLstd_Atan] = atan, [OpenCLstd_Atanh] = atanh, [OpenCLstd_Atanpi] = atan_pi,
    WITH_FAST_FORMS(Cos, cos, cos), [OpenCLstd_Cosh] = cosh, [OpenCLstd_Cospi] = cos_pi,
    WITH_FAST_FORMS(Sin, sin, sin), [OpenCLstd_Sinh] = sinh, [OpenCLstd_Sinpi] = sin_pi,
    WITH_FAST_FORMS(Tan, tan, tan), [OpenCLstd_Tanh] = tanh, [OpenCLstd_Tanpi] = tan_pi,
    WITH_FAST_FORMS(Exp, exp, exp), WITH_FAST_FORMS(Exp2, exp2, exp2),
    WITH_FAST_FORMS(Exp10, exp10, power_of_ten), [OpenCLstd_Expm1] = expm1,
    WITH_FAST_FORMS(Log, log, log), WITH_FAST_FORMS(Log2, log2, log2),
    WITH_FAST_FORMS(Log10, log10, log10), [OpenCLstd_Log1p] = log1p, [OpenCLstd_Logb] = logb,
    WITH_FAST_FORMS(Sqrt, sqrt, sqrt), WITH_FAST_FORMS(Rsqrt, rsqrt, inverse_root),
    [OpenCLstd_Cbrt] = cbrt, [OpenCLstd_Half_recip] = reciprocal,
    [OpenCLstd_Native_recip] = reciprocal, [OpenCLstd_Erf] = erf, [OpenCLstd_Erfc] = erfc,
    [OpenCLstd_Lgamma] = lgamma, [OpenCLstd_Tgamma] = tgamma,
    [OpenCLstd_Ceil] = ceil, [OpenCLstd_Floor] = floor, [OpenCLstd_Trunc] = trunc,
    [OpenCLstd_Round] = round_away, [OpenCLstd_Rint] = round_to_even,
    [OpenCLstd_Fabs] = fabs, [OpenCLstd_Sign] = sign_of,
    [OpenCLstd_Degrees] = to_degrees, [OpenCLstd_Radians] = to_radians,
};
// clang-format on

// ---- Of several ----

// Unlike fmin() and fmax(), these choose the same zero on every host.
static double least(double a, double b) {
  return isless(b, a) || isnan(a) ? b : a;
}

static double greatest(double a, double b) {
  return isless(a, b) || isnan(a) ? b : a;
}

static double by_magnitude(double a, double b, bool wants_greater) {
  if (islessgreater(fabs(a), fabs(b))) return (fabs(a) > fabs(b)) == wants_greater ? a : b;
  return wants_greater ? greatest(a, b) : least(a, b);
}

// exp2(y * log2(x)), with the special cases that this has.
static double power_of_positive(double x, double y) {
  return x < 0 || isnan(y * log2(x)) ? NAN : pow(fabs(x), y);
}

static double root(double x, double n) {
  bool is_odd = fmod(n, 2) != 0;
  if (n == 0 || (x < 0 && !is_odd)) return NAN;
  return copysign(pow(fabs(x), 1 / n), is_odd ? x : 1);
}

static double next_after(const ScalarOp *op, double from, double to) {
  if (!islessgreater(from, to)) return from == to ? to : NAN;
  if (from == 0) return copysign(float_decode(1, op->width), to);
  return float_decode(op->bits[0] + ((from < to) == (from > 0) ? 1 : UINT64_MAX), op->width);
}

static double smooth_step(double low, double high, double x) {
  double t = least(greatest((x - low) / (high - low), 0), 1);
  return t * t * (3 - 2 * t);
}

static bool compute_number(const ScalarOp *op, double a, double b, double c, double *number) {
  double n = (double)(int64_t)sign_extend(op->bits[1], op->second_width);
  switch (op->opencl) {
  case OpenCLstd_Atan2: *number = atan2(a, b); break;
  case OpenCLstd_Atan2pi: *number = atan2(a, b) / PI; break;
  case OpenCLstd_Fdim: *number = fdim(a, b); break;
  case OpenCLstd_Fma:
  case OpenCLstd_Mad: *number = fused_multiply_add(a, b, c, op->width); break;
  case OpenCLstd_Fmax:
  case OpenCLstd_FMax_common: *number = greatest(a, b); break;
  case OpenCLstd_Fmin:
  case OpenCLstd_FMin_common: *number = least(a, b); break;
  case OpenCLstd_Maxmag: *number = by_magnitude(a, b, true); break;
  case OpenCLstd_Minmag: *number = by_magnitude(a, b, false); break;
  case OpenCLstd_FClamp: *number = least(greatest(a, b), c); break;
  case OpenCLstd_Fmod: *number = fmod(a, b); break;
  case OpenCLstd_Remainder: *number = remainder(a, b); break;
  case OpenCLstd_Hypot: *number = hypot(a, b); break;
  case OpenCLstd_Ldexp: *number = scale_by_second_operand(op, a); break;
  case OpenCLstd_Nan: *number = NAN; break;
  case OpenCLstd_Nextafter: *number = next_after(op, a, b); break;
  case OpenCLstd_Pow: *number = pow(a, b); break;
  case OpenCLstd_Pown: *number = pow(a, n); break;
  case OpenCLstd_Powr:
  case OpenCLstd_Half_powr:
  case OpenCLstd_Native_powr: *number = power_of_positive(a, b); break;
  case OpenCLstd_Rootn: *number = root(a, n); break;
  case OpenCLstd_Half_divide:
  case OpenCLstd_Native_divide: *number = a / b; break;
  case OpenCLstd_Mix: *number = a + (b - a) * c; break;
  case OpenCLstd_Step: *number = isless(b, a) ? 0 : 1; break;
  case OpenCLstd_Smoothstep: *number = smooth_step(a, b, c); break;
  default: return false;
  }
  return true;
}

static uint64_t exponent_of(double x) {
  return (uint64_t)(int64_t)(x == 0 ? INT32_MIN : isfinite(x) ? ilogb(x) : INT32_MAX);
}

Outcome evaluate_opencl_float(const ScalarOp *op, uint64_t *result) {
  double a = float_decode(op->bits[0], op->width), b = float_decode(op->bits[1], op->width);
  double c = float_decode(op->bits[2], op->width), number;
  if (op->opencl < LENGTH(unary_functions) && unary_functions[op->opencl])
    return give_approximate(op, unary_functions[op->opencl](a), result);
  if (compute_number(op, a, b, c, &number)) return give_approximate(op, number, result);
  uint64_t sign = UINT64_C(1) << (op->width - 1);
  switch (op->opencl) {
  case OpenCLstd_Ilogb: *result = exponent_of(a); return OUTCOME_ONE_OF;
  case OpenCLstd_Copysign:
    *result = (op->bits[0] & ~sign) | (op->bits[1] & sign);
    return OUTCOME_ONE_OF;
  default: return OUTCOME_UNKNOWN;
  }
}
