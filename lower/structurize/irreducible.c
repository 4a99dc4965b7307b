// Makes a graph reducible without copying any code.
//
// Think of each block as standing for all the blocks that it dominates. An edge that is not a back
// edge then comes from its target's immediate dominator, or from a sibling in the dominator tree.
// The graph is irreducible exactly where siblings form a cycle.
//
// All edges into the siblings of one strongly connected component are sent through a dispatch
// block, which becomes the header of an ordinary loop. Siblings never dominate each other, so every
// value stays visible where it was.
#include "lower/structurize/shape.h"

// For each edge, the sibling of its target that it comes from, or NO_VERTEX.
static uint32_t *find_source_siblings(const CfgShape *shape) {
  const Cfg *cfg = shape->cfg;
  Module *m = cfg->m;
  const Dominators *dominators = &shape->dominators;
  uint32_t *preorder = TEMP(m, uint32_t, dominators->reached);
  for (uint32_t i = 0; i < dominators->reached; i++)
    preorder[dominators->vertices[dominators->order[i]].start] = dominators->order[i];

  uint32_t *siblings = TEMP(m, uint32_t, cfg->edges.count);
  uint32_t *open_child = TEMP(m, uint32_t, cfg->blocks.count); // the one whose subtree we are in
  for (uint32_t i = 0; i < dominators->reached; i++) {
    uint32_t from = preorder[i];
    if (i) open_child[shape_idom(shape, from)] = from;
    const Block *block = &cfg->blocks.at[from];
    for (uint32_t e = block->first_edge; e < block->first_edge + block->edge_count; e++) {
      uint32_t parent = shape_idom(shape, cfg->edges.at[e].to);
      siblings[e] = parent == from ? NO_VERTEX : open_child[parent];
    }
  }
  temp_free(open_child);
  temp_free(preorder);
  return siblings;
}

// Kosaraju's second sweep: in reverse postorder, whatever is not taken and reaches `root` is in its
// component. Collects the edges into the members, and returns how many members there are.
static uint32_t collect_component(const CfgShape *shape, uint32_t root, const uint32_t *siblings,
                                  bool *is_taken, WordVec *edges) {
  Module *m = shape->cfg->m;
  WordVec members = {0};
  PUSH(m, members, root);
  is_taken[root] = true;
  for (uint32_t i = 0; i < members.count; i++) {
    for (uint32_t e = shape->blocks[members.at[i]].last_entry; e != NO_EDGE;
         e = shape->earlier_edge[e]) {
      PUSH(m, *edges, e);
      if (siblings[e] == NO_VERTEX || is_taken[siblings[e]]) continue;
      is_taken[siblings[e]] = true;
      PUSH(m, members, siblings[e]);
    }
  }
  uint32_t count = members.count;
  VEC_FREE(members);
  return count;
}

void shape_make_reducible(CfgShape *shape) {
  Cfg *cfg = shape->cfg;
  uint32_t *siblings = find_source_siblings(shape);
  bool *is_taken = TEMP(cfg->m, bool, cfg->blocks.count);
  WordVec edges = {0};
  for (uint32_t i = 1; i < shape->dominators.reached; i++) {
    uint32_t root = shape->dominators.order[i];
    edges.count = 0;
    if (!is_taken[root] && collect_component(shape, root, siblings, is_taken, &edges) > 1)
      cfg_add_dispatch(cfg, WORDS_OF(edges));
  }
  VEC_FREE(edges);
  temp_free(is_taken);
  temp_free(siblings);
}
