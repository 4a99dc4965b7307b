// The rules for declarations of types, and for constants that are not composites.
#include "ir/verify/rules/validator.h"

enum { MAX_STRUCT_MEMBERS = 16383, MAX_STRUCT_DEPTH = 255, MAX_PARAMETERS = 255 };

bool may_store_width(const Validator *v, uint32_t width) {
  if (width == 8)
    return has_capability(v, SpvCapabilityStorageBuffer8BitAccess) ||
           has_capability(v, SpvCapabilityStoragePushConstant8) ||
           has_capability(v, SpvCapabilityWorkgroupMemoryExplicitLayout8BitAccessKHR);
  return has_capability(v, SpvCapabilityStorageBuffer16BitAccess) ||
         has_capability(v, SpvCapabilityStoragePushConstant16) ||
         has_capability(v, SpvCapabilityStorageInputOutput16) ||
         has_capability(v, SpvCapabilityWorkgroupMemoryExplicitLayout16BitAccessKHR);
}

static void validate_int_type(Validator *v, uint32_t width, uint32_t signedness) {
  Complaint *complain = width == 32 ? fault : caution;
  if (signedness > 1) complain(v, "an integer's signedness is 0 or 1, not %u", signedness);
  if (signedness && v->is_whole && has_capability(v, SpvCapabilityKernel))
    complain(v, "with the capability Kernel, integer types are unsigned");
  if (width == 64) need_capability(v, SpvCapabilityInt64, "a 64-bit integer");
  uint32_t narrow = width == 8 ? SpvCapabilityInt8 : SpvCapabilityInt16;
  if ((width == 8 || width == 16) && !has_capability(v, narrow) && !may_store_width(v, width))
    need_capability(v, narrow, width == 8 ? "an 8-bit integer" : "a 16-bit integer");
  bool is_usual = width == 8 || width == 16 || width == 32 || width == 64 ||
                  (width == 4 && has_capability(v, CAPABILITY_INT4));
  if (!is_usual && (!width || !has_capability(v, CAPABILITY_ARBITRARY_PRECISION_INTEGERS)))
    fault(v, "an integer has 8, 16, 32 or 64 bits, not %u", width);
}

static void validate_float_type(Validator *v, uint32_t width) {
  if (width != 16 && width != 32 && width != 64)
    fault(v, "a float has 16, 32 or 64 bits, not %u", width);
  if (width == 64) need_capability(v, SpvCapabilityFloat64, "f64");
  if (width == 16 && !has_capability(v, SpvCapabilityFloat16) && !may_store_width(v, width) &&
      !has_capability(v, SpvCapabilityFloat16Buffer) &&
      !has_extension(v, "SPV_AMD_gpu_shader_half_float SPV_AMD_gpu_shader_half_float_fetch"))
    need_capability(v, SpvCapabilityFloat16, "f16");
}

void validate_number_type(Validator *v, const RuledOp *op) {
  uint32_t width = literal_at(op, 0);
  if (op->opcode == SpvOpTypeInt)
    validate_int_type(v, width, literal_at(op, 1));
  else if (op->literals.count == 1)
    validate_float_type(v, width);
  else if (width > 16)
    fault(v, "a float of %u bits has no other encoding than IEEE's", width);
}

void validate_vector_type(Validator *v, const RuledOp *op) {
  uint32_t count = literal_at(op, 0);
  bool is_vector = op->opcode == SpvOpTypeVector;
  if (type_is_pointer(v->m, operand_at(op, 0)))
    need_capability(v, CAPABILITY_MASKED_GATHER_SCATTER, "a vector of pointers");
  if (count >= 2 && count <= 4) return;
  if (!is_vector) fault(v, "a matrix has 2, 3 or 4 columns, not %u", count);
  if (count && has_capability(v, CAPABILITY_LONG_VECTOR)) return;
  if (count == 8 || count == 16)
    need_capability(v, SpvCapabilityVector16, "a vector of 8 or 16");
  else
    fault(v, "a vector has 2, 3 or 4 components, not %u", count);
}

void validate_array_type(Validator *v, const RuledOp *op) {
  Module *m = v->m;
  Value element = operand_at(op, 0), length = operand_at(op, 1);
  if (opcode_of(m, element) == SpvOpTypeFunction) fault(v, "an array cannot hold functions");
  if (v->vulkan && opcode_of(m, element) == SpvOpTypeRuntimeArray)
    fault(v, "in Vulkan, an array cannot hold runtime arrays");
  if (v->is_shader && is_block_type(v, element) &&
      has_decoration(v, op->result, SpvDecorationArrayStride))
    fault(v, "an array of blocks cannot have an ArrayStride");
  uint64_t bits = 0;
  if (!const_get_int(m, length, &bits)) return;
  const Node *type = def_of(m, type_of(m, length));
  if (!bits || (node_literal(type, 1) && (int64_t)sign_extend(bits, node_literal(type, 0)) < 0))
    fault(v, "an array's length must be at least 1");
}

