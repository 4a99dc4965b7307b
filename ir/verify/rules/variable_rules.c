// The rules for variables: where each storage class may stand, and what it may hold.
#include "ir/verify/rules/validator.h"

typedef struct {
  Value variable, content; // the type of what it holds, which an untyped one need not say
  uint32_t storage;
  const char *storage_name;
} RuledVariable;

static void validate_home(Validator *v, const RuledVariable *var) {
  bool is_local = !value_is_global(v->m, var->variable);
  if (is_local != (var->storage == SpvStorageClassFunction))
    fault(v, "a %s variable must stand %s a function", var->storage_name,
          is_local ? "outside" : "in");
  if (var->storage == SpvStorageClassGeneric ||
      var->storage == SpvStorageClassPhysicalStorageBuffer)
    fault(v, "there are no %s variables, only pointers", var->storage_name);
  if (!var->content.id && (spv_storage_class(var->storage)->properties & STORAGE_INTERNAL))
    fault(v, "an untyped %s variable must name the type that it holds", var->storage_name);
  if (!var->content.id && v->vulkan && !has_decoration(v, var->variable, SpvDecorationBuiltIn))
    fault(v, "in Vulkan, only a descriptor heap need not name the type that it holds");
}

static void validate_initializer(Validator *v, const RuledVariable *var, Value initializer) {
  uint32_t opcode = opcode_of(v->m, initializer);
  if (!is_any_constant(v, initializer) && !spv_is_variable(opcode))
    fault(v, "an initializer must be a constant or a global variable");
  if (!v->is_whole) return;
  switch (var->storage) {
  case SpvStorageClassFunction:
  case SpvStorageClassPrivate:
  case SpvStorageClassOutput: return;
  case SpvStorageClassWorkgroup:
    if (v->vulkan && opcode != SpvOpConstantNull)
      fault(v, "in Vulkan, a Workgroup variable can only be initialized to null");
    return;
  case SpvStorageClassInput:
  case SpvStorageClassTaskPayloadWorkgroupEXT: break;
  default:
    if (!v->vulkan) return;
  }
  fault(v, "a variable in %s cannot have an initializer", var->storage_name);
}

static bool is_stage_interface(uint32_t storage) {
  return storage == SpvStorageClassInput || storage == SpvStorageClassOutput;
}

static bool is_own_memory(uint32_t storage) {
  return storage == SpvStorageClassFunction || storage == SpvStorageClassPrivate;
}

static void validate_pointers_within(Validator *v, const RuledVariable *var) {
  if (type_holds(v, var->content, HOLDS_OTHER_POINTER))
    fault(v,
          "with logical addressing, a variable can hold only pointers into StorageBuffer or "
          "Workgroup, but this holds %s",
          spell(v, var->content));
  if (type_holds(v, var->content, HOLDS_BUFFER_POINTER))
    need_capability(v, SpvCapabilityVariablePointersStorageBuffer,
                    "a variable that holds a pointer");
  if (type_holds(v, var->content, HOLDS_WORKGROUP_POINTER))
    need_capability(v, SpvCapabilityVariablePointers, "a variable that holds a pointer");
  if (type_holds(v, var->content, HOLDS_BUFFER_POINTER | HOLDS_WORKGROUP_POINTER) &&
      !is_own_memory(var->storage))
    fault(v, "only Function and Private variables can hold logical pointers");
}

static void validate_content(Validator *v, const RuledVariable *var) {
  bool is_external = is_stage_interface(var->storage)
                         ? !has_decoration(v, var->variable, SpvDecorationBuiltIn)
                         : spv_storage_class(var->storage)->properties & STORAGE_LAID_OUT;
  if (is_external && type_holds(v, var->content, HOLDS_BOOL))
    fault(v, "a bool has no size, so a variable in %s cannot hold one", var->storage_name);
  if (type_holds(v, var->content, HOLDS_COOPERATIVE) && !is_own_memory(var->storage))
    fault(v, "only Function and Private variables can hold cooperative matrices");
  if (v->has_logical_pointers) validate_pointers_within(v, var);
}

// The capability that lets a storage class hold 8- or 16-bit numbers which the module cannot
// compute with. SpvCapabilityMax if there is none.
static uint32_t storage_capability(const Validator *v, const RuledVariable *var, bool is_8_bit) {
  uint32_t storage = var->storage;
  if (has_decoration(v, without_array(v->m, var->content), SpvDecorationBufferBlock))
    storage = SpvStorageClassStorageBuffer;
  switch (storage) {
  case SpvStorageClassStorageBuffer:
    return is_8_bit ? SpvCapabilityStorageBuffer8BitAccess : SpvCapabilityStorageBuffer16BitAccess;
  case SpvStorageClassUniform:
    return is_8_bit ? SpvCapabilityUniformAndStorageBuffer8BitAccess
                    : SpvCapabilityUniformAndStorageBuffer16BitAccess;
  case SpvStorageClassPushConstant:
    return is_8_bit ? SpvCapabilityStoragePushConstant8 : SpvCapabilityStoragePushConstant16;
  case SpvStorageClassWorkgroup:
    return is_8_bit ? SpvCapabilityWorkgroupMemoryExplicitLayout8BitAccessKHR
                    : SpvCapabilityWorkgroupMemoryExplicitLayout16BitAccessKHR;
  default:
    return is_stage_interface(storage) && !is_8_bit ? SpvCapabilityStorageInputOutput16
                                                    : SpvCapabilityMax;
  }
}

