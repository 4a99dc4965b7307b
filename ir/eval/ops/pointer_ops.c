// Ops that make, compare and follow pointers. A pointer is an address, whatever its type says, so
// code may cast and move it in ways that no driver would take.
#include "ir/core/operands.h"
#include "ir/eval/ops/handlers.h"

static Value pointee_of(Machine *vm, uint32_t operand) {
  return type_pointee(vm->m, step_operand(vm, operand).format->type);
}

static void give(Machine *vm, CellKind kind, Cell cell) {
  Cells result = step_result(vm);
  require_types(vm, result.format->kind == kind && result.format->cells == 1);
  cell.bits = truncate_bits(cell.bits, result.format->width);
  *result.at = cell;
}

// ---- Loads, stores and copies ----

static bool has_volatile_operand(Machine *vm) {
  OperandReader reader;
  Operand operand;
  if (!vm->step->literals.count) return false;
  operands_begin(&reader, vm->m, node_inst(vm->step->node));
  while (operands_next(&reader, &operand)) {
    if (operand.kind == &spv_kind_MemoryAccess &&
        (operand.words.at[0] & SpvMemoryAccessVolatileMask))
      return true;
  }
  return false;
}

// Returns whether the access is volatile.
static bool note_access(Machine *vm, uint32_t pointer_flags) {
  bool is_volatile = (pointer_flags & CELL_VOLATILE) || has_volatile_operand(vm);
  if (is_volatile) machine_note_effect(vm);
  return is_volatile;
}

static void run_load(Machine *vm) {
  Cell pointer = step_scalar(vm, 0, KIND_POINTER);
  memory_load(vm, pointer, step_result(vm));
  if (note_access(vm, pointer.flags)) vm->invocation->state = INVOCATION_YIELDED;
}

static void run_store(Machine *vm) {
  Cell pointer = step_scalar(vm, 0, KIND_POINTER);
  memory_store(vm, pointer, step_operand(vm, 1));
  note_access(vm, pointer.flags);
}

void copy_bytes(Machine *vm, Cell to, Cell from, uint64_t size) {
  machine_spend(vm, MIN(size, MAX_TYPE_BYTES) / 4);
  uint32_t unit = (to.bits | from.bits | size) % GRANULE_BYTES ? 1 : GRANULE_BYTES;
  bool goes_down = to.bits > from.bits && to.bits - from.bits < size;
  Cells piece = {&(Cell){0}, format_of_bytes(unit)};
  for (uint64_t done = 0; done < size; done += unit) {
    uint64_t offset = goes_down ? size - unit - done : done;
    memory_load(vm, pointer_plus(from, offset), piece);
    memory_store(vm, pointer_plus(to, offset), piece);
  }
}

static void run_copy_memory(Machine *vm) {
  Cell to = step_scalar(vm, 0, KIND_POINTER), from = step_scalar(vm, 1, KIND_POINTER);
  Value type = pointee_of(vm, 1).id ? pointee_of(vm, 1) : pointee_of(vm, 0);
  const CellFormat *format = machine_format(vm, type);
  if (format->is_held) {
    Cells value = machine_scratch(vm, format);
    machine_spend(vm, format->cells / 16);
    memory_load(vm, from, value);
    memory_store(vm, to, value);
  } else {
    copy_bytes(vm, to, from, pointee_footprint(vm, from, type).size);
  }
  note_access(vm, to.flags | from.flags);
}

static void run_copy_memory_sized(Machine *vm) {
  Cell to = step_scalar(vm, 0, KIND_POINTER), from = step_scalar(vm, 1, KIND_POINTER);
  uint64_t size = machine_decide(vm, step_scalar(vm, 2, KIND_INT), "a copy whose size is");
  if (pointer_origin(vm, from) && size) pointer_resolve(vm, from, size);
  if (pointer_origin(vm, to) && size) pointer_resolve(vm, to, size);
  copy_bytes(vm, to, from, size);
  note_access(vm, to.flags | from.flags);
}