static void validate_member(Validator *v, const RuledOp *op, uint32_t index) {
  Value member = op->operands.at[index];
  const TypeNotes *notes = notes_of(v, op->result);
  if (opcode_of(v->m, member) == SpvOpTypeFunction) fault(v, "a struct cannot hold functions");
  if (!v->is_whole) return;
  if (notes_of(v, member)->has_built_ins)
    fault(v, "member %u is %s, but a block of built-ins cannot be a member", index,
          spell(v, member));
  if (notes->has_built_ins && !member_has(&notes->members[index], SpvDecorationBuiltIn))
    fault(v, "member %u is no built-in, though others are", index);
  if (type_holds(v, member, HOLDS_BLOCK) && is_block_type(v, op->result))
    fault(v, "member %u is or holds a block, but blocks do not nest", index);
  if (!v->vulkan) return;
  if (opcode_of(v->m, member) == SpvOpTypeRuntimeArray &&
      (index + 1 < op->operands.count || !is_block_type(v, op->result)))
    fault(v, "member %u is a runtime array, which in Vulkan only a block's last member may be",
          index);
  bool is_bindless = has_capability(v, SpvCapabilityBindlessTextureNV) ||
                     has_capability(v, CAPABILITY_DESCRIPTOR_HEAP);
  if (type_holds(v, member, is_bindless ? HOLDS_QUERY : HOLDS_QUERY | HOLDS_RESOURCE))
    fault(v, "member %u is %s, but in Vulkan a struct cannot hold images or other handles", index,
          spell(v, member));
}

void validate_struct_type(Validator *v, const RuledOp *op) {
  for (uint32_t i = 0; i < op->operands.count; i++) validate_member(v, op, i);
  if (!v->is_whole) return;
  if (op->operands.count > MAX_STRUCT_MEMBERS)
    fault(v, "a struct has at most %d members, not %u", MAX_STRUCT_MEMBERS, op->operands.count);
  if (notes_of(v, op->result)->struct_depth == MAX_STRUCT_DEPTH + 1)
    fault(v, "structs nest at most %d deep", MAX_STRUCT_DEPTH);
}

static void validate_forward_pointer(Validator *v, const RuledOp *op, uint32_t declared) {
  if (declared != literal_at(op, 0))
    fault(v, "the forward declaration has the storage class %s", spv_storage_class(declared)->name);
  if (opcode_of(v->m, operand_at(op, 0)) != SpvOpTypeStruct)
    fault(v, "a forward pointer must point to a struct");
  if (v->vulkan && declared != SpvStorageClassPhysicalStorageBuffer)
    fault(v, "in Vulkan, a forward pointer must be into PhysicalStorageBuffer");
}

void validate_pointer_type(Validator *v, const RuledOp *op) {
  const SpvEntry *storage = spv_storage_class(literal_at(op, 0));
  if (v->vulkan && !spv_rules(storage)->usage)
    fault(v, "Vulkan has no storage class %s", storage->name);
  if (opcode_of(v->m, operand_at(op, 0)) == SpvOpTypeFunction)
    need_capability(v, SpvCapabilityFunctionPointersINTEL, "a pointer to a function");
  FOR_ATTRS (v->m, attr, attrs_digest(v->m, value_at(v->m, op->result)->attrs)) {
    if (attr.opcode == SpvOpTypeForwardPointer && op->opcode == SpvOpTypePointer)
      validate_forward_pointer(v, op, attr.literals.at[0]);
  }
  if (!v->vulkan || op->opcode != OP_TYPE_UNTYPED_POINTER) return;
  if (storage->number == SpvStorageClassWorkgroup)
    need_capability(v, SpvCapabilityWorkgroupMemoryExplicitLayoutKHR,
                    "an untyped Workgroup pointer");
  else if (!(storage->properties & STORAGE_LAID_OUT) &&
           !has_capability(v, CAPABILITY_DESCRIPTOR_HEAP))
    fault(v, "Vulkan has no untyped pointers into %s", storage->name);
}

void validate_function_type(Validator *v, const RuledOp *op) {
  for (uint32_t i = 0; i < op->operands.count; i++) {
    uint32_t opcode = opcode_of(v->m, op->operands.at[i]);
    if (opcode == SpvOpTypeFunction) fault(v, "a function cannot take or return a function");
    if (opcode == SpvOpTypeVoid && i) fault(v, "parameter %u cannot be void", i);
  }
  if (v->is_whole && op->operands.count > MAX_PARAMETERS + 1)
    fault(v, "a function has at most %d parameters, not %u", MAX_PARAMETERS,
          op->operands.count - 1);
}

// ---- Constants ----

void validate_number(Validator *v, const RuledOp *op) {
  const Node *type = def_of(v->m, op->type);
  uint32_t width = node_literal(type, 0), words = width / 32 + (width % 32 != 0);
  if (op->literals.count != words) {
    fault(v, "a constant %s has %u words, not %u", spell(v, op->type), words, op->literals.count);
    return;
  }
  if (width >= 32) return;
  bool is_signed = type->opcode == SpvOpTypeInt && node_literal(type, 1);
  uint32_t word = literal_at(op, 0);
  if (word != (uint32_t)(is_signed ? sign_extend(word, width) : truncate_bits(word, width)))
    fault(v, "the bits above those of a constant %s must %s", spell(v, op->type),
          is_signed ? "repeat its sign" : "be 0");
}

// OpConstantNull, OpUndef and OpPoisonKHR.
void validate_blank(Validator *v, const RuledOp *op) {
  uint32_t opcode = opcode_of(v->m, op->type);
  if (opcode == SpvOpTypeVoid || opcode == SpvOpTypeFunction)
    fault(v, "there is no value of the type %s", spell(v, op->type));
  if (op->opcode == SpvOpConstantNull && type_holds(v, op->type, HOLDS_NO_NULL))
    fault(v, "%s has no null constant", spell(v, op->type));
}
