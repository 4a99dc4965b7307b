// A backward slice: everything that some nodes of a function depend on.
// - A node needs its operands and the control node around it.
// - A control node needs its condition, and every jump to one of its regions.
// - An input needs the value that each edge passes to it.
// - A local variable needs the stores to it.
//
// Other memory is not tracked. Debug instructions are never needed.
#pragma once

#include "ir/analysis/edges.h"

typedef struct {
  Module *m;
  // What can be seen from outside the function: its effects, returns and loops that never end.
  NodeVec effects;
  Edges edges;
  IdMap *nodes, *inputs;             // those in the slice
  IdMap *position;                   // input -> its index
  IdMap *last_store, *earlier_store; // variable -> a store to it; store -> another
  NodeVec pending_nodes;
  ValueVec pending_inputs;
} Slice;

// The slice starts empty.
void slice_begin(Slice *s, Module *m, const Node *function);
void slice_end(Slice *s);

// Adds a node and all that it depends on.
void slice_add(Slice *s, Node *node);

static inline bool slice_has(const Slice *s, const Node *node) {
  return idmap_get(s->nodes, node->self.id);
}
