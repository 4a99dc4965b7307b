// The rules for cooperative matrices, and for the tensor layouts by which they are loaded.
#include "ir/verify/rules/validator.h"

// A cooperative matrix type has its component, scope, rows, columns and, in KHR's, a use.
enum { MATRIX_SCOPE = 1, MATRIX_ROWS = 2, MATRIX_COLUMNS = 3, MATRIX_USE = 4 };
enum { USE_A, USE_B, USE_ACCUMULATOR };
enum { MAX_TENSOR_DIMENSIONS = 5 };

void validate_matrix_type(Validator *v, const RuledOp *op) {
  const Node *component = def_of(v->m, operand_at(op, 0));
  if (is_encoded_float(v->m, component->result))
    need_capability(
        v, node_literal(component, 0) == 16 ? CAPABILITY_BFLOAT16_MATRIX : CAPABILITY_FLOAT8_MATRIX,
        format_text(v->m, "a cooperative matrix of %s", spell(v, component->result)));
  uint64_t scope = 0;
  if (v->is_whole && const_get_int(v->m, operand_at(op, 1), &scope) && scope != SpvScopeWorkgroup &&
      scope != SpvScopeSubgroup)
    (v->vulkan ? fault
               : caution)(v, "the scope of a cooperative matrix is Workgroup (2) or Subgroup (3)");
}

// ---- Arithmetic ----

static void expect_one_extent(Validator *v, Value a, uint32_t a_index, Value b, uint32_t b_index,
                              const char *what) {
  uint64_t first = 0, second = 0;
  if (const_get_int(v->m, node_arg(def_of(v->m, a), a_index), &first) &&
      const_get_int(v->m, node_arg(def_of(v->m, b), b_index), &second) && first != second)
    fault(v, "%s and %s do not agree in %s", spell(v, a), spell(v, b), what);
}

static void expect_use(Validator *v, Value type, uint64_t wanted, Complaint *complain) {
  static const char *const names[] = {"MatrixA (0)", "MatrixB (1)", "MatrixAccumulator (2)"};
  uint64_t use = 0;
  if (const_get_int(v->m, node_arg(def_of(v->m, type), MATRIX_USE), &use) && use != wanted)
    complain(v, "the use of %s must be %s here", spell(v, type), names[wanted]);
}

// An M x K matrix times a K x N one, plus an M x N one.
void validate_matrix_product(Validator *v, const RuledOp *op) {
  Value a = operand_type(v, op, 0), b = operand_type(v, op, 1);
  const Value sums[] = {operand_type(v, op, 2), op->type};
  expect_use(v, a, USE_A, fault);
  expect_use(v, b, USE_B, fault);
  expect_one_extent(v, a, MATRIX_COLUMNS, b, MATRIX_ROWS, "K");
  expect_one_extent(v, a, MATRIX_SCOPE, b, MATRIX_SCOPE, "scope");
  for (size_t i = 0; i < LENGTH(sums); i++) {
    expect_use(v, sums[i], USE_ACCUMULATOR, i ? caution : fault);
    expect_one_extent(v, a, MATRIX_ROWS, sums[i], MATRIX_ROWS, "M");
    expect_one_extent(v, b, MATRIX_COLUMNS, sums[i], MATRIX_COLUMNS, "N");
    expect_one_extent(v, a, MATRIX_SCOPE, sums[i], MATRIX_SCOPE, "scope");
  }
}

static bool works_on_matrices(const RuledOp *op) {
  switch (op->opcode) {
  case 0: // an extended instruction
  case SpvOpFRem:
  case SpvOpFMod:
  case SpvOpSRem:
  case SpvOpSMod:
  case SpvOpUMod: return false;
  default: return op->opcode < SpvOpShiftRightLogical || op->opcode > SpvOpBitCount;
  }
}

static bool is_conversion(const RuledOp *op) {
  return op->opcode >= SpvOpConvertFToU && op->opcode <= SpvOpFConvert;
}

// For any op that gives a cooperative matrix. A signature takes one like a vector of any length.
void validate_matrix_elements(Validator *v, const RuledOp *op) {
  if (!(op->entry->properties & OP_LANEWISE) && op->opcode != SpvOpBitcast) return;
  if (!works_on_matrices(op)) fault(v, "there is no %s of cooperative matrices", op->entry->name);
  FOR_EACH (const Value, operand, op->operands) {
    Value type = type_of(v->m, *operand);
    if (!is_cooperative_matrix(v->m, type)) continue;
    expect_one_extent(v, type, MATRIX_SCOPE, op->type, MATRIX_SCOPE, "scope");
    expect_one_extent(v, type, MATRIX_ROWS, op->type, MATRIX_ROWS, "rows");
    expect_one_extent(v, type, MATRIX_COLUMNS, op->type, MATRIX_COLUMNS, "columns");
    if (!is_conversion(op) || !has_capability(v, CAPABILITY_MATRIX_CONVERSIONS))
      expect_one_extent(v, type, MATRIX_USE, op->type, MATRIX_USE, "use");
  }
}

