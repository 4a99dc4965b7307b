#include "ir/passes/specialize/spec_sizes.h"

#include "ir/core/attrs.h"
#include "ir/core/constants.h"
#include "ir/core/diagnostic.h"
#include "ir/core/edit.h"
#include "ir/core/globals.h"

#include <inttypes.h>

// None for a type whose length is no id.
static Value length_of_type(const Module *m, Value type) {
  const Node *def = def_of(m, type);
  bool has_length = def->opcode == SpvOpTypeArray || def->opcode == OP_TYPE_VECTOR_ID;
  return has_length ? def->args[1] : NO_VALUE;
}

Value listed_length(const Module *m, const Node *node) {
  bool constructs = node->opcode == SpvOpCompositeConstruct;
  if (!constructs && node->opcode != SpvOpConstantComposite &&
      node->opcode != SpvOpSpecConstantComposite)
    return NO_VALUE;
  Value type = type_of(m, node->result), length = length_of_type(m, type);
  if (!length.id || (!constructs && global_is_continued(m, node))) return NO_VALUE;
  // A vector may also be put together from shorter ones.
  FOR_EACH (const Value, member, node_args(node)) {
    if (!SAME(type_of(m, *member), def_of(m, type)->args[0])) return NO_VALUE;
  }
  return length;
}

// ---- Values that no valid module has ----

static _Noreturn void refuse(Module *m, const Node *node, const Specialization *request,
                             const char *problem) {
  fail_on(m, node, "with specialization constant %u set to %s, %s", request->spec_id, request->text,
          problem);
}

static bool is_zero_or_negative(const Module *m, Value constant) {
  uint64_t bits;
  if (!const_get_int(m, constant, &bits)) return false;
  NumberType type = number_type_of(m, type_of(m, constant));
  return !bits || (type.kind == 'i' && bits >> (type.width - 1));
}

static bool gives_workgroup_size(const Module *m, const Node *node) {
  if (node->opcode == SpvOpExecutionModeId)
    return node_literal(node, 0) == SpvExecutionModeLocalSizeId;
  return node->opcode == SpvOpSpecConstantComposite && constant_is_workgroup_size(m, node->result);
}

void check_fixed_operand(Module *m, const Node *user, Value constant,
                         const Specialization *request) {
  if (!is_zero_or_negative(m, constant)) return;
  if (SAME(length_of_type(m, user->result), constant))
    refuse(m, user, request,
           user->opcode == SpvOpTypeArray ? "an array has no elements" : "a vector has no lanes");
  if (gives_workgroup_size(m, user)) refuse(m, user, request, "a workgroup has no invocations");
}

void check_fixed_length(Module *m, const Node *composite, const Specialization *request) {
  uint64_t length;
  if (const_get_int(m, length_of_type(m, type_of(m, composite->result)), &length) &&
      length != composite->arg_count)
    refuse(m, composite, request,
           format_text(m, "this lists %u members of a type that has %" PRIu64, composite->arg_count,
                       length));
}

// ---- Literal indices ----

// `first` is where the indices start among the literals.
static void clamp_indices(Module *m, Node *op, Value composite, uint32_t first) {
  WordVec clamped = {0};
  Value type = type_of(m, composite);
  for (uint32_t i = first; i < op->literal_count; i++) {
    Value length = length_of_type(m, type);
    uint64_t count;
    if (const_get_int(m, length, &count) && count && node_literal(op, i) >= count) {
      if (!clamped.count) APPEND(m, clamped, node_literals(op).at, op->literal_count);
      clamped.at[i] = (uint32_t)count - 1;
    }
    type = length.id ? def_of(m, type)->args[0] : type_member(m, type, node_literal(op, i));
  }
  if (clamped.count) node_set_inst(m, op, (Inst){op->opcode, node_args(op), WORDS_OF(clamped)});
  VEC_FREE(clamped);
}

static void clamp_op(Module *m, Node *op) {
  bool is_nested = op->opcode == SpvOpSpecConstantOp;
  uint32_t opcode = is_nested ? node_literal(op, 0) : op->opcode;
  if (opcode == SpvOpCompositeExtract || opcode == SpvOpCompositeInsert)
    clamp_indices(m, op, LAST(node_args(op)), is_nested);
}

void module_clamp_literal_indices(Module *m) {
  FOR_NODES (m, node, m->globals) clamp_op(m, node);
  FOR_FUNCTIONS (m, function) {
    const Region *body = first_region(m, function);
    FOR_TREE (m, node, body) clamp_op(m, node);
  }
}
