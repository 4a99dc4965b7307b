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

bool type_shape(const Module *m, Value type, Shape *shape) {
  const Node *def = def_of(m, type);
  uint32_t lanes = 1;
  if (def->opcode == SpvOpTypeVector) {
    lanes = node_literal(def, 0);
    def = def_of(m, def->args[0]);
    if (lanes < 2) return false;
  }
  uint32_t width = def->opcode == SpvOpTypeBool ? 1 : node_literal(def, 0);
  *shape = (Shape){def->result, def->opcode, width, lanes};
  if (def->opcode == SpvOpTypeFloat) // a second literal names another encoding than IEEE's
    return def->literal_count == 1 && (width == 16 || width == 32 || width == 64);
  return def->opcode == SpvOpTypeBool || (def->opcode == SpvOpTypeInt && width && width <= 64);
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

bool type_is_handle(const Module *m, Value type) {
  enum { MAX_ARRAY_DIMENSIONS = 8 }; // Vulkan allows one; the bound keeps this query constant
  for (int i = 0; i < MAX_ARRAY_DIMENSIONS && is_array(opcode_of(m, type)); i++)
    type = type_member(m, type, 0);
  return type_is(m, type, OP_HANDLE);
}

Value variable_type(const Module *m, const Node *variable) {
  if (variable->opcode == OP_UNTYPED_VARIABLE) return node_arg(variable, 0);
  return type_pointee(m, type_of(m, variable->result));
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
