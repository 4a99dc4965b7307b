// Ops that pack numbers into one or split one into several: Pack and Unpack, integer dot products,
// and the ops with two results, such as IAddCarry and Frexp.
#include "ir/eval/ops/handlers.h"
#include "ir/support/float_bits.h"

#include <math.h>
#include <spirv/unified1/GLSL.std.450.h>
#include <spirv/unified1/OpenCL.std.h>

// ---- Pack and Unpack ----

typedef enum { PACKED_SNORM, PACKED_UNORM, PACKED_HALF, PACKED_WORD } PackedKind;

static PackedKind packed_kind(uint32_t number) {
  switch (number) {
  case GLSLstd450PackSnorm4x8:
  case GLSLstd450PackSnorm2x16:
  case GLSLstd450UnpackSnorm4x8:
  case GLSLstd450UnpackSnorm2x16: return PACKED_SNORM;
  case GLSLstd450PackHalf2x16:
  case GLSLstd450UnpackHalf2x16: return PACKED_HALF;
  case GLSLstd450PackDouble2x32:
  case GLSLstd450UnpackDouble2x32: return PACKED_WORD;
  default: return PACKED_UNORM;
  }
}

static uint32_t field_width(Machine *vm, Cells packed, Cells lanes) {
  uint32_t count = lanes.format->cells, width = packed.format->width;
  require_types(vm, packed.format->cells == 1 && (count == 2 || count == 4) && width >= 32 &&
                        format_is_number(lanes.format));
  return width / count;
}

static double norm_scale(PackedKind kind, uint32_t width) {
  return (double)truncate_bits(UINT64_MAX, width - (kind == PACKED_SNORM));
}

static uint64_t pack_field(PackedKind kind, Cell lane, uint32_t lane_width, uint32_t width) {
  double number = cell_number(lane, lane_width), least = kind == PACKED_SNORM ? -1 : 0;
  if (kind == PACKED_WORD) return lane.bits;
  if (kind == PACKED_HALF) return float_encode(number, 16);
  number = number > 1 ? 1 : number > least ? number : least;
  return (uint64_t)(int64_t)round_to_even((float)(number * norm_scale(kind, width)));
}

static void run_pack(Machine *vm) {
  Cells lanes = step_operand(vm, 0), result = step_result(vm);
  uint32_t width = field_width(vm, result, lanes);
  Cell packed = {0};
  for (uint32_t i = 0; i < lanes.format->cells; i++) {
    Cell lane = lanes.at[i];
    machine_expose_bits(vm, &lane);
    uint64_t field = pack_field(packed_kind(vm->step->number), lane, lanes.format->width, width);
    packed.bits |= truncate_bits(field, width) << i * width;
    if (lane.undefined) packed.undefined |= truncate_bits(UINT64_MAX, width) << i * width;
    if (lane.flags & CELL_POISON) cell_inherit(&packed, lane);
  }
  *result.at = packed;
}

static Cell unpack_field(PackedKind kind, Cell field, uint32_t width, uint32_t lane_width) {
  if (kind == PACKED_WORD) return field;
  if (kind == PACKED_HALF) return float_cell(float_decode(field.bits, 16), lane_width, field);
  int64_t whole = (int64_t)(kind == PACKED_SNORM ? sign_extend(field.bits, width) : field.bits);
  return float_cell(MAX((double)whole / norm_scale(kind, width), -1), lane_width, field);
}

static Cell field_of(Cell packed, uint32_t index, uint32_t width) {
  return (Cell){truncate_bits(packed.bits >> index * width, width),
                truncate_bits(packed.undefined >> index * width, width),
                .flags = packed.flags & CELL_POISON};
}

static void run_unpack(Machine *vm) {
  Cells packed = step_operand(vm, 0), lanes = step_result(vm);
  uint32_t width = field_width(vm, packed, lanes);
  Cell whole = *packed.at;
  machine_expose_bits(vm, &whole);
  for (uint32_t i = 0; i < lanes.format->cells; i++)
    lanes.at[i] = unpack_field(packed_kind(vm->step->number), field_of(whole, i, width), width,
                               lanes.format->width);
}

// ---- Integer dot products ----

