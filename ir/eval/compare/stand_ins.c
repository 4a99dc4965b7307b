// Stands in for what only a device can do: sampling, derivatives, ray traces, imports.
//
// The result of such an op is a fixed function of the seed, the op, and its operands, among which
// an image counts as its binding. So two modules get the same results just if they ask the same.
// The opcode table says whether the op is also an effect, and whether it writes through pointers.
#include "ir/eval/compare/trial.h"
#include "ir/eval/ops/handlers.h"

#include <math.h>

// ---- Fixed functions ----

// All that a result depends on.
typedef struct {
  uint64_t hash;
  double sum; // with a tolerance, floats go here, so that close operands give close results
  Cell state; // how undefined they are
} Blend;

static double fraction_of(uint64_t hash) {
  return ldexp((double)(hash >> 40), -24);
}

static void blend_cell(Machine *vm, Blend *blend, Cell cell, const CellFormat *format) {
  cell_inherit(&blend->state, cell);
  if (format->kind == KIND_POINTER) return;
  double number = format->kind == KIND_FLOAT ? cell_number(cell, format->width) : 0;
  bool is_smooth = format->kind == KIND_FLOAT && trial_of(vm)->inputs->has_tolerance;
  blend->hash = mix(blend->hash, isnan(number) ? UINT64_MAX : is_smooth ? 0 : cell.bits);
  if (is_smooth && !isnan(number))
    blend->sum +=
        (1 + fraction_of(blend->hash)) * (isinf(number) ? 1 : number / (4 + fabs(number)));
}

static void blend_value(Machine *vm, Blend *blend, Cells value, uint32_t count) {
  for (uint32_t i = 0; i < MIN(count, value.format->cells); i++)
    blend_cell(vm, blend, value.at[i], format_of_cell(value.format, i));
}

// A number from 0 to 1, which goes up and down with the sum.
static double blended_fraction(const Blend *blend, uint64_t hash) {
  double phase = fraction_of(hash) + blend->sum;
  return 2 * fabs(phase - floor(phase) - 0.5);
}

static uint64_t blended_integer(uint32_t opcode, double fraction) {
  switch (opcode) {
  case SpvOpImageQuerySize:
  case SpvOpImageQuerySizeLod: return 2 + (uint64_t)(fraction * 62);
  case SpvOpImageQueryLevels:
  case SpvOpImageQuerySamples: return 1 + (uint64_t)(fraction * 4);
  default: return (uint64_t)(fraction * fraction * 8);
  }
}

static Cell blended_cell(Machine *vm, const Blend *blend, const CellFormat *format, uint32_t lane) {
  uint64_t hash = mix(blend->hash, lane);
  double fraction = blended_fraction(blend, hash);
  Cell cell = {0};
  if (format->kind == KIND_FLOAT) // texels are often just 0 or 1
    cell.bits = float_encode(hash % 32 < 2 ? (double)(hash % 2) : fraction, format->width);
  else if (format->kind == KIND_BOOL)
    cell.bits = fraction < 0.5;
  else if (format->kind == KIND_INT)
    cell.bits = truncate_bits(blended_integer(vm->step->opcode, fraction), format->width);
  else
    cell.bits = format->kind == KIND_HANDLE ? hash : (1 + hash % 64) << 24;
  cell_inherit(&cell, blend->state);
  return cell;
}

static void fill_blended(Machine *vm, const Blend *blend, Cells value) {
  for (uint32_t i = 0; i < value.format->cells; i++)
    value.at[i] = blended_cell(vm, blend, format_of_cell(value.format, i), i);
}

// ---- Images ----

static const Node *image_type(const Machine *vm, Value type) {
  const Node *def = def_of(vm->m, type);
  if (def->opcode == SpvOpTypeSampledImage) def = def_of(vm->m, def->args[0]);
  return def->opcode == SpvOpTypeImage ? def : NULL;
}

// A coordinate may have more lanes than the op looks at.
static uint32_t coordinate_lanes(Machine *vm, const Node *image, bool is_texel) {
  enum { DIM = 0, ARRAYED = 2 };
  uint32_t dim = node_literal(image, DIM), opcode = vm->step->opcode;
  bool is_projective =
      opcode >= SpvOpImageSampleProjImplicitLod && opcode <= SpvOpImageSampleProjDrefExplicitLod;
  if (dim == SpvDimCube && is_texel) return 3; // the layer and the face are one number
  uint32_t count = dim == SpvDim1D || dim == SpvDimBuffer ? 1
                   : dim == SpvDim3D || dim == SpvDimCube ? 3
                                                          : 2;
  return count + (node_literal(image, ARRAYED) != 0) + is_projective;
}

