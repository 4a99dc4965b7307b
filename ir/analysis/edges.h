// The control-flow edges into each region of a function, and the values that each edge passes.
//
// function_edges() finds them all. A pass that changes control flow as it walks keeps its own Edges
// instead, and adds each node as it reaches it. All jumps but `repeat` go forward, so the pass
// knows the edges into a region by the time that it gets there.
#pragma once

#include "ir/core/ir.h"

// A jump, or the direct entry from a loop into its body or from a switch into a case.
typedef struct {
  Node *node;
  RegionId to;
  uint32_t first_arg; // of a switch: the arg that goes to the case's first input
  uint32_t next;      // the edge before it into the same region, or 0
  uint32_t jumps;     // how many of those up to this one are jumps
} Edge;

typedef struct {
  Module *m;
  VEC(Edge) all; // counted from 1
  IdMap *latest; // region -> the edge into it that was added last
} Edges;

const Edges *function_edges(Module *m, const Node *function);

void edges_begin(Edges *edges, Module *m);
void edges_clear(Edges *edges);
void edges_end(Edges *edges);

// Adds the edges that start at a node.
void edges_add(Edges *edges, Node *node);

// Adds a jump under a region that need not be its target yet.
void edges_add_into(Edges *edges, Node *jump, RegionId region);

// Drops the edges into a region whose nodes now jump elsewhere, or are no longer jumps.
void edges_refresh(Edges *edges, RegionId region);

static inline const Edge *edge_at(const Edges *edges, uint32_t number) {
  return number ? &edges->all.at[number - 1] : NULL;
}

// The last edge into a region, or null.
static inline const Edge *edge_into(const Edges *edges, RegionId region) {
  return edge_at(edges, idmap_get(edges->latest, region.id));
}

static inline uint32_t jumps_into(const Edges *edges, RegionId region) {
  const Edge *last = edge_into(edges, region);
  return last ? last->jumps : 0;
}

// Which arg of an edge's node goes to an input.
static inline uint32_t edge_arg_index(const Edge *edge, uint32_t input) {
  return edge->first_arg + (edge->node->kind == NODE_JUMP_IF) + input;
}

static inline Value edge_arg(const Edge *edge, uint32_t input) {
  return edge->node->args[edge_arg_index(edge, input)];
}

// Last to first. The body may not add edges.
#define FOR_EDGES(edges, edge, region)                                                             \
  for (const Edge *edge = edge_into(edges, (region)->self); edge; edge = edge_at(edges, edge->next))