// A scalar operand holds four lanes of 8 bits.
static uint64_t dot_factor(Cells operand, uint32_t lane, bool is_signed, Cell *sum) {
  bool is_packed = operand.format->cells == 1;
  Cell factor = is_packed ? field_of(*operand.at, lane % 4, 8) : cells_lane(operand, lane);
  cell_inherit(sum, factor);
  return is_signed ? sign_extend(factor.bits, is_packed ? 8 : operand.format->width) : factor.bits;
}

uint64_t saturating_sum(uint64_t a, uint64_t b, uint32_t width, bool is_signed) {
  ScalarOp op = {.bits = {truncate_bits(a, width), truncate_bits(b, width)},
                 .width = width,
                 .result_width = width,
                 .opencl = is_signed ? OpenCLstd_SAdd_sat : OpenCLstd_UAdd_sat};
  uint64_t sum = 0;
  evaluate_opencl_integer(&op, &sum);
  return truncate_bits(sum, width);
}

static void run_integer_dot(Machine *vm) {
  uint32_t opcode = vm->step->opcode;
  Cells a = step_operand(vm, 0), b = step_operand(vm, 1), result = step_result(vm);
  require_types(vm, result.format->kind == KIND_INT && result.format->cells == 1);
  bool is_signed = opcode != SpvOpUDot && opcode != SpvOpUDotAccSat;
  bool is_second_signed = opcode == SpvOpSDot || opcode == SpvOpSDotAccSat;
  uint32_t width = result.format->width;
  Cell sum = {0};
  for (uint32_t i = 0; i < (a.format->cells == 1 ? 4 : a.format->cells); i++) {
    uint64_t factor = dot_factor(a, i, is_signed, &sum);
    sum.bits = truncate_bits(factor * dot_factor(b, i, is_second_signed, &sum) + sum.bits, width);
  }
  if (vm->step->args.count > 2) {
    Cell addend = step_scalar(vm, 2, KIND_INT);
    sum.bits = saturating_sum(sum.bits, addend.bits, width, is_signed);
    cell_inherit(&sum, addend);
  }
  *result.at = sum;
}

// ---- Two results ----

static void split_integer(Machine *vm, uint32_t lane, Cell *low, Cell *high) {
  const CellFormat *format = step_operand(vm, 0).format;
  Cell a = cells_lane(step_operand(vm, 0), lane), b = cells_lane(step_operand(vm, 1), lane);
  uint32_t opcode = vm->step->opcode;
  if (opcode == SpvOpIAddCarry) {
    *low = compute_core(vm, SpvOpIAdd, format, a, b);
    *high = cell_of(low->bits < a.bits);
  } else if (opcode == SpvOpISubBorrow) {
    *low = compute_core(vm, SpvOpISub, format, a, b);
    *high = cell_of(a.bits < b.bits);
  } else {
    *low = compute_core(vm, SpvOpIMul, format, a, b);
    uint64_t bits = multiply_high(a.bits, b.bits, format->width, opcode == SpvOpSMulExtended);
    *high = cell_of(truncate_bits(bits, format->width));
  }
  cell_inherit(high, *low);
}

// The seven lowest bits of the quotient that goes with remainder(x, y), and its sign.
static double low_quotient(double x, double y) {
  double part = isinf(128 * y) ? fabs(x) : fmod(fabs(x), 128 * fabs(y));
  double quotient = fmod(round((part - remainder(part, fabs(y))) / fabs(y)), 128);
  return isnan(quotient) ? 0 : !signbit(x) == !signbit(y) ? quotient : -quotient;
}

static double gamma_sign(double x) {
  return x == 0                   ? copysign(1, x)
         : x > 0 || isnan(x)      ? 1
         : x == floor(x)          ? 0
         : fmod(floor(x), 2) != 0 ? -1
                                  : 1;
}

