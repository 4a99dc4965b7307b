// The rules for conversions and arithmetic that go beyond a signature.
#include "ir/verify/rules/validator.h"

static uint32_t lane_width(const Module *m, Value type) {
  return type_width(m, lane_type(m, type));
}

void validate_resize(Validator *v, const RuledOp *op) {
  Module *m = v->m;
  Value from = lane_type(m, operand_type(v, op, 0)), to = lane_type(m, op->type);
  // Floats of one width can differ in their encoding.
  if (op->opcode == SpvOpFConvert ? SAME(from, to) : type_width(m, from) == type_width(m, to))
    fault(v, "%s must change the width, but converts %s to %s", op->entry->name, spell(v, from),
          spell(v, to));
}

static void validate_pointer_bits(Validator *v, Value other) {
  Module *m = v->m;
  if (type_is_pointer(m, other) || opcode_of(m, other) == SpvOpTypeInt) return;
  if (opcode_of(m, lane_type(m, other)) != SpvOpTypeInt || lane_width(m, other) != 32)
    fault(v,
          "a pointer can be cast to and from pointers, integers and vectors of 32-bit integers, "
          "but not %s",
          spell(v, other));
  if (!has_extension(v, "SPV_KHR_physical_storage_buffer"))
    need_version(v, 5, "a Bitcast between a pointer and a vector");
}

void validate_bitcast(Validator *v, const RuledOp *op) {
  Module *m = v->m;
  Value from = operand_type(v, op, 0), to = op->type;
  if (type_is_pointer(m, from) || type_is_pointer(m, to)) {
    validate_pointer_bits(v, type_is_pointer(m, from) ? to : from);
    return;
  }
  uint64_t from_bits = (uint64_t)lane_width(m, from) * lane_count(m, from);
  uint64_t to_bits = (uint64_t)lane_width(m, to) * lane_count(m, to);
  bool are_matrices = is_cooperative_matrix(m, from) && is_cooperative_matrix(m, to);
  if ((from_bits && to_bits && from_bits != to_bits) ||
      is_cooperative_matrix(m, from) != is_cooperative_matrix(m, to))
    (are_matrices ? caution : fault)(v, "Bitcast must keep the number of bits, but casts %s to %s",
                                     spell(v, from), spell(v, to));
}

void validate_bit_field(Validator *v, const RuledOp *op) {
  Value base = operand_type(v, op, 0);
  if (v->vulkan && lane_width(v->m, base) != 32)
    fault(v, "in Vulkan, %s takes only 32-bit integers, not %s", op->entry->name, spell(v, base));
}

// The other encodings of floats are for storage, conversions and products.
void validate_ieee(Validator *v, const RuledOp *op) {
  Value type = operand_type(v, op, 0);
  if (!is_encoded_float(v->m, lane_type(v->m, type))) return;
  if (op->opcode == SpvOpDot && lane_width(v->m, type) == 16)
    need_capability(v, CAPABILITY_BFLOAT16_DOT, "a Dot of bfloat16");
  else
    fault(v, "%s takes only IEEE's floats, not %s", op->entry->name, spell(v, type));
}

void validate_derivative(Validator *v, const RuledOp *op) {
  if (v->is_whole && lane_width(v->m, op->type) == 16 &&
      !has_extension(v, "SPV_AMD_gpu_shader_half_float"))
    fault_type(v, name_result(v, op), "f32 or vecN<f32>", op->type);
}

// OpenCL's vloadn and its kin say how many numbers they load, unless that is one.
void validate_vector_load(Validator *v, const RuledOp *op) {
  uint32_t count = op->literals.count ? literal_at(op, 0) : 1;
  if (lane_count(v->m, op->type) != count)
    fault(v, "%s loads %u numbers here, but its result is %s", op->entry->name, count,
          spell(v, op->type));
}

