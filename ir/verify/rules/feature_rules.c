// Capabilities, extensions and versions. The grammar says what each instruction and enumerant
// needs; one that lacks it is reported where it is first used.
#include "ir/core/operands.h"
#include "ir/verify/rules/validator.h"

// What Validator.seen_opcodes holds.
enum { OPCODE_SEEN = 1, OPCODE_HAS_ENUMERANTS = 2 };

void note_extensions(Validator *v) {
  FOR_NODES (v->m, node, v->m->header) {
    if (spv_section(node->opcode) != SECTION_EXTENSIONS) continue;
    const char *name = node_string(node);
    idmap_set(v->extensions, str_intern(v->m, name, strlen(name)).id, true);
  }
}

// Whether the module has one of the extensions in a list with spaces.
bool has_extension(Validator *v, const char *name) {
  for (size_t length; *name; name += length + (name[length] == ' ')) {
    length = strcspn(name, " ");
    Str extension = str_intern(v->m, name, length);
    if (!idmap_get(v->extensions, extension.id)) continue;
    if (v->request->needs) idmap_set(v->request->needs->extensions, extension.id, true);
    return true;
  }
  return false;
}

bool asks_for_capability(Validator *v, SpvCapabilities any) {
  const LackListener *listener = v->request->listener;
  if (listener) listener->capability(listener->context, any);
  return listener;
}

static bool asks_for_extension(Validator *v, const char *any) {
  const LackListener *listener = *any ? v->request->listener : NULL;
  if (listener) listener->extension(listener->context, any);
  return listener;
}

void need_capability(Validator *v, uint32_t capability, const char *what) {
  if (lacks_capability(v, capability) && !asks_for_capability(v, (SpvCapabilities){&capability, 1}))
    fault(v, "%s needs the capability %s", what, name_enumerant(&spv_kind_Capability, capability));
}

void need_version(Validator *v, uint32_t minor, const char *what) {
  const LackListener *listener = v->request->listener;
  if (!is_before_version(v, minor)) return;
  if (listener)
    listener->version(listener->context, VERSION_OF(1, minor));
  else
    fault(v, "%s needs SPIR-V 1.%u, but the module is 1.%u", what, minor,
          v->m->version >> 8 & 0xFF);
}

// ---- What the grammar asks ----

static void need_listed_capability(Validator *v, const SpvEntry *entry, const char *kind) {
  const char *names = NULL;
  FOR_EACH (const uint32_t, capability, spv_capabilities(entry)) {
    if (has_capability(v, *capability)) return;
    const char *name = name_enumerant(&spv_kind_Capability, *capability);
    names = names ? format_text(v->m, "%s or %s", names, name) : name;
  }
  if (names && !asks_for_capability(v, spv_capabilities(entry)))
    fault(v, "%s%s needs the capability %s", kind, entry->name, names);
}

static const char *list_extensions(Module *m, const char *list) {
  int length = (int)strcspn(list, " ");
  if (!list[length + 1]) return format_text(m, "the extension %.*s", length, list);
  return format_text(m, "%s or %.*s", list_extensions(m, list + length + 1), length, list);
}

static void need_listed_version(Validator *v, const SpvEntry *entry, const char *kind) {
  const char *extensions = spv_extensions(entry);
  bool is_core = entry->first_version != SPV_IN_NO_VERSION;
  if ((is_core && !is_before_version(v, entry->first_version)) || has_extension(v, extensions) ||
      asks_for_extension(v, extensions))
    return;
  const char *name = format_text(v->m, "%s%s", kind, entry->name);
  if (*extensions && is_core)
    fault(v, "%s needs SPIR-V 1.%u or %s", name, entry->first_version,
          list_extensions(v->m, extensions));
  else if (*extensions)
    fault(v, "%s needs %s", name, list_extensions(v->m, extensions));
  else if (is_core)
    need_version(v, entry->first_version, name);
}

static void refuse_if_gone(Validator *v, const SpvEntry *entry, const char *kind) {
  if (entry->gone_in_version && !is_before_version(v, entry->gone_in_version))
    fault(v, "%s%s was removed in SPIR-V 1.%u", kind, entry->name, entry->gone_in_version);
}

