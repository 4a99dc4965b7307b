// Ops that make values and move their cells: constants, composites, selects and casts.
#include "ir/core/constants.h"
#include "ir/eval/ops/handlers.h"

static void copy_cells(Machine *vm, Cells to, Cells from) {
  require_types(vm, to.format->cells == from.format->cells);
  copy_array(to.at, 0, from.at, to.format->cells, sizeof(Cell));
}

static void fill_result(Machine *vm, Cell cell) {
  Cells result = step_result(vm);
  for (uint32_t i = 0; i < result.format->cells; i++) result.at[i] = cell;
}

// ---- Constants ----

static void run_number(Machine *vm) {
  uint64_t bits = (uint64_t)step_literal(vm, 1) << 32 | step_literal(vm, 0);
  fill_result(vm, cell_of(truncate_bits(bits, step_result(vm).format->width)));
}

static void run_true(Machine *vm) {
  fill_result(vm, cell_of(1));
}

static void run_zero(Machine *vm) {
  fill_result(vm, cell_of(0));
}

static void run_poison(Machine *vm) {
  fill_result(vm, cell_poison());
}

static Cell undefined_lane(Machine *vm, uint32_t lane) {
  uint64_t salt = (uint64_t)vm->step->node->self.id << 32 | lane;
  return machine_undefined(vm, format_of_cell(step_result(vm).format, lane)->width, salt);
}

static void run_undef(Machine *vm) {
  Cells result = step_result(vm);
  for (uint32_t i = 0; i < result.format->cells; i++) result.at[i] = undefined_lane(vm, i);
}

static void run_function_pointer(Machine *vm) {
  fill_result(vm, cell_of(node_arg(vm->step->node, 0).id));
}

static void run_constant_sampler(Machine *vm) {
  Words literals = vm->step->literals;
  fill_result(vm, cell_of(hash_bytes(literals.at, literals.count * sizeof(uint32_t), 0)));
}

// ---- Composites ----

static void run_copy(Machine *vm) {
  copy_cells(vm, step_result(vm), step_operand(vm, 0));
}

// Whichever value a device picks, it keeps to it. Where two runs are compared, it stays open.
static void run_freeze(Machine *vm) {
  run_copy(vm);
  Cells result = step_result(vm);
  for (uint32_t i = 0; i < result.format->cells; i++) {
    result.at[i].flags &= (uint8_t)~CELL_POISON;
    if (vm->policy != UNDEFINED_SPREADS) result.at[i].undefined = 0;
  }
}

static void run_replicate(Machine *vm) {
  Cells result = step_result(vm);
  for (uint32_t i = 0; result.format->cells && i < result.format->count; i++)
    copy_cells(vm, cells_member(result, i), step_operand(vm, 0));
}

static void run_construct(Machine *vm) {
  Cells result = step_result(vm);
  if (vm->step->args.count == 1 && type_is(vm->m, result.format->type, OP_OPAQUE) &&
      step_operand(vm, 0).format->cells == 1) { // a cooperative matrix
    run_replicate(vm);
    return;
  }
  uint32_t filled = 0;
  for (uint32_t i = 0; i < vm->step->args.count; i++) {
    Cells part = step_operand(vm, i);
    require_types(vm, part.format->cells <= result.format->cells - filled);
    copy_array(result.at, filled, part.at, part.format->cells, sizeof(Cell));
    filled += part.format->cells;
  }
  require_types(vm, filled == result.format->cells);
}

static Cells member_at_path(Machine *vm, Cells composite) {
  FOR_EACH (const uint32_t, index, vm->step->literals) {
    if (*index >= composite.format->count && type_is(vm->m, composite.format->type, OP_OPAQUE))
      halt(vm, HALT_UNDEFINED, "out-of-bounds access: element %u of %u", *index,
           composite.format->count);
    require_types(vm, *index < composite.format->count);
    composite = cells_member(composite, *index);
  }
  return composite;
}

static void run_extract(Machine *vm) {
  copy_cells(vm, step_result(vm), member_at_path(vm, step_operand(vm, 0)));
}

static void run_insert(Machine *vm) {
  copy_cells(vm, step_result(vm), step_operand(vm, 1));
  copy_cells(vm, member_at_path(vm, step_result(vm)), step_operand(vm, 0));
}

static void run_shuffle(Machine *vm) {
  Cells result = step_result(vm), first = step_operand(vm, 0), second = step_operand(vm, 1);
  uint32_t split = first.format->cells;
  require_types(vm, vm->step->literals.count == result.format->cells);
  for (uint32_t i = 0; i < result.format->cells; i++) {
    uint32_t index = step_literal(vm, i);
    result.at[i] = index < split                          ? first.at[index]
                   : index - split < second.format->cells ? second.at[index - split]
                                                          : undefined_lane(vm, i);
  }
}

static uint32_t dynamic_lane(Machine *vm, uint32_t operand) {
  Cell index = step_scalar(vm, operand, KIND_INT);
  uint32_t count = step_operand(vm, 0).format->cells;
  machine_note_use(vm, INPUT_AS_INDEX, index, count);
  if (machine_decide(vm, index, "an index that is") >= count)
    halt(vm, HALT_UNDEFINED, "out-of-bounds access: lane %s of a vector of %u",
         cells_text(vm->m, step_operand(vm, operand), 1), count);
  return (uint32_t)index.bits;
}

static void run_extract_dynamic(Machine *vm) {
  require_types(vm, step_result(vm).format->cells == 1);
  fill_result(vm, step_operand(vm, 0).at[dynamic_lane(vm, 1)]);
}

