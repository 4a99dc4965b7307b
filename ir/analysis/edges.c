#include "ir/analysis/edges.h"

void edges_begin(Edges *edges, Module *m) {
  *edges = (Edges){.m = m, .latest = idmap_take(m)};
}

void edges_end(Edges *edges) {
  VEC_FREE(edges->all);
  idmap_return(edges->latest);
}

static void add_edge(Edges *edges, Node *node, uint32_t first_arg, RegionId to) {
  PUSH(edges->m, edges->all, (Edge){node, first_arg, idmap_get(edges->latest, to.id)});
  idmap_set(edges->latest, to.id, edges->all.count);
}

void edges_add(Edges *edges, Node *node) {
  if (node_is_jump(node)) add_edge(edges, node, node->kind == NODE_JUMP_IF, node->target);
  if (node->kind == NODE_LOOP) add_edge(edges, node, 0, node->regions);
  if (node->kind != NODE_SWITCH) return;
  uint32_t first_arg = 1;
  FOR_REGIONS (edges->m, arm, node) {
    add_edge(edges, node, first_arg, arm->self);
    first_arg += arm->input_count;
  }
}
