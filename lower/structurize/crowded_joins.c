// Keeps nesting shallow where one block has very many joins (placement.h), each of which would need
// a scope.
//
// The list of joins is cut in two. All edges into the later half from outside it are sent through a
// new dispatch block. That block counts as a single join, and the later half become its own joins.
// Repeating this takes a logarithmic number of rounds. Joins never dominate each other, so every
// value stays visible where it was.
#include "lower/structurize/placement.h"

enum { MAX_JOINS = 8 };

static void cut(const CfgShape *shape, Words later) {
  Cfg *cfg = shape->cfg;
  WordVec edges = {0};
  FOR_EACH (const uint32_t, join, later) {
    for (uint32_t e = shape->blocks[*join].last_entry; e != NO_EDGE; e = shape->earlier_edge[e]) {
      if (shape_sibling_above(shape, later, cfg->edges.at[e].from) == NO_VERTEX)
        PUSH(cfg->m, edges, e);
    }
  }
  cfg_add_dispatch(cfg, WORDS_OF(edges));
  VEC_FREE(edges);
}

bool plan_cut_crowded_joins(const CfgShape *shape, const BlockPlan *plan) {
  Cfg *cfg = shape->cfg;
  uint32_t blocks = cfg->blocks.count;
  WordVec joins = {0};
  for (uint32_t i = 0; i < shape->dominators.reached; i++) {
    uint32_t index = shape->dominators.order[i];
    // A declared merge must stay its header's child.
    uint32_t merge = cfg->blocks.at[index].merge;
    joins.count = 0;
    for (uint32_t join = plan[index].inner.first; join != NO_VERTEX && join != merge;
         join = plan[join].later)
      PUSH(cfg->m, joins, join);
    if (joins.count > MAX_JOINS) cut(shape, words_from(WORDS_OF(joins), joins.count / 2));
  }
  VEC_FREE(joins);
  return cfg->blocks.count > blocks;
}