// The operands are an image and a coordinate. `sample` is a sample or a level.
static Cell texel_pointer(Machine *vm, Cells image, Cell sample) {
  const Node *type = image_type(vm, image.format->type);
  Cells coordinate = step_operand(vm, 1);
  require_types(vm, type && image.format->cells == 1);
  ResourceKey key = {RESOURCE_TEXEL, {(uint32_t)image.at->bits, 0, 0, 0, (uint32_t)sample.bits}};
  Cell state = sample;
  cell_inherit(&state, *image.at);
  for (uint32_t i = 0; i < MIN(coordinate_lanes(vm, type, true), MIN(coordinate.format->cells, 3));
       i++) {
    key.numbers[1 + i] = (uint32_t)coordinate.at[i].bits;
    cell_inherit(&state, coordinate.at[i]);
  }
  Cell pointer = pointer_to(resource_allocation(vm, key, SpvStorageClassImage, NO_VALUE));
  cell_inherit(&pointer, state);
  return pointer;
}

// A storage image is memory, so that a read sees the writes before it.
static void access_texel(Machine *vm, Cells texel, bool writes) {
  static const CellFormat texel_place = {.kind = KIND_POINTER, .width = 64, .cells = 1};
  bool has_sample = step_literal(vm, 0) & (SpvImageOperandsLodMask | SpvImageOperandsSampleMask);
  Cell sample = has_sample ? *step_operand(vm, 2 + writes).at : cell_of(0);
  Cell pointer = texel_pointer(vm, step_operand(vm, 0), sample);
  require_types(vm, format_is_number(texel.format) && texel.format->cells <= TEXEL_LANES);
  for (uint32_t i = 0; i < texel.format->cells; i++) {
    Cells lane = {&texel.at[i], format_of_cell(texel.format, i)};
    (writes ? memory_store : memory_load)(vm, pointer_plus(pointer, i * TEXEL_LANE_BYTES), lane);
  }
  if (!writes || vm->invocation->is_helper) return;
  observe(trial_of(vm), vm->step);
  observe_value(trial_of(vm), (ResourceKey){RESOURCE_NONE, {1}}, (Cells){&pointer, &texel_place});
  observe_value(trial_of(vm), (ResourceKey){RESOURCE_NONE, {2}}, texel);
}

static void run_texel_pointer(Machine *vm) {
  step_scalar(vm, 0, KIND_POINTER);
  require_types(vm, step_result(vm).format->kind == KIND_POINTER);
  *step_result(vm).at =
      texel_pointer(vm, load_pointee(vm, step_operand(vm, 0)), *step_operand(vm, 2).at);
}

// ---- Any op ----

static Blend start_blend(Machine *vm) {
  const Step *step = vm->step;
  Blend blend = {.hash = mix(trial_of(vm)->inputs->current.weather, step_kind(vm, step))};
  bool is_image_op = step->args.count && image_type(vm, step->operands[0].format->type);
  FOR_EACH (const uint32_t, literal, step->literals) {
    bool has_constant_offset = is_image_op && (*literal & SpvImageOperandsConstOffsetMask);
    uint32_t offsets = SpvImageOperandsConstOffsetMask | SpvImageOperandsOffsetMask;
    blend.hash = mix(blend.hash, has_constant_offset ? *literal ^ offsets : *literal);
  }
  return blend;
}

static void blend_operands(Machine *vm, Blend *blend, bool with_pointees) {
  const Node *image =
      vm->step->args.count ? image_type(vm, vm->step->operands[0].format->type) : NULL;
  for (uint32_t i = 0; i < vm->step->args.count; i++) {
    Cells operand = step_operand(vm, i);
    if (with_pointees && operand.format->kind == KIND_POINTER) operand = load_pointee(vm, operand);
    blend_value(vm, blend, operand,
                image && i == 1 ? coordinate_lanes(vm, image, false) : UINT32_MAX);
  }
}

static void overwrite_pointee(Machine *vm, Blend blend, Cells pointer) {
  uint32_t storage = type_storage_class(vm->m, pointer.format->type);
  if (spv_storage_class(storage)->space == SPACE_READ_ONLY || !pointer.at->bits) return;
  const CellFormat *format = machine_format(vm, type_pointee(vm->m, pointer.format->type));
  if (!format->is_held) return;
  Cells value = machine_scratch(vm, format);
  machine_spend(vm, format->cells);
  fill_blended(vm, &blend, value);
  memory_store(vm, *pointer.at, value);
}

// The pointer to the variable of a storage class, which has this location unless that is null.
static bool find_variable(Machine *vm, uint32_t storage, const Cell *location, Cells *pointer) {
  FOR_EACH (const Step, step, vm->code.globals.steps) {
    Words own;
    if (!spv_is_variable(step->opcode) || node_literal(step->node, 0) != storage ||
        !idmap_get(vm->launch.reached, step->node->result.id))
      continue;
    *pointer = slot_cells(vm, step->result);
    if (!location || (value_decoration(vm->m, step->node->result, SpvDecorationLocation, &own) &&
                      own.at[0] == location->bits))
      return true;
  }
  return false;
}

