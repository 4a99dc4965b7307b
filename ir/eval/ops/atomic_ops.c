// Atomics. One invocation runs at a time, so each is a plain load and store.
#include "ir/eval/ops/handlers.h"

#include <spirv/unified1/GLSL.std.450.h>

// The operands before these are the pointer, the scope and the semantics.
enum { ATOMIC_VALUE = 3, ATOMIC_NEW_VALUE = 4, ATOMIC_COMPARATOR = 5 };

static Cell new_lane(Machine *vm, const CellFormat *format, Cell old, uint32_t lane) {
  uint32_t opcode = vm->step->opcode;
  bool has_value = vm->step->args.count > ATOMIC_VALUE;
  Cell value = has_value ? cells_lane(step_operand(vm, ATOMIC_VALUE), lane) : cell_of(1);
  switch (opcode) {
  case SpvOpAtomicLoad: return old;
  case SpvOpAtomicFlagClear: return cell_of(0);
  case SpvOpAtomicIIncrement:
  case SpvOpAtomicIAdd: return compute_core(vm, SpvOpIAdd, format, old, value);
  case SpvOpAtomicIDecrement:
  case SpvOpAtomicISub: return compute_core(vm, SpvOpISub, format, old, value);
  case SpvOpAtomicAnd: return compute_core(vm, SpvOpBitwiseAnd, format, old, value);
  case SpvOpAtomicOr: return compute_core(vm, SpvOpBitwiseOr, format, old, value);
  case SpvOpAtomicXor: return compute_core(vm, SpvOpBitwiseXor, format, old, value);
  case SpvOpAtomicFAddEXT: return compute_core(vm, SpvOpFAdd, format, old, value);
  case SpvOpAtomicSMin: return compute_glsl(vm, GLSLstd450SMin, format, old, value);
  case SpvOpAtomicUMin: return compute_glsl(vm, GLSLstd450UMin, format, old, value);
  case SpvOpAtomicSMax: return compute_glsl(vm, GLSLstd450SMax, format, old, value);
  case SpvOpAtomicUMax: return compute_glsl(vm, GLSLstd450UMax, format, old, value);
  case SpvOpAtomicFMinEXT: return compute_glsl(vm, GLSLstd450NMin, format, old, value);
  case SpvOpAtomicFMaxEXT: return compute_glsl(vm, GLSLstd450NMax, format, old, value);
  case SpvOpAtomicCompareExchange:
  case SpvOpAtomicCompareExchangeWeak:
    return select_cell(
        compute_core(vm, SpvOpIEqual, format, old, *step_operand(vm, ATOMIC_COMPARATOR).at),
        *step_operand(vm, ATOMIC_NEW_VALUE).at, old);
  default: return value;
  }
}

static const CellFormat *atomic_format(Machine *vm) {
  switch (vm->step->opcode) {
  case SpvOpAtomicStore: return step_operand(vm, ATOMIC_VALUE).format;
  case SpvOpAtomicFlagClear:
  case SpvOpAtomicFlagTestAndSet: return format_of_bytes(4);
  default: return step_result(vm).format;
  }
}

// One that changes nothing may be part of a wait for another invocation, which then gets its turn.
static void run_atomic(Machine *vm) {
  Cell pointer = step_scalar(vm, 0, KIND_POINTER);
  Cells result = step_result(vm), value = machine_scratch(vm, atomic_format(vm));
  bool has_changed = false;
  memory_load(vm, pointer, value);
  for (uint32_t lane = 0; lane < value.format->cells; lane++) {
    Cell old = value.at[lane];
    value.at[lane] = new_lane(vm, value.format, old, lane);
    has_changed |= value.at[lane].bits != old.bits;
    if (result.format->kind == KIND_BOOL) old.bits = old.bits != 0;
    if (lane < result.format->cells) result.at[lane] = old;
  }
  if (vm->step->opcode != SpvOpAtomicLoad) memory_store(vm, pointer, value);
  machine_note_effect(vm);
  if (!has_changed && result.format->cells) vm->invocation->state = INVOCATION_YIELDED;
}

StepHandler *atomic_handler(Machine *vm, Step *step) {
  (void)vm;
  return op_is(step->node, OP_ATOMIC) && !node_is_global(step->node) ? run_atomic : NULL;
}
