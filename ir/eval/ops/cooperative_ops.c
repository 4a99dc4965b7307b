// Cooperative matrices. The invocations of a subgroup hold the elements of one in turn, row by row,
// so each has a share that other ops treat like a long vector.
#include "ir/eval/machine/control.h"
#include "ir/eval/ops/handlers.h"

// The Cooperative Matrix Operands, after one bit for each operand that is signed.
enum { SIGNED_RESULT = 1 << 3, SATURATING_ACCUMULATION = 1 << 4 };

typedef struct {
  const CellFormat *element;
  uint32_t rows, columns, size; // the last in cells, those of all the shares together
  uint32_t share_count;
  Cell *shares[MAX_SUBGROUP_SIZE];
  bool is_signed;
} SpreadMatrix;

enum { THE_RESULT = -1 };

static SpreadMatrix spread_matrix(Machine *vm, int operand) {
  uint32_t count = vm->launch.subgroup_size;
  if (vm->party.count != count)
    halt(vm, HALT_UNDEFINED, "only %u of a subgroup's %u invocations reach an op on its matrix",
         vm->party.count, count);
  SpreadMatrix matrix = {.share_count = count};
  Cells share = {NULL, &no_format};
  for (uint32_t i = 0; i < count; i++) {
    invocation_select(vm, vm->party.at[i]);
    share = operand == THE_RESULT ? step_result(vm) : step_operand(vm, (uint32_t)operand);
    matrix.shares[i] = share.at;
  }
  require_types(vm, format_is_number(share.format) &&
                        cooperative_sides(&vm->code.formats, share.format->type, &matrix.rows,
                                          &matrix.columns));
  matrix.element = share.format->element;
  matrix.size = count * share.format->cells;
  matrix.is_signed = matrix.element->is_signed;
  return matrix;
}

static Cell *spread_cell(const SpreadMatrix *matrix, uint32_t index) {
  return &matrix->shares[index % matrix->share_count][index / matrix->share_count];
}

// Where the elements do not divide evenly, the cells that are left over repeat the first ones.
static void fill_spare_cells(const SpreadMatrix *matrix) {
  uint32_t count = matrix->rows * matrix->columns;
  for (uint32_t i = count; i < matrix->size; i++)
    *spread_cell(matrix, i) = *spread_cell(matrix, i - count);
}

// ---- Loads and stores ----

typedef struct {
  Cell pointer;
  uint64_t row_stride, column_stride; // in bytes
} MatrixPlace;

// The operands from `first` on are the layout and the stride, which counts in pointees.
static MatrixPlace matrix_place(Machine *vm, uint32_t first, const CellFormat *element) {
  uint32_t opcode = vm->step->opcode;
  bool is_older = opcode != OP_COOPERATIVE_MATRIX_LOAD && opcode != OP_COOPERATIVE_MATRIX_STORE;
  Cell pointer = step_scalar(vm, 0, KIND_POINTER);
  Value pointee = type_pointee(vm->m, step_operand(vm, 0).format->type);
  uint64_t layout = step_operand(vm, first + is_older).at->bits, size = scalar_bytes(element);
  if (layout > 1) halt(vm, HALT_UNABLE, "the layout of this matrix is known only to a device");
  uint64_t stride = machine_decide(vm, step_scalar(vm, first + !is_older, KIND_INT), "a stride of");
  stride *= pointee.id ? pointee_footprint(vm, pointer, pointee).size : size;
  return layout ? (MatrixPlace){pointer, size, stride} : (MatrixPlace){pointer, stride, size};
}

static void access_matrix(Machine *vm, bool stores) {
  SpreadMatrix matrix = spread_matrix(vm, stores ? 1 : THE_RESULT);
  MatrixPlace place = matrix_place(vm, 1 + stores, matrix.element);
  machine_spend(vm, matrix.size);
  for (uint32_t i = 0; i < matrix.rows * matrix.columns; i++) {
    uint64_t row = i / matrix.columns, column = i % matrix.columns;
    Cell pointer =
        pointer_plus(place.pointer, row * place.row_stride + column * place.column_stride);
    (stores ? memory_store : memory_load)(vm, pointer,
                                          (Cells){spread_cell(&matrix, i), matrix.element});
  }
  if (!stores) fill_spare_cells(&matrix);
}

