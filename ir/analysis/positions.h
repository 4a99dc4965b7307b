// A numbering of a function's nodes in the order of its text, which answers "is this inside that"
// with two comparisons, and the jumps to each region. Nodes that are added later have number 0.
#pragma once

#include "ir/core/ir.h"

typedef struct {
  Module *m;
  IdMap *position;                 // node -> its number, from 1
  IdMap *last_jump, *earlier_jump; // region -> a jump to it; jump -> another with the same target
  IdMap *start, *end;              // region -> the first and the last number within it
} Positions;

void positions_begin(Positions *positions, Module *m, const Node *function);
void positions_end(Positions *positions);

static inline uint32_t position_of(const Positions *positions, const Node *node) {
  return idmap_get(positions->position, node->self.id);
}

static inline uint32_t region_start(const Positions *positions, const Region *region) {
  return idmap_get(positions->start, region->self.id);
}

static inline bool region_holds(const Positions *positions, const Region *region,
                                uint32_t position) {
  return region_start(positions, region) <= position &&
         position <= idmap_get(positions->end, region->self.id);
}

// A merge has the bounds of all its node's regions.
static inline bool node_holds(const Positions *positions, const Node *control, uint32_t position) {
  return region_holds(positions, node_merge(positions->m, control), position);
}

static inline Node *positions_jump(const Positions *positions, const IdMap *links, uint32_t key) {
  return node_at(positions->m, (NodeId){idmap_get(links, key)});
}

#define FOR_JUMPS(positions, jump, region)                                                         \
  for (Node *jump = positions_jump(positions, (positions)->last_jump, (region)->self.id); jump;    \
       jump = positions_jump(positions, (positions)->earlier_jump, jump->self.id))
