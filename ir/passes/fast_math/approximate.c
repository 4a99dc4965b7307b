// Evaluates float ops on constants in doubles, and rounds once at the end. A result that is not
// finite, as where an op is undefined, is left to the device.
#include "ir/passes/fast_math/elementary.h"
#include "ir/passes/fast_math/fast_math.h"
#include "ir/passes/fold/rules.h"
#include "ir/support/float_bits.h"

#include <math.h>
#include <spirv/unified1/GLSL.std.450.h>

enum { MAX_SIDE = 4, MAX_FLOAT_OPERANDS = 3 };

// A scalar, a vector as one column, or a matrix.
typedef struct {
  uint32_t columns, rows;
  double at[MAX_SIDE][MAX_SIDE];
} Grid;

static bool grid_for(const Module *m, Value type, Grid *grid) {
  bool is_matrix = opcode_of(m, type) == SpvOpTypeMatrix;
  Shape shape;
  if (!type_shape(m, is_matrix ? type_member(m, type, 0) : type, &shape) ||
      shape.opcode != SpvOpTypeFloat)
    return false;
  *grid = (Grid){.columns = is_matrix ? type_member_count(m, type) : 1, .rows = shape.lanes};
  return grid->columns && grid->columns <= MAX_SIDE && grid->rows <= MAX_SIDE;
}

static bool read_grid(Module *m, Value constant, Grid *grid) {
  if (!is_constant(m, constant) || !grid_for(m, type_of(m, constant), grid)) return false;
  for (uint32_t c = 0; c < grid->columns; c++) {
    Value column = grid->columns > 1 ? constant_member(m, constant, c) : constant;
    for (uint32_t r = 0; r < grid->rows; r++) {
      Value scalar = grid->rows > 1 ? constant_member(m, column, r) : column;
      uint64_t bits;
      if (!const_get_scalar(m, scalar, &bits)) return false;
      grid->at[c][r] = float_decode(bits, type_width(m, type_of(m, scalar)));
      if (!isfinite(grid->at[c][r])) return false;
    }
  }
  return true;
}

static Value column_constant(Module *m, Value type, const double column[MAX_SIDE]) {
  uint64_t bits[MAX_LANES] = {0};
  uint32_t width = type_width(m, vector_element(m, type));
  for (uint32_t r = 0; r < MAX_SIDE; r++) {
    bits[r] = float_encode(column[r], width);
    if (!isfinite(float_decode(bits[r], width))) return NO_VALUE;
  }
  return constant_from_bits(m, type, bits);
}

static Value grid_constant(Module *m, Value type, const Grid *grid) {
  if (opcode_of(m, type) != SpvOpTypeMatrix) return column_constant(m, type, grid->at[0]);
  Value columns[MAX_SIDE];
  for (uint32_t c = 0; c < grid->columns; c++) {
    columns[c] = column_constant(m, type_member(m, type, 0), grid->at[c]);
    if (!columns[c].id) return NO_VALUE;
  }
  return const_composite(m, type, (Values){columns, grid->columns});
}

// ---- Lane by lane ----

static double exponential(double x) {
  return elementary_exp2(x / LN_2);
}

static double logarithm(double x) {
  return elementary_log2(x) * LN_2;
}

// The difference of two exponentials would lose a small x.
static double hyperbolic_sine(double x) {
  return fabs(x) < 1e-4 ? x + x * x * x / 6 : (exponential(x) - exponential(-x)) / 2;
}

static double hyperbolic_cosine(double x) {
  return (exponential(x) + exponential(-x)) / 2;
}

static double smooth_step(double low, double high, double x) {
  double t = MIN(MAX((x - low) / (high - low), 0), 1);
  return low < high ? t * t * (3 - 2 * t) : NAN;
}

