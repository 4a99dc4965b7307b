// Gathers the facts in one walk over the header and one over the globals.
#include "ir/analysis/facts.h"

#include "ir/core/attrs.h"
#include "ir/core/types.h"

typedef struct {
  Module *m;
  Facts *facts;
  uint32_t narrow_ints, narrow_floats; // the sum of the widths below 32 that have full support
} Gatherer;

static void note_capability(Gatherer *g, uint32_t capability) {
  if (capability == SpvCapabilityInt8) g->narrow_ints |= 8;
  if (capability == SpvCapabilityInt16) g->narrow_ints |= 16;
  if (capability == SpvCapabilityFloat16) g->narrow_floats |= 16;
}

static void note_mode(Facts *facts, uint32_t mode, uint32_t width) {
  if (mode == SpvExecutionModeDenormFlushToZero) facts->flushes_denormals |= width;
  if (mode == SpvExecutionModeRoundingModeRTZ || mode == SpvExecutionModeRoundingModeRTPINTEL ||
      mode == SpvExecutionModeRoundingModeRTNINTEL)
    facts->rounds_to_zero |= width;
}

static uint32_t decoration_trait(uint32_t decoration, uint32_t parameter) {
  switch (decoration) {
  case SpvDecorationVolatile:
  case SpvDecorationCoherent: return TRAIT_VOLATILE;
  case SpvDecorationBlock: return TRAIT_BLOCK;
  case SpvDecorationBufferBlock: return TRAIT_BUFFER_BLOCK;
  case SpvDecorationSample: return TRAIT_SAMPLE;
  case SpvDecorationAliased: return TRAIT_ALIASED;
  case SpvDecorationNonWritable: return TRAIT_NON_WRITABLE;
  // These change as the shader runs, and older modules do not say so.
  case SpvDecorationBuiltIn:
    return parameter == SpvBuiltInHelperInvocation || parameter == SpvBuiltInRayTmaxKHR
               ? TRAIT_VOLATILE
               : 0;
  default: return 0;
  }
}

static uint32_t decorated_traits(Module *m, const Node *node) {
  uint32_t traits = 0;
  IdMap *non_writable_members = idmap_take(m);
  FOR_ATTRS (m, attr, value_at(m, node->result)->attrs) {
    bool on_member = attr.opcode == SpvOpMemberDecorate;
    if (!on_member && attr.opcode != SpvOpDecorate) continue;
    Words words = words_from(attr.literals, on_member);
    uint32_t trait = decoration_trait(words.at[0], words.count > 1 ? words.at[1] : 0);
    if (!on_member || trait != TRAIT_NON_WRITABLE)
      traits |= trait;
    else if (attr.literals.at[0] < node->arg_count)
      idmap_set(non_writable_members, attr.literals.at[0], true);
  }
  if (node->arg_count && non_writable_members->keys.count == node->arg_count)
    traits |= TRAIT_NON_WRITABLE;
  idmap_return(non_writable_members);
  return traits;
}

static uint32_t inherited_traits(const Gatherer *g, const Node *node) {
  const IdMap *known = g->facts->traits;
  uint32_t width = node_literal(node, 0), traits = 0;
  switch (node->opcode) {
  case SpvOpTypeInt: return width < 32 && !(g->narrow_ints & width) ? TRAIT_STORAGE_ONLY : 0;
  case SpvOpTypeFloat: return width < 32 && !(g->narrow_floats & width) ? TRAIT_STORAGE_ONLY : 0;
  case SpvOpTypeVector:
  case SpvOpTypeMatrix:
  case SpvOpTypeArray:
  case SpvOpTypeRuntimeArray: return idmap_get(known, node->args[0].id);
  case SpvOpTypeStruct:
    for (uint32_t i = 0; i < node->arg_count; i++) traits |= idmap_get(known, node->args[i].id);
    return traits & (TRAIT_VOLATILE | TRAIT_STORAGE_ONLY | TRAIT_ALIASED);
  case SpvOpVariable: return idmap_get(known, type_pointee(g->m, type_of(g->m, node->result)).id);
  default: return 0;
  }
}

static bool declares_writable_buffer(const Node *node, uint32_t traits) {
  enum { IMAGE_SAMPLED_LITERAL = 4, ONLY_SAMPLED = 1 };
  if (node->opcode == SpvOpTypeImage)
    return node_literal(node, IMAGE_SAMPLED_LITERAL) != ONLY_SAMPLED;
  uint32_t storage = node_literal(node, 0);
  if (node->opcode == OP_TYPE_UNTYPED_POINTER) return true;
  if (node->opcode == SpvOpTypePointer) return storage == SpvStorageClassPhysicalStorageBuffer;
  return node->opcode == SpvOpVariable && !(traits & TRAIT_NON_WRITABLE) &&
         (storage == SpvStorageClassStorageBuffer || (traits & TRAIT_BUFFER_BLOCK));
}

const Facts *facts_gather(Module *m) {
  Facts *facts = TEMP(m, Facts, 1);
  facts->traits = idmap_take(m);
  SpvAddressingModel addressing = module_addressing(m);
  facts->has_logical_pointers =
      addressing != SpvAddressingModelPhysical32 && addressing != SpvAddressingModelPhysical64;
  Gatherer g = {.m = m, .facts = facts};
  FOR_NODES (m, node, m->header) {
    if (node->opcode == SpvOpCapability) note_capability(&g, node_literal(node, 0));
    if (node->opcode == SpvOpExecutionMode)
      note_mode(facts, node_literal(node, 0), node_literal(node, 1));
  }
  FOR_NODES (m, node, m->globals) {
    uint32_t traits = inherited_traits(&g, node);
    if (value_at(m, node->result)->attrs.id) traits |= decorated_traits(m, node);
    if (traits) idmap_set(facts->traits, node->result.id, traits);
    if (traits & TRAIT_VOLATILE) facts->has_volatile = true;
    if (declares_writable_buffer(node, traits)) facts->has_writable_buffers = true;
  }
  return m->facts = facts;
}
