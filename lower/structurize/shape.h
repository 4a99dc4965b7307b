// The shape of a control-flow graph: its dominators and loops, and the edits that give it a shape
// which can be nested. Unreachable blocks take no part.
#pragma once

#include "lower/structurize/cfg.h"

enum { NO_EDGE = INT32_MAX };

typedef struct {
  uint32_t last_entry,
      last_back_edge; // lists of edges into the block, through CfgShape.earlier_edge
  uint32_t entry_count, back_edge_count;
  // These three need shape_find_loops().
  uint32_t loop;       // the header of the innermost natural loop; a header is in its own
  uint32_t outer_loop; // of a header
  uint32_t leaves;     // the outermost undeclared loop that holds its dominator, but not itself
} BlockShape;

typedef struct {
  Cfg *cfg;
  // Over the edges and, if they were asked for, from each header to its merge and continue target.
  // A merge is then dominated by its header, and ranks behind all of the header's construct.
  Dominators dominators;
  BlockShape *blocks;
  uint32_t *earlier_edge;
  bool is_irreducible, has_undeclared_loops;
} CfgShape;

// Computes the shape anew. For the first call, pass a zeroed shape with only `cfg` set.
void shape_analyze(CfgShape *shape, bool with_merges);
void shape_free(CfgShape *shape);

// For reducible graphs.
void shape_find_loops(CfgShape *shape);
bool shape_loop_holds(const CfgShape *shape, uint32_t header, uint32_t block);

static inline uint32_t shape_rank(const CfgShape *shape, uint32_t block) {
  return shape->dominators.vertices[block].rank;
}

static inline uint32_t shape_idom(const CfgShape *shape, uint32_t block) {
  return shape->dominators.vertices[block].idom;
}

static inline bool shape_is_back_edge(const CfgShape *shape, const CfgEdge *edge) {
  return dominates(&shape->dominators, edge->to, edge->from);
}

// Returns the one of `siblings` that dominates `block`, or NO_VERTEX. They must be siblings in the
// dominator tree, sorted by rank.
uint32_t shape_sibling_above(const CfgShape *shape, Words siblings, uint32_t block);

// Gives each cycle with several entries one dispatch block as its header.
void shape_make_reducible(CfgShape *shape);

// Edits the graph until it can be nested: it is reducible, all remaining merges are sound, and no
// undeclared loop is followed by more than one block. `shape` is left analysed, with merges.
// Returns whether the edits broke dominance, so that the function needs function_repair().
bool shape_settle(CfgShape *shape);