// clang-format off
static void run_matrix_load(Machine *vm) { access_matrix(vm, false); }
static void run_matrix_store(Machine *vm) { access_matrix(vm, true); }
// clang-format on

// ---- Products ----

// A sum of products in both kinds of number, of which the type picks one.
typedef struct {
  double real;
  uint64_t whole;
  Cell state; // how undefined it is
} MatrixTerm;

static MatrixTerm term_at(const SpreadMatrix *matrix, uint32_t row, uint32_t column) {
  Cell cell = *spread_cell(matrix, row * matrix->columns + column);
  uint32_t width = matrix->element->width;
  if (matrix->element->kind == KIND_FLOAT) return (MatrixTerm){cell_number(cell, width), 0, cell};
  return (MatrixTerm){0, matrix->is_signed ? sign_extend(cell.bits, width) : cell.bits, cell};
}

// A device may round more often. This rounds once, at the end.
static Cell product_element(const SpreadMatrix in[3], const SpreadMatrix *out, uint32_t index,
                            bool saturates) {
  uint32_t row = index / out->columns, column = index % out->columns, width = out->element->width;
  MatrixTerm addend = term_at(&in[2], row, column), sum = {0};
  cell_inherit(&sum.state, addend.state);
  for (uint32_t k = 0; k < in[0].columns; k++) {
    MatrixTerm a = term_at(&in[0], row, k), b = term_at(&in[1], k, column);
    sum.real += a.real * b.real;
    sum.whole += a.whole * b.whole;
    cell_inherit(&sum.state, a.state);
    cell_inherit(&sum.state, b.state);
  }
  if (out->element->kind == KIND_FLOAT) return float_cell(sum.real + addend.real, width, sum.state);
  sum.state.bits = saturates ? saturating_sum(sum.whole, addend.whole, width, out->is_signed)
                             : truncate_bits(sum.whole + addend.whole, width);
  return sum.state;
}

static void run_matrix_product(Machine *vm) {
  SpreadMatrix in[3], out = spread_matrix(vm, THE_RESULT);
  uint32_t flags = step_literal(vm, 0);
  // Without flags, the types say what is signed.
  bool has_flags = vm->step->opcode == OP_COOPERATIVE_MATRIX_MUL_ADD;
  for (int i = 0; i < 3; i++) {
    in[i] = spread_matrix(vm, i);
    if (has_flags) in[i].is_signed = flags >> i & 1;
    require_types(vm, in[i].element->kind == out.element->kind);
  }
  if (has_flags) out.is_signed = flags & SIGNED_RESULT;
  require_types(vm, in[0].rows == out.rows && in[0].columns == in[1].rows &&
                        in[1].columns == out.columns && in[2].rows == out.rows &&
                        in[2].columns == out.columns);
  machine_spend(vm, (uint64_t)out.size * in[0].columns / 2);
  for (uint32_t i = 0; i < out.rows * out.columns; i++)
    *spread_cell(&out, i) = product_element(in, &out, i, flags & SATURATING_ACCUMULATION);
  fill_spare_cells(&out);
}

static void run_matrix_length(Machine *vm) {
  const CellFormat *format = machine_format(vm, node_arg(vm->step->node, 0));
  require_types(vm, format->cells && step_result(vm).format->cells == 1);
  *step_result(vm).at = cell_of(format->cells);
}

static void wait_for_subgroup(Machine *vm) {
  invocation_wait(vm, false);
}

StepHandler *cooperative_handler(Machine *vm, Step *step) {
  (void)vm;
  switch (step->opcode) {
  case OP_COOPERATIVE_MATRIX_LENGTH:
  case SpvOpCooperativeMatrixLengthNV: return run_matrix_length;
  case OP_COOPERATIVE_MATRIX_LOAD:
  case SpvOpCooperativeMatrixLoadNV: step->run_together = run_matrix_load; break;
  case OP_COOPERATIVE_MATRIX_STORE:
  case SpvOpCooperativeMatrixStoreNV: step->run_together = run_matrix_store; break;
  case OP_COOPERATIVE_MATRIX_MUL_ADD:
  case SpvOpCooperativeMatrixMulAddNV: step->run_together = run_matrix_product; break;
  default: return NULL;
  }
  return node_is_global(step->node) ? NULL : wait_for_subgroup;
}
