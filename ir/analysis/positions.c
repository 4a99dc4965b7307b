#include "ir/analysis/positions.h"

#include "ir/analysis/cache.h"

// Returns the last number that it gave out.
static uint32_t number_region(Positions *positions, const Region *region, uint32_t count) {
  Module *m = positions->m;
  idmap_set(positions->start, region->self.id, count + 1);
  FOR_NODES (m, node, region) {
    idmap_set(positions->position, node->self.id, ++count);
    positions->code_size += !op_is_debug(node);
    if (!node_is_control(node)) continue;
    idmap_set(positions->start, node->merge.id, count + 1);
    FOR_REGIONS (m, inner, node) count = number_region(positions, inner, count);
    idmap_set(positions->end, node->merge.id, count);
  }
  idmap_set(positions->end, region->self.id, count);
  return count;
}

static void compute_positions(Module *m, const Node *function, void *answer) {
  Positions *positions = answer;
  positions->m = m;
  positions->code_size = 0;
  idmap_renew(m, &positions->position);
  idmap_renew(m, &positions->start);
  idmap_renew(m, &positions->end);
  number_region(positions, first_region(m, function), 0);
}

const Positions *function_positions(Module *m, const Node *function) {
  static const Analysis positions = {ANALYSIS_POSITIONS, sizeof(Positions), compute_positions};
  return analysis_ask(m, &positions, function, m->revisions.code);
}
