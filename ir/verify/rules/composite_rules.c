// The rules for making composites, as ops and as constants, and for taking them apart.
#include "ir/verify/rules/validator.h"

enum { MAX_INDICES = 255, MAX_COMPARED_DEPTH = 1024 };

// None for a type that has no members.
static Value member_type(const Module *m, Value composite, uint32_t index) {
  Value lane = lane_type(m, composite);
  return SAME(lane, composite) ? type_member(m, composite, index) : lane;
}

// Whether a type has a number of members that is known here.
static bool has_member_count(const Module *m, Value composite) {
  return opcode_of(m, composite) == SpvOpTypeStruct || type_member_count(m, composite);
}

static bool expect_composite(Validator *v, const RuledOp *op) {
  Module *m = v->m;
  bool is_composite = has_member_count(m, op->type) || member_type(m, op->type, 0).id;
  if (opcode_of(m, op->type) == SpvOpTypeRuntimeArray) {
    (op->entry->flags & SPV_IS_CONSTANT ? caution : fault)(
        v, "%s has no fixed size, and cannot be constructed", spell(v, op->type));
    return false;
  }
  if (type_is(m, op->type, OP_KNOWN) && !is_composite)
    fault_type(v, name_result(v, op), "a composite", op->type);
  return is_composite;
}

static void expect_operand(Validator *v, const RuledOp *op, uint32_t index, Value wanted) {
  Value type = operand_type(v, op, index);
  if (!SAME(type, wanted)) fault_type(v, name_operand(v, op, index), spell(v, wanted), type);
}

static void validate_constant_parts(Validator *v, const RuledOp *op) {
  bool is_plain =
      op->opcode == SpvOpConstantComposite || op->opcode == OP_CONSTANT_COMPOSITE_REPLICATE;
  for (uint32_t i = 0; i < op->operands.count && (op->entry->flags & SPV_IS_CONSTANT); i++) {
    Value part = op->operands.at[i];
    if (!is_any_constant(v, part) && !value_is_undef(v->m, part) &&
        opcode_of(v->m, part) != OP_POISON)
      fault(v, "%s must be a constant", name_operand(v, op, i));
    if (is_plain && !strncmp(spv_instruction(opcode_of(v->m, part))->name, "Spec", 4))
      fault(v, "%s is a specialization constant, which needs a SpecConstantComposite",
            name_operand(v, op, i));
  }
}

// An op makes a vector from scalars and shorter vectors.
static void validate_vector_parts(Validator *v, const RuledOp *op) {
  Module *m = v->m;
  Value lane = lane_type(m, op->type);
  uint64_t given = 0;
  for (uint32_t i = 0; i < op->operands.count; i++) {
    Value type = operand_type(v, op, i);
    if (!SAME(lane_type(m, type), lane) || is_cooperative_matrix(m, type))
      fault(v, "%s must be %s or a vector of it, not %s", name_operand(v, op, i), spell(v, lane),
            spell(v, type));
    given += lane_count(m, type);
  }
  uint32_t wanted = lane_count(m, op->type);
  if (wanted && given != wanted)
    fault(v, "%s has %u components, but the operands have %u", spell(v, op->type), wanted,
          (uint32_t)given);
  if (op->operands.count < 2 && opcode_of(m, op->type) == SpvOpTypeVector &&
      !has_capability(v, CAPABILITY_LONG_VECTOR))
    fault(v, "a vector is constructed from at least two operands");
}

void validate_construct(Validator *v, const RuledOp *op) {
  Module *m = v->m;
  if (!expect_composite(v, op)) return;
  validate_constant_parts(v, op);
  bool is_matrix = is_cooperative_matrix(m, op->type);
  if (op->opcode == SpvOpCompositeConstruct && !is_matrix &&
      !SAME(lane_type(m, op->type), op->type)) {
    validate_vector_parts(v, op);
    return;
  }
  uint32_t count = is_matrix ? 1 : type_member_count(m, op->type);
  if ((is_matrix || has_member_count(m, op->type)) && op->operands.count != count)
    fault(v, "%s is made of %u operands, not %u", spell(v, op->type), count, op->operands.count);
  for (uint32_t i = 0; i < op->operands.count && !v->is_faulted; i++)
    expect_operand(v, op, i, member_type(m, op->type, i));
}

void validate_replicate(Validator *v, const RuledOp *op) {
  if (!expect_composite(v, op)) return;
  validate_constant_parts(v, op);
  const Node *type = def_of(v->m, op->type);
  uint32_t kinds = type->opcode == SpvOpTypeStruct ? type->arg_count : 1;
  for (uint32_t i = 0; i < kinds && !v->is_faulted; i++) expect_operand(v, op, 0, type->args[i]);
}

