// Removes what only dead or illegal code has needed: resources, and the capabilities of types.
#include "ir/core/attrs.h"
#include "ir/core/types.h"
#include "ir/passes/legalize/legalize.h"
#include "ir/passes/manager.h"

static const struct {
  uint32_t capability, opcode, width;
} type_capabilities[] = {
    {SpvCapabilityInt8, SpvOpTypeInt, 8},       {SpvCapabilityInt16, SpvOpTypeInt, 16},
    {SpvCapabilityInt64, SpvOpTypeInt, 64},     {SpvCapabilityFloat16, SpvOpTypeFloat, 16},
    {SpvCapabilityFloat64, SpvOpTypeFloat, 64},
};

// A bit for each row of the table whose type the module has, and one for linkage.
enum { NEEDS_LINKAGE = 1 << LENGTH(type_capabilities) };

static uint32_t needs_of(const Module *m, const Region *region) {
  uint32_t needs = 0;
  FOR_NODES (m, node, region) {
    if (value_decoration(m, node->result, SpvDecorationLinkageAttributes, NULL))
      needs |= NEEDS_LINKAGE;
    for (uint32_t i = 0; i < LENGTH(type_capabilities); i++) {
      if (node->opcode == type_capabilities[i].opcode &&
          node_literal(node, 0) == type_capabilities[i].width)
        needs |= 1U << i;
    }
  }
  return needs;
}

static uint32_t need_for(uint32_t capability) {
  for (uint32_t i = 0; i < LENGTH(type_capabilities); i++) {
    if (type_capabilities[i].capability == capability) return 1U << i;
  }
  return capability == SpvCapabilityLinkage ? NEEDS_LINKAGE : 0;
}

// glslang makes such a variable for a struct without members. No stage can pass it on.
static bool lacks_location(const Module *m, const Node *variable) {
  uint32_t storage = spv_storage_class(node_literal(variable, 0))->properties;
  Value type = variable_type(m, variable);
  while (type_is(m, type, OP_SEQUENCE)) type = type_member(m, type, 0);
  return (storage & STORAGE_ALWAYS_LISTED) &&
         !value_is_decorated(m, variable->result, DECORATION_BINDS) &&
         !attrs_have_opcode(m, value_at(m, type)->attrs, SpvOpMemberDecorate);
}

Needs needs_gather(const Legalizer *l) {
  Module *m = l->m;
  Needs needs = {idmap_take(m), needs_of(m, m->globals) | needs_of(m, m->functions)};
  const ReferenceGraph *graph = module_references(m);
  FOR_EACH (const Reference, reference, graph->references) {
    if (value_decoration(m, reference->target, SpvDecorationBinding, NULL))
      idmap_set(needs.resources, reference->target.id, true);
  }
  FOR_NODES (m, node, m->globals) {
    if (spv_is_variable(node->opcode) && (node_problem(l, node) || lacks_location(m, node)))
      idmap_set(needs.resources, node->result.id, true);
  }
  return needs;
}

bool module_remove_leftovers(Module *m, Needs before) {
  bool changed = module_remove_dead_globals(m, before.resources);
  idmap_return(before.resources);
  uint32_t unneeded = before.capabilities & ~(needs_of(m, m->globals) | needs_of(m, m->functions));
  bool has_entry_point = false;
  FOR_NODES (m, node, m->header) has_entry_point |= node->opcode == SpvOpEntryPoint;
  if (!has_entry_point) unneeded &= ~(uint32_t)NEEDS_LINKAGE;
  FOR_NODES (m, node, m->header) {
    if (node->opcode == SpvOpCapability && (need_for(node_literal(node, 0)) & unneeded))
      node_remove(m, node);
  }
  return changed || unneeded;
}
