// Ops on whole vectors and matrices. Each is a row of scalar ops, rounded one by one, from the
// first lane to the last.
#include "ir/eval/ops/handlers.h"

#include <spirv/unified1/GLSL.std.450.h>
#include <spirv/unified1/OpenCL.std.h>

enum { MAX_GEOMETRY_LANES = 16, MAX_MATRIX_SIDE = 4 };

// ---- Scalars of the type of the step's result ----

static Cell apply(Machine *vm, uint32_t opcode, Cell a, Cell b) {
  return compute_core(vm, opcode, vm->step->result.format, a, b);
}

// clang-format off
static Cell add(Machine *vm, Cell a, Cell b) { return apply(vm, SpvOpFAdd, a, b); }
static Cell subtract(Machine *vm, Cell a, Cell b) { return apply(vm, SpvOpFSub, a, b); }
static Cell multiply(Machine *vm, Cell a, Cell b) { return apply(vm, SpvOpFMul, a, b); }
static Cell divide(Machine *vm, Cell a, Cell b) { return apply(vm, SpvOpFDiv, a, b); }
static Cell negate(Machine *vm, Cell a) { return apply(vm, SpvOpFNegate, a, a); }
// clang-format on

static Cell number(Machine *vm, double value) {
  return float_cell(value, vm->step->result.format->width, cell_of(0));
}

static Cell square_root(Machine *vm, Cell a) {
  return compute_glsl(vm, GLSLstd450Sqrt, vm->step->result.format, a, a);
}

static Cell is_negative(Machine *vm, Cell a) {
  return apply(vm, SpvOpFOrdLessThan, a, number(vm, 0));
}

// The cells of an operand that has this many floats.
static const Cell *floats(Machine *vm, uint32_t index, uint32_t count) {
  Cells operand = step_operand(vm, index);
  require_types(vm, operand.format->kind == KIND_FLOAT && operand.format->cells == count &&
                        step_result(vm).format->kind == KIND_FLOAT);
  return operand.at;
}

static uint32_t lanes_of_operand(Machine *vm) {
  uint32_t count = step_operand(vm, 0).format->cells;
  require_types(vm, count && count <= MAX_GEOMETRY_LANES);
  return count;
}

static Cell *result_cells(Machine *vm, uint32_t count) {
  require_types(vm, step_result(vm).format->cells == count);
  return step_result(vm).at;
}

// The lanes of `a` lie `stride` cells apart.
static Cell dot(Machine *vm, const Cell *a, uint32_t stride, const Cell *b, uint32_t count) {
  Cell sum = multiply(vm, a[0], b[0]);
  for (uint32_t i = 1; i < count; i++) sum = add(vm, sum, multiply(vm, a[i * stride], b[i]));
  return sum;
}

static Cell length(Machine *vm, const Cell *vector, uint32_t count) {
  if (count == 1)
    return compute_glsl(vm, GLSLstd450FAbs, vm->step->result.format, *vector, *vector);
  return square_root(vm, dot(vm, vector, 1, vector, count));
}

// ---- Vectors ----

static void run_dot(Machine *vm) {
  uint32_t count = lanes_of_operand(vm);
  *result_cells(vm, 1) = dot(vm, floats(vm, 0, count), 1, floats(vm, 1, count), count);
}

static void run_length(Machine *vm) {
  uint32_t count = lanes_of_operand(vm);
  *result_cells(vm, 1) = length(vm, floats(vm, 0, count), count);
}

static void run_distance(Machine *vm) {
  uint32_t count = lanes_of_operand(vm);
  const Cell *a = floats(vm, 0, count), *b = floats(vm, 1, count);
  Cell difference[MAX_GEOMETRY_LANES] = {0};
  for (uint32_t i = 0; i < count; i++) difference[i] = subtract(vm, a[i], b[i]);
  *result_cells(vm, 1) = length(vm, difference, count);
}

