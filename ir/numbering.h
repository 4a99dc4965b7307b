// A numbering of a function's nodes in the order of its text, which answers "is this inside that"
// with two comparisons, and the jumps to each region. Nodes that are added later have number 0.
#pragma once

#include "ir/ir.h"

typedef struct {
  Module *m;
  IdMap *position;                 // node -> its number, from 1
  IdMap *last_jump, *earlier_jump; // region -> a jump to it; jump -> another with the same target
  IdMap *start, *end;              // region -> the first and the last number within it
} Numbering;

void numbering_begin(Numbering *numbering, Module *m, const Node *function);
void numbering_end(Numbering *numbering);

static inline uint32_t numbering_position(const Numbering *numbering, const Node *node) {
  return idmap_get(numbering->position, node->self.id);
}

static inline uint32_t numbering_start(const Numbering *numbering, const Region *region) {
  return idmap_get(numbering->start, region->self.id);
}

static inline bool region_holds(const Numbering *numbering, const Region *region,
                                uint32_t position) {
  return numbering_start(numbering, region) <= position &&
         position <= idmap_get(numbering->end, region->self.id);
}

// A merge has the bounds of all its node's regions.
static inline bool node_holds(const Numbering *numbering, const Node *control, uint32_t position) {
  return region_holds(numbering, node_merge(numbering->m, control), position);
}

static inline Node *numbering_jump(const Numbering *numbering, const IdMap *links, uint32_t key) {
  return node_at(numbering->m, (NodeId){idmap_get(links, key)});
}

#define FOR_JUMPS(numbering, jump, region)                                                         \
  for (Node *jump = numbering_jump(numbering, (numbering)->last_jump, (region)->self.id); jump;    \
       jump = numbering_jump(numbering, (numbering)->earlier_jump, jump->self.id))