static double lane_of_glsl(uint32_t number, double a, double b, double c) {
  switch (number) {
  case GLSLstd450Radians: return a * (PI / 180);
  case GLSLstd450Degrees: return a * (180 / PI);
  case GLSLstd450Sin: return elementary_sin(a);
  case GLSLstd450Cos: return elementary_cos(a);
  case GLSLstd450Tan: return elementary_sin(a) / elementary_cos(a);
  case GLSLstd450Asin: return elementary_atan2(a, sqrt(1 - a * a));
  case GLSLstd450Acos: return elementary_atan2(sqrt(1 - a * a), a);
  case GLSLstd450Atan: return elementary_atan2(a, 1);
  case GLSLstd450Atan2: return elementary_atan2(a, b);
  case GLSLstd450Sinh: return hyperbolic_sine(a);
  case GLSLstd450Cosh: return hyperbolic_cosine(a);
  case GLSLstd450Tanh: return hyperbolic_sine(a) / hyperbolic_cosine(a);
  case GLSLstd450Asinh:
    return fabs(a) < 1e-4 ? a : copysign(logarithm(fabs(a) + sqrt(a * a + 1)), a);
  case GLSLstd450Acosh: return logarithm(a + sqrt(a * a - 1));
  case GLSLstd450Atanh: return fabs(a) < 1e-4 ? a : logarithm((1 + a) / (1 - a)) / 2;
  case GLSLstd450Pow: return a == 0 && b > 0 ? 0 : elementary_exp2(b * elementary_log2(a));
  case GLSLstd450Exp: return exponential(a);
  case GLSLstd450Log: return logarithm(a);
  case GLSLstd450Exp2: return elementary_exp2(a);
  case GLSLstd450Log2: return elementary_log2(a);
  case GLSLstd450InverseSqrt: return 1 / sqrt(a);
  case GLSLstd450FMix: return a * (1 - c) + b * c;
  case GLSLstd450SmoothStep: return smooth_step(a, b, c);
  case GLSLstd450Fma: return a * b + c;
  default: return NAN;
  }
}

// ---- Whole vectors and matrices ----

static double dot(const double a[MAX_SIDE], const double b[MAX_SIDE]) {
  return a[0] * b[0] + a[1] * b[1] + a[2] * b[2] + a[3] * b[3];
}

// Row `r` of a matrix times a column.
static double row_times(const Grid *matrix, uint32_t r, const double column[MAX_SIDE]) {
  return dot(
      (const double[]){matrix->at[0][r], matrix->at[1][r], matrix->at[2][r], matrix->at[3][r]},
      column);
}

static double element_of_glsl(uint32_t number, const Grid x[MAX_FLOAT_OPERANDS], uint32_t r) {
  const double *a = x[0].at[0], *b = x[1].at[0];
  const double difference[] = {a[0] - b[0], a[1] - b[1], a[2] - b[2], a[3] - b[3]};
  switch (number) {
  case GLSLstd450Length: return sqrt(dot(a, a));
  case GLSLstd450Distance: return sqrt(dot(difference, difference));
  case GLSLstd450Normalize: return a[r] / sqrt(dot(a, a));
  case GLSLstd450Cross: return a[(r + 1) % 3] * b[(r + 2) % 3] - b[(r + 1) % 3] * a[(r + 2) % 3];
  case GLSLstd450Reflect: return a[r] - 2 * dot(a, b) * b[r];
  default: return lane_of_glsl(number, a[r], b[r], x[2].at[0][r]);
  }
}

static double element_of(const Node *op, const Grid x[MAX_FLOAT_OPERANDS], uint32_t c, uint32_t r) {
  double a = x[0].at[0][r], b = x[1].at[0][r];
  switch (op->opcode) {
  case SpvOpFRem: return fmod(a, b);
  case SpvOpFMod: return a - b * floor(a / b);
  case SpvOpDot: return dot(x[0].at[0], x[1].at[0]);
  case SpvOpVectorTimesMatrix: return dot(x[0].at[0], x[1].at[r]);
  case SpvOpMatrixTimesVector:
  case SpvOpMatrixTimesMatrix: return row_times(&x[0], r, x[1].at[c]);
  default: return op->ext_set == SPV_SET_GLSL ? element_of_glsl(node_literal(op, 0), x, r) : NAN;
  }
}

Value approximate(Module *m, const Node *op) {
  Values operands = op_operands(op);
  if (!operands.count || operands.count > MAX_FLOAT_OPERANDS || !is_constant(m, operands.at[0]))
    return NO_VALUE;
  Grid x[MAX_FLOAT_OPERANDS] = {0}, result;
  for (uint32_t i = 0; i < operands.count; i++) {
    if (!read_grid(m, operands.at[i], &x[i])) return NO_VALUE;
  }
  if (!grid_for(m, type_of(m, op->result), &result)) return NO_VALUE;
  for (uint32_t c = 0; c < result.columns; c++) {
    for (uint32_t r = 0; r < result.rows; r++) result.at[c][r] = element_of(op, x, c, r);
  }
  return grid_constant(m, type_of(m, op->result), &result);
}
