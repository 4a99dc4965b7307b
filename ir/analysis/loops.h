// The loops of a function, with their sizes and what they write.
#pragma once

#include "ir/core/ir.h"

typedef struct {
  Node *node;
  uint32_t first_inner; // the loops within it are those from this index up to its own
  uint32_t size;        // nodes within it, debug info aside
  uint32_t writes;      // the spaces of memory that it may write, as in MemoryUse
} Loop;

typedef struct {
  VEC(Loop) all;    // in the order in which they end, so each after those within it
  PairMap index_of; // (node, 0) -> its index
} Loops;

const Loops *function_loops(Module *m, const Node *function);

static inline const Loop *loop_of(const Loops *loops, const Node *node) {
  return &loops->all.at[pairmap_get(&loops->index_of, node->self.id, 0)];
}
