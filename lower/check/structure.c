// The structured rules that concern a whole function: back edges, branches that need a merge
// instruction, and the depth of nesting. It also sets up what constructs.c and cases.c work on.
#include "lower/check/structure.h"

// ---- The structural graph ----

// Merge edges come first, so that a reverse postorder has each construct before its merge block.
static Graph structural_graph(const Body *body) {
  Graph graph = {0};
  for (uint32_t b = 0; b < body->blocks.count; b++) {
    const CheckedBlock *block = &body->blocks.at[b];
    graph_add_vertex(body->m, &graph);
    if (block->heads) graph_add_edge(body->m, &graph, block->merge);
    if (block->heads == HEADS_LOOP) graph_add_edge(body->m, &graph, block->continue_target);
    FOR_EACH (const uint32_t, to, graph_neighbours(&body->successors, b))
      graph_add_edge(body->m, &graph, *to);
  }
  return graph;
}

static void add_root(Structure *s, const Graph *graph, Graph *rooted, uint32_t root) {
  graph_add_edge(s->body->m, rooted, root);
  for (walk_add(s, root); s->pending.count;) {
    uint32_t block = POP(s->pending);
    FOR_EACH (const uint32_t, to, graph_neighbours(graph, block)) walk_add(s, *to);
  }
}

// Dominators from one more vertex that reaches every block: it leads to those that nothing else
// does, then into each cycle that is left, at its first block or, going `backward`, its last.
static Dominators dominators_of_all(Structure *s, bool backward) {
  Module *m = s->body->m;
  const Graph *graph = backward ? &s->reversed : &s->graph;
  const Graph *opposite = backward ? &s->graph : &s->reversed;
  uint32_t count = graph_size(graph);
  Graph rooted = {0};
  APPEND(m, rooted.start, graph->start.at, graph->start.count);
  APPEND(m, rooted.targets, graph->targets.at, graph->targets.count);
  graph_add_vertex(m, &rooted);
  s->walks++;
  for (uint32_t block = 0; block < count; block++) {
    if (!graph_neighbours(opposite, block).count) add_root(s, graph, &rooted, block);
  }
  for (uint32_t i = 0; i < count; i++) {
    uint32_t block = backward ? count - 1 - i : i;
    if (s->facts[block].walk != s->walks) add_root(s, graph, &rooted, block);
  }
  Dominators dominators = dominators_compute(m, &rooted, count);
  graph_free(&rooted);
  return dominators;
}

// A header is the immediate dominator of its merge block in this graph, so what encloses a block
// follows from its dominator alone. That is not so among the branches, where a block within a loop
// may dominate the loop's merge.
static void find_surroundings(Structure *s, uint32_t block) {
  BlockFacts *facts = &s->facts[block];
  uint32_t above = s->dominators.vertices[block].idom;
  facts->loop = above == NO_BLOCK ? NO_BLOCK : s->facts[above].loop;
  facts->inner_switch = above == NO_BLOCK ? NO_BLOCK : s->facts[above].inner_switch;
  if (above == NO_BLOCK || s->blocks[above].merge == block) return;
  if (s->blocks[above].heads == HEADS_SWITCH) facts->inner_switch = above;
  if (s->blocks[above].heads == HEADS_LOOP) {
    facts->loop = above;
    facts->inner_switch = NO_BLOCK;
  }
}

static void find_facts(Structure *s) {
  for (uint32_t rank = 0; rank < s->dominators.reached; rank++) {
    uint32_t block = s->dominators.order[rank];
    find_surroundings(s, block);
    BlockFacts *facts = &s->facts[block];
    facts->first_source = rank;
    FOR_EACH (const uint32_t, from, graph_neighbours(&s->body->predecessors, block)) {
      if (s->dominators.vertices[*from].rank < rank)
        facts->first_source = MIN(facts->first_source, s->facts[*from].first_source);
    }
  }
}

// ---- Rules ----

// Cycles need a loop header even where nothing reaches them.
static void check_back_edges(Structure *s, uint32_t header) {
  const Body *body = s->body;
  bool is_loop = s->blocks[header].heads == HEADS_LOOP;
  bool needs_one = is_loop && is_reached(&s->dominators, header);
  uint32_t *latch = &s->facts[header].latch;
  FOR_EACH (const uint32_t, from, graph_neighbours(&body->predecessors, header)) {
    if (!is_back_edge(s, *from, header)) continue;
    if (!is_loop)
      refuse(body, s->blocks[*from].terminator,
             "%s is a back edge, and may only go to a block with an OpLoopMerge",
             describe_edge(body, *from, header));
    if (needs_one && *latch != NO_BLOCK && *latch != *from)
      refuse(body, s->blocks[*from].terminator,
             "%s is a second back edge, beside that from %s; a loop has exactly one",
             describe_edge(body, *from, header), describe_block(body, *latch));
    *latch = *from;
  }
  if (needs_one && *latch == NO_BLOCK)
    refuse(body, s->blocks[header].merge_inst,
           "the loop at %s has no back edge; its continue construct must branch to the header",
           describe_block(body, header));
}