// The type that an op's literal indices lead to. None after a fault.
static Value indexed_type(Validator *v, const RuledOp *op, Value type) {
  if (!op->literals.count || op->literals.count > MAX_INDICES)
    fault(v, "%s takes from 1 to %d indices, not %u", op->entry->name, MAX_INDICES,
          op->literals.count);
  FOR_EACH (const uint32_t, index, op->literals) {
    Value member = member_type(v->m, type, *index);
    if (!member.id || (has_member_count(v->m, type) && *index >= type_member_count(v->m, type))) {
      if (type_is(v->m, type, OP_KNOWN)) fault(v, "%s has no member %u", spell(v, type), *index);
      return NO_VALUE;
    }
    type = member;
  }
  return type;
}

void validate_extract(Validator *v, const RuledOp *op) {
  Value member = indexed_type(v, op, operand_type(v, op, 0));
  if (member.id && !SAME(op->type, member))
    fault_type(v, name_result(v, op), spell(v, member), op->type);
}

void validate_insert(Validator *v, const RuledOp *op) {
  Value member = indexed_type(v, op, op->type);
  if (member.id) expect_operand(v, op, 0, member);
}

void validate_shuffle(Validator *v, const RuledOp *op) {
  Module *m = v->m;
  uint32_t lanes = lane_count(m, op->type);
  if (lanes && op->literals.count != lanes)
    fault(v, "%s needs %u components, but %u are picked", spell(v, op->type), lanes,
          op->literals.count);
  uint32_t first = lane_count(m, operand_type(v, op, 0)),
           second = lane_count(m, operand_type(v, op, 1));
  FOR_EACH (const uint32_t, index, op->literals) {
    if (first && second && *index != UINT32_MAX && *index >= (uint64_t)first + second)
      fault(v, "there is no component %u: the operands have %u", *index, first + second);
  }
}

static bool have_one_length(const Module *m, Value a, Value b) {
  uint32_t length = type_member_count(m, a);
  return SAME(def_of(m, a)->args[1], def_of(m, b)->args[1]) ||
         (length && length == type_member_count(m, b));
}

// Whether two types differ in no more than their decorations and identities.
static bool match_logically(Validator *v, Value a, Value b, uint32_t depth) {
  enum { SAME_SHAPE = 1, OTHER_SHAPE = 2 };
  if (SAME(a, b) || depth > MAX_COMPARED_DEPTH) return true;
  uint32_t known = *pairmap_at(v->m, &v->pairs, a.id, b.id);
  if (known) return known == SAME_SHAPE;
  const Node *first = def_of(v->m, a), *second = def_of(v->m, b);
  bool is_array = first->opcode == SpvOpTypeArray;
  bool matches = first->opcode == second->opcode && first->arg_count == second->arg_count &&
                 (is_array ? have_one_length(v->m, a, b) : first->opcode == SpvOpTypeStruct);
  for (uint32_t i = 0; matches && i < (is_array ? 1 : first->arg_count); i++)
    matches = match_logically(v, first->args[i], second->args[i], depth + 1);
  *pairmap_at(v->m, &v->pairs, a.id, b.id) = matches ? SAME_SHAPE : OTHER_SHAPE;
  return matches;
}

void validate_copy_logical(Validator *v, const RuledOp *op) {
  Value source = operand_type(v, op, 0);
  if (SAME(source, op->type))
    fault(v, "CopyLogical needs two different types, but both are %s", spell(v, source));
  if (!match_logically(v, source, op->type, 0))
    fault(v, "%s and %s do not have the same members", spell(v, source), spell(v, op->type));
}

void validate_select(Validator *v, const RuledOp *op) {
  Module *m = v->m;
  Value condition = operand_type(v, op, 0);
  uint32_t lanes = lane_count(m, op->type), opcode = opcode_of(m, op->type);
  if (opcode_of(m, condition) != SpvOpTypeBool) {
    if (lanes && lane_count(m, condition) && lane_count(m, condition) != lanes)
      fault_type(v, name_operand(v, op, 0),
                 lanes > 1 ? format_text(m, "bool or vec%u<bool>", lanes) : "bool", condition);
  } else if (type_is(m, op->type, OP_SEQUENCE) || opcode == SpvOpTypeStruct) {
    need_version(v, 4, "a Select of composites by one bool");
  }
  if (type_is(m, op->type, OP_HANDLE))
    need_capability(v, SpvCapabilityBindlessTextureNV, "a Select of images or other handles");
  if (opcode == SpvOpTypeRuntimeArray || is_cooperative_matrix(m, op->type))
    fault(v, "there is no Select of %s", spell(v, op->type));
  if (type_is_pointer(m, op->type) && v->facts->addressing == SpvAddressingModelLogical)
    need_capability(v, SpvCapabilityVariablePointersStorageBuffer, "a Select of pointers");
}
