#include "ir/core/types.h"

#include "ir/core/attrs.h"
#include "ir/core/constants.h"
#include "ir/core/globals.h"

static bool is_array(uint32_t opcode) {
  return opcode == SpvOpTypeArray || opcode == SpvOpTypeRuntimeArray;
}

bool type_is_forward_pointer(const Module *m, Value type) {
  return type_is_pointer(m, type) &&
         attrs_have_opcode(m, value_at(m, type)->attrs, SpvOpTypeForwardPointer);
}

Value type_void(Module *m) {
  return global_intern(m, (Inst){.opcode = SpvOpTypeVoid}, NO_VALUE);
}

Value type_bool(Module *m) {
  return global_intern(m, (Inst){.opcode = SpvOpTypeBool}, NO_VALUE);
}

Value type_int(Module *m, uint32_t width, bool is_signed) {
  return global_intern(m, (Inst){SpvOpTypeInt, NO_VALUES, WORDS(width, is_signed)}, NO_VALUE);
}

Value type_vector(Module *m, Value lane, uint32_t count) {
  return global_intern(m, (Inst){SpvOpTypeVector, VALUES(lane), WORDS(count)}, NO_VALUE);
}

Value type_pointer(Module *m, uint32_t storage_class, Value pointee) {
  return global_intern(m, (Inst){SpvOpTypePointer, VALUES(pointee), WORDS(storage_class)},
                       NO_VALUE);
}

uint32_t type_width(const Module *m, Value scalar) {
  const Node *def = def_of(m, scalar);
  return def->opcode == SpvOpTypeInt || def->opcode == SpvOpTypeFloat ? node_literal(def, 0) : 0;
}

Value type_pointee(const Module *m, Value pointer) {
  const Node *def = def_of(m, pointer);
  return def->opcode == SpvOpTypePointer ? def->args[0] : NO_VALUE;
}

uint32_t type_storage_class(const Module *m, Value pointer) {
  return type_is_pointer(m, pointer) ? node_literal(def_of(m, pointer), 0) : SpvStorageClassMax;
}

uint32_t type_member_count(const Module *m, Value composite) {
  const Node *def = def_of(m, composite);
  uint64_t length = 0;
  switch (def->opcode) {
  case SpvOpTypeVector:
  case SpvOpTypeMatrix: return node_literal(def, 0);
  case SpvOpTypeStruct: return def->arg_count;
  case SpvOpTypeArray:
    return const_get_int(m, def->args[1], &length) && length <= UINT32_MAX ? (uint32_t)length : 0;
  default: return 0;
  }
}

Value type_member(const Module *m, Value composite, uint32_t index) {
  const Node *def = def_of(m, composite);
  switch (def->opcode) {
  case SpvOpTypeVector:
  case SpvOpTypeMatrix:
  case SpvOpTypeArray:
  case SpvOpTypeRuntimeArray: return def->args[0];
  case SpvOpTypeStruct: return node_arg(def, index);
  default: return NO_VALUE;
  }
}

bool type_is_handle(const Module *m, Value type) {
  enum { MAX_ARRAY_DIMENSIONS = 8 }; // Vulkan allows one; the bound keeps this query constant
  for (int i = 0; i < MAX_ARRAY_DIMENSIONS && is_array(opcode_of(m, type)); i++)
    type = type_member(m, type, 0);
  switch (opcode_of(m, type)) {
  case SpvOpTypeImage:
  case SpvOpTypeSampler:
  case SpvOpTypeSampledImage:
  case SpvOpTypeRayQueryKHR:
  case SpvOpTypeAccelerationStructureKHR: return true;
  default: return false;
  }
}

static bool pointer_allows_phi(const Module *m, uint32_t storage_class) {
  if (storage_class == SpvStorageClassPhysicalStorageBuffer) return true;
  SpvAddressingModel addressing = module_addressing(m);
  if (addressing == SpvAddressingModelPhysical32 || addressing == SpvAddressingModelPhysical64)
    return true;
  if (storage_class != SpvStorageClassStorageBuffer && storage_class != SpvStorageClassWorkgroup)
    return false;
  return module_has_capability(m, SpvCapabilityVariablePointers) ||
         (storage_class == SpvStorageClassStorageBuffer &&
          module_has_capability(m, SpvCapabilityVariablePointersStorageBuffer));
}

bool type_allows_phi(const Module *m, Value type) {
  if (type_is_pointer(m, type)) return pointer_allows_phi(m, type_storage_class(m, type));
  return type.id && opcode_of(m, type) != SpvOpTypeVoid && !type_is_handle(m, type);
}

NumberType number_type_of(const Module *m, Value type) {
  const Node *def = def_of(m, type);
  if (def->opcode == SpvOpTypeInt && node_literal(def, 1) <= 1)
    return number_type(node_literal(def, 1) ? 'i' : 'u', node_literal(def, 0));
  if (def->opcode == SpvOpTypeFloat && def->literal_count == 1)
    return number_type('f', node_literal(def, 0));
  return (NumberType){0};
}

Value number_type_intern(Module *m, NumberType type) {
  if (type.kind != 'f') return type_int(m, type.width, type.kind == 'i');
  return global_intern(m, (Inst){SpvOpTypeFloat, NO_VALUES, WORDS(type.width)}, NO_VALUE);
}
