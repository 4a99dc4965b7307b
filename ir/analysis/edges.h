// The ways into each region of a function, and the values that come along each.
#pragma once

#include "ir/core/ir.h"

// A jump, or the direct entry from a loop into its body or from a switch into a case.
typedef struct {
  Node *node;
  uint32_t first_arg; // the one that goes to the region's first input
  uint32_t next;      // another edge into the same region, or 0
} Edge;

typedef struct {
  Module *m;
  VEC(Edge) all; // counted from 1
  IdMap *latest; // region -> the edge into it that was added last
} Edges;

void edges_begin(Edges *edges, Module *m);
void edges_end(Edges *edges);

// Adds those that start at a node.
void edges_add(Edges *edges, Node *node);

static inline const Edge *edge_at(const Edges *edges, uint32_t number) {
  return number ? &edges->all.at[number - 1] : NULL;
}

static inline const Edge *edge_into(const Edges *edges, RegionId region) {
  return edge_at(edges, idmap_get(edges->latest, region.id));
}

static inline Value *edge_arg(const Edge *edge, uint32_t input) {
  return &edge->node->args[edge->first_arg + input];
}

#define FOR_EDGES(edges, edge, region)                                                             \
  for (const Edge *edge = edge_into(edges, (region)->self); edge; edge = edge_at(edges, edge->next))