// Marks a block as named by a branch or a merge instruction, and says whether that is news.
static bool announce(Structure *s, uint32_t block) {
  bool is_new = s->facts[block].walk != s->walks;
  s->facts[block].walk = s->walks;
  return is_new;
}

// Without OpSelectionMerge, a conditional branch must have an exit, or another known block, on one
// of its sides.
static void check_divergence(Structure *s, uint32_t b) {
  const Body *body = s->body;
  const CheckedBlock *block = &s->blocks[b];
  if (block->heads) announce(s, block->merge);
  if (block->heads == HEADS_LOOP) announce(s, block->continue_target);
  uint32_t opcode = body_inst(body, block->terminator).opcode;
  if (opcode != SpvOpBranchConditional && opcode != SpvOpSwitch) return;
  Words targets = graph_neighbours(&body->successors, b);
  uint32_t new_targets = 0;
  FOR_EACH (const uint32_t, to, targets) new_targets += announce(s, *to);
  if (opcode == SpvOpSwitch && !block->heads)
    refuse(body, block->terminator, "the switch in block %s needs an OpSelectionMerge",
           describe_block(body, b));
  if (opcode == SpvOpBranchConditional && block->heads != HEADS_IF && new_targets == 2)
    refuse(
        body, block->terminator,
        "block %s branches to %s or %s with no OpSelectionMerge; only a branch with a break or a "
        "continue on one side needs none",
        describe_block(body, b), describe_block(body, targets.at[0]),
        describe_block(body, targets.at[1]));
}

// Depth is counted along the branches alone, where dominators come first in the function.
static uint32_t depth_of(const Body *body, const uint32_t *depths, uint32_t b) {
  const CheckedBlock *block = &body->blocks.at[b];
  uint32_t idom = body->dominators.vertices[b].idom;
  if (idom == NO_BLOCK) return 0;
  if (block->continue_of != NO_BLOCK)
    return depths[block->continue_of == b ? idom : block->continue_of] + 1;
  if (block->merge_of != NO_BLOCK) return depths[block->merge_of];
  return depths[idom] + (body->blocks.at[idom].heads != HEADS_NOTHING);
}

static void check_depth(const Body *body) {
  uint32_t *depths = TEMP(body->m, uint32_t, body->blocks.count);
  for (uint32_t block = 0; block < body->blocks.count; block++) {
    depths[block] = depth_of(body, depths, block);
    if (depths[block] > MAX_NESTING)
      refuse(body, body->blocks.at[block].label,
             "block %s is nested more deeply than SPIR-V's limit of %d",
             describe_block(body, block), MAX_NESTING);
  }
  temp_free(depths);
}

static void structure_begin(Structure *s, const Body *body) {
  *s = (Structure){.body = body, .blocks = body->blocks.at, .graph = structural_graph(body)};
  s->reversed = graph_reversed(body->m, &s->graph);
  s->facts = TEMP(body->m, BlockFacts, body->blocks.count);
  bool has_loop = false;
  for (uint32_t block = 0; block < body->blocks.count; block++) {
    s->facts[block].latch = s->facts[block].case_of = NO_BLOCK;
    has_loop |= s->blocks[block].heads == HEADS_LOOP;
  }
  s->dominators = dominators_compute(body->m, &s->graph, 0);
  s->search = dominators_of_all(s, false);
  if (has_loop) s->postdominators = dominators_of_all(s, true);
  find_facts(s);
}

static void structure_end(Structure *s) {
  graph_free(&s->graph);
  graph_free(&s->reversed);
  dominators_free(&s->dominators);
  dominators_free(&s->postdominators);
  dominators_free(&s->search);
  temp_free(s->facts);
  VEC_FREE(s->pending);
}

void check_structure(const Body *body) {
  Structure s;
  structure_begin(&s, body);
  Words reached = {s.dominators.order, s.dominators.reached};
  for (uint32_t block = 0; block < body->blocks.count; block++) check_back_edges(&s, block);
  for (uint32_t block = 0; block < body->blocks.count; block++) check_header(&s, block);
  FOR_EACH (const uint32_t, block, reached) check_constructs(&s, *block);
  s.walks++;
  FOR_EACH (const uint32_t, block, reached) check_divergence(&s, *block);
  check_depth(body);
  structure_end(&s);
}
