// The rules for loads, stores, access chains and calls, and what logical pointers may not do.
#include "ir/verify/rules/validator.h"

enum { MAX_CHAIN_INDICES = 255, MAX_TRACED_CHAINS = 64 };

static uint32_t operand_storage(const Validator *v, const RuledOp *op, uint32_t index) {
  return type_storage_class(v->m, operand_type(v, op, index));
}

bool is_logical_pointer(const Validator *v, Value type) {
  return v->has_logical_pointers && type_is_pointer(v->m, type) &&
         type_storage_class(v->m, type) != SpvStorageClassPhysicalStorageBuffer;
}

// A pointer that is chosen as the code runs, and not just named.
void validate_variable_pointer(Validator *v, Value type, const char *what) {
  if (!is_logical_pointer(v, type)) return;
  uint32_t storage = type_storage_class(v->m, type);
  const char *subject = format_text(v->m, "%s of %s", what, spell(v, type));
  if (storage == SpvStorageClassStorageBuffer)
    need_capability(v, SpvCapabilityVariablePointersStorageBuffer, subject);
  else if (storage == SpvStorageClassWorkgroup)
    need_capability(v, SpvCapabilityVariablePointers, subject);
  else
    fault(
        v,
        "logical addressing allows no %s: only pointers into StorageBuffer and Workgroup can vary",
        subject);
  Value pointee = type_pointee(v->m, type);
  if (type_holds(v, pointee, HOLDS_MATRIX) ||
      (is_array_type(v->m, pointee) && is_block_type(v, without_array(v->m, pointee))))
    fault(v, "a variable pointer cannot point to a matrix or an array of blocks, as %s does",
          spell(v, type));
}

void validate_logical_pointers(Validator *v, const RuledOp *op) {
  switch (spv_rules(op->entry)->rule) {
  case RULE_CONSTRUCT:
  case RULE_INSERT:
  case RULE_BITCAST:
  case RULE_ADDRESS:
    FOR_EACH (const Value, operand, op->operands) {
      if (is_logical_pointer(v, type_of(v->m, *operand)))
        fault(v, "logical addressing allows no %s of %s", op->entry->name,
              spell(v, type_of(v->m, *operand)));
    }
    break;
  default: break;
  }
  if (!is_logical_pointer(v, op->type)) return;
  switch (op->opcode) {
  case SpvOpSelect:
  case SpvOpLoad:
  case SpvOpFunctionCall:
  case SpvOpPtrAccessChain:
  case SpvOpConstantNull: validate_variable_pointer(v, op->type, op->entry->name); break;
  case SpvOpBitcast:
  case SpvOpConvertUToPtr:
  case SpvOpCompositeExtract:
  case SpvOpInBoundsPtrAccessChain:
    fault(v, "with logical addressing, %s cannot give %s", op->entry->name, spell(v, op->type));
    break;
  default: break;
  }
}

// ---- Loads and stores ----

static bool is_shared_storage(uint32_t storage) {
  Space space = spv_storage_class(storage)->space;
  return space == SPACE_BUFFERS || space == SPACE_WORKGROUP || storage == SpvStorageClassGeneric;
}

// `forbidden` is the one of MakePointerAvailable and MakePointerVisible that makes no sense here.
static void validate_access(Validator *v, const RuledOp *op, Value pointer, uint32_t forbidden) {
  enum { SCOPED = SpvMemoryAccessMakePointerAvailableMask | SpvMemoryAccessMakePointerVisibleMask };
  Value type = type_of(v->m, pointer);
  uint32_t mask = literal_at(op, 0), storage = type_storage_class(v->m, type);
  if (!v->is_whole) return;
  if (value_is_undef(v->m, pointer) && v->facts->addressing == SpvAddressingModelLogical)
    fault(v, "logical addressing allows no %s through an undefined pointer", op->entry->name);
  if (mask & forbidden)
    fault(v, "%s cannot have %s", op->entry->name,
          name_enumerant(&spv_kind_MemoryAccess, forbidden));
  if ((mask & SCOPED) && !(mask & SpvMemoryAccessNonPrivatePointerMask))
    fault(v, "MakePointerAvailable and MakePointerVisible need NonPrivatePointer");
  if ((mask & SpvMemoryAccessNonPrivatePointerMask) && !is_shared_storage(storage))
    fault(v, "NonPrivatePointer is for memory that invocations share, not for %s",
          spv_storage_class(storage)->name);
  bool is_physical = storage == SpvStorageClassPhysicalStorageBuffer;
  uint32_t alignment = literal_at(op, 1);
  uint32_t least = is_physical ? notes_of(v, type_pointee(v->m, type))->largest_scalar : 0;
  if (!(mask & SpvMemoryAccessAlignedMask)) {
    if (is_physical)
      fault(v, "%s through a PhysicalStorageBuffer pointer needs Aligned", op->entry->name);
  } else if (!alignment || (alignment & (alignment - 1))) {
    fault(v, "an alignment must be a power of two, not %u", alignment);
  } else if (alignment < least) {
    fault(v, "the alignment must be at least %u, the size of the largest scalar, not %u", least,
          alignment);
  }
}

