#include "ir/analysis/uses.h"

#include "ir/analysis/cache.h"

static void count_uses(const Module *m, const Region *body, IdMap *count) {
  FOR_TREE (m, node, body) {
    for (uint32_t i = 0; i < node->arg_count && !op_is_debug(node); i++) {
      Value value = node->args[i];
      if (!value_is_global(m, value)) idmap_set(count, value.id, idmap_get(count, value.id) + 1);
    }
  }
}

// Each value's `end` begins at the start of its part, and moves on as that is filled.
static void compute_uses(Module *m, const Node *function, void *answer) {
  Uses *uses = answer;
  const Region *body = first_region(m, function);
  idmap_renew(m, &uses->count);
  idmap_renew(m, &uses->end);
  count_uses(m, body, uses->count);
  uint32_t total = 1; // so that no part starts at 0, which stands for a global value
  FOR_EACH (const uint32_t, id, uses->count->keys) {
    idmap_set(uses->end, *id, total);
    total += idmap_get(uses->count, *id);
  }
  RESERVE(m, uses->all, total);
  FOR_TREE (m, node, body) {
    for (uint32_t i = 0; i < node->arg_count && !op_is_debug(node); i++) {
      uint32_t end = idmap_get(uses->end, node->args[i].id);
      if (!end) continue;
      uses->all.at[end] = (Use){node->self, i};
      idmap_set(uses->end, node->args[i].id, end + 1);
    }
  }
}

const Uses *function_uses(Module *m, const Node *function) {
  static const Analysis uses = {ANALYSIS_USES, sizeof(Uses), compute_uses};
  return analysis_ask(m, &uses, function, m->revisions.code);
}
