#include "ir/analysis/uses.h"

#include "ir/analysis/cache.h"

// Returns how many there are in all.
static size_t count_uses(Module *m, const Region *body, Uses *uses) {
  size_t total = 0;
  FOR_TREE (m, node, body) {
    for (uint32_t i = 0; i < node->arg_count && !op_is_debug(node); i++) {
      uint32_t list = idmap_get(uses->list_of, node->args[i].id);
      if (!list) {
        if (value_is_global(m, node->args[i])) continue;
        idmap_set(uses->list_of, node->args[i].id, list = uses->lists.count);
        PUSH(m, uses->lists, (UseList){0});
      }
      uses->lists.at[list].count++;
      total++;
    }
  }
  return total;
}

static void compute_uses(Module *m, const Node *function, void *answer) {
  Uses *uses = answer;
  const Region *body = first_region(m, function);
  idmap_renew(m, &uses->list_of);
  uses->lists.count = 0;
  PUSH(m, uses->lists, (UseList){0});
  size_t total = count_uses(m, body, uses);
  if (!total) return;
  RESERVE(m, uses->all, total);
  Use *next = uses->all.at;
  FOR_EACH (UseList, list, uses->lists) {
    list->at = next;
    next += list->count;
    list->count = 0;
  }
  FOR_TREE (m, node, body) {
    for (uint32_t i = 0; i < node->arg_count && !op_is_debug(node); i++) {
      UseList *list = &uses->lists.at[idmap_get(uses->list_of, node->args[i].id)];
      if (list != uses->lists.at) list->at[list->count++] = (Use){node->self, i};
    }
  }
}

const Uses *function_uses(Module *m, const Node *function) {
  static const Analysis uses = {ANALYSIS_USES, sizeof(Uses), compute_uses};
  return analysis_ask(m, &uses, function, m->revisions.code);
}