// Where the specifications ask less than the grammar can say.
static bool needs_no_capability(Validator *v, const SpvKind *kind, uint32_t number) {
  if (kind == &spv_kind_BuiltIn) // only their use does
    return number == SpvBuiltInPointSize || number == SpvBuiltInClipDistance ||
           number == SpvBuiltInCullDistance;
  if (kind == &spv_kind_GroupOperation)
    return number <= SpvGroupOperationExclusiveScan && has_extension(v, "SPV_AMD_shader_ballot");
  return kind == &spv_kind_Capability; // the grammar lists those that it implies
}

// Whether this is the first time that the entry is met.
static bool is_news(Validator *v, const SpvEntry *entry) {
  uintptr_t key = (uintptr_t)entry;
  uint32_t *is_seen =
      pairmap_at(v->m, &v->seen_entries, (uint32_t)key, (uint32_t)((uint64_t)key >> 32));
  return !(*is_seen)++;
}

static void validate_enumerant(Validator *v, const SpvKind *kind, uint32_t number) {
  const SpvEntry *entry = spv_find_number(&kind->enumerants, number);
  if (!entry) fault(v, "%u is no %s", number, kind->name);
  if (!entry || v->is_faulted || !is_news(v, entry)) return;
  const char *prefix = format_text(v->m, "%s ", kind->name);
  if (!needs_no_capability(v, kind, number)) need_listed_capability(v, entry, prefix);
  refuse_if_gone(v, entry, prefix);
  need_listed_version(v, entry, prefix);
  if (v->vulkan && (spv_rules(entry)->usage & USAGE_NOT_IN_VULKAN))
    fault(v, "Vulkan has no %s%s", prefix, entry->name);
}

void validate_mask(Validator *v, const SpvKind *kind, uint32_t mask) {
  for (; mask; mask &= mask - 1) validate_enumerant(v, kind, mask & -mask);
}

static bool may_have_enumerants(const SpvEntry *entry) {
  for (const SpvOperand *place = entry->operands; place->kind; place++) {
    if (place->kind->form == SPV_OPERAND_ENUM || place->kind->form == SPV_OPERAND_MASK) return true;
  }
  return false;
}

static uint32_t validate_opcode(Validator *v, uint32_t opcode) {
  const SpvEntry *entry = spv_instruction(opcode);
  bool is_amd_group =
      opcode >= SpvOpGroupIAddNonUniformAMD && opcode <= SpvOpGroupSMaxNonUniformAMD;
  if (!is_amd_group || !has_extension(v, spv_extensions(entry)))
    need_listed_capability(v, entry, "");
  refuse_if_gone(v, entry, "");
  // A capability has its own version and extensions, except that Shader says nothing of this one.
  if (!spv_capabilities(entry).count || opcode == SpvOpTerminateInvocation)
    need_listed_version(v, entry, "");
  if (opcode >= SpvOpImageSparseSampleProjImplicitLod &&
      opcode <= SpvOpImageSparseSampleProjDrefExplicitLod)
    fault(v, "%s is reserved, and may not be used", entry->name);
  return OPCODE_SEEN | (may_have_enumerants(entry) ? OPCODE_HAS_ENUMERANTS : 0);
}

static void validate_glsl_features(Validator *v, Inst inst) {
  if (def_of(v->m, inst.args.at[0])->ext_set != SPV_SET_GLSL) return;
  const SpvEntry *entry =
      spv_find_number(&spv_sets[SPV_SET_GLSL].instructions, inst.literals.at[0]);
  if (entry && entry->capabilities && is_news(v, entry)) need_listed_capability(v, entry, "");
}

void validate_features(Validator *v, Inst inst) {
  if (v->is_faulted) return;
  if (!idmap_get(v->seen_opcodes, inst.opcode))
    idmap_set(v->seen_opcodes, inst.opcode, validate_opcode(v, inst.opcode));
  if (inst.opcode == SpvOpExtInst) validate_glsl_features(v, inst);
  if (!inst.literals.count || !(idmap_get(v->seen_opcodes, inst.opcode) & OPCODE_HAS_ENUMERANTS))
    return;
  OperandReader reader;
  operands_begin(&reader, v->m, inst);
  for (Operand operand; operands_next(&reader, &operand);) {
    SpvForm form = operand.kind->form;
    if (form == SPV_OPERAND_ENUM) validate_enumerant(v, operand.kind, operand.words.at[0]);
    if (form == SPV_OPERAND_MASK) validate_mask(v, operand.kind, operand.words.at[0]);
  }
}

// ---- The header ----

