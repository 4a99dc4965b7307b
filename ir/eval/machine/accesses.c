// Loads and stores whole values through pointers, and checks each access.
#include "ir/eval/machine/machine.h"

#include <inttypes.h>

// ---- Layouts ----

LaidType pointee_layout(const Machine *vm, Cell pointer, Value type) {
  LaidType laid = {.rules = vm->rules};
  if (pointer.matrix) laid = vm->memory.matrix_layouts.at[pointer.matrix - 1];
  laid.type = type;
  return laid;
}

void pointer_set_layout(Machine *vm, Cell *pointer, LaidType laid) {
  MachineMemory *memory = &vm->memory;
  pointer->matrix = 0;
  if (!laid.matrix_stride) return;
  uint32_t *number =
      pairmap_at(vm->m, &memory->matrix_index, laid.matrix_stride, laid.is_row_major);
  if (!*number) {
    if (memory->matrix_layouts.count == UINT16_MAX)
      halt(vm, HALT_UNABLE, "there are over %u different matrix strides", UINT16_MAX);
    PUSH(vm->m, memory->matrix_layouts, laid);
    *number = memory->matrix_layouts.count;
  }
  pointer->matrix = (uint16_t)*number;
}

Footprint pointee_footprint(Machine *vm, Cell pointer, Value type) {
  Footprint footprint = layout_footprint(&vm->layouts, pointee_layout(vm, pointer, type));
  if (footprint.flags & FOOTPRINT_UNKNOWN)
    halt(vm, HALT_UNABLE, "the interpreter cannot keep %s in memory", describe_value(vm->m, type));
  return footprint;
}

static void list_leaves(Machine *vm, const CellFormat *format, LaidMember place, Leaf **next) {
  if (format->cells && !format->depth) *(*next)++ = (Leaf){place.offset, format};
  for (uint32_t i = 0; format->cells && i < format->count; i++) {
    LaidMember member = {0};
    machine_spend(vm, 1);
    layout_member(&vm->layouts, place.laid, i, &member);
    member.offset += place.offset;
    list_leaves(vm, format->element ? format->element : format->fields[i].format, member, next);
  }
}

Leaves pointee_leaves(Machine *vm, Cell pointer, const CellFormat *format) {
  MachineMemory *memory = &vm->memory;
  uint32_t number = *pairmap_at(vm->m, &memory->leaf_index, format->type.id, pointer.matrix);
  if (number) return memory->leaves.at[number - 1];
  pointee_footprint(vm, pointer, format->type);
  Leaf *leaves = ARENA(vm->m, &vm->code.formats.arena, Leaf, format->cells), *next = leaves;
  list_leaves(vm, format, (LaidMember){pointee_layout(vm, pointer, format->type), 0}, &next);
  PUSH(vm->m, memory->leaves, (Leaves){leaves, format->cells});
  *pairmap_at(vm->m, &memory->leaf_index, format->type.id, pointer.matrix) = memory->leaves.count;
  return LAST(memory->leaves);
}

// ---- Checks ----

static _Noreturn void halt_out_of_bounds(Machine *vm, const Allocation *allocation, uint64_t offset,
                                         uint64_t size) {
  const char *name = allocation_name(vm->m, allocation);
  if (allocation->resource.kind && allocation->fill != FILL_HOST)
    halt(vm, HALT_MISUSE, "nothing is bound to %s", name);
  halt(vm, HALT_UNDEFINED,
       "out-of-bounds access: %" PRIu64 " bytes at offset %" PRId64 " of %s, which has %" PRIu64,
       size, (int64_t)offset, name, allocation->size);
}

Allocation *pointer_resolve(Machine *vm, Cell pointer, uint64_t size) {
  uint64_t address = machine_decide(vm, pointer, "an access through a pointer made from");
  Allocation *allocation = pointer_origin(vm, pointer);
  if (!allocation && !address) halt(vm, HALT_UNDEFINED, "an access through a null pointer");
  if (!allocation) allocation = vm->host->find_address(vm, address);
  if (!allocation)
    halt(vm, HALT_UNDEFINED, "out-of-bounds access: nothing is at the address 0x%" PRIx64, address);
  uint64_t offset = address - allocation->address;
  if (offset > allocation->size || size > allocation->size - offset)
    halt_out_of_bounds(vm, allocation, offset, size);
  if (pointer.flags & CELL_STRAY)
    halt(vm, HALT_UNDEFINED, "out-of-bounds access: an index into %s is out of range",
         allocation_name(vm->m, allocation));
  if (allocation->is_dead)
    halt(vm, HALT_UNDEFINED, "an access to %s after its function has returned",
         allocation_name(vm->m, allocation));
  return allocation;
}

// ---- Values ----

static void load_leaf(Machine *vm, Cell pointer, Leaf leaf, Cell *cell) {
  const Allocation *array = leaf.format->kind == KIND_HANDLE ? pointer_origin(vm, pointer) : NULL;
  if (array && array->is_descriptor_array)
    pointer = pointer_to(descriptor_element(vm, array, (uint32_t)(leaf.offset / sizeof cell->bits),
                                            leaf.format->type));
  else
    pointer.bits += leaf.offset;
  Allocation *allocation = pointer_resolve(vm, pointer, scalar_bytes(leaf.format));
  *cell = allocation_read(vm, allocation, (Leaf){pointer.bits - allocation->address, leaf.format});
  if (leaf.format->kind == KIND_POINTER) *cell = pointer_from_address(vm, *cell, leaf.format->type);
}

static void store_leaf(Machine *vm, Cell pointer, Leaf leaf, Cell cell) {
  pointer.bits += leaf.offset;
  Allocation *allocation = pointer_resolve(vm, pointer, scalar_bytes(leaf.format));
  if (allocation->resource.kind && vm->invocation && vm->invocation->is_helper) return;
  allocation_write(vm, allocation, (Leaf){pointer.bits - allocation->address, leaf.format}, cell);
}

static bool is_whole_scalar(const CellFormat *format) {
  return !format->depth && format->cells && !(format->width & (format->width - 1));
}

void memory_load(Machine *vm, Cell pointer, Cells value) {
  Leaves leaves = {&(Leaf){0, value.format}, value.format->cells};
  if (leaves.count && !is_whole_scalar(value.format))
    leaves = pointee_leaves(vm, pointer, value.format);
  for (uint32_t i = 0; i < leaves.count; i++) load_leaf(vm, pointer, leaves.at[i], &value.at[i]);
}

void memory_store(Machine *vm, Cell pointer, Cells value) {
  Leaves leaves = {&(Leaf){0, value.format}, value.format->cells};
  if (leaves.count && !is_whole_scalar(value.format))
    leaves = pointee_leaves(vm, pointer, value.format);
  for (uint32_t i = 0; i < leaves.count; i++) store_leaf(vm, pointer, leaves.at[i], value.at[i]);
}