void validate_load(Validator *v, const RuledOp *op) {
  if (opcode_of(v->m, op->type) == SpvOpTypeVoid) fault(v, "the result of Load cannot be void");
  if (type_holds(v, op->type, HOLDS_RUNTIME_ARRAY))
    fault(v, "%s has no fixed size, and cannot be loaded", spell(v, op->type));
  validate_access(v, op, operand_at(op, 0), SpvMemoryAccessMakePointerAvailableMask);
  if (operand_storage(v, op, 0) == SpvStorageClassOutput && v->is_whole &&
      has_capability(v, SpvCapabilityMeshShadingEXT))
    limit_stages(v, STAGE_ALL & ~STAGE_MESH, "a Load of an output", RULE_NONE);
}

// The bound keeps a long row of chains from being walked at each store.
static bool is_in_uniform_block(const Validator *v, Value pointer) {
  const Node *def = def_of(v->m, pointer);
  for (int i = 0;
       i < MAX_TRACED_CHAINS && (op_is(def, OP_ACCESS_CHAIN) || def->opcode == SpvOpCopyObject);
       i++)
    def = def_of(v->m, def->args[0]);
  return def->opcode == SpvOpVariable &&
         has_decoration(v, without_array(v->m, variable_type(v->m, def)), SpvDecorationBlock);
}

void validate_store(Validator *v, const RuledOp *op) {
  uint32_t storage = operand_storage(v, op, 0);
  if (spv_storage_class(storage)->space == SPACE_READ_ONLY)
    fault(v, "%s is read-only, so Store cannot write through %s", spv_storage_class(storage)->name,
          spell(v, operand_type(v, op, 0)));
  if (storage == SpvStorageClassHitAttributeKHR)
    limit_stages(v, STAGE_ALL & ~(STAGE_RAHIT | STAGE_RCHIT), "a Store to a hit attribute",
                 RULE_NONE);
  validate_access(v, op, operand_at(op, 0), SpvMemoryAccessMakePointerVisibleMask);
  if (!v->vulkan) return;
  if (storage == SpvStorageClassUniform && is_in_uniform_block(v, operand_at(op, 0)))
    fault(v, "a uniform block is read-only");
  if (type_holds(v, operand_type(v, op, 1), HOLDS_RESOURCE) &&
      !has_capability(v, SpvCapabilityBindlessTextureNV))
    fault(v, "Vulkan cannot store %s, or any image or other handle",
          spell(v, operand_type(v, op, 1)));
}

void validate_copy_memory(Validator *v, const RuledOp *op) {
  Module *m = v->m;
  Value target = type_pointee(m, operand_type(v, op, 0)),
        source = type_pointee(m, operand_type(v, op, 1));
  uint64_t size = 0;
  if (op->opcode == SpvOpCopyMemorySized) {
    if (const_get_int(m, operand_at(op, 2), &size) && !size)
      fault(v, "the size to copy cannot be 0");
  } else if ((!target.id && !source.id) || opcode_of(m, target) == SpvOpTypeVoid) {
    fault(v, "CopyMemory needs a pointer that says the type to copy");
  }
  uint32_t first_words = literal_at(op, 0) & SpvMemoryAccessAlignedMask ? 2 : 1;
  bool has_two_masks = op->literals.count > first_words;
  if (has_two_masks) need_version(v, 4, "a second memory operand");
  validate_access(v, op, operand_at(op, 0),
                  has_two_masks ? SpvMemoryAccessMakePointerVisibleMask : 0);
  RuledOp second = *op;
  if (has_two_masks) second.literals = words_from(op->literals, first_words);
  validate_access(v, &second, operand_at(op, 1),
                  has_two_masks ? SpvMemoryAccessMakePointerAvailableMask : 0);
}

// A load or store with no memory operands need not say its alignment.
void validate_matrix_memory(Validator *v, const RuledOp *op) {
  if (!op->literals.count) return;
  validate_access(v, op, operand_at(op, 0),
                  op->type.id ? SpvMemoryAccessMakePointerAvailableMask
                              : SpvMemoryAccessMakePointerVisibleMask);
}

