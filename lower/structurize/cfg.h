// A function as a control-flow graph of basic blocks, which is the structurizer's input.
//
// Blocks have parameters in place of phis, and each edge carries values for them. Block 0 is the
// entry. A block's code is a run of finished nodes, which wait in some region until the block is
// placed in the tree.
#pragma once

#include "lower/structurize/graph.h"

typedef struct {
  uint32_t from, to;
  Value *args; // one for each parameter of `to`
} CfgEdge;

typedef enum {
  END_EXIT,   // the code ends in a return, abort or unreachable
  END_GOTO,   // one edge
  END_BRANCH, // two edges: for true and for false
  END_SWITCH, // one edge for each target
} BlockEnd;

typedef struct {
  uint64_t value;
  uint32_t edge; // counted from the block's first
} SwitchLabel;

typedef enum { DECLARES_NOTHING, DECLARES_SELECTION, DECLARES_LOOP } Declaration;

typedef struct {
  NodeId first, last; // none if there is no code
  Value *params;      // values that nothing defines yet
  uint32_t param_count;

  uint8_t end;
  uint8_t declares;
  bool has_loop_control; // `control` is LoopControl, not SelectionControl
  uint32_t first_edge, edge_count;
  Value test; // the condition or selector
  const SwitchLabel *labels;
  uint32_t label_count, default_edge;
  const uint32_t *weights; // two, or null

  uint32_t merge, continue_target; // as declared, or NO_VERTEX
  Words control;
  Attrs place; // of the branch
  uint32_t origin;
} Block;

typedef struct {
  Module *m;
  VEC(Block) blocks;
  VEC(CfgEdge) edges;
  Arena arena; // for parameters, args and labels
} Cfg;

// Returns the new block, which is the last. The pointer lasts until the next one is added.
Block *cfg_add_block(Cfg *cfg);

// A block's edges must be added one after the other.
CfgEdge *cfg_add_edge(Cfg *cfg, uint32_t from, uint32_t to);

static inline CfgEdge *block_edge(const Cfg *cfg, const Block *block, uint32_t index) {
  return &cfg->edges.at[block->first_edge + index];
}

static inline Values edge_args(const Cfg *cfg, const CfgEdge *edge) {
  return (Values){edge->args, cfg->blocks.at[edge->to].param_count};
}

// Redirects the given edges to one new dispatch block, which branches on to each edge's old target.
// Its parameters are a selector that says which target, and the values for the targets' parameters.
void cfg_add_dispatch(Cfg *cfg, Words edges);

// Fails at a use in a reachable block that its definition does not dominate.
void cfg_check_uses(Cfg *cfg);

// Empties the graph for the next function.
void cfg_reset(Cfg *cfg);
void cfg_free(Cfg *cfg);

// Turns the graph into nodes at the end of a function's region; no edge may go to the entry.
// Declared merges are followed where they are sound, and get a warning where not.
// Returns whether the function needs function_repair(), which must wait until its callees exist.
bool cfg_structurize(Cfg *cfg, Node *function);
