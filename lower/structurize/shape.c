#include "lower/structurize/shape.h"

#include "ir/core/diagnostic.h"

// The search tries neighbours in order, and what it tries first ranks last.
static Graph successors(const Cfg *cfg, bool with_merges) {
  Module *m = cfg->m;
  Graph graph = {0};
  RESERVE(m, graph.start, cfg->blocks.count + 1);
  RESERVE(m, graph.targets, cfg->edges.count + cfg->blocks.count);
  FOR_EACH (const Block, block, cfg->blocks) {
    graph_add_vertex(m, &graph);
    if (with_merges && block->merge != NO_VERTEX) graph_add_edge(m, &graph, block->merge);
    if (with_merges && block->continue_target != NO_VERTEX)
      graph_add_edge(m, &graph, block->continue_target);
    for (uint32_t i = block->edge_count; i-- > 0;)
      graph_add_edge(m, &graph, block_edge(cfg, block, i)->to);
  }
  return graph;
}

static void classify_edge(CfgShape *shape, uint32_t index) {
  const CfgEdge *edge = &shape->cfg->edges.at[index];
  BlockShape *to = &shape->blocks[edge->to];
  bool is_back = shape_is_back_edge(shape, edge);
  uint32_t *list = is_back ? &to->last_back_edge : &to->last_entry;
  shape->earlier_edge[index] = *list;
  *list = index;
  if (is_back) {
    to->back_edge_count++;
    shape->has_undeclared_loops |= shape->cfg->blocks.at[edge->to].declares != DECLARES_LOOP;
  } else {
    to->entry_count++;
    shape->is_irreducible |= shape_rank(shape, edge->to) <= shape_rank(shape, edge->from);
  }
}

void shape_analyze(CfgShape *shape, bool with_merges) {
  Cfg *cfg = shape->cfg;
  Module *m = cfg->m;
  shape_free(shape);
  Graph graph = successors(cfg, with_merges);
  shape->dominators = dominators_compute(m, &graph, 0);
  graph_free(&graph);
  shape->blocks = TEMP(m, BlockShape, cfg->blocks.count);
  shape->earlier_edge = TEMP(m, uint32_t, cfg->edges.count);
  for (uint32_t b = 0; b < cfg->blocks.count; b++)
    shape->blocks[b] = (BlockShape){NO_EDGE, NO_EDGE, 0, 0, NO_VERTEX, NO_VERTEX, NO_VERTEX};
  for (uint32_t e = 0; e < cfg->edges.count; e++) {
    if (shape_rank(shape, cfg->edges.at[e].from) != NO_VERTEX) classify_edge(shape, e);
  }
}

// Their rank order is also the order of their intervals.
uint32_t shape_sibling_above(const CfgShape *shape, Words siblings, uint32_t block) {
  const DomVertex *vertices = shape->dominators.vertices;
  uint32_t low = 0;
  for (uint32_t high = siblings.count; high - low > 1;) {
    uint32_t middle = (low + high) / 2;
    *(vertices[siblings.at[middle]].start <= vertices[block].start ? &low : &high) = middle;
  }
  bool found = siblings.count && dominates(&shape->dominators, siblings.at[low], block);
  return found ? siblings.at[low] : NO_VERTEX;
}

void shape_free(CfgShape *shape) {
  dominators_free(&shape->dominators);
  temp_free(shape->blocks);
  temp_free(shape->earlier_edge);
  *shape = (CfgShape){.cfg = shape->cfg};
}

// The header of the outermost loop found so far around a block, or the block itself.
// `merged_into` is a union-find forest, with each link stored plus one.
static uint32_t representative(uint32_t *merged_into, uint32_t block) {
  uint32_t root = block;
  while (merged_into[root]) root = merged_into[root] - 1;
  while (block != root) {
    uint32_t next = merged_into[block] - 1;
    merged_into[block] = root + 1;
    block = next;
  }
  return root;
}

static void push_sources(const CfgShape *shape, uint32_t last_edge, WordVec *pending) {
  for (uint32_t e = last_edge; e != NO_EDGE; e = shape->earlier_edge[e])
    PUSH(shape->cfg->m, *pending, shape->cfg->edges.at[e].from);
}

// Walks back from the back edges to the header. Inner loops are done, and count as one block each.
static void collect_loop(CfgShape *shape, uint32_t header, uint32_t *merged_into,
                         WordVec *pending) {
  shape->blocks[header].loop = header;
  push_sources(shape, shape->blocks[header].last_back_edge, pending);
  while (pending->count) {
    uint32_t member = representative(merged_into, POP(*pending));
    if (member == header) continue;
    merged_into[member] = header + 1;
    BlockShape *block = &shape->blocks[member];
    *(block->loop == member ? &block->outer_loop : &block->loop) = header;
    push_sources(shape, block->last_entry, pending);
  }
}

// An outer header ranks before an inner one.
bool shape_loop_holds(const CfgShape *shape, uint32_t header, uint32_t block) {
  uint32_t loop = shape->blocks[block].loop;
  while (loop != NO_VERTEX && shape_rank(shape, loop) > shape_rank(shape, header))
    loop = shape->blocks[loop].outer_loop;
  return loop == header;
}

static void find_loop_left(CfgShape *shape, uint32_t index, uint32_t *depth) {
  const Cfg *cfg = shape->cfg;
  BlockShape *block = &shape->blocks[index];
  uint32_t around = block->loop == index ? block->outer_loop : block->loop;
  depth[index] = (around == NO_VERTEX ? 0 : depth[around]) + (block->loop == index);
  if (depth[index] > MAX_NESTING)
    fail_at(cfg->m, (Spot){.origin = cfg->blocks.at[index].origin},
            "loops are nested over %d deep, SPIR-V's limit", MAX_NESTING);
  // A loop is entered at its header only, so the dominator is in all the loops around the block.
  for (uint32_t loop = shape->blocks[shape_idom(shape, index)].loop; loop != around;
       loop = shape->blocks[loop].outer_loop) {
    if (cfg->blocks.at[loop].declares != DECLARES_LOOP) block->leaves = loop;
  }
}

void shape_find_loops(CfgShape *shape) {
  Module *m = shape->cfg->m;
  const Dominators *dominators = &shape->dominators;
  uint32_t *merged_into = TEMP(m, uint32_t, shape->cfg->blocks.count);
  WordVec pending = {0};
  for (uint32_t i = dominators->reached; i-- > 0;) {
    if (shape->blocks[dominators->order[i]].back_edge_count)
      collect_loop(shape, dominators->order[i], merged_into, &pending);
  }
  VEC_FREE(pending);
  temp_free(merged_into);

  uint32_t *depth = TEMP(m, uint32_t, shape->cfg->blocks.count);
  for (uint32_t i = 1; i < dominators->reached; i++)
    find_loop_left(shape, dominators->order[i], depth);
  temp_free(depth);
}