// The stride follows the layout, of which the first two, by rows and by columns, need one.
void validate_matrix_access(Validator *v, const RuledOp *op) {
  uint32_t layout_index = op->entry->leading_ids - 1U;
  uint32_t storage = operand_storage(v, op, 0);
  uint64_t layout = 0;
  if (const_get_int(v->m, operand_at(op, layout_index), &layout) && layout <= 1 &&
      op->operands.count <= layout_index + 1)
    fault(v, "%s needs a stride", op->entry->name);
  if (v->vulkan && storage != SpvStorageClassWorkgroup && storage != SpvStorageClassStorageBuffer &&
      storage != SpvStorageClassPhysicalStorageBuffer)
    fault(v, "in Vulkan, %s takes no pointer into %s", op->entry->name,
          spv_storage_class(storage)->name);
  validate_matrix_memory(v, op);
}

// ---- Access chains ----

static bool is_negative_constant(const Module *m, Value value) {
  const Node *type = def_of(m, type_of(m, value));
  uint64_t bits = 0;
  return const_get_int(m, value, &bits) && node_literal(type, 1) &&
         (int64_t)sign_extend(bits, node_literal(type, 0)) < 0;
}

// The type that one index leads to. None after a fault, or where the type is not known.
static Value step_into(Validator *v, const RuledOp *op, Value type, uint32_t position) {
  Module *m = v->m;
  Value index = op->operands.at[position];
  uint64_t member = 0;
  if (is_logical_pointer(v, op->type) && is_negative_constant(m, index))
    fault(v, "%s is a negative index", name_operand(v, op, position));
  if (opcode_of(m, type) != SpvOpTypeStruct) {
    Value element = SAME(lane_type(m, type), type) ? type_member(m, type, 0) : lane_type(m, type);
    if (!element.id && type_is(m, type, OP_KNOWN))
      fault(v, "%s is one index too many: %s has no members", name_operand(v, op, position),
            spell(v, type));
    return element;
  }
  if (!const_get_int(m, index, &member))
    fault(v, "%s picks a member of %s, so it must be a constant", name_operand(v, op, position),
          spell(v, type));
  else if (member >= type_member_count(m, type))
    fault(v, "%s has no member %s", spell(v, type), spell(v, index));
  return v->is_faulted ? NO_VALUE : type_member(m, type, (uint32_t)member);
}

static void validate_element(Validator *v, const RuledOp *op, Value base_type, Value pointee,
                             Value element) {
  uint32_t storage = type_storage_class(v->m, base_type);
  uint64_t offset = 0;
  if (opcode_of(v->m, type_of(v->m, element)) != SpvOpTypeInt)
    (value_is_type(v->m, element) ? fault : caution)(v, "the element of %s must be an integer",
                                                     op->entry->name);
  if (!v->is_whole) return;
  if (const_get_int(v->m, element, &offset) && offset && is_block_type(v, pointee))
    fault(v, "a pointer to a block cannot be moved by elements");
  bool has_layout = (spv_storage_class(storage)->properties & STORAGE_LAID_OUT) ||
                    (storage == SpvStorageClassWorkgroup &&
                     has_capability(v, SpvCapabilityWorkgroupMemoryExplicitLayoutKHR));
  if (v->is_shader && has_layout && !has_decoration(v, base_type, SpvDecorationArrayStride) &&
      !has_capability(v, CAPABILITY_DESCRIPTOR_HEAP))
    fault(v, "the base of %s needs an ArrayStride on its type %s", op->entry->name,
          spell(v, base_type));
}

void validate_access_chain(Validator *v, const RuledOp *op) {
  Module *m = v->m;
  // An untyped chain starts with the type to index, and a Ptr one has an element before its
  // indices.
  bool is_untyped = value_is_type(m, operand_at(op, 0));
  bool has_element = op->entry->leading_ids > 1U + is_untyped;
  Value base_type = operand_type(v, op, is_untyped);
  Value type = is_untyped ? operand_at(op, 0) : type_pointee(m, base_type);
  if (is_untyped != (opcode_of(m, op->type) == OP_TYPE_UNTYPED_POINTER))
    fault_type(v, name_result(v, op), is_untyped ? "an untyped pointer" : "a typed pointer",
               op->type);
  if (!type.id) fault_type(v, name_operand(v, op, 0), "a typed pointer", base_type);
  if (has_element) validate_element(v, op, base_type, type, operand_at(op, 1U + is_untyped));
  uint32_t first = op->entry->leading_ids;
  if (op->operands.count - first > MAX_CHAIN_INDICES)
    fault(v, "an access chain has at most %d indices", MAX_CHAIN_INDICES);
  for (uint32_t i = first; i < op->operands.count && type.id; i++) type = step_into(v, op, type, i);
  if (type.id && !is_untyped && !SAME(type, type_pointee(m, op->type)))
    fault(v, "%s must be ptr<%s, %s>, not %s", name_result(v, op),
          spv_storage_class(type_storage_class(m, base_type))->name, spell(v, type),
          spell(v, op->type));
}