static void validate_capability(Validator *v, uint32_t capability) {
  const SpvEntry *entry = spv_find_number(&spv_kind_Capability.enumerants, capability);
  if (!entry) return;
  uint32_t first = spv_rules(entry)->vulkan;
  const char *extensions = spv_extensions(entry), *target = v->m->target.environment->name;
  if (v->vulkan && (!first || first > v->vulkan) && !has_extension(v, extensions) &&
      !asks_for_extension(v, extensions)) {
    if (*extensions)
      fault(v, "in %s, the capability %s needs %s", target, entry->name,
            list_extensions(v->m, extensions));
    else
      fault(v, "%s has no capability %s", target, entry->name);
  }
  if (capability == CAPABILITY_COOPERATIVE_MATRIX && v->is_shader)
    need_capability(v, SpvCapabilityVulkanMemoryModel, "in a shader, CooperativeMatrixKHR");
}

static void validate_extension(Validator *v, const char *name) {
  static const struct {
    const char *name;
    uint32_t minor;
  } late[] = {
      {"SPV_KHR_vulkan_memory_model", 3},
      {"SPV_KHR_workgroup_memory_explicit_layout", 4},
      {"SPV_EXT_mesh_shader", 4},
      {"SPV_NV_shader_invocation_reorder", 4},
      {"SPV_EXT_shader_invocation_reorder", 4},
      {"SPV_NV_cluster_acceleration_structure", 4},
      {"SPV_NV_linear_swept_spheres", 4},
      {"SPV_QCOM_image_processing", 4},
      {"SPV_QCOM_image_processing2", 4},
  };
  for (size_t i = 0; i < LENGTH(late); i++) {
    if (strcmp(name, late[i].name) == 0) need_version(v, late[i].minor, name);
  }
}

static void validate_import(Validator *v, const Node *import) {
  if (!spv_is_non_semantic(node_string(import))) {
    if (!import->ext_set) fault(v, "there is no instruction set \"%s\"", node_string(import));
  } else if (is_before_version(v, 6) && !has_extension(v, "SPV_KHR_non_semantic_info") &&
             !asks_for_extension(v, "SPV_KHR_non_semantic_info ")) {
    fault(v, "a non-semantic set needs SPIR-V 1.6 or the extension SPV_KHR_non_semantic_info");
  }
}

static void validate_memory_model(Validator *v) {
  if (v->memory_model != SpvMemoryModelVulkan && has_capability(v, SpvCapabilityVulkanMemoryModel))
    fault(v, "the capability VulkanMemoryModel needs the memory model Vulkan");
  if (v->vulkan && !v->has_logical_pointers)
    fault(v, "Vulkan's addressing is Logical or PhysicalStorageBuffer64");
}

static void validate_header_node(Validator *v, const Node *node) {
  validate_features(v, node_inst(node));
  switch (node->opcode) {
  case SpvOpCapability: validate_capability(v, node_literal(node, 0)); break;
  case SpvOpExtension: validate_extension(v, node_string(node)); break;
  case SpvOpExtInstImport: validate_import(v, node); break;
  case SpvOpMemoryModel: validate_memory_model(v); break;
  case SpvOpSource:
    if (node->arg_count && opcode_of(v->m, node->args[0]) != SpvOpString)
      fault(v, "the file of a Source must be a String");
    break;
  default: break;
  }
  if (node->result.id) validate_decorations(v, node, node->result);
}

void validate_header(Validator *v) {
  Module *m = v->m;
  const Environment *environment = m->target.environment;
  visit(v, NULL);
  if (m->version > environment->newest_spirv)
    fault(v, "%s takes SPIR-V up to 1.%u, but the module is 1.%u", environment->name,
          environment->newest_spirv >> 8 & 0xFF, m->version >> 8 & 0xFF);
  uint32_t counts[SECTION_NONE] = {0};
  FOR_NODES (m, node, m->header) {
    visit(v, node);
    if (counts[spv_section(node->opcode)]++ && node->opcode == SpvOpMemoryModel)
      fault(v, "a module has only one MemoryModel");
    validate_header_node(v, node);
  }
  visit(v, NULL);
  if (!counts[SECTION_MEMORY_MODEL]) fault(v, "the module has no MemoryModel");
  visit(v, NULL);
  if (!counts[SECTION_ENTRY_POINTS] && !has_capability(v, CAPABILITY_GRAPH))
    need_capability(v, SpvCapabilityLinkage, "a module without an entry point");
}
