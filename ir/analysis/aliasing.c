#include "ir/analysis/aliasing.h"

#include "ir/analysis/facts.h"
#include "ir/core/attrs.h"
#include "ir/core/constants.h"
#include "ir/core/edit.h"

Value pointer_root(const Module *m, Value pointer) {
  for (int step = 0; step < MAX_POINTER_STEPS; step++) {
    pointer = value_resolve(m, pointer);
    const Node *def = def_of(m, pointer);
    if (!is_access_chain(def) && def->opcode != SpvOpCopyObject) break;
    pointer = def->args[0];
  }
  return value_resolve(m, pointer);
}

Value chain_parent_type(const Module *m, const Node *chain) {
  Value type = type_pointee(m, type_of(m, chain->args[0]));
  for (uint32_t i = 1; i + 1 < chain->arg_count; i++) {
    uint64_t index = 0;
    if (!const_get_int(m, chain->args[i], &index)) index = 0;
    type = type_member(m, type, (uint32_t)index);
  }
  return type;
}

bool is_declared_volatile(Module *m, Value declaration) {
  if (value_is_global(m, declaration))
    return has_trait(m, declaration, TRAIT_VOLATILE | TRAIT_UNKNOWN);
  return value_is_decorated(m, declaration, DECORATION_VOLATILE | DECORATION_UNKNOWN);
}

// The pointer that an op casts or offsets, or none. Unlike a root, it may not hold the result.
static Value pointer_source(const Module *m, const Node *op) {
  bool is_untyped_chain = op->arg_count > 1 && value_is_type(m, op->args[0]);
  Value source = node_arg(op, is_untyped_chain);
  return op_is_pure(op) && op->opcode != SpvOpSelect && type_is_pointer(m, type_of(m, source))
             ? source
             : NO_VALUE;
}

bool pointer_is_volatile(Module *m, Value pointer) {
  Value root = pointer;
  for (int step = 0; pointer.id && step < MAX_POINTER_STEPS; step++) {
    root = pointer_root(m, pointer);
    if (is_declared_volatile(m, root)) return true;
    if (spv_is_variable(opcode_of(m, root))) return false;
    pointer = pointer_source(m, def_of(m, root));
  }
  return module_facts(m)->has_volatile &&
         type_storage_class(m, type_of(m, root)) != SpvStorageClassFunction;
}

bool access_is_plain(Module *m, const Node *access) {
  const uint32_t hints = SpvMemoryAccessAlignedMask | SpvMemoryAccessNontemporalMask;
  return !(node_literal(access, 0) & ~hints) && !pointer_is_volatile(m, access->args[0]);
}

static bool buffer_is_read_only(Module *m, Value pointer, uint32_t storage) {
  Value root = pointer_root(m, pointer);
  if (opcode_of(m, root) != SpvOpVariable) return false;
  if (storage == SpvStorageClassUniform && has_trait(m, root, TRAIT_BLOCK)) return true;
  // NonWritable speaks of one binding. The host may bind the same buffer again, for writing.
  return has_trait(m, root, TRAIT_NON_WRITABLE) &&
         (has_trait(m, root, TRAIT_RESTRICT) || !module_facts(m)->has_writable_buffers);
}

Space pointer_space(Module *m, Value pointer) {
  uint32_t storage = type_storage_class(m, type_of(m, pointer));
  bool is_binding = storage == SpvStorageClassUniform || storage == SpvStorageClassStorageBuffer;
  if (is_binding && buffer_is_read_only(m, pointer, storage)) return SPACE_READ_ONLY;
  return spv_storage_class(storage)->space;
}

bool pointer_is_read_only(Module *m, Value pointer) {
  return pointer_space(m, pointer) == SPACE_READ_ONLY;
}

MemoryUse op_memory(Module *m, const Node *op) {
  uint32_t effects = op->effects, pointees = 0;
  if (effects & OP_CALLS) return (MemoryUse){WRITABLE_SPACES, WRITABLE_SPACES};
  for (uint32_t i = 0; i < op->arg_count && op_may(op, OP_READS_POINTEES | OP_WRITES_POINTEES);
       i++) {
    if (!type_is_pointer(m, type_of(m, op->args[i]))) continue;
    Space space = pointer_space(m, op->args[i]);
    pointees |= space == SPACE_UNKNOWN ? WRITABLE_SPACES : 1U << space & WRITABLE_SPACES;
    if (pointer_is_volatile(m, op->args[i])) effects |= OP_READS_SHARED | OP_WRITES_SHARED;
  }
  // With physical addressing, a pointer to the invocation's own memory can be kept anywhere.
  uint32_t shared =
      module_facts(m)->has_logical_pointers ? WRITABLE_SPACES & ~OWN_SPACES : WRITABLE_SPACES;
  return (MemoryUse){
      (effects & OP_READS_POINTEES ? pointees : 0) | (effects & OP_READS_SHARED ? shared : 0),
      (effects & OP_WRITES_POINTEES ? pointees : 0) | (effects & OP_WRITES_SHARED ? shared : 0)};
}

bool op_only_stores(Module *m, const Node *op) {
  uint64_t semantics = 0;
  bool is_relaxed_atomic =
      op->opcode == SpvOpAtomicStore && const_get_int(m, node_arg(op, 2), &semantics) && !semantics;
  bool is_store = op->opcode == SpvOpStore || op->opcode == SpvOpCooperativeMatrixStoreNV ||
                  op->opcode == OP_COOPERATIVE_MATRIX_STORE;
  const uint32_t harmless = SpvMemoryAccessAlignedMask | SpvMemoryAccessNontemporalMask |
                            SpvMemoryAccessMakePointerAvailableMask |
                            SpvMemoryAccessNonPrivatePointerMask;
  return (is_relaxed_atomic || (is_store && !(node_literal(op, 0) & ~harmless))) &&
         !pointer_is_volatile(m, op->args[0]);
}

bool op_can_run_again(const Module *m, const Node *op) {
  if (op->opcode != SpvOpLoad) return op_is_pure(op);
  return type_storage_class(m, type_of(m, op->args[0])) == SpvStorageClassUniformConstant;
}

// Hosts bind one buffer to several variables that are not Restrict, Workgroup blocks all share
// their memory, and an import may turn out to be any other variable.
bool variable_is_distinct(Module *m, Value pointer) {
  if (opcode_of(m, pointer) != SpvOpVariable) return false;
  if (!value_is_global(m, pointer)) return !value_is_decorated(m, pointer, DECORATION_ALIASED);
  Space space = pointer_space(m, pointer);
  Words linkage;
  if ((space == SPACE_BUFFERS && !has_trait(m, pointer, TRAIT_RESTRICT)) ||
      (value_decoration(m, pointer, SpvDecorationLinkageAttributes, &linkage) &&
       LAST(linkage) == SpvLinkageTypeImport))
    return false;
  return !has_trait(m, pointer, TRAIT_ALIASED | (space == SPACE_WORKGROUP ? TRAIT_BLOCK : 0));
}

bool op_may_write_to(Module *m, const Node *op, Value pointer) {
  Space space = pointer_space(m, pointer);
  if (!(op_memory(m, op).writes & (space == SPACE_UNKNOWN ? WRITABLE_SPACES : 1U << space)))
    return false;
  if (op->opcode != SpvOpStore || !access_is_plain(m, op)) return true;
  Value root = pointer_root(m, pointer), written = pointer_root(m, op->args[0]);
  return SAME(root, written) || !variable_is_distinct(m, root) || !variable_is_distinct(m, written);
}