static void run_insert_dynamic(Machine *vm) {
  run_copy(vm);
  step_result(vm).at[dynamic_lane(vm, 2)] = *step_operand(vm, 1).at;
}

static void run_select(Machine *vm) {
  Cells result = step_result(vm), condition = step_operand(vm, 0);
  Cells if_true = step_operand(vm, 1), if_false = step_operand(vm, 2);
  uint32_t count = result.format->cells;
  require_types(vm, condition.format->kind == KIND_BOOL && if_true.format->cells == count &&
                        if_false.format->cells == count);
  for (uint32_t i = 0; i < count; i++)
    result.at[i] = select_cell(cells_lane(condition, i), if_true.at[i], if_false.at[i]);
}

static void run_any_or_all(Machine *vm) {
  Cells vector = step_operand(vm, 0);
  uint32_t opcode = vm->step->opcode == SpvOpAny ? SpvOpLogicalOr : SpvOpLogicalAnd;
  Cell truth = *vector.at;
  for (uint32_t i = 1; i < vector.format->cells; i++)
    truth = compute_core(vm, opcode, vector.format, truth, vector.at[i]);
  fill_result(vm, truth);
}

// ---- Casts ----

static Cell cast_lane(Machine *vm, Cell cell, CellKind from, CellKind to) {
  if (from == KIND_INT && to == KIND_FLOAT) machine_note_use(vm, INPUT_AS_FLOAT, cell, 0);
  if (from == KIND_FLOAT && to != KIND_FLOAT) {
    machine_expose_bits(vm, &cell);
    cell.flags |= CELL_FLOAT;
  }
  return cell;
}

// Lanes of another width are regrouped, with the low bits in the first lane.
static void regroup_bytes(Machine *vm, Cells to, Cells from) {
  uint32_t to_width = to.format->width, from_width = from.format->width;
  require_types(vm, to_width % 8 == 0 && from_width % 8 == 0);
  fill_result(vm, cell_of(0));
  for (uint32_t at = 0; at < to_width * to.format->cells; at += 8) {
    Cell source = from.at[at / from_width], *lane = &to.at[at / to_width];
    machine_expose_bits(vm, &source);
    lane->bits |= (source.bits >> at % from_width & 0xFF) << at % to_width;
    lane->undefined |= (source.undefined >> at % from_width & 0xFF) << at % to_width;
    if (source.flags & CELL_POISON) cell_inherit(lane, source);
  }
}

static void run_bitcast(Machine *vm) {
  Cells to = step_result(vm), from = step_operand(vm, 0);
  CellKind to_kind = to.format->kind, from_kind = from.format->kind;
  require_types(vm,
                to_kind && from_kind &&
                    to.format->width * to.format->cells == from.format->width * from.format->cells);
  if (to.format->cells != from.format->cells) regroup_bytes(vm, to, from);
  for (uint32_t i = 0; to.format->cells == from.format->cells && i < to.format->cells; i++)
    to.at[i] = cast_lane(vm, from.at[i], from_kind, to_kind);
  if (from_kind == KIND_POINTER) to.at->tag = 0;
  if (to_kind != KIND_POINTER) return;
  machine_note_use(vm, INPUT_AS_ADDRESS, *from.at, 0);
  *to.at = pointer_from_address(vm, *to.at, to.format->type);
}

// ---- Images ----

// An image has its identity in the low word, and a sampled image has the sampler's above it.
static void run_sampled_image(Machine *vm) {
  Cell image = step_scalar(vm, 0, KIND_HANDLE), sampler = step_scalar(vm, 1, KIND_HANDLE);
  image.bits = (uint32_t)image.bits | sampler.bits << 32;
  cell_inherit(&image, sampler);
  fill_result(vm, image);
}

static void run_image(Machine *vm) {
  Cell image = step_scalar(vm, 0, KIND_HANDLE);
  image.bits = (uint32_t)image.bits;
  fill_result(vm, image);
}

StepHandler *composite_handler(Machine *vm, Step *step) {
  (void)vm;
  switch (step->opcode) {
  case SpvOpConstant:
  case SpvOpSpecConstant: return run_number;
  case SpvOpConstantTrue:
  case SpvOpSpecConstantTrue: return run_true;
  case SpvOpConstantFalse:
  case SpvOpSpecConstantFalse:
  case SpvOpConstantNull: return run_zero;
  case SpvOpUndef: return run_undef;
  case OP_POISON: return run_poison;
  case OP_FREEZE: return run_freeze;
  case SpvOpConstantFunctionPointerINTEL: return run_function_pointer;
  case SpvOpConstantSampler: return run_constant_sampler;
  case SpvOpCopyObject:
  case SpvOpCopyLogical:
  case SpvOpExpectKHR: return run_copy;
  case SpvOpConstantComposite:
  case SpvOpSpecConstantComposite:
  case SpvOpCompositeConstruct: return run_construct;
  case OP_CONSTANT_COMPOSITE_REPLICATE:
  case OP_SPEC_CONSTANT_COMPOSITE_REPLICATE:
  case OP_COMPOSITE_CONSTRUCT_REPLICATE: return run_replicate;
  case SpvOpCompositeExtract: return run_extract;
  case SpvOpCompositeInsert: return run_insert;
  case SpvOpVectorShuffle: return run_shuffle;
  case SpvOpVectorExtractDynamic: return run_extract_dynamic;
  case SpvOpVectorInsertDynamic: return run_insert_dynamic;
  case SpvOpSelect: return run_select;
  case SpvOpAny:
  case SpvOpAll: return run_any_or_all;
  case SpvOpBitcast: return run_bitcast;
  case SpvOpSampledImage: return run_sampled_image;
  case SpvOpImage: return run_image;
  default: return NULL;
  }
}
