// The graph that SPIR-V's rules for structured control flow are stated over.
//
// This structural graph has the branches, and an edge from each header to its merge block and its
// continue target. Here, "reached" and "dominates" refer to that graph.
#pragma once

#include "lower/check/checker.h"

typedef struct {
  uint32_t loop, inner_switch; // the headers of the nearest loop around it, and switch in that
  uint32_t latch;              // of a loop header: the block with the back edge
  uint32_t first_source;       // the lowest rank among the blocks that lead here by branches alone
  uint32_t walk;               // the last walk that came by

  // As the target of a switch, valid while `case_of` is that switch's header.
  uint32_t case_of, falls_into, fallen_from;
} BlockFacts;

typedef struct {
  const Body *body;
  const CheckedBlock *blocks;
  Graph graph, reversed;
  Dominators dominators;
  Dominators postdominators; // only in a function with a loop
  Dominators search;         // its ranks cover the blocks that are not reached, too
  BlockFacts *facts;
  WordVec pending; // of the current walk
  uint32_t walks;
} Structure;

static inline bool is_back_edge(const Structure *s, uint32_t from, uint32_t to) {
  return s->search.vertices[to].rank <= s->search.vertices[from].rank;
}

// A walk visits each block that is added to it, once.
static inline void walk_add(Structure *s, uint32_t block) {
  if (s->facts[block].walk == s->walks) return;
  s->facts[block].walk = s->walks;
  PUSH(s->body->m, s->pending, block);
}

static inline void walk_begin(Structure *s, uint32_t block) {
  s->walks++;
  walk_add(s, block);
}

// constructs.c
void check_header(const Structure *s, uint32_t header);
void check_constructs(Structure *s, uint32_t header);

// Whether a walk may go from a header straight to its merge block, since the header's own
// constructs hold all that lies between.
bool encloses_its_blocks(const Structure *s, uint32_t header);

// Whether a branch may leave the selection or switch for this block, and a list of the blocks that
// it may leave for, as text for a message.
bool is_selection_exit(const Structure *s, uint32_t header, uint32_t block);
const char *describe_selection_exits(const Structure *s, uint32_t header);

// cases.c
void check_cases(Structure *s, uint32_t header);
