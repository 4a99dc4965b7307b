// Queries on the IR that are too long to be inline in ir.h.
#include "ir/core/ir.h"

uint64_t inst_hash(Inst inst, Value type) {
  uint64_t hash = (uint64_t)inst.opcode << 32 | type.id;
  hash = hash_bytes(inst.args.at, inst.args.count * sizeof(Value), hash);
  if (!inst.literals.count) return hash;
  return hash_bytes(inst.literals.at, inst.literals.count * sizeof(uint32_t), hash);
}

const SpvEntry *node_entry(const Node *node) {
  const SpvEntry *entry = NULL;
  if (spv_is_ext_inst(node->opcode))
    entry = spv_find_number(&spv_sets[node->ext_set].instructions, node_literal(node, 0));
  return entry ? entry : spv_instruction(node->opcode);
}

// Loads and image reads have their mask of optional operands as the first literal.
static bool is_ordered_read(const Node *op) {
  uint32_t mask = node_literal(op, 0);
  if (op->opcode == SpvOpLoad)
    return mask & (SpvMemoryAccessVolatileMask | SpvMemoryAccessMakePointerVisibleMask);
  if (op->opcode == SpvOpImageRead || op->opcode == SpvOpImageSparseRead)
    return mask & (SpvImageOperandsVolatileTexelMask | SpvImageOperandsMakeTexelVisibleMask);
  return false;
}

Effect node_derive_effect(const Node *op) {
  if (spv_is_variable(op->opcode)) return EFFECT_READS;
  const SpvEntry *entry = node_entry(op);
  Effect effect = entry ? entry->effect : EFFECT_ANY;
  return effect == EFFECT_READS && is_ordered_read(op) ? EFFECT_ANY : effect;
}

Region *value_region(const Module *m, Value value) {
  Region *region = region_at(m, value_at(m, value)->region);
  if (!region) return node_parent(m, def_of(m, value));
  return region->kind == REGION_MERGE ? node_parent(m, region_owner(m, region)) : region;
}

Region *switch_case_for(const Module *m, const Node *node, uint64_t selector) {
  Region *fallback = NULL;
  FOR_REGIONS (m, arm, node) {
    for (uint32_t i = 0; i < arm->label_count; i++) {
      if (arm->labels[i] == selector) return arm;
    }
    if (arm->is_default) fallback = arm;
  }
  return fallback;
}

Node *loop_repeat_test(const Module *m, const Node *loop) {
  Node *test = node_at(m, region_terminator(m, second_region(m, loop))->prev);
  return test && test->kind == NODE_JUMP_IF && SAME(test->target, loop->merge) ? test : NULL;
}

bool module_has_capability(const Module *m, uint32_t capability) {
  FOR_NODES (m, node, m->header) {
    if (node->opcode == SpvOpCapability && node_literal(node, 0) == capability) return true;
  }
  return false;
}

SpvAddressingModel module_addressing(const Module *m) {
  FOR_NODES (m, node, m->header) {
    if (node->opcode == SpvOpMemoryModel) return (SpvAddressingModel)node_literal(node, 0);
  }
  return SpvAddressingModelLogical;
}
