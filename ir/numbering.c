#include "ir/numbering.h"

// Returns the last number that it gave out.
static uint32_t number_region(Numbering *n, const Region *region, uint32_t count) {
  Module *m = n->m;
  idmap_set(n->start, region->self.id, count + 1);
  FOR_NODES (m, node, region) {
    idmap_set(n->position, node->self.id, ++count);
    if (node_is_jump(node)) {
      idmap_set(n->earlier_jump, node->self.id, idmap_get(n->last_jump, node->target.id));
      idmap_set(n->last_jump, node->target.id, node->self.id);
    }
    if (!node_is_control(node)) continue;
    idmap_set(n->start, node->merge.id, count + 1);
    FOR_REGIONS (m, inner, node) count = number_region(n, inner, count);
    idmap_set(n->end, node->merge.id, count);
  }
  idmap_set(n->end, region->self.id, count);
  return count;
}

void numbering_begin(Numbering *numbering, Module *m, const Node *function) {
  *numbering = (Numbering){.m = m};
  IdMap **maps[] = {&numbering->position, &numbering->last_jump, &numbering->earlier_jump,
                    &numbering->start, &numbering->end};
  for (size_t i = 0; i < LENGTH(maps); i++) *maps[i] = idmap_take(m);
  number_region(numbering, first_region(m, function), 0);
}

void numbering_end(Numbering *numbering) {
  idmap_return(numbering->end);
  idmap_return(numbering->start);
  idmap_return(numbering->earlier_jump);
  idmap_return(numbering->last_jump);
  idmap_return(numbering->position);
}
