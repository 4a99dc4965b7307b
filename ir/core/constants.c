#include "ir/core/constants.h"

#include "ir/core/attrs.h"
#include "ir/core/globals.h"

Value const_bool(Module *m, bool truth) {
  return global_intern(m, (Inst){.opcode = truth ? SpvOpConstantTrue : SpvOpConstantFalse},
                       type_bool(m));
}

Value const_u32(Module *m, uint32_t number) {
  return const_scalar(m, type_int(m, 32, false), number);
}

Words scalar_words(const Module *m, Value type, uint64_t bits, uint32_t storage[2]) {
  uint32_t width = type_width(m, type);
  bool is_signed = opcode_of(m, type) == SpvOpTypeInt && node_literal(def_of(m, type), 1);
  bits = is_signed ? sign_extend(bits, width) : truncate_bits(bits, width);
  storage[0] = (uint32_t)bits;
  storage[1] = (uint32_t)(bits >> 32);
  return (Words){storage, width > 32 ? 2 : 1};
}

Value const_scalar(Module *m, Value type, uint64_t bits) {
  uint32_t storage[2];
  return global_intern(m, (Inst){SpvOpConstant, NO_VALUES, scalar_words(m, type, bits, storage)},
                       type);
}

Value const_composite(Module *m, Value type, Values members) {
  return global_intern(m, (Inst){SpvOpConstantComposite, members, NO_WORDS}, type);
}

Value const_null(Module *m, Value type) {
  return global_intern(m, (Inst){.opcode = SpvOpConstantNull}, type);
}

Value const_undef(Module *m, Value type) {
  return global_intern(m, (Inst){.opcode = SpvOpUndef}, type);
}

bool const_get_bool(const Module *m, Value value, bool *truth) {
  uint32_t opcode = opcode_of(m, value);
  *truth = opcode == SpvOpConstantTrue;
  return *truth || opcode == SpvOpConstantFalse ||
         (opcode == SpvOpConstantNull && opcode_of(m, type_of(m, value)) == SpvOpTypeBool);
}

bool const_get_scalar(const Module *m, Value value, uint64_t *bits) {
  const Node *def = def_of(m, value);
  if (def->opcode != SpvOpConstant && def->opcode != SpvOpConstantNull) return false;
  uint32_t width = type_width(m, type_of(m, value));
  *bits = truncate_bits((uint64_t)node_literal(def, 1) << 32 | node_literal(def, 0), width);
  return width > 0 && width <= 64;
}

bool const_get_int(const Module *m, Value value, uint64_t *bits) {
  return const_get_scalar(m, value, bits) && opcode_of(m, type_of(m, value)) == SpvOpTypeInt;
}

bool constant_is_workgroup_size(const Module *m, Value value) {
  Words built_in;
  return (spv_instruction(opcode_of(m, value))->flags & SPV_IS_CONSTANT) &&
         value_decoration(m, value, SpvDecorationBuiltIn, &built_in) &&
         built_in.at[0] == SpvBuiltInWorkgroupSize;
}

bool number_of_constant(const Module *m, const Node *constant, uint64_t *bits) {
  Value type = type_of(m, constant->result);
  NumberType number = number_type_of(m, type);
  uint32_t storage[2];
  *bits = (uint64_t)node_literal(constant, 1) << 32 | node_literal(constant, 0);
  *bits = truncate_bits(*bits, number.width);
  return number.kind && words_equal(node_literals(constant), scalar_words(m, type, *bits, storage));
}
