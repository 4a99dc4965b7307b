#include "ir/analysis/edges.h"

#include "ir/analysis/cache.h"

void edges_begin(Edges *edges, Module *m) {
  *edges = (Edges){.m = m, .latest = idmap_take(m)};
}

void edges_clear(Edges *edges) {
  edges->all.count = 0;
  idmap_clear(edges->latest);
}

void edges_end(Edges *edges) {
  VEC_FREE(edges->all);
  idmap_return(edges->latest);
}

static inline void add_edge(Edges *edges, Node *node, uint32_t first_arg, RegionId to) {
  uint32_t next = idmap_get(edges->latest, to.id);
  uint32_t jumps = (next ? edge_at(edges, next)->jumps : 0) + !node_is_control(node);
  PUSH(edges->m, edges->all, (Edge){node, to, first_arg, next, jumps});
  idmap_set(edges->latest, to.id, edges->all.count);
}

void edges_add_into(Edges *edges, Node *jump, RegionId region) {
  add_edge(edges, jump, 0, region);
}

void edges_add(Edges *edges, Node *node) {
  if (node_is_jump(node)) add_edge(edges, node, 0, node->target);
  if (node->kind == NODE_LOOP) add_edge(edges, node, 0, node->regions);
  if (node->kind != NODE_SWITCH) return;
  uint32_t first_arg = 1;
  FOR_REGIONS (edges->m, arm, node) {
    add_edge(edges, node, first_arg, arm->self);
    first_arg += arm->input_count;
  }
}

void edges_refresh(Edges *edges, RegionId region) {
  VEC(Edge) kept = {0};
  FOR_EDGES (edges, edge, region_at(edges->m, region)) {
    if (node_is_control(edge->node) || SAME(edge->node->target, region))
      PUSH(edges->m, kept, *edge);
  }
  idmap_set(edges->latest, region.id, 0);
  while (kept.count) {
    Edge edge = POP(kept);
    add_edge(edges, edge.node, edge.first_arg, region);
  }
  VEC_FREE(kept);
}

static void add_all(Edges *edges, const Region *region) {
  FOR_NODES (edges->m, node, region) {
    if (node->kind == NODE_OP) continue;
    edges_add(edges, node);
    FOR_REGIONS (edges->m, inner, node) add_all(edges, inner);
  }
}

static void compute_edges(Module *m, const Node *function, void *answer) {
  Edges *edges = answer;
  if (!edges->m) edges_begin(edges, m);
  edges_clear(edges);
  add_all(edges, first_region(m, function));
}

const Edges *function_edges(Module *m, const Node *function) {
  static const Analysis edges = {ANALYSIS_EDGES, sizeof(Edges), compute_edges};
  return analysis_ask(m, &edges, function, m->revisions.flow);
}