static double split_number(const Step *step, double x, double y, double *second) {
  int exponent = 0;
  bool is_frexp = step_number_in(step, SPV_SET_OPENCL) == OpenCLstd_Frexp ||
                  step_number_in(step, SPV_SET_GLSL) == GLSLstd450Frexp ||
                  step_number_in(step, SPV_SET_GLSL) == GLSLstd450FrexpStruct;
  if (is_frexp) {
    double fraction = isfinite(x) ? frexp(x, &exponent) : x;
    *second = exponent;
    return fraction;
  }
  uint32_t width = step->operands[0].format->width;
  double below_one = float_decode(float_encode(1, width) - 1, width);
  switch (step_number_in(step, SPV_SET_OPENCL)) {
  case OpenCLstd_Sincos: *second = cos(x); return sin(x);
  case OpenCLstd_Lgamma_r: *second = gamma_sign(x); return lgamma(x);
  case OpenCLstd_Remquo: *second = low_quotient(x, y); return remainder(x, y);
  case OpenCLstd_Fract:
    *second = floor(x);
    return isinf(x) || x == 0 ? copysign(0, x) : MIN(below_one, x - floor(x));
  default: return modf(x, second);
  }
}

static void split_float(Machine *vm, uint32_t lane, Cell *first, Cells seconds) {
  uint32_t width = step_operand(vm, 0).format->width, second_width = seconds.format->width;
  Cell x = cells_lane(step_operand(vm, 0), lane), *second = &seconds.at[lane];
  Cell y = vm->step->args.count > 2 ? cells_lane(step_operand(vm, 1), lane) : x;
  double other = 0;
  double number = split_number(vm->step, cell_number(x, width), cell_number(y, width), &other);
  cell_inherit(&x, y);
  *first = float_cell(number, width, x);
  *second = float_cell(other, second_width, x);
  if (seconds.format->kind == KIND_FLOAT) return;
  second->bits =
      truncate_bits(fabs(other) < INT32_MAX ? (uint64_t)(int64_t)other : 0, second_width);
}

static void split_lanes(Machine *vm, Cells first, Cells second) {
  const CellFormat *operand = step_operand(vm, 0).format;
  bool is_float = spv_is_ext_inst(vm->step->opcode);
  require_types(vm, operand->kind == (is_float ? KIND_FLOAT : KIND_INT) &&
                        first.format->cells == operand->cells &&
                        second.format->cells == operand->cells && format_is_number(second.format));
  for (uint32_t lane = 0; lane < operand->cells; lane++) {
    if (is_float)
      split_float(vm, lane, &first.at[lane], second);
    else
      split_integer(vm, lane, &first.at[lane], &second.at[lane]);
  }
}

static void run_split_to_struct(Machine *vm) {
  Cells result = step_result(vm);
  require_types(vm, result.format->count == 2);
  split_lanes(vm, cells_member(result, 0), cells_member(result, 1));
}

// The second result is stored where the last operand points.
static void run_split_to_pointer(Machine *vm) {
  uint32_t last = vm->step->args.count - 1;
  Cell pointer = step_scalar(vm, last, KIND_POINTER);
  Value type = type_pointee(vm->m, step_operand(vm, last).format->type);
  Cells second = machine_scratch(vm, machine_format(vm, type));
  split_lanes(vm, step_result(vm), second);
  memory_store(vm, pointer, second);
}

StepHandler *packing_handler(Machine *vm, Step *step) {
  (void)vm;
  uint32_t glsl = step_number_in(step, SPV_SET_GLSL);
  if (glsl >= GLSLstd450PackSnorm4x8 && glsl <= GLSLstd450PackDouble2x32) return run_pack;
  if (glsl >= GLSLstd450UnpackSnorm2x16 && glsl <= GLSLstd450UnpackDouble2x32) return run_unpack;
  if (glsl == GLSLstd450ModfStruct || glsl == GLSLstd450FrexpStruct) return run_split_to_struct;
  if (step->set && op_may(step->node, OP_WRITES_POINTEES)) {
    uint32_t opencl = step_number_in(step, SPV_SET_OPENCL);
    if (glsl == GLSLstd450Modf || glsl == GLSLstd450Frexp || opencl <= OpenCLstd_Sincos)
      return run_split_to_pointer;
  }
  switch (step->opcode) {
  case SpvOpSDot:
  case SpvOpUDot:
  case SpvOpSUDot:
  case SpvOpSDotAccSat:
  case SpvOpUDotAccSat:
  case SpvOpSUDotAccSat: return run_integer_dot;
  case SpvOpIAddCarry:
  case SpvOpISubBorrow:
  case SpvOpUMulExtended:
  case SpvOpSMulExtended: return run_split_to_struct;
  default: return NULL;
  }
}
