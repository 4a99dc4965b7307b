// Finds the uses of globals, and groups them by value with a counting sort.
#include "ir/api/global_uses.h"

#include "ir/api/handles.h"

// Advances the entry in `ends` for each use. If there is room for them, also notes the uses there.
static void visit_uses(Module *m, GlobalUses *uses) {
  const Region *sections[] = {m->header, m->globals, m->functions};
  for (size_t s = 0; s < LENGTH(sections); s++) {
    for (Node *node = node_at(m, sections[s]->first); node;
         node = tree_next_in_draft(m, node, sections[s])) {
      node_resolve(m, node);
      for (uint32_t i = 0; i < node->arg_count && !op_is_debug(node); i++) {
        if (!value_is_global(m, node->args[i])) continue;
        uint32_t place = uses->ends.at[node->args[i].id]++;
        if (uses->all.count) uses->all.at[place] = (Use){node->self, i};
      }
    }
  }
}

void global_uses_compute(Module *m, GlobalUses *uses) {
  uses->all.count = uses->ends.count = 0;
  for (uint32_t id = 0; id < m->values.count; id++) PUSH(m, uses->ends, 0);
  visit_uses(m, uses);
  uint32_t total = 0;
  FOR_EACH (uint32_t, entry, uses->ends) {
    uint32_t count = *entry;
    *entry = total;
    total += count;
  }
  RESERVE(m, uses->all, total);
  uses->all.count = total;
  visit_uses(m, uses);
  temp_keep(m, uses->all.at);
  temp_keep(m, uses->ends.at);
  uses->generation = m->editor->generation;
  uses->edits = m->editor->edits;
  uses->node_count = m->nodes.count;
}
