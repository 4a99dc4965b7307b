#include "ir/outline.h"

// Returns the last number that it gave out.
static uint32_t number_region(Outline *o, const Region *region, uint32_t count) {
  Module *m = o->m;
  idmap_set(o->start, region->self.id, count + 1);
  FOR_NODES (m, node, region) {
    idmap_set(o->position, node->self.id, ++count);
    if (node_is_jump(node)) {
      idmap_set(o->earlier_jump, node->self.id, idmap_get(o->last_jump, node->target.id));
      idmap_set(o->last_jump, node->target.id, node->self.id);
    }
    if (!node_is_control(node)) continue;
    idmap_set(o->start, node->merge.id, count + 1);
    FOR_REGIONS (m, inner, node) count = number_region(o, inner, count);
    idmap_set(o->end, node->merge.id, count);
  }
  idmap_set(o->end, region->self.id, count);
  return count;
}

void outline_begin(Outline *outline, Module *m, const Node *function) {
  *outline = (Outline){.m = m};
  IdMap **maps[] = {&outline->position, &outline->last_jump, &outline->earlier_jump,
                    &outline->start, &outline->end};
  for (size_t i = 0; i < LENGTH(maps); i++) *maps[i] = idmap_take(m);
  number_region(outline, first_region(m, function), 0);
}

void outline_end(Outline *outline) {
  idmap_return(outline->end);
  idmap_return(outline->start);
  idmap_return(outline->earlier_jump);
  idmap_return(outline->last_jump);
  idmap_return(outline->position);
}
