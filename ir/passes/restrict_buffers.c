// restrict-buffers: decorates every buffer that is not Aliased as Restrict.
//
// By SPIR-V's rules, two buffers overlap only if both are Aliased. But hosts do bind one buffer
// twice without saying so. The other passes therefore assume that any two buffers may overlap
// unless one is Restrict. Running this pass says that the host keeps the rule.
#include "ir/analysis/aliasing.h"
#include "ir/analysis/facts.h"
#include "ir/core/edit.h"
#include "ir/core/types.h"
#include "ir/passes/manager.h"

// Two variables with one set and binding are the same buffer, seen as two types.
static uint32_t *count_at_binding(Module *m, PairMap *counts, Value variable) {
  Words set = WORDS(0), binding = WORDS(0);
  value_decoration(m, variable, SpvDecorationDescriptorSet, &set);
  value_decoration(m, variable, SpvDecorationBinding, &binding);
  return pairmap_at(m, counts, set.at[0], binding.at[0]);
}

// The elements of an array of buffers may be one buffer, whatever its decorations.
static bool is_single_buffer(Module *m, const Node *node) {
  return node->opcode == SpvOpVariable && opcode_of(m, variable_type(m, node)) == SpvOpTypeStruct &&
         (node_literal(node, 0) == SpvStorageClassStorageBuffer ||
          has_trait(m, node->result, TRAIT_BUFFER_BLOCK));
}

bool pass_restrict_buffers(PassManager *pm) {
  Module *m = pm->m;
  PairMap counts = {0};
  ValueVec buffers = {0};
  FOR_NODES (m, node, m->globals) {
    if (!spv_is_variable(node->opcode) ||
        !value_decoration(m, node->result, SpvDecorationBinding, NULL))
      continue;
    ++*count_at_binding(m, &counts, node->result);
    if (is_single_buffer(m, node) &&
        !has_trait(m, node->result, TRAIT_ALIASED | TRAIT_RESTRICT | TRAIT_UNKNOWN))
      PUSH(m, buffers, node->result);
  }
  bool changed = false;
  Inst decoration = {SpvOpDecorate, NO_VALUES, WORDS(SpvDecorationRestrict)};
  FOR_EACH (Value, buffer, buffers) {
    if (*count_at_binding(m, &counts, *buffer) > 1) continue;
    value_set_attrs(m, *buffer, attrs_with(m, value_at(m, *buffer)->attrs, decoration));
    changed = true;
  }
  VEC_FREE(buffers);
  pairmap_free(&counts);
  return changed;
}
