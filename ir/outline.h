// A numbering of a function's nodes in the order of its text, which answers "is this inside that"
// with two comparisons, and the jumps to each region. Nodes that are added later have number 0.
#pragma once

#include "ir/ir.h"

typedef struct {
  Module *m;
  IdMap *position;                 // node -> its number, from 1
  IdMap *last_jump, *earlier_jump; // region -> a jump to it; jump -> another with the same target
  IdMap *start, *end;              // region -> the first and the last number within it
} Outline;

void outline_begin(Outline *outline, Module *m, const Node *function);
void outline_end(Outline *outline);

static inline uint32_t outline_position(const Outline *outline, const Node *node) {
  return idmap_get(outline->position, node->self.id);
}

static inline uint32_t outline_start(const Outline *outline, const Region *region) {
  return idmap_get(outline->start, region->self.id);
}

static inline bool region_holds(const Outline *outline, const Region *region, uint32_t position) {
  return outline_start(outline, region) <= position &&
         position <= idmap_get(outline->end, region->self.id);
}

// A merge has the bounds of all its node's regions.
static inline bool node_holds(const Outline *outline, const Node *control, uint32_t position) {
  return region_holds(outline, node_merge(outline->m, control), position);
}

static inline Node *outline_jump(const Outline *outline, const IdMap *links, uint32_t key) {
  return node_at(outline->m, (NodeId){idmap_get(links, key)});
}

#define FOR_JUMPS(outline, jump, region)                                                           \
  for (Node *jump = outline_jump(outline, (outline)->last_jump, (region)->self.id); jump;          \
       jump = outline_jump(outline, (outline)->earlier_jump, jump->self.id))