// OpenCL leaves a vector of zeros as it is.
static void run_normalize(Machine *vm) {
  uint32_t count = lanes_of_operand(vm);
  const Cell *vector = floats(vm, 0, count);
  Cell size = length(vm, vector, count), *result = result_cells(vm, count);
  if (vm->step->set == SPV_SET_OPENCL && !size.bits && !size.undefined) size = number(vm, 1);
  for (uint32_t i = 0; i < count; i++) result[i] = divide(vm, vector[i], size);
}

static void run_cross(Machine *vm) {
  uint32_t count = lanes_of_operand(vm);
  require_types(vm, count == 3 || count == 4);
  const Cell *a = floats(vm, 0, count), *b = floats(vm, 1, count);
  Cell *result = result_cells(vm, count);
  result[count - 1] = number(vm, 0);
  for (uint32_t i = 0; i < 3; i++) {
    uint32_t j = (i + 1) % 3, k = (i + 2) % 3;
    result[i] = subtract(vm, multiply(vm, a[j], b[k]), multiply(vm, b[j], a[k]));
  }
}

static void run_face_forward(Machine *vm) {
  uint32_t count = lanes_of_operand(vm);
  const Cell *normal = floats(vm, 0, count);
  Cell faces = is_negative(vm, dot(vm, floats(vm, 2, count), 1, floats(vm, 1, count), count));
  for (uint32_t i = 0; i < count; i++)
    result_cells(vm, count)[i] = select_cell(faces, normal[i], negate(vm, normal[i]));
}

static void run_reflect(Machine *vm) {
  uint32_t count = lanes_of_operand(vm);
  const Cell *ray = floats(vm, 0, count), *normal = floats(vm, 1, count);
  Cell twice = multiply(vm, number(vm, 2), dot(vm, normal, 1, ray, count));
  for (uint32_t i = 0; i < count; i++)
    result_cells(vm, count)[i] = subtract(vm, ray[i], multiply(vm, twice, normal[i]));
}

static void run_refract(Machine *vm) {
  uint32_t count = lanes_of_operand(vm);
  const Cell *ray = floats(vm, 0, count), *normal = floats(vm, 1, count);
  Cell given = *floats(vm, 2, 1), one = number(vm, 1), zero = number(vm, 0);
  Cell eta = float_cell(cell_number(given, step_operand(vm, 2).format->width),
                        step_result(vm).format->width, given);
  Cell cosine = dot(vm, normal, 1, ray, count);
  Cell sine_squared = subtract(vm, one, multiply(vm, cosine, cosine));
  Cell k = subtract(vm, one, multiply(vm, multiply(vm, eta, eta), sine_squared));
  Cell reflects = is_negative(vm, k);
  Cell along = add(vm, multiply(vm, eta, cosine), square_root(vm, select_cell(reflects, zero, k)));
  for (uint32_t i = 0; i < count; i++) {
    Cell bent = subtract(vm, multiply(vm, eta, ray[i]), multiply(vm, along, normal[i]));
    result_cells(vm, count)[i] = select_cell(reflects, zero, bent);
  }
}

// ---- Matrices ----

// Its cells are column after column.
typedef struct {
  const Cell *at;
  uint32_t rows, columns;
} CellMatrix;

// A vector counts as one column.
static CellMatrix matrix_operand(Machine *vm, uint32_t index) {
  const CellFormat *format = step_operand(vm, index).format;
  const Cell *cells = floats(vm, index, format->cells);
  uint32_t columns = format->depth == 2 ? format->count : 1;
  require_types(vm, columns <= MAX_GEOMETRY_LANES && format->cells / columns <= MAX_GEOMETRY_LANES);
  return (CellMatrix){cells, format->cells / columns, columns};
}

static CellMatrix as_row(CellMatrix vector) {
  return (CellMatrix){vector.at, 1, vector.rows * vector.columns};
}

static void run_product(Machine *vm) {
  CellMatrix left = matrix_operand(vm, 0), right = matrix_operand(vm, 1);
  if (vm->step->opcode == SpvOpVectorTimesMatrix) left = as_row(left);
  if (vm->step->opcode == SpvOpOuterProduct) right = as_row(right);
  require_types(vm, left.columns == right.rows);
  Cell *result = result_cells(vm, left.rows * right.columns);
  for (uint32_t column = 0; column < right.columns; column++) {
    for (uint32_t row = 0; row < left.rows; row++)
      *result++ = dot(vm, left.at + row, left.rows, right.at + column * right.rows, right.rows);
  }
}

