// Plans where each block goes in the tree, once shape_settle() has prepared the graph.
//
// A block with one incoming edge simply follows its predecessor. Any other block is a "join". It is
// placed after a node that its dominator builds, so that every edge to it is a break from that
// node. If a block dominates several joins, the nodes nest, with that of the earliest join
// innermost:
//
//   scope { scope { if { ... } else { ... }  join 1 }  join 2 }  join 3
#pragma once

#include "lower/structurize/shape.h"

// Joins by rank, linked through BlockPlan.
typedef struct {
  uint32_t first, last;
} Joins;

typedef enum {
  PLACED_INLINE, // where its only predecessor ends
  PLACED_AS_JOIN,
  PLACED_AS_CONTINUING,
  PLACED_AS_CASE, // entered from its switch, and by falling through from another case
} Placement;

typedef struct {
  uint8_t placement;
  Joins inner;                   // placed around the block's branch
  Joins outer;                   // of a loop header: placed around the loop
  uint32_t earlier, later;       // neighbours in the list of joins that it is in
  uint32_t falls_from, falls_to; // neighbours in a chain of cases
} BlockPlan;

// Returns an entry for each block, in temporary memory.
BlockPlan *plan_blocks(const CfgShape *shape);

// Edits the graph where a block has too many joins to nest. If so, shape and plan are out of date.
bool plan_cut_crowded_joins(const CfgShape *shape, const BlockPlan *plan);

// A switch's edges in the order of its cases. That is their original order, except that the cases
// of each fallthrough chain stand together.
WordVec plan_case_order(const CfgShape *shape, const BlockPlan *plan, uint32_t header);

static inline bool shape_is_loop(const CfgShape *shape, uint32_t block) {
  return shape->blocks[block].back_edge_count ||
         shape->cfg->blocks.at[block].declares == DECLARES_LOOP;
}