// Outside its lifetime a variable holds nothing. Only a mark on all of it is followed.
static void run_lifetime(Machine *vm) {
  Cell pointer = step_scalar(vm, 0, KIND_POINTER);
  Allocation *variable = pointer_origin(vm, pointer);
  if (!variable || variable->storage_class != SpvStorageClassFunction || variable->is_dead ||
      variable->resource.kind || pointer.bits != variable->address)
    return;
  uint64_t size = step_literal(vm, 0);
  if (!size)
    size = layout_footprint(&vm->layouts, pointee_layout(vm, pointer, pointee_of(vm, 0))).size;
  if (size >= variable->size && variable->fill == FILL_UNDEFINED) allocation_clear(vm, variable);
}

static void run_nothing(Machine *vm) {
  (void)vm;
}

// ---- Access chains ----

// A pointer on its way down a chain.
typedef struct {
  Cell pointer;
  LaidType laid;
} ChainEnd;

static int64_t take_index(Machine *vm, uint32_t operand, ChainEnd *end, uint32_t count) {
  Cell index = step_scalar(vm, operand, KIND_INT);
  machine_note_use(vm, INPUT_AS_INDEX, index, count);
  cell_inherit(&end->pointer, index);
  if (index.tag) end->pointer.flags |= CELL_DERIVED;
  return (int64_t)sign_extend(index.bits, step_operand(vm, operand).format->width);
}

static void move_by(ChainEnd *end, int64_t index, uint64_t stride) {
  bool may_wrap = index && stride > INT64_MAX / (index < 0 ? -(uint64_t)index : (uint64_t)index);
  if (may_wrap) end->pointer.flags |= CELL_STRAY;
  end->pointer.bits += (uint64_t)index * stride;
}

static void select_descriptor(Machine *vm, ChainEnd *end, const Allocation *array, int64_t index) {
  if (index < 0 || index > UINT32_MAX) end->pointer.flags |= CELL_STRAY;
  Cell element = pointer_to(descriptor_element(vm, array, (uint32_t)index, end->laid.type));
  end->pointer.bits = element.bits;
  end->pointer.tag = element.tag;
}

// With physical addresses an index may leave its array, as long as it stays in the allocation.
static void select_element(Machine *vm, ChainEnd *end, uint32_t operand, const CellFormat *format) {
  int64_t index = take_index(vm, operand, end, format->count);
  bool is_in_range = index >= 0 && (index < format->count || !format->count);
  if (!is_in_range && module_facts(vm->m)->has_logical_pointers) end->pointer.flags |= CELL_STRAY;
  const Allocation *origin = pointer_origin(vm, end->pointer);
  if (origin && origin->is_descriptor_array) {
    end->laid.type = type_member(vm->m, format->type, 0);
    select_descriptor(vm, end, origin, index);
    return;
  }
  LaidMember second;
  require_types(vm, layout_member(&vm->layouts, end->laid, 1, &second));
  move_by(end, index, second.offset);
  end->laid = second.laid;
}

static void select_field(Machine *vm, ChainEnd *end, uint64_t index, const CellFormat *format) {
  LaidMember field;
  require_types(vm, format->fields && layout_member(&vm->layouts, end->laid, index, &field));
  end->pointer.bits += field.offset;
  end->laid = field.laid;
  if (format->fields[index].is_volatile) end->pointer.flags |= CELL_VOLATILE;
}

static uint64_t pointer_stride(Machine *vm, uint32_t operand, LaidType pointee) {
  uint64_t stride = 1; // an untyped pointer that does not say otherwise counts in bytes
  Value type = step_operand(vm, operand).format->type;
  require_types(vm,
                layout_pointer_stride(&vm->layouts, type, pointee, &stride) || !pointee.type.id);
  return stride;
}

