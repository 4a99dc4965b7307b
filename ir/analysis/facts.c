// Gathers the facts in one walk over the module's declarations. A type that a pass interns later
// is classified when it is first asked about.
#include "ir/analysis/facts.h"

#include "ir/core/types.h"

enum { ALL_FLOAT_WIDTHS = 16 | 32 | 64, TRAITS_OF_ALL_PARTS = TRAIT_NON_WRITABLE | TRAIT_RESTRICT };

// ---- The header ----

void capabilities_add(IdMap *capabilities, uint32_t capability) {
  const SpvEntry *entry = spv_find_number(&spv_kind_Capability.enumerants, capability);
  if (!entry || idmap_get(capabilities, capability)) return;
  idmap_set(capabilities, capability, true);
  FOR_EACH (const uint32_t, implied, spv_capabilities(entry))
    capabilities_add(capabilities, *implied);
}

static void note_mode(Facts *facts, uint32_t mode, uint32_t width) {
  switch (mode) {
  case SpvExecutionModeDenormFlushToZero: facts->float_modes.may_flush |= width; break;
  case SpvExecutionModeRoundingModeRTZ:
  case SpvExecutionModeRoundingModeRTPINTEL:
  case SpvExecutionModeRoundingModeRTNINTEL: facts->float_modes.may_round_otherwise |= width; break;
  case MODE_FP_FAST_MATH_DEFAULT: facts->has_fast_math_default = true; break;
  default: break;
  }
}

static void read_header(const Module *m, Facts *facts) {
  FOR_NODES (m, node, m->header) {
    uint32_t first = node_literal(node, 0);
    if (node->opcode == SpvOpCapability) capabilities_add(facts->capabilities, first);
    if (node->opcode == SpvOpMemoryModel) facts->addressing = (SpvAddressingModel)first;
    if (spv_section(node->opcode) == SECTION_MODES) note_mode(facts, first, node_literal(node, 1));
  }
  facts->has_logical_pointers = facts->addressing != SpvAddressingModelPhysical32 &&
                                facts->addressing != SpvAddressingModelPhysical64;
}

// ---- Traits ----

static uint32_t decoration_traits(uint32_t decoration, uint32_t parameter) {
  uint32_t properties = spv_decoration_properties(decoration);
  // These change as the shader runs, and older modules do not say so.
  bool changes = decoration == SpvDecorationBuiltIn &&
                 (parameter == SpvBuiltInHelperInvocation || parameter == SpvBuiltInRayTmaxKHR);
  if (changes || (properties & DECORATION_VOLATILE)) return TRAIT_VOLATILE;
  if (properties & DECORATION_UNKNOWN) return TRAIT_UNKNOWN;
  if (properties & DECORATION_ALIASED) return TRAIT_ALIASED;
  if (properties & DECORATION_WORKS_UNUSED) return TRAIT_WORKS_UNUSED;
  switch (decoration) {
  case SpvDecorationBlock: return TRAIT_BLOCK;
  case SpvDecorationBufferBlock: return TRAIT_BUFFER_BLOCK;
  case SpvDecorationNonWritable: return TRAIT_NON_WRITABLE;
  case SpvDecorationInvariant: return TRAIT_INVARIANT;
  case SpvDecorationRestrict: return TRAIT_RESTRICT;
  default: return 0;
  }
}

static uint32_t decorated_traits(Module *m, const Node *node) {
  uint32_t traits = 0;
  IdMap *of_member = idmap_take(m);
  FOR_ATTRS (m, attr, value_at(m, node->result)->attrs) {
    bool on_member = attr.opcode == SpvOpMemberDecorate || attr.opcode == OP_MEMBER_DECORATE_ID;
    if (!on_member && !attr_decorates_value(attr)) continue;
    Words words = words_from(attr.literals, on_member);
    uint32_t trait = decoration_traits(words.at[0], words.count > 1 ? words.at[1] : 0);
    uint32_t member = attr.literals.at[0];
    if (!on_member || !(trait & TRAITS_OF_ALL_PARTS))
      traits |= trait;
    else if (member < node->arg_count)
      idmap_set(of_member, member, idmap_get(of_member, member) | trait);
  }
  uint32_t common = node->arg_count ? TRAITS_OF_ALL_PARTS : 0;
  for (uint32_t i = 0; i < node->arg_count && common; i++) common &= idmap_get(of_member, i);
  idmap_return(of_member);
  return traits | common;
}

static bool is_storage_only(const Facts *facts, const Node *number) {
  uint32_t width = node_literal(number, 0);
  if (number->opcode == SpvOpTypeFloat) // a second literal names another encoding than IEEE's
    return number->literal_count > 1 ||
           (width < 32 && !idmap_get(facts->capabilities, SpvCapabilityFloat16));
  return width < 32 &&
         !idmap_get(facts->capabilities, width == 8 ? SpvCapabilityInt8 : SpvCapabilityInt16);
}

// A part is declared before the whole, so this goes no deeper than the types that a pass has made.
static uint32_t part_traits(Module *m, const Facts *facts, Value part) {
  uint32_t known = idmap_get(facts->traits, part.id);
  return known || type_is_pointer(m, part) ? known : facts_classify(m, facts, part);
}