static void validate_narrow_content(Validator *v, const RuledVariable *var, uint32_t holds,
                                    uint32_t arithmetic) {
  if (!type_holds(v, var->content, holds)) return;
  uint32_t storage = storage_capability(v, var, holds == HOLDS_INT8);
  if (storage != SpvCapabilityMax && has_capability(v, storage)) return;
  const uint32_t either[] = {storage, arithmetic};
  if (!(v->storage_only & holds) || asks_for_capability(v, (SpvCapabilities){either, 2})) return;
  need_capability(v, storage == SpvCapabilityMax ? arithmetic : storage,
                  format_text(v->m, "%s in %s", spell(v, var->content), var->storage_name));
}

// ---- Vulkan's resources ----

static void validate_buffer(Validator *v, const RuledVariable *var) {
  bool is_uniform = var->storage == SpvStorageClassUniform;
  bool is_single = var->storage == SpvStorageClassPushConstant;
  Value block = is_single ? var->content : without_array(v->m, var->content);
  if (opcode_of(v->m, block) != SpvOpTypeStruct)
    fault(v, "a %s variable must hold a struct%s, not %s", var->storage_name,
          is_single ? "" : " or an array of structs", spell(v, var->content));
  else if (is_uniform ? !is_block_type(v, block) : !has_decoration(v, block, SpvDecorationBlock))
    fault(v, "%s is in %s, so it needs the decoration Block%s", spell(v, block), var->storage_name,
          is_uniform ? " or BufferBlock" : "");
}

static void validate_descriptor(Validator *v, const RuledVariable *var) {
  if (opcode_of(v->m, var->content) == SpvOpTypeRuntimeArray)
    need_capability(v, SpvCapabilityRuntimeDescriptorArray, "a runtime array of descriptors");
  if (!has_decoration(v, var->variable, SpvDecorationDescriptorSet) ||
      !has_decoration(v, var->variable, SpvDecorationBinding))
    fault(v, "a %s variable needs a DescriptorSet and a Binding", var->storage_name);
}

static void validate_handles(Validator *v, const RuledVariable *var) {
  Value element = without_array(v->m, var->content);
  bool is_resource = type_is(v->m, element, OP_HANDLE) && type_holds(v, element, HOLDS_RESOURCE);
  if (!is_resource && type_is(v->m, element, OP_KNOWN))
    fault(v,
          "a UniformConstant variable must hold an image, a sampler, an acceleration structure "
          "or an array of them, not %s",
          spell(v, var->content));
}

static void validate_for_vulkan(Validator *v, const RuledVariable *var) {
  uint32_t storage = var->storage;
  bool is_buffer = storage == SpvStorageClassUniform || storage == SpvStorageClassStorageBuffer;
  if (is_buffer || storage == SpvStorageClassPushConstant) validate_buffer(v, var);
  if (storage == SpvStorageClassUniformConstant) validate_handles(v, var);
  if (is_buffer || storage == SpvStorageClassUniformConstant)
    validate_descriptor(v, var);
  else if (type_holds(v, var->content, HOLDS_RUNTIME_ARRAY) &&
           storage != SpvStorageClassShaderRecordBufferKHR)
    fault(v, "a variable in %s cannot hold a runtime array", var->storage_name);
  if (is_stage_interface(storage) && type_holds(v, var->content, HOLDS_PHYSICAL_POINTER))
    fault(v, "a variable in %s cannot hold a pointer", var->storage_name);
  const MemberNotes *members = notes_of(v, var->content)->members;
  for (uint32_t i = 0; members && i < def_of(v->m, var->content)->arg_count; i++) {
    if (member_has(&members[i], SpvDecorationInvariant) && !is_stage_interface(storage))
      fault(v, "only inputs and outputs can have Invariant members");
  }
}

void validate_variable(Validator *v, const RuledOp *op) {
  const Node *node = def_of(v->m, op->result);
  uint32_t storage = literal_at(op, 0);
  RuledVariable var = {op->result, variable_type(v->m, node), storage,
                       spv_storage_class(storage)->name};
  if (op->opcode == SpvOpVariable && opcode_of(v->m, op->type) != SpvOpTypePointer)
    fault_type(v, name_result(v, op), "a typed pointer", op->type);
  if (type_storage_class(v->m, op->type) != storage)
    fault_type(v, name_result(v, op), format_text(v->m, "ptr<%s, _>", var.storage_name), op->type);
  validate_home(v, &var);
  if (variable_initializer(node).id) validate_initializer(v, &var, variable_initializer(node));
  if (!v->is_whole || !var.content.id) return;
  validate_content(v, &var);
  validate_narrow_content(v, &var, HOLDS_INT8, SpvCapabilityInt8);
  validate_narrow_content(v, &var, HOLDS_INT16, SpvCapabilityInt16);
  validate_narrow_content(v, &var, HOLDS_FLOAT16, SpvCapabilityFloat16);
  if (v->vulkan) validate_for_vulkan(v, &var);
}