static void follow_chain(Machine *vm, bool is_untyped, bool has_element) {
  uint32_t next = is_untyped;
  ChainEnd end = {.pointer = step_scalar(vm, next, KIND_POINTER)};
  end.laid = pointee_layout(vm, end.pointer, is_untyped ? vm->step->args.at[0] : pointee_of(vm, 0));
  if (has_element) {
    uint64_t stride = pointer_stride(vm, next, end.laid);
    end.pointer.flags &= (uint8_t)~CELL_STRAY; // it may step back from the end of an array
    move_by(&end, take_index(vm, ++next, &end, 0), stride);
  }
  while (++next < vm->step->args.count) {
    const CellFormat *format = machine_format(vm, end.laid.type);
    if (format->element)
      select_element(vm, &end, next, format);
    else
      select_field(vm, &end, step_scalar(vm, next, KIND_INT).bits, format);
  }
  pointer_set_layout(vm, &end.pointer, end.laid);
  give(vm, KIND_POINTER, end.pointer);
}

// clang-format off
static void run_chain(Machine *vm) { follow_chain(vm, false, false); }
static void run_pointer_chain(Machine *vm) { follow_chain(vm, false, true); }
static void run_untyped_chain(Machine *vm) { follow_chain(vm, true, false); }
static void run_untyped_pointer_chain(Machine *vm) { follow_chain(vm, true, true); }
// clang-format on

static void run_array_length(Machine *vm) {
  bool is_untyped = vm->step->opcode == OP_UNTYPED_ARRAY_LENGTH;
  Cell block = step_scalar(vm, is_untyped, KIND_POINTER);
  LaidType laid = pointee_layout(vm, block, is_untyped ? vm->step->args.at[0] : pointee_of(vm, 0));
  LaidMember array;
  require_types(vm, layout_member(&vm->layouts, laid, step_literal(vm, 0), &array));
  uint64_t stride = layout_footprint(&vm->layouts, array.laid).stride;
  require_types(vm, stride);
  const Allocation *buffer = pointer_resolve(vm, block, 1);
  uint64_t start = block.bits - buffer->address + array.offset;
  give(vm, KIND_INT, cell_of(start < buffer->size ? (buffer->size - start) / stride : 0));
}

// ---- Casts and comparisons ----

// A cast ends what the types promised: the pointer may go anywhere in its allocation.
static void run_pointer_cast(Machine *vm) {
  Cell pointer = step_scalar(vm, 0, KIND_POINTER);
  if (!SAME(pointee_of(vm, 0), type_pointee(vm->m, step_result(vm).format->type))) {
    pointer.flags &= (uint8_t)~CELL_STRAY;
    pointer.matrix = 0;
  }
  give(vm, KIND_POINTER, pointer);
}

static uint32_t true_storage_class(Machine *vm, Cell pointer) {
  const Allocation *origin = pointer_origin(vm, pointer);
  return origin ? origin->storage_class : SpvStorageClassCrossWorkgroup;
}

static void run_checked_cast(Machine *vm) {
  Cell pointer = step_scalar(vm, 0, KIND_POINTER);
  bool fits = true_storage_class(vm, pointer) == step_literal(vm, 0);
  give(vm, KIND_POINTER, fits || pointer.undefined ? pointer : cell_of(0));
}

static void run_generic_semantics(Machine *vm) {
  uint32_t storage = true_storage_class(vm, step_scalar(vm, 0, KIND_POINTER));
  give(vm, KIND_INT,
       cell_of(storage == SpvStorageClassWorkgroup ? SpvMemorySemanticsWorkgroupMemoryMask
               : storage == SpvStorageClassCrossWorkgroup
                   ? SpvMemorySemanticsCrossWorkgroupMemoryMask
                   : 0));
}

static void run_to_integer(Machine *vm) {
  Cell pointer = step_scalar(vm, 0, KIND_POINTER), address = cell_of(pointer.bits);
  cell_inherit(&address, pointer);
  give(vm, KIND_INT, address);
}