static uint32_t inherited_traits(Module *m, const Facts *facts, const Node *node) {
  if (spv_is_variable(node->opcode)) return part_traits(m, facts, variable_type(m, node));
  if (!(spv_instruction(node->opcode)->flags & SPV_IS_TYPE)) return 0;
  if (!op_is(node, OP_KNOWN)) return TRAIT_UNKNOWN;
  if (node->opcode == SpvOpTypeInt || node->opcode == SpvOpTypeFloat)
    return is_storage_only(facts, node) ? TRAIT_STORAGE_ONLY : 0;
  if (op_is(node, OP_SEQUENCE)) return part_traits(m, facts, node->args[0]);
  uint32_t traits = 0;
  for (uint32_t i = 0; node->opcode == SpvOpTypeStruct && i < node->arg_count; i++)
    traits |= part_traits(m, facts, node->args[i]);
  return traits & ~(uint32_t)(TRAIT_BLOCK | TRAIT_BUFFER_BLOCK | TRAITS_OF_ALL_PARTS);
}

uint32_t facts_classify(Module *m, const Facts *facts, Value global) {
  const Node *node = def_of(m, global);
  idmap_set(facts->traits, global.id, TRAIT_CLASSIFIED); // unverified types may form a cycle
  uint32_t traits = TRAIT_CLASSIFIED | inherited_traits(m, facts, node);
  if (value_at(m, node->result)->attrs.id) traits |= decorated_traits(m, node);
  idmap_set(facts->traits, global.id, traits);
  return traits;
}

// ---- The declarations ----

static bool declares_writable_buffer(const Node *node, uint32_t traits) {
  enum { IMAGE_SAMPLED_LITERAL = 4, ONLY_SAMPLED = 1 };
  if (node->opcode == SpvOpTypeImage)
    return node_literal(node, IMAGE_SAMPLED_LITERAL) != ONLY_SAMPLED;
  uint32_t storage = node_literal(node, 0);
  if (node->opcode == OP_TYPE_UNTYPED_POINTER) return true;
  if (node->opcode == SpvOpTypePointer) return storage == SpvStorageClassPhysicalStorageBuffer;
  if (node->opcode != SpvOpVariable) return !op_is(node, OP_KNOWN);
  return !(traits & TRAIT_NON_WRITABLE) &&
         (storage == SpvStorageClassStorageBuffer || (traits & TRAIT_BUFFER_BLOCK));
}

static void note_linkage(const Module *m, Facts *facts, Value value) {
  Words linkage;
  if (value_decoration(m, value, SpvDecorationLinkageAttributes, &linkage))
    *(LAST(linkage) == SpvLinkageTypeImport ? &facts->has_imports : &facts->has_exports) = true;
}

static void read_declarations(Module *m, Facts *facts) {
  FOR_NODES (m, node, m->globals) {
    if (!spv_is_variable(node->opcode) && !(spv_instruction(node->opcode)->flags & SPV_IS_TYPE))
      continue;
    uint32_t traits = facts_classify(m, facts, node->result);
    if (traits & TRAIT_VOLATILE) facts->has_volatile = true;
    if (declares_writable_buffer(node, traits)) facts->has_writable_buffers = true;
    note_linkage(m, facts, node->result);
  }
  FOR_NODES (m, node, m->functions) note_linkage(m, facts, node->result);
}

// Other modules may declare any buffer, and call our exports from entry points with any modes.
// Kernels mark the accesses that are volatile, and not the memory.
static void allow_for_linking(Facts *facts) {
  if (!facts->has_imports && !facts->has_exports) return;
  facts->has_writable_buffers = true;
  facts->has_volatile |= !idmap_get(facts->capabilities, SpvCapabilityKernel);
  if (facts->has_exports) facts->float_modes = (FloatModes){ALL_FLOAT_WIDTHS, ALL_FLOAT_WIDTHS};
}

void facts_compute(Module *m, const Node *none, void *answer) {
  (void)none;
  Facts *facts = answer;
  *facts = (Facts){.capabilities = facts->capabilities, .traits = facts->traits};
  idmap_renew(m, &facts->capabilities);
  idmap_renew(m, &facts->traits);
  read_header(m, facts);
  read_declarations(m, facts);
  allow_for_linking(facts);
}

// ---- Phis ----

static bool pointer_allows_phi(Module *m, uint32_t storage_class) {
  if (!module_facts(m)->has_logical_pointers) return true;
  switch (storage_class) {
  case SpvStorageClassPhysicalStorageBuffer: return true;
  case SpvStorageClassStorageBuffer:
    return module_has_capability(m, SpvCapabilityVariablePointersStorageBuffer);
  case SpvStorageClassWorkgroup: return module_has_capability(m, SpvCapabilityVariablePointers);
  default: return false;
  }
}

bool type_allows_phi(Module *m, Value type) {
  if (type_is_pointer(m, type)) return pointer_allows_phi(m, type_storage_class(m, type));
  return type.id && opcode_of(m, type) != SpvOpTypeVoid && !type_is_handle(m, type);
}
