// A numbering of a function's nodes in the order of its text, which answers "is this inside that"
// with two comparisons. Nodes that are added later have number 0.
#pragma once

#include "ir/core/ir.h"

typedef struct {
  Module *m;
  IdMap *position;    // node -> its number, from 1
  IdMap *start, *end; // region -> the first and the last number within it
  uint32_t code_size; // how many of the nodes are no debug info
} Positions;

const Positions *function_positions(Module *m, const Node *function);

static inline uint32_t position_of(const Positions *positions, const Node *node) {
  return idmap_get(positions->position, node->self.id);
}

static inline uint32_t region_start(const Positions *positions, const Region *region) {
  return idmap_get(positions->start, region->self.id);
}

static inline uint32_t region_end(const Positions *positions, const Region *region) {
  return idmap_get(positions->end, region->self.id);
}

static inline bool region_holds(const Positions *positions, const Region *region,
                                uint32_t position) {
  return region_start(positions, region) <= position && position <= region_end(positions, region);
}

// A merge has the bounds of all its node's regions.
static inline bool node_holds(const Positions *positions, const Node *control, uint32_t position) {
  return region_holds(positions, node_merge(positions->m, control), position);
}
