#include "ir/analysis/type_questions.h"

#include "ir/core/attrs.h"
#include "ir/core/constants.h"

bool is_array_type(const Module *m, Value type) {
  return opcode_of(m, type) == SpvOpTypeArray || opcode_of(m, type) == SpvOpTypeRuntimeArray;
}

bool is_encoded_float(const Module *m, Value type) {
  return opcode_of(m, type) == SpvOpTypeFloat && def_of(m, type)->literal_count > 1;
}

bool is_cooperative_matrix(const Module *m, Value type) {
  uint32_t opcode = opcode_of(m, type);
  return opcode == OP_TYPE_COOPERATIVE_MATRIX || opcode == SpvOpTypeCooperativeMatrixNV;
}

Value without_array(const Module *m, Value type) {
  return is_array_type(m, type) ? def_of(m, type)->args[0] : type;
}

Value lane_type(const Module *m, Value type) {
  const Node *def = def_of(m, type);
  bool has_lanes = def->opcode == SpvOpTypeVector || def->opcode == OP_TYPE_VECTOR_ID ||
                   is_cooperative_matrix(m, type);
  return has_lanes ? def->args[0] : type;
}

uint32_t lane_count(const Module *m, Value type) {
  const Node *def = def_of(m, type);
  uint64_t length = 0;
  if (def->opcode == SpvOpTypeVector) return node_literal(def, 0);
  if (def->opcode != OP_TYPE_VECTOR_ID) return 1;
  return const_get_int(m, def->args[1], &length) ? (uint32_t)length : 0;
}

bool split_decoration(Inst attr, int64_t *member, Words *words) {
  bool on_member = attr.opcode == SpvOpMemberDecorate || attr.opcode == OP_MEMBER_DECORATE_ID ||
                   attr.opcode == SpvOpMemberDecorateString;
  if (!on_member && !attr_decorates_value(attr)) return false;
  *member = on_member ? (int64_t)attr.literals.at[0] : NO_MEMBER;
  *words = words_from(attr.literals, on_member);
  return true;
}

bool any_member_has(const Module *m, Value type, uint32_t decoration) {
  FOR_ATTRS (m, attr, value_at(m, type)->attrs) {
    if (attr.opcode == SpvOpMemberDecorate && attr.literals.at[1] == decoration) return true;
  }
  return false;
}