// Some effects pass on a variable that is not among their operands.
static bool find_passed_variable(Machine *vm, Cells *pointer) {
  uint32_t count = vm->step->args.count;
  const Cell *last = count ? step_operand(vm, count - 1).at : NULL;
  switch (vm->step->opcode) {
  case SpvOpTraceNV:
  case SpvOpTraceMotionNV:
    return find_variable(vm, SpvStorageClassRayPayloadKHR, last, pointer) ||
           find_variable(vm, SpvStorageClassIncomingRayPayloadKHR, last, pointer);
  case SpvOpExecuteCallableNV:
    return find_variable(vm, SpvStorageClassCallableDataKHR, last, pointer) ||
           find_variable(vm, SpvStorageClassIncomingCallableDataKHR, last, pointer);
  case SpvOpReportIntersectionKHR:
    return find_variable(vm, SpvStorageClassHitAttributeKHR, NULL, pointer);
  default: return false;
  }
}

// The result of an effect depends on how many came before it. What its pointers point to has been
// observed, and may be partly undefined, so the result does not depend on that.
static Blend run_effect(Machine *vm) {
  Trial *trial = trial_of(vm);
  uint32_t opcode = vm->step->opcode;
  Blend blend = start_blend(vm);
  blend_operands(vm, &blend, false);
  if (vm->invocation->is_helper) return blend;
  observe_step(trial, true);
  blend.hash = mix(mix(blend.hash, vm->invocation->index), LAST(trial->observations).order);
  if (opcode == SpvOpEmitVertex || opcode == SpvOpEmitStreamVertex) observe_outputs(trial, true);
  Cells passed;
  if (!find_passed_variable(vm, &passed)) return blend;
  observe_value(trial, (ResourceKey){RESOURCE_NONE, {vm->step->args.count, 0, true}},
                load_pointee(vm, passed));
  if (opcode != SpvOpReportIntersectionKHR) overwrite_pointee(vm, blend, passed);
  return blend;
}

static void run_fixed_function(Machine *vm) {
  const Step *step = vm->step;
  bool is_effect = op_may(step->node, OP_WRITES_SHARED | OP_CALLS);
  Blend blend = is_effect ? run_effect(vm) : start_blend(vm);
  if (!is_effect) blend_operands(vm, &blend, step->opcode != SpvOpRayQueryInitializeKHR);
  fill_blended(vm, &blend, step_result(vm));
  if (!op_may(step->node, OP_WRITES_POINTEES | OP_CALLS) || step_is_printf(vm->m, step)) return;
  for (uint32_t i = 0; i < step->args.count; i++) {
    blend.hash = mix(blend.hash, i);
    if (step->operands[i].format->kind == KIND_POINTER)
      overwrite_pointee(vm, blend, step_operand(vm, i));
  }
}

// A derivative or an interpolation of a vector is that of each lane, however the lanes are grouped.
static void run_per_lane(Machine *vm) {
  Cells result = step_result(vm), first = step_operand(vm, 0);
  if (first.format->kind == KIND_POINTER) first = load_pointee(vm, first);
  require_types(vm, result.format->kind == KIND_FLOAT && first.format->kind == KIND_FLOAT);
  for (uint32_t lane = 0; lane < result.format->cells; lane++) {
    Blend blend = start_blend(vm);
    blend_cell(vm, &blend, cells_lane(first, lane), first.format);
    if (vm->step->args.count > 1) blend_value(vm, &blend, step_operand(vm, 1), UINT32_MAX);
    result.at[lane] = blended_cell(vm, &blend, result.format, 0);
  }
}

void run_stand_in(Machine *vm) {
  const Step *step = vm->step;
  bool has_image = step->args.count && image_type(vm, step->operands[0].format->type);
  if (node_is_global(step->node))
    halt(vm, HALT_UNABLE, "the interpreter cannot compute this constant");
  require_types(vm, !op_is(step->node, OP_LANEWISE)); // the machine knows all that are well-typed
  if (step->opcode == SpvOpImageRead)
    access_texel(vm, step_result(vm), false);
  else if (step->opcode == SpvOpImageWrite)
    access_texel(vm, step_operand(vm, 2), true);
  else if (step->opcode == SpvOpImageTexelPointer)
    run_texel_pointer(vm);
  else if (op_is(step->node, OP_DERIVATIVE) && !has_image)
    run_per_lane(vm);
  else
    run_fixed_function(vm);
}
