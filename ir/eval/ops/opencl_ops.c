// The instructions of OpenCL.std that load, store or choose the lanes of vectors.
#include "ir/eval/ops/handlers.h"

#include <spirv/unified1/OpenCL.std.h>

static bool is_of_halves(const Step *step) {
  return step->number != OpenCLstd_Vloadn && step->number != OpenCLstd_Vstoren;
}

// The operands from `first` on are an offset, counted in vectors, and a pointer to scalars.
static Cell lane_pointer(Machine *vm, uint32_t first, Cells vector, uint32_t lane) {
  uint32_t number = vm->step->number, count = vector.format->cells;
  require_types(vm, format_is_number(vector.format));
  bool is_aligned = number == OpenCLstd_Vloada_halfn || number == OpenCLstd_Vstorea_halfn ||
                    number == OpenCLstd_Vstorea_halfn_r;
  Cell offset = step_scalar(vm, first, KIND_INT),
       pointer = step_scalar(vm, first + 1, KIND_POINTER);
  machine_note_use(vm, INPUT_AS_INDEX, offset, 0);
  cell_inherit(&pointer, offset);
  uint64_t index = offset.bits * (is_aligned && count == 3 ? 4 : count) + lane;
  return pointer_plus(
      pointer, index * scalar_bytes(is_of_halves(vm->step) ? format_of_float(16) : vector.format));
}

static void run_vector_load(Machine *vm) {
  Cells result = step_result(vm);
  bool converts = is_of_halves(vm->step);
  for (uint32_t i = 0; i < result.format->cells; i++) {
    Cell *lane = &result.at[i];
    memory_load(vm, lane_pointer(vm, 0, result, i),
                (Cells){lane, converts ? format_of_float(16) : format_of_cell(result.format, i)});
    if (converts) *lane = float_cell(cell_number(*lane, 16), result.format->width, *lane);
  }
}

// The rounding mode is the instruction's only literal, and 0 is to nearest.
static Cell to_half(Machine *vm, Cell lane, uint32_t width) {
  ScalarOp op = {.opcode = SpvOpFConvert, .bits = {lane.bits}, .width = width, .result_width = 16};
  Rounding rounding = {.has_mode = true, .mode = (SpvFPRoundingMode)step_literal(vm, 0)};
  uint64_t bits = 0;
  evaluate_rounded(&op, rounding, &bits);
  return float_cell(cell_number(cell_of(bits), 16), 16, lane);
}

static void run_vector_store(Machine *vm) {
  Cells vector = step_operand(vm, 0);
  bool converts = is_of_halves(vm->step);
  for (uint32_t i = 0; i < vector.format->cells; i++) {
    Cell lane = converts ? to_half(vm, vector.at[i], vector.format->width) : vector.at[i];
    memory_store(vm, lane_pointer(vm, 1, vector, i),
                 (Cells){&lane, converts ? format_of_float(16) : format_of_cell(vector.format, i)});
  }
}

// The last operand numbers the lanes of those before it.
static void run_lane_shuffle(Machine *vm) {
  uint32_t sources = vm->step->number == OpenCLstd_Shuffle2 ? 2 : 1;
  Cells result = step_result(vm), mask = step_operand(vm, sources);
  uint32_t count = step_operand(vm, 0).format->cells;
  require_types(vm, count);
  for (uint32_t i = 0; i < result.format->cells; i++) {
    uint32_t index = (uint32_t)(cells_lane(mask, i).bits % (count * sources));
    result.at[i] = cells_lane(step_operand(vm, index / count), index % count);
    cell_inherit(&result.at[i], cells_lane(mask, i));
  }
}

// A scalar condition is any number but 0, and a lane of a vector is its highest bit.
static void run_lane_select(Machine *vm) {
  Cells result = step_result(vm), conditions = step_operand(vm, 2);
  require_types(vm, conditions.format->kind == KIND_INT);
  for (uint32_t i = 0; i < result.format->cells; i++) {
    Cell condition = cells_lane(conditions, i);
    if (conditions.format->depth) condition.bits >>= conditions.format->width - 1;
    result.at[i] = select_cell(condition, cells_lane(step_operand(vm, 1), i),
                               cells_lane(step_operand(vm, 0), i));
  }
}

static void run_prefetch(Machine *vm) {
  (void)vm;
}

StepHandler *opencl_handler(Machine *vm, Step *step) {
  (void)vm;
  switch (step_number_in(step, SPV_SET_OPENCL)) {
  case OpenCLstd_Vloadn:
  case OpenCLstd_Vload_half:
  case OpenCLstd_Vload_halfn:
  case OpenCLstd_Vloada_halfn: return run_vector_load;
  case OpenCLstd_Vstoren:
  case OpenCLstd_Vstore_half:
  case OpenCLstd_Vstore_half_r:
  case OpenCLstd_Vstore_halfn:
  case OpenCLstd_Vstore_halfn_r:
  case OpenCLstd_Vstorea_halfn:
  case OpenCLstd_Vstorea_halfn_r: return run_vector_store;
  case OpenCLstd_Shuffle:
  case OpenCLstd_Shuffle2: return run_lane_shuffle;
  case OpenCLstd_Select: return run_lane_select;
  case OpenCLstd_Prefetch: return run_prefetch;
  default: return NULL;
  }
}
