// The dependence graph along whose arcs divergence spreads.
//
// A vertex stands for a value, for the content of a variable, or for the control flow at some
// point. It is as divergent as the most divergent vertex that it depends on.
#pragma once

#include "ir/analysis/uniformity.h"

// Vertex 0 is uniform and depends on nothing.
typedef uint32_t Vertex;

// Divergence that enters a function through one call must not leave it through another. So once it
// has come by ARC_INTO_CALL, it takes no ARC_OUT_OF_CALL. Each call has its own arcs for the effect
// of its arguments on its result.
typedef enum {
  ARC_LOCAL,
  ARC_INTO_CALL,
  ARC_OUT_OF_CALL,
  ARC_TO_GLOBAL, // to a variable that all functions see, whoever called them
} ArcKind;

typedef struct {
  Vertex to;
  uint32_t next; // the arc before it from the same vertex, or 0
  NodeId via;    // the branch, exit or call that it stands for, if any
  ArcKind kind;
} Arc;

typedef struct {
  uint32_t last_arc;
  bool is_capped;      // never worse than UNIFORM_IN_SUBGROUP
  uint64_t parameters; // see spread_parameters()
  Divergence own;      // what holds for any caller
  Divergence given;    // what some caller brings in
} VertexData;

typedef struct {
  Module *m;
  VEC(VertexData) vertices;
  VEC(Arc) arcs; // counted from 1
} Spread;

void spread_begin(Spread *s, Module *m);
void spread_end(Spread *s);

Vertex vertex_create(Spread *s);
void vertex_connect(Spread *s, Vertex from, Vertex to, ArcKind kind, const Node *via);

// Makes a vertex at least this divergent, because of a node.
void vertex_raise(Spread *s, Vertex vertex, UniformityLevel level, const Node *source);

// These may return an existing vertex, so the caller must add no arcs into the result.
Vertex vertex_source(Spread *s, UniformityLevel level, const Node *source);
Vertex vertex_join(Spread *s, Vertex a, Vertex b);
Vertex vertex_via(Spread *s, Vertex from, const Node *via);
Vertex vertex_capped(Spread *s, Vertex from, const Node *op);

// Propagates the `parameters` bits along local arcs, among the vertices from `first` on.
void spread_parameters(Spread *s, Vertex first);

// Call once, when the graph is whole.
void spread_divergence(Spread *s);

static inline Divergence vertex_divergence(const Spread *s, Vertex vertex) {
  const VertexData *data = &s->vertices.at[vertex];
  return data->given.level > data->own.level ? data->given : data->own;
}
