// The rules for scopes and memory semantics, and for the atomics, barriers and subgroup ops that
// have them.
#include "ir/verify/rules/validator.h"

enum {
  ACQUIRES = SpvMemorySemanticsAcquireMask | SpvMemorySemanticsAcquireReleaseMask,
  RELEASES = SpvMemorySemanticsReleaseMask | SpvMemorySemanticsAcquireReleaseMask,
  ORDERS = ACQUIRES | RELEASES | SpvMemorySemanticsSequentiallyConsistentMask,
  VULKAN_MEMORIES = SpvMemorySemanticsUniformMemoryMask | SpvMemorySemanticsWorkgroupMemoryMask |
                    SpvMemorySemanticsImageMemoryMask | SpvMemorySemanticsOutputMemoryMask,
  VULKAN_MODEL_SEMANTICS = SpvMemorySemanticsOutputMemoryMask | SpvMemorySemanticsVolatileMask |
                           SpvMemorySemanticsMakeAvailableMask | SpvMemorySemanticsMakeVisibleMask,
};

// False if the value is not known yet, which a shader may not leave open.
static bool read_constant(Validator *v, Value value, const char *what, uint32_t *word) {
  uint64_t bits = 0;
  bool is_known = const_get_int(v->m, value, &bits);
  bool may_specialize =
      is_any_constant(v, value) && has_capability(v, SpvCapabilityCooperativeMatrixNV);
  if (!is_known && v->is_shader && !may_specialize)
    fault(v, "in a shader, %s must be a constant", what);
  *word = (uint32_t)bits;
  return is_known;
}

static bool read_scope(Validator *v, Value scope, uint32_t *word) {
  if (!read_constant(v, scope, "a scope", word)) return false;
  if (!spv_find_number(&spv_kind_Scope.enumerants, *word)) fault(v, "%u is no scope", *word);
  return !v->is_faulted;
}

static const char *scope_name(uint32_t scope) {
  return name_enumerant(&spv_kind_Scope, scope);
}

void validate_execution_scope(Validator *v, const RuledOp *op, Value scope) {
  uint32_t word = 0;
  if (!read_scope(v, scope, &word) || word == SpvScopeSubgroup) return;
  bool is_subgroup_op = spv_rules(op->entry)->rule == RULE_SUBGROUP;
  if (is_subgroup_op && (v->vulkan || word != SpvScopeWorkgroup))
    fault(v, "the scope of %s must be Subgroup (3), not %s (%u)", op->entry->name, scope_name(word),
          word);
  if (!v->vulkan) return;
  if (word != SpvScopeWorkgroup)
    fault(v, "in Vulkan, an execution scope is Workgroup (2) or Subgroup (3), not %s (%u)",
          scope_name(word), word);
  limit_stages(v, STAGE_WORKGROUP | STAGE_TESC, "the execution scope Workgroup", RULE_NONE);
}

void validate_memory_scope(Validator *v, Value scope) {
  uint32_t word = 0;
  if (!read_scope(v, scope, &word)) return;
  if (word == SpvScopeQueueFamily)
    need_capability(v, SpvCapabilityVulkanMemoryModel, "the scope QueueFamily");
  if (word == SpvScopeDevice && has_capability(v, SpvCapabilityVulkanMemoryModel))
    need_capability(v, SpvCapabilityVulkanMemoryModelDeviceScope,
                    "in Vulkan's memory model, the scope Device");
  if (!v->vulkan) return;
  if (word == SpvScopeCrossDevice) fault(v, "Vulkan has no memory scope CrossDevice (0)");
  if (word == SpvScopeSubgroup && v->vulkan == VERSION_OF(1, 0) &&
      !has_capability(v, SpvCapabilitySubgroupVoteKHR))
    need_capability(v, SpvCapabilitySubgroupBallotKHR, "in vulkan1.0, the memory scope Subgroup");
  if (word == SpvScopeShaderCallKHR)
    limit_stages(v, STAGE_RAY, "the memory scope ShaderCallKHR", RULE_NONE);
  uint32_t patches = v->memory_model == SpvMemoryModelGLSL450 ? 0 : STAGE_TESC;
  if (word == SpvScopeWorkgroup)
    limit_stages(v, STAGE_WORKGROUP | patches, "the memory scope Workgroup", RULE_NONE);
}

