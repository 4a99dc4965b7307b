#include "ir/analysis/positions.h"

// Returns the last number that it gave out.
static uint32_t number_region(Positions *n, const Region *region, uint32_t count) {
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

void positions_begin(Positions *positions, Module *m, const Node *function) {
  *positions = (Positions){.m = m};
  IdMap **maps[] = {&positions->position, &positions->last_jump, &positions->earlier_jump,
                    &positions->start, &positions->end};
  for (size_t i = 0; i < LENGTH(maps); i++) *maps[i] = idmap_take(m);
  number_region(positions, first_region(m, function), 0);
}

void positions_end(Positions *positions) {
  idmap_return(positions->end);
  idmap_return(positions->start);
  idmap_return(positions->earlier_jump);
  idmap_return(positions->last_jump);
  idmap_return(positions->position);
}
