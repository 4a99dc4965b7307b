// Dominance: which values are visible where.
//
// function_dominators() answers that for any point in a function. A pass that walks the function
// anyway, in the order of its text, can use a Dominance instead. That answers only for the point
// where the walk is, but it is cheaper, and works while the pass edits.
//
// All edges but `repeat` point forward, so the dominator tree can be built during the walk: a
// region's immediate dominator is the common ancestor of the points that jump to it. The path from
// the root to the current point is kept, which makes each query one comparison. A walk looks like
// this:
//
//   visit(region):  dominance_enter(region)
//                   for each node:  look at it;  dominance_step(node)
//                                   visit(each of its regions);  dominance_enter(its merge)
#pragma once

#include "ir/analysis/positions.h"

// A stretch is the IR's basic block: a run of nodes that control enters only at the top and leaves
// only at the bottom. Stretches are the vertices of the dominator tree.
typedef struct {
  uint32_t parent, depth;
  uint32_t start, end; // an interval that holds those it dominates; in a DominatorTree only
} Stretch;

typedef struct {
  Module *m;
  VEC(Stretch) stretches; // 0 stands for all unreachable code
  WordVec path;           // the stretches that dominate the current one, by depth
  uint32_t current;
  IdMap *home;     // value -> its stretch + 1
  IdMap *ancestor; // region -> the deepest stretch that dominates every jump to it so far
} Dominance;

void dominance_begin(Dominance *d, Module *m);
void dominance_end(Dominance *d);

// Call when the walk reaches the start of a region, or the merge after a node. Defines the inputs.
void dominance_enter(Dominance *d, const Region *region);

// Call when the walk passes an op or a jump, or goes into a control node.
void dominance_step(Dominance *d, const Node *node);

static inline void dominance_define(Dominance *d, Value value) {
  idmap_set(d->home, value.id, d->current + 1);
}

static inline bool dominance_on_path(const Dominance *d, uint32_t stretch) {
  uint32_t depth = d->stretches.at[stretch].depth;
  return depth < d->path.count && d->path.at[depth] == stretch;
}

// Whether a value is visible here. Unreachable code sees all that was defined before it.
static inline bool dominance_sees(const Dominance *d, Value value) {
  uint32_t home = idmap_get(d->home, value.id);
  if (!home) return value_is_global(d->m, value);
  return !d->current || dominance_on_path(d, home - 1);
}

// ---- After the walk ----

typedef struct {
  Dominance walk;
  IdMap *stretch; // node -> the stretch that it is in
  const Positions *positions;
} DominatorTree;

// This asks for function_positions() too.
const DominatorTree *function_dominators(Module *m, const Node *function);

// Whether the function defines a value at all.
static inline bool dominators_know(const DominatorTree *tree, Value local) {
  return idmap_get(tree->walk.home, local.id);
}

// Whether every path to a node passes a value's definition first.
bool value_dominates(const DominatorTree *tree, Value value, const Node *node);
