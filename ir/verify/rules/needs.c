// Finds the capabilities and extensions that a module needs: those that the rules ask for when they
// check it. This file adds what the specifications ask but the rules, like spirv-val, let pass.
#include "ir/verify/rules/validator.h"

static void ask_for_image(const Validator *v, const Node *type) {
  uint32_t dim = node_literal(type, 0);
  bool is_arrayed = node_literal(type, 2), is_multisampled = node_literal(type, 3);
  if (dim == SpvDimCube && is_arrayed) has_capability(v, SpvCapabilitySampledCubeArray);
  if (is_multisampled && is_arrayed) has_capability(v, SpvCapabilityImageMSArray);
  if (node_literal(type, 4) == 1) return; // it is only sampled
  if (dim == SpvDim1D) has_capability(v, SpvCapabilityImage1D);
  if (dim == SpvDimRect) has_capability(v, SpvCapabilityImageRect);
  if (dim == SpvDimBuffer) has_capability(v, SpvCapabilityImageBuffer);
  if (dim == SpvDimCube && is_arrayed) has_capability(v, SpvCapabilityImageCubeArray);
}

static void ask_for_distances(const Validator *v, Value value) {
  FOR_ATTRS (v->m, attr, value_at(v->m, value)->attrs) {
    int64_t member;
    Words words;
    if (!split_decoration(attr, &member, &words) || words.at[0] != SpvDecorationBuiltIn) continue;
    if (words.at[1] == SpvBuiltInClipDistance) has_capability(v, SpvCapabilityClipDistance);
    if (words.at[1] == SpvBuiltInCullDistance) has_capability(v, SpvCapabilityCullDistance);
  }
}

// The rules judge the storage of narrow numbers by variables, and know only the usual encodings.
static bool may_hide_narrow_numbers(const Validator *v, const Node *type) {
  if (type->opcode == OP_TYPE_UNTYPED_POINTER || is_encoded_float(v->m, type->result)) return true;
  return type->opcode == SpvOpTypePointer &&
         (node_literal(type, 0) == SpvStorageClassPhysicalStorageBuffer ||
          node_literal(type, 0) == SpvStorageClassShaderRecordBufferKHR) &&
         type_holds(v, type->args[0], HOLDS_INT8 | HOLDS_INT16 | HOLDS_FLOAT16);
}

static void ask_for_narrow_storage(const Validator *v) {
  static const uint32_t capabilities[] = {
      SpvCapabilityStorageBuffer8BitAccess,  SpvCapabilityUniformAndStorageBuffer8BitAccess,
      SpvCapabilityStorageBuffer16BitAccess, SpvCapabilityUniformAndStorageBuffer16BitAccess,
      SpvCapabilityStoragePushConstant8,     SpvCapabilityStoragePushConstant16,
      SpvCapabilityStorageInputOutput16};
  for (size_t i = 0; i < LENGTH(capabilities); i++) has_capability(v, capabilities[i]);
}

// Whether a point size is written shows only where a block is used, so the stage decides.
static void ask_for_stage(const Validator *v, uint32_t stage) {
  if (stage == STAGE_GEOM) has_capability(v, SpvCapabilityGeometryPointSize);
  if (stage & (STAGE_TESC | STAGE_TESE)) has_capability(v, SpvCapabilityTessellationPointSize);
}

static void ask_for_barrier(const Validator *v, const Node *barrier) {
  for (uint32_t i = 0; i + 1 < barrier->arg_count; i++) {
    uint64_t scope = 0;
    if (!const_get_int(v->m, barrier->args[i], &scope) || scope == SpvScopeSubgroup)
      has_capability(v, SpvCapabilityGroupNonUniform);
  }
}

void ask_for_unchecked_needs(const Validator *v) {
  Module *m = v->m;
  FOR_NODES (m, node, m->header) {
    if (node->opcode == SpvOpEntryPoint) ask_for_stage(v, stage_of_model(node_literal(node, 0)));
  }
  FOR_NODES (m, node, m->globals) {
    if (node->opcode == SpvOpTypeImage) ask_for_image(v, node);
    if (may_hide_narrow_numbers(v, node)) ask_for_narrow_storage(v);
    ask_for_distances(v, node->result);
  }
  FOR_FUNCTIONS (m, function) {
    FOR_TREE (m, node, first_region(m, function)) {
      if (node->opcode == SpvOpControlBarrier || node->opcode == SpvOpMemoryBarrier)
        ask_for_barrier(v, node);
    }
  }
}

// The oldest one asks for the most. Null if none takes the module's version.
static const Environment *oldest_environment(const Module *m, bool is_vulkan) {
  for (size_t i = 0; environment_at(i); i++) {
    const Environment *environment = environment_at(i);
    if ((environment->vulkan != 0) == is_vulkan && environment->newest_spirv >= m->version)
      return environment;
  }
  return NULL;
}

bool module_find_needs(Module *m, const FeatureNeeds *needs) {
  Target own = m->target;
  Validation survey = {.needs = needs};
  m->target = (Target){oldest_environment(m, false), SPVT_TARGET_ANY_BLOCK_LAYOUT};
  bool is_valid = m->target.environment && !module_validate(m, &survey);
  // Vulkan asks for more, whatever the target is now. Faults there are no concern of this.
  m->target.environment = oldest_environment(m, true);
  if (is_valid && module_has_capability(m, SpvCapabilityShader)) module_validate(m, &survey);
  m->target = own;
  return is_valid;
}