void validate_integer_dot(Validator *v, const RuledOp *op) {
  Module *m = v->m;
  Value first = operand_type(v, op, 0), second = operand_type(v, op, 1);
  uint32_t lanes = lane_count(m, first), width = lane_width(m, first);
  if (lanes != lane_count(m, second) || width != lane_width(m, second))
    fault(v, "the operands of %s must be alike, but are %s and %s", op->entry->name,
          spell(v, first), spell(v, second));
  if (lanes == 1) {
    if (width != 32 || !op->literals.count)
      fault(v, "scalar operands of %s have 32 bits, and need a packed format", op->entry->name);
    need_capability(v, SpvCapabilityDotProductInput4x8BitPacked, "a dot product of packed vectors");
    return;
  }
  if (type_width(m, op->type) < width)
    fault(v, "the result of %s cannot be narrower than a component", op->entry->name);
  if (!has_capability(v, SpvCapabilityDotProductInputAll))
    need_capability(v,
                    lanes == 4 && width == 8 ? SpvCapabilityDotProductInput4x8Bit
                                             : SpvCapabilityDotProductInputAll,
                    "a dot product of such vectors");
}

// What OpSpecConstantOp may compute. A shader has the ops on integers and bools, and few others.
void validate_spec_op(Validator *v, const RuledOp *op) {
  Module *m = v->m;
  bool has_float = opcode_of(m, lane_type(m, op->type)) == SpvOpTypeFloat ||
                   opcode_of(m, lane_type(m, operand_type(v, op, 0))) == SpvOpTypeFloat;
  bool has_pointer = type_is_pointer(m, op->type) || type_is_pointer(m, operand_type(v, op, 0));
  switch (op->opcode) {
  case SpvOpSelect:
  case SpvOpFConvert:
  case SpvOpVectorShuffle:
  case SpvOpCompositeExtract:
  case SpvOpCompositeInsert: return;
  case SpvOpQuantizeToF16:
    need_capability(v, SpvCapabilityShader, "SpecConstantOp QuantizeToF16");
    return;
  case SpvOpUConvert:
    if (!has_capability(v, SpvCapabilityKernel) && !has_extension(v, "SPV_AMD_gpu_shader_int16"))
      need_version(v, 4, "SpecConstantOp UConvert");
    return;
  default:
    if (has_float || has_pointer || op->opcode == SpvOpBitcast)
      need_capability(v, SpvCapabilityKernel, format_text(m, "SpecConstantOp %s", op->entry->name));
  }
}

static void refuse_narrow(Validator *v, const RuledOp *op, Value type) {
  uint32_t holds = notes_of(v, type)->holds & v->storage_only;
  if (!holds) return;
  uint32_t capability = holds & HOLDS_INT8    ? SpvCapabilityInt8
                        : holds & HOLDS_INT16 ? SpvCapabilityInt16
                                              : SpvCapabilityFloat16;
  need_capability(v, capability, format_text(v->m, "%s of %s", op->entry->name, spell(v, type)));
}

// A shader that has only the capability to store a narrow number can load, store and convert it.
void validate_narrow_numbers(Validator *v, const RuledOp *op) {
  switch (op->opcode) {
  case SpvOpLoad:
    if (opcode_of(v->m, op->type) == SpvOpTypeStruct || is_array_type(v->m, op->type))
      refuse_narrow(v, op, op->type);
    return;
  case SpvOpCopyMemory: refuse_narrow(v, op, type_pointee(v->m, operand_type(v, op, 0))); return;
  case SpvOpStore:
  case SpvOpCopyObject:
  case SpvOpFConvert:
  case SpvOpSConvert:
  case SpvOpUConvert: return;
  default: break;
  }
  SpvRule rule = spv_rules(op->entry)->rule;
  if ((op->entry->flags & SPV_IS_CONSTANT) || (op->entry->properties & OP_LANEWISE) ||
      rule == RULE_BITCAST || rule == RULE_BLANK)
    refuse_narrow(v, op, op->type);
  FOR_EACH (const Value, operand, op->operands) {
    if (def_of(v->m, *operand)->kind != NODE_FUNCTION)
      refuse_narrow(v, op, type_of(v->m, *operand));
  }
}