void validate_array_length(Validator *v, const RuledOp *op) {
  Module *m = v->m;
  bool is_untyped = op->opcode != SpvOpArrayLength;
  Value block = is_untyped ? operand_at(op, 0) : type_pointee(m, operand_type(v, op, 0));
  uint32_t member = literal_at(op, 0);
  if (member + 1 != type_member_count(m, block) ||
      opcode_of(m, type_member(m, block, member)) != SpvOpTypeRuntimeArray)
    fault(v, "member %u of %s is not a runtime array at its end", member, spell(v, block));
  if (v->vulkan && operand_storage(v, op, is_untyped) == SpvStorageClassUniform &&
      has_decoration(v, block, SpvDecorationBlock))
    fault(v, "Vulkan cannot give the length of an array in a uniform block");
}

// ---- Pointers as values ----

void validate_compare_pointers(Validator *v, const RuledOp *op) {
  validate_variable_pointer(v, operand_type(v, op, 0), op->entry->name);
  if (v->is_whole && operand_storage(v, op, 0) == SpvStorageClassPhysicalStorageBuffer)
    fault(v, "%s does not take PhysicalStorageBuffer pointers; compare their addresses",
          op->entry->name);
}

void validate_address(Validator *v, const RuledOp *op) {
  Value number = op->opcode == SpvOpConvertPtrToU ? op->type : operand_type(v, op, 0);
  Value pointer = op->opcode == SpvOpConvertPtrToU ? operand_type(v, op, 0) : op->type;
  if (lane_count(v->m, number) != lane_count(v->m, pointer))
    fault(v, "%s cannot convert between %s and %s", op->entry->name, spell(v, pointer),
          spell(v, number));
  if (v->vulkan && type_width(v->m, lane_type(v->m, number)) != 64)
    fault_type(v, "in Vulkan, an address", "i64 or u64", number);
}

static void validate_pointer_argument(Validator *v, const RuledOp *op, uint32_t index) {
  const Node *def = def_of(v->m, op->operands.at[index]);
  uint32_t storage = operand_storage(v, op, index);
  const Region *home = region_at(v->m, value_at(v->m, op->operands.at[index])->region);
  bool is_object =
      spv_is_variable(def->opcode) || (!def->opcode && home && home->kind == REGION_FUNCTION);
  switch (storage) {
  case SpvStorageClassUniformConstant: return;
  case SpvStorageClassStorageBuffer:
    need_capability(v, SpvCapabilityVariablePointersStorageBuffer,
                    "an argument that points into StorageBuffer");
    return;
  case SpvStorageClassWorkgroup:
    is_object |= has_capability(v, SpvCapabilityVariablePointers);
    break;
  case SpvStorageClassFunction:
  case SpvStorageClassPrivate:
  case SpvStorageClassAtomicCounter:
  case SpvStorageClassShaderRecordBufferKHR:
  case STORAGE_CLASS_TILE_IMAGE: break;
  default:
    fault(v, "argument %u points into %s, which logical addressing does not allow", index,
          spv_storage_class(storage)->name);
  }
  if (!is_object)
    fault(v, "with logical addressing, argument %u must be a whole variable or a parameter", index);
}

void validate_call(Validator *v, const RuledOp *op) {
  Module *m = v->m;
  const Node *callee = def_of(m, operand_at(op, 0));
  Values parameters = region_inputs(first_region(m, callee));
  // The IR's verifier has not seen a call that no branch reaches.
  expect_type(v, "the result of the call", op->type, type_of(m, callee->result));
  if (parameters.count != op->operands.count - 1)
    fault(v, "the callee takes %u arguments, not %u", parameters.count, op->operands.count - 1);
  for (uint32_t i = 1; i < op->operands.count && !v->is_faulted; i++) {
    Value type = operand_type(v, op, i), wanted = type_of(m, parameters.at[i - 1]);
    if (!SAME(type, wanted))
      fault_type(v, format_text(m, "argument %u", i), spell(v, wanted), type);
    if (is_logical_pointer(v, type)) validate_pointer_argument(v, op, i);
  }
}

// What one stage hands another is named by its variable.
void validate_payload(Validator *v, const RuledOp *op) {
  uint32_t last = op->operands.count - 1;
  if (v->is_whole && type_is_pointer(v->m, operand_type(v, op, last)) &&
      !spv_is_variable(opcode_of(v->m, op->operands.at[last])))
    fault(v, "%s must be a variable", name_operand(v, op, last));
}
