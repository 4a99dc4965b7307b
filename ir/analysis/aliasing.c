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
  if (value_is_global(m, declaration)) return has_trait(m, declaration, TRAIT_VOLATILE);
  return value_at(m, declaration)->attrs.id &&
         (value_decoration(m, declaration, SpvDecorationVolatile, NULL) ||
          value_decoration(m, declaration, SpvDecorationCoherent, NULL));
}

bool pointer_is_volatile(Module *m, Value pointer) {
  Value root = pointer_root(m, pointer);
  if (is_declared_volatile(m, root)) return true;
  if (opcode_of(m, root) == SpvOpVariable && value_is_global(m, root)) return false;
  return module_facts(m)->has_volatile &&
         type_storage_class(m, type_of(m, root)) != SpvStorageClassFunction;
}

bool access_is_plain(Module *m, const Node *access) {
  const uint32_t hints = SpvMemoryAccessAlignedMask | SpvMemoryAccessNontemporalMask;
  return !(node_literal(access, 0) & ~hints) && !pointer_is_volatile(m, access->args[0]);
}

bool pointer_is_read_only(Module *m, Value pointer) {
  uint32_t storage = type_storage_class(m, type_of(m, pointer));
  if (storage == SpvStorageClassInput || storage == SpvStorageClassUniformConstant ||
      storage == SpvStorageClassPushConstant || storage == SpvStorageClassShaderRecordBufferKHR)
    return true;
  if (storage != SpvStorageClassUniform && storage != SpvStorageClassStorageBuffer) return false;
  Value root = pointer_root(m, pointer);
  if (opcode_of(m, root) != SpvOpVariable) return false;
  if (storage == SpvStorageClassUniform && has_trait(m, root, TRAIT_BLOCK)) return true;
  // NonWritable speaks of one binding. The host may bind the same buffer again, for writing.
  return has_trait(m, root, TRAIT_NON_WRITABLE) && !module_facts(m)->has_writable_buffers;
}