static void run_transpose(Machine *vm) {
  CellMatrix matrix = matrix_operand(vm, 0);
  Cell *result = result_cells(vm, matrix.rows * matrix.columns);
  for (uint32_t row = 0; row < matrix.rows; row++) {
    for (uint32_t column = 0; column < matrix.columns; column++)
      *result++ = matrix.at[column * matrix.rows + row];
  }
}

static Cell determinant(Machine *vm, CellMatrix matrix);

static Cell cofactor(Machine *vm, CellMatrix matrix, uint32_t row, uint32_t column) {
  Cell rest[MAX_MATRIX_SIDE * MAX_MATRIX_SIDE] = {0}, *next = rest;
  for (uint32_t i = 0; i < matrix.rows * matrix.columns; i++) {
    if (i % matrix.rows != row && i / matrix.rows != column) *next++ = matrix.at[i];
  }
  Cell minor = determinant(vm, (CellMatrix){rest, matrix.rows - 1, matrix.columns - 1});
  return (row + column) % 2 ? negate(vm, minor) : minor;
}

static Cell determinant(Machine *vm, CellMatrix matrix) {
  if (matrix.rows == 1) return *matrix.at;
  Cell cofactors[MAX_MATRIX_SIDE] = {0};
  for (uint32_t row = 0; row < matrix.rows; row++) cofactors[row] = cofactor(vm, matrix, row, 0);
  return dot(vm, matrix.at, 1, cofactors, matrix.rows);
}

static CellMatrix square_operand(Machine *vm) {
  CellMatrix matrix = matrix_operand(vm, 0);
  require_types(vm, matrix.rows == matrix.columns && matrix.rows >= 2 &&
                        matrix.rows <= MAX_MATRIX_SIDE);
  return matrix;
}

static void run_determinant(Machine *vm) {
  *result_cells(vm, 1) = determinant(vm, square_operand(vm));
}

static void run_inverse(Machine *vm) {
  CellMatrix matrix = square_operand(vm);
  Cell whole = determinant(vm, matrix), *result = result_cells(vm, matrix.rows * matrix.rows);
  whole = select_cell(apply(vm, SpvOpFOrdEqual, whole, number(vm, 0)), cell_poison(), whole);
  for (uint32_t i = 0; i < matrix.rows * matrix.rows; i++)
    result[i] = divide(vm, cofactor(vm, matrix, i / matrix.rows, i % matrix.rows), whole);
}

StepHandler *geometry_handler(Machine *vm, Step *step) {
  (void)vm;
  switch (step_number_in(step, SPV_SET_GLSL)) {
  case GLSLstd450Length: return run_length;
  case GLSLstd450Distance: return run_distance;
  case GLSLstd450Normalize: return run_normalize;
  case GLSLstd450Cross: return run_cross;
  case GLSLstd450FaceForward: return run_face_forward;
  case GLSLstd450Reflect: return run_reflect;
  case GLSLstd450Refract: return run_refract;
  case GLSLstd450Determinant: return run_determinant;
  case GLSLstd450MatrixInverse: return run_inverse;
  default: break;
  }
  switch (step_number_in(step, SPV_SET_OPENCL)) {
  case OpenCLstd_Length:
  case OpenCLstd_Fast_length: return run_length;
  case OpenCLstd_Distance:
  case OpenCLstd_Fast_distance: return run_distance;
  case OpenCLstd_Normalize:
  case OpenCLstd_Fast_normalize: return run_normalize;
  case OpenCLstd_Cross: return run_cross;
  default: break;
  }
  switch (step->opcode) {
  case SpvOpDot: return run_dot;
  case SpvOpVectorTimesMatrix:
  case SpvOpMatrixTimesVector:
  case SpvOpMatrixTimesMatrix:
  case SpvOpOuterProduct: return run_product;
  case SpvOpTranspose: return run_transpose;
  default: return NULL;
  }
}
