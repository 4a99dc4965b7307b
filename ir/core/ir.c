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

// Whether an access is volatile, takes part in synchronisation, or has an operand that is unknown
// here. Its mask of optional operands is its first literal.
static bool is_ordered_access(const Node *op, const SpvEntry *entry) {
  const uint32_t plain_memory = SpvMemoryAccessAlignedMask | SpvMemoryAccessNontemporalMask |
                                SpvMemoryAccessNonPrivatePointerMask;
  const uint32_t alias_hints =
      SpvMemoryAccessAliasScopeINTELMaskMask | SpvMemoryAccessNoAliasINTELMaskMask;
  const uint32_t plain_image = SpvImageOperandsBiasMask | SpvImageOperandsLodMask |
                               SpvImageOperandsGradMask | SpvImageOperandsConstOffsetMask |
                               SpvImageOperandsOffsetMask | SpvImageOperandsConstOffsetsMask |
                               SpvImageOperandsOffsetsMask | SpvImageOperandsSampleMask |
                               SpvImageOperandsMinLodMask | SpvImageOperandsNonPrivateTexelMask |
                               SpvImageOperandsSignExtendMask | SpvImageOperandsZeroExtendMask |
                               SpvImageOperandsNontemporalMask;
  const SpvKind *kind = entry->operands[entry->leading_ids].kind;
  if (op->opcode == SpvOpLoad) return node_literal(op, 0) & ~(plain_memory | alias_hints);
  if (kind == &spv_kind_MemoryAccess) // a copy may have a second mask
    return (node_literal(op, 0) & ~plain_memory) || (op->arg_count > 1 && op->opcode != SpvOpStore);
  return kind == &spv_kind_ImageOperands && (node_literal(op, 0) & ~plain_image);
}

uint8_t node_derive_effects(const Node *op) {
  if (!op->opcode) return 0;
  if (op_is_debug(op)) return OP_UNIQUE;
  const SpvEntry *entry = node_entry(op);
  uint8_t effects = entry->properties & OP_ANY_EFFECT;
  if (op->literal_count && is_ordered_access(op, entry))
    effects |= OP_READS_SHARED | OP_WRITES_SHARED;
  return effects;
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
