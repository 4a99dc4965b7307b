// Directed graphs over the vertices 0..count-1: depth-first order and dominators.
#pragma once

#include "ir/core/ir.h"

enum { NO_VERTEX = INT32_MAX };

// The neighbours of v are targets[start[v]] up to targets[start[v + 1]].
// Build one by calling graph_add_vertex(), then graph_add_edge() for its edges, and so on.
typedef struct {
  WordVec start, targets;
} Graph;

static inline uint32_t graph_size(const Graph *graph) {
  return graph->start.count ? graph->start.count - 1 : 0;
}

static inline Words graph_neighbours(const Graph *graph, uint32_t vertex) {
  uint32_t start = graph->start.at[vertex];
  uint32_t count = graph->start.at[vertex + 1] - start;
  return count ? (Words){graph->targets.at + start, count} : NO_WORDS;
}

static inline void graph_add_vertex(Module *m, Graph *graph) {
  if (!graph->start.count) PUSH(m, graph->start, 0);
  PUSH(m, graph->start, graph->targets.count);
}

// An edge from the vertex that was added last.
static inline void graph_add_edge(Module *m, Graph *graph, uint32_t to) {
  PUSH(m, graph->targets, to);
  LAST(graph->start)++;
}

// The graph with every edge turned around.
Graph graph_reversed(Module *m, const Graph *graph);
void graph_free(Graph *graph);

typedef struct {
  uint32_t rank;       // its index in `order`; NO_VERTEX if the root does not reach it
  uint32_t idom;       // NO_VERTEX for the root and for what it does not reach
  uint32_t start, end; // its interval in a preorder of the dominator tree; empty if not reached
} DomVertex;

typedef struct {
  DomVertex *vertices;
  // The vertices in reverse postorder. The search tries neighbours in their order, so the first of
  // two alternatives comes last. An edge is a back edge of that search if its target's rank is no
  // higher than its source's.
  uint32_t *order;
  uint32_t reached;
} Dominators;

// Lengauer and Tarjan's algorithm with path compression: O(edges log vertices), with no recursion.
Dominators dominators_compute(Module *m, const Graph *graph, uint32_t root);
void dominators_free(Dominators *dominators);

// True for a == b. False unless both are reached.
static inline bool dominates(const Dominators *dominators, uint32_t a, uint32_t b) {
  const DomVertex *outer = &dominators->vertices[a];
  const DomVertex *inner = &dominators->vertices[b];
  return inner->end && outer->start <= inner->start && inner->start < outer->end;
}