// ---- Ops that call a function for each element ----

static Values parameters_of(const Validator *v, Value function) {
  return region_inputs(first_region(v->m, def_of(v->m, function)));
}

// The function gives an element, and takes `count` parameters. Returns whether that is so.
static bool expect_element_function(Validator *v, const RuledOp *op, Value function,
                                    uint32_t count) {
  expect_type(v, format_text(v->m, "what %s returns", spell(v, function)), type_of(v->m, function),
              lane_type(v->m, op->type));
  if (parameters_of(v, function).count != count)
    fault(v, "%s must take %u parameters for %s, not %u", spell(v, function), count,
          op->entry->name, parameters_of(v, function).count);
  return !v->is_faulted;
}

static void expect_element_parameter(Validator *v, const RuledOp *op, Value parameter) {
  expect_type(v, "a parameter that takes an element", type_of(v->m, parameter),
              lane_type(v->m, op->type));
}

// True too where a specialization constant decides.
static bool is_halved(const Module *m, Value whole, Value half, uint32_t index) {
  uint64_t before = 0, after = 0;
  return !const_get_int(m, def_of(m, whole)->args[index], &before) ||
         !const_get_int(m, def_of(m, half)->args[index], &after) || before == 2 * after;
}

void validate_matrix_reduction(Validator *v, const RuledOp *op) {
  enum { BY_ROW = 1, BY_COLUMN = 2, BY_SQUARES = 4 };
  Value matrix = operand_type(v, op, 0), function = operand_at(op, 1);
  expect_use(v, matrix, USE_ACCUMULATOR, fault);
  expect_use(v, op->type, USE_ACCUMULATOR, fault);
  expect_one_extent(v, matrix, MATRIX_SCOPE, op->type, MATRIX_SCOPE, "scope");
  if (literal_at(op, 0) == BY_ROW)
    expect_one_extent(v, matrix, MATRIX_ROWS, op->type, MATRIX_ROWS, "rows");
  if (literal_at(op, 0) == BY_COLUMN)
    expect_one_extent(v, matrix, MATRIX_COLUMNS, op->type, MATRIX_COLUMNS, "columns");
  if (literal_at(op, 0) == BY_SQUARES && !(is_halved(v->m, matrix, op->type, MATRIX_ROWS) &&
                                           is_halved(v->m, matrix, op->type, MATRIX_COLUMNS)))
    fault(v, "%s must have half the rows and columns of %s", spell(v, op->type), spell(v, matrix));
  if (!expect_element_function(v, op, function, 2)) return;
  FOR_EACH (const Value, parameter, parameters_of(v, function))
    expect_element_parameter(v, op, *parameter);
}

// The function takes a row, a column, an element, and then the op's further operands.
void validate_per_element(Validator *v, const RuledOp *op) {
  Module *m = v->m;
  Value function = operand_at(op, 1);
  if (!expect_element_function(v, op, function, op->operands.count + 1)) return;
  Values parameters = parameters_of(v, function);
  for (uint32_t i = 0; i < 2; i++) {
    Value type = type_of(m, parameters.at[i]);
    if (opcode_of(m, type) != SpvOpTypeInt || type_width(m, type) != 32)
      fault_type(v, "a parameter that takes a row or a column", "i32 or u32", type);
  }
  expect_element_parameter(v, op, parameters.at[2]);
}

// ---- Tensor layouts and views ----

void validate_tensor_type(Validator *v, const RuledOp *op) {
  uint64_t dimensions = 0;
  if (const_get_int(v->m, operand_at(op, 0), &dimensions) &&
      (!dimensions || dimensions > MAX_TENSOR_DIMENSIONS))
    fault(v, "a tensor has from 1 to %d dimensions", MAX_TENSOR_DIMENSIONS);
}

static void expect_per_dimension(Validator *v, const RuledOp *op, uint32_t each) {
  uint64_t dimensions = 0;
  if (const_get_int(v->m, def_of(v->m, op->type)->args[0], &dimensions) &&
      op->operands.count - 1 != dimensions * each)
    fault(v, "%s takes %u numbers for %s, not %u", op->entry->name, (uint32_t)dimensions * each,
          spell(v, op->type), op->operands.count - 1);
}

void validate_tensor_sizes(Validator *v, const RuledOp *op) {
  expect_per_dimension(v, op, 1);
}

// An offset and a span for each dimension.
void validate_tensor_slice(Validator *v, const RuledOp *op) {
  expect_per_dimension(v, op, 2);
}