static void run_from_integer(Machine *vm) {
  Cell address = step_scalar(vm, 0, KIND_INT);
  machine_note_use(vm, INPUT_AS_ADDRESS, address, 0);
  address.bits = truncate_bits(address.bits, step_result(vm).format->width);
  give(vm, KIND_POINTER, pointer_from_address(vm, address, step_result(vm).format->type));
}

static void run_pointer_comparison(Machine *vm) {
  Cell a = step_scalar(vm, 0, KIND_POINTER), b = step_scalar(vm, 1, KIND_POINTER);
  Cell result = cell_of((a.bits == b.bits) == (vm->step->opcode == SpvOpPtrEqual));
  bool subtracts = vm->step->opcode == SpvOpPtrDiff;
  if (subtracts) {
    uint64_t stride = pointer_stride(vm, 0, pointee_layout(vm, a, pointee_of(vm, 0)));
    if (!stride || (a.tag && b.tag && a.tag != b.tag))
      halt(vm, HALT_UNDEFINED, "the difference of two pointers that are not in one array");
    result.bits = (uint64_t)((int64_t)(a.bits - b.bits) / (int64_t)stride);
  }
  cell_inherit(&result, a);
  cell_inherit(&result, b);
  give(vm, subtracts ? KIND_INT : KIND_BOOL, result);
}

static void run_size_of(Machine *vm) {
  give(vm, KIND_INT, cell_of(pointee_footprint(vm, cell_of(0), pointee_of(vm, 0)).size));
}

StepHandler *pointer_handler(Machine *vm, Step *step) {
  (void)vm;
  bool is_code = !node_is_global(step->node); // a constant touches no memory
  switch (step->opcode) {
  case SpvOpVariable:
  case OP_UNTYPED_VARIABLE: return spv_is_variable(step->node->opcode) ? run_variable : NULL;
  case SpvOpLoad: return is_code ? run_load : NULL;
  case SpvOpStore: return is_code ? run_store : NULL;
  case SpvOpCopyMemory: return is_code ? run_copy_memory : NULL;
  case SpvOpCopyMemorySized: return is_code ? run_copy_memory_sized : NULL;
  case SpvOpLifetimeStart:
  case SpvOpLifetimeStop: return run_lifetime;
  case SpvOpMemoryBarrier: // one invocation runs at a time, so memory is always in order
    return is_code ? machine_note_effect : NULL;
  case OP_UNTYPED_PREFETCH: return run_nothing;
  case SpvOpAccessChain:
  case SpvOpInBoundsAccessChain: return run_chain;
  case SpvOpPtrAccessChain:
  case SpvOpInBoundsPtrAccessChain: return run_pointer_chain;
  case OP_UNTYPED_ACCESS_CHAIN:
  case OP_UNTYPED_IN_BOUNDS_ACCESS_CHAIN: return run_untyped_chain;
  case OP_UNTYPED_PTR_ACCESS_CHAIN:
  case OP_UNTYPED_IN_BOUNDS_PTR_ACCESS_CHAIN: return run_untyped_pointer_chain;
  case SpvOpArrayLength:
  case OP_UNTYPED_ARRAY_LENGTH: return is_code ? run_array_length : NULL;
  case SpvOpBitcast:
    if (step->result.format->kind != KIND_POINTER || !step->args.count) return NULL;
    return step->operands[0].format->kind == KIND_POINTER ? run_pointer_cast : NULL;
  case SpvOpPtrCastToGeneric:
  case SpvOpGenericCastToPtr: return run_pointer_cast;
  case SpvOpGenericCastToPtrExplicit: return run_checked_cast;
  case SpvOpGenericPtrMemSemantics: return run_generic_semantics;
  case SpvOpConvertPtrToU: return run_to_integer;
  case SpvOpConvertUToPtr: return run_from_integer;
  case SpvOpPtrEqual:
  case SpvOpPtrNotEqual:
  case SpvOpPtrDiff: return run_pointer_comparison;
  case SpvOpSizeOf: return run_size_of;
  default: return NULL;
  }
}