// ---- Memory semantics ----

static void validate_order(Validator *v, const RuledOp *op, uint32_t semantics) {
  uint32_t order = semantics & ORDERS;
  if (order & (order - 1))
    fault(v, "memory semantics have at most one of Acquire, Release, AcquireRelease and "
             "SequentiallyConsistent");
  if ((op->opcode == SpvOpAtomicStore || op->opcode == SpvOpAtomicFlagClear) && (order & ACQUIRES))
    fault(v, "%s cannot acquire", op->entry->name);
  if (op->opcode == SpvOpAtomicLoad && (order & RELEASES)) fault(v, "AtomicLoad cannot release");
  if ((semantics & SpvMemorySemanticsMakeAvailableMask) && !(order & RELEASES))
    fault(v, "MakeAvailable needs Release or AcquireRelease");
  if ((semantics & SpvMemorySemanticsMakeVisibleMask) && !(order & ACQUIRES))
    fault(v, "MakeVisible needs Acquire or AcquireRelease");
  if ((semantics & SpvMemorySemanticsVolatileMask) && spv_rules(op->entry)->rule != RULE_ATOMIC)
    fault(v, "only an atomic can have Volatile semantics");
}

static void validate_vulkan_order(Validator *v, const RuledOp *op, uint32_t semantics,
                                  Value scope) {
  uint64_t word = 0;
  bool is_ordered = semantics & ORDERS, names_memory = semantics & VULKAN_MEMORIES;
  if (semantics & SpvMemorySemanticsSequentiallyConsistentMask)
    fault(v, "Vulkan has no SequentiallyConsistent");
  if (!is_ordered && (names_memory || op->opcode == SpvOpMemoryBarrier))
    fault(v, "in Vulkan, the semantics 0x%x also need Acquire, Release or AcquireRelease",
          semantics);
  if (is_ordered && !names_memory)
    fault(v,
          "in Vulkan, the semantics 0x%x also need UniformMemory, WorkgroupMemory, ImageMemory or "
          "OutputMemory",
          semantics);
  if (is_ordered && const_get_int(v->m, scope, &word) && word == SpvScopeInvocation)
    fault(v, "in Vulkan, the scope Invocation takes only relaxed semantics");
}

// A compare-exchange that fails only reads, and is no stronger than one that succeeds.
static void validate_unequal(Validator *v, uint32_t unequal, Value equal_semantics) {
  uint64_t equal = 0;
  if (unequal & RELEASES) fault(v, "the semantics of a failed comparison cannot release");
  if (!const_get_int(v->m, equal_semantics, &equal)) return;
  uint32_t compared =
      SpvMemorySemanticsSequentiallyConsistentMask | (v->vulkan ? VULKAN_MEMORIES : 0);
  if ((unequal & compared & ~equal) || ((unequal & ORDERS) && !(equal & ORDERS)))
    fault(v, "the semantics of a failed comparison cannot be stronger than those of a success");
}

void validate_semantics(Validator *v, const RuledOp *op, uint32_t index) {
  uint32_t semantics = 0;
  if (!read_constant(v, op->operands.at[index], "memory semantics", &semantics)) return;
  if (semantics & SpvMemorySemanticsUniformMemoryMask)
    need_capability(v, SpvCapabilityShader, "UniformMemory");
  if (semantics & VULKAN_MODEL_SEMANTICS)
    need_capability(v, SpvCapabilityVulkanMemoryModel,
                    "each of OutputMemory, MakeAvailable, MakeVisible and Volatile");
  validate_order(v, op, semantics);
  // Only a compare-exchange has semantics as its fourth operand. All others follow their scope.
  bool is_unequal = index == 3;
  if (v->vulkan || v->memory_model == SpvMemoryModelVulkan)
    validate_vulkan_order(v, op, semantics, op->operands.at[index - 1 - is_unequal]);
  if (is_unequal) validate_unequal(v, semantics, op->operands.at[index - 1]);
}

// ---- Ops ----

static bool has_atomics(const Validator *v, uint32_t storage) {
  switch (storage) {
  case SpvStorageClassUniform:
  case SpvStorageClassStorageBuffer:
  case SpvStorageClassPhysicalStorageBuffer:
  case SpvStorageClassWorkgroup:
  case SpvStorageClassImage:
  case SpvStorageClassTaskPayloadWorkgroupEXT: return true;
  case SpvStorageClassCrossWorkgroup:
  case SpvStorageClassGeneric:
  case SpvStorageClassAtomicCounter: return !v->vulkan;
  default: return storage == SpvStorageClassFunction && !v->is_shader;
  }
}

static uint32_t float_atomic_capability(uint32_t opcode, uint32_t width) {
  if (opcode == SpvOpAtomicFAddEXT)
    return width == 16   ? SpvCapabilityAtomicFloat16AddEXT
           : width == 32 ? SpvCapabilityAtomicFloat32AddEXT
                         : SpvCapabilityAtomicFloat64AddEXT;
  return width == 16   ? SpvCapabilityAtomicFloat16MinMaxEXT
         : width == 32 ? SpvCapabilityAtomicFloat32MinMaxEXT
                       : SpvCapabilityAtomicFloat64MinMaxEXT;
}

void validate_atomic(Validator *v, const RuledOp *op) {
  Module *m = v->m;
  uint32_t storage = type_storage_class(m, operand_type(v, op, 0));
  Value type = op->opcode == SpvOpAtomicStore ? operand_type(v, op, 3) : op->type;
  if (v->is_whole && !has_atomics(v, storage))
    fault(v, "there are no atomics on %s", spv_storage_class(storage)->name);
  bool is_float_op = op->opcode == SpvOpAtomicFAddEXT || op->opcode == SpvOpAtomicFMinEXT ||
                     op->opcode == SpvOpAtomicFMaxEXT;
  if (lane_count(m, type) != 1)
    need_capability(v, CAPABILITY_ATOMIC_FLOAT16_VECTOR, "an atomic on a vector");
  else if (is_float_op && v->is_shader)
    need_capability(v, float_atomic_capability(op->opcode, type_width(m, type)), op->entry->name);
  else if (opcode_of(m, type) == SpvOpTypeInt && type_width(m, type) == 64)
    need_capability(v, SpvCapabilityInt64Atomics, "an atomic on a 64-bit integer");
}

void validate_control_barrier(Validator *v, const RuledOp *op) {
  (void)op;
  if (is_before_version(v, 3))
    limit_stages(v, STAGE_WORKGROUP | STAGE_TESC | STAGE_KERNEL,
                 "before SPIR-V 1.3, ControlBarrier", RULE_NONE);
}

void validate_subgroup(Validator *v, const RuledOp *op) {
  bool is_broadcast = op->opcode == SpvOpGroupNonUniformBroadcast ||
                      op->opcode == SpvOpGroupNonUniformQuadBroadcast;
  if (is_broadcast && !is_any_constant(v, operand_at(op, 2)))
    need_version(v, 5, "a broadcast from an invocation that is no constant");
  if (!op->literals.count) return;
  uint32_t operation = literal_at(op, 0);
  const char *name = name_enumerant(&spv_kind_GroupOperation, operation);
  if (operation <= SpvGroupOperationExclusiveScan) return;
  if (op->opcode == SpvOpGroupNonUniformBallotBitCount) {
    if (v->vulkan) fault(v, "in Vulkan, %s has no %s", op->entry->name, name);
  } else if (op->operands.count < 3) {
    fault(v, "%s needs one more operand, which says who takes part", name);
  }
}

void validate_clock(Validator *v, const RuledOp *op) {
  uint32_t scope = 0;
  if (read_scope(v, operand_at(op, 0), &scope) && v->vulkan && scope != SpvScopeSubgroup &&
      scope != SpvScopeDevice)
    fault(v, "in Vulkan, the scope of a clock is Device (1) or Subgroup (3), not %s",
          scope_name(scope));
}
