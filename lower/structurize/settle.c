// Decides which declared merges and continue targets to follow, and gives each undeclared loop a
// single exit block.
//
// Each declaration counts as an edge from its header. For a valid function, one dominator analysis
// of that graph confirms them all. But one wrong declaration distorts the analysis for the others
// too. In that case they are first checked on the plain graph, which has only the branches, and the
// wrong ones are dropped.
#include "ir/core/diagnostic.h"
#include "lower/structurize/shape.h"

typedef const char *Objection(const CfgShape *shape, uint32_t header, uint32_t target);

// A merge that nothing reaches constrains nothing. Nor does a loop that is its own continue target.
static void forget_unreachable_merges(Cfg *cfg) {
  Module *m = cfg->m;
  bool *is_reached = TEMP(m, bool, cfg->blocks.count);
  uint32_t *pending = TEMP(m, uint32_t, cfg->blocks.count);
  is_reached[0] = true;
  for (uint32_t count = 1; count;) {
    const Block *block = &cfg->blocks.at[pending[--count]];
    for (uint32_t i = 0; i < block->edge_count; i++) {
      uint32_t to = block_edge(cfg, block, i)->to;
      if (!is_reached[to]) pending[count++] = to;
      is_reached[to] = true;
    }
  }
  for (uint32_t b = 0; b < cfg->blocks.count; b++) {
    Block *block = &cfg->blocks.at[b];
    if (block->merge != NO_VERTEX && !is_reached[block->merge]) block->merge = NO_VERTEX;
    if (block->continue_target == b ||
        (block->continue_target != NO_VERTEX && !is_reached[block->continue_target]))
      block->continue_target = NO_VERTEX;
  }
  temp_free(pending);
  temp_free(is_reached);
}

// On the plain graph: what an edge from the header must meet to keep the graph reducible.
static const char *object_on_plain_graph(const CfgShape *shape, uint32_t header, uint32_t target) {
  if (header == target || !dominates(&shape->dominators, header, target))
    return "it can be reached without passing its header";
  const BlockShape *block = &shape->blocks[target];
  uint32_t loop = block->loop == target ? block->outer_loop : block->loop;
  if (loop != NO_VERTEX && !shape_loop_holds(shape, loop, header))
    return "it lies inside a loop that its header is outside of";
  return NULL;
}

static const char *object_to_loop(const CfgShape *shape, uint32_t header, uint32_t target) {
  const Block *block = &shape->cfg->blocks.at[header];
  bool is_merge = target == block->merge;
  if (!is_merge && block->merge != NO_VERTEX &&
      shape_rank(shape, target) > shape_rank(shape, block->merge))
    return "it can be reached from the loop's merge block";
  for (uint32_t e = shape->blocks[header].last_back_edge; e != NO_EDGE;
       e = shape->earlier_edge[e]) {
    uint32_t from = shape->cfg->edges.at[e].from;
    if (is_merge && shape_rank(shape, from) >= shape_rank(shape, target))
      return "it leads back to the loop's header";
    if (!is_merge && !dominates(&shape->dominators, target, from))
      return "the loop can repeat without passing it";
  }
  return NULL;
}

// With all declarations as edges.
static const char *object_to_nesting(const CfgShape *shape, uint32_t header, uint32_t target) {
  if (shape_idom(shape, target) != header) return "another construct leads to it as well";
  if (shape->blocks[target].leaves != NO_VERTEX) return "it lies outside a loop around its header";
  bool is_loop = shape->cfg->blocks.at[header].declares == DECLARES_LOOP;
  return is_loop ? object_to_loop(shape, header, target) : NULL;
}

static const char *objection_to(const CfgShape *shape, Objection *object, uint32_t header,
                                uint32_t target) {
  return target == NO_VERTEX ? NULL : object(shape, header, target);
}

static void warn(const CfgShape *shape, const Block *header, const char *what, const char *reason) {
  uint32_t opcode = header->declares == DECLARES_LOOP ? SpvOpLoopMerge : SpvOpSelectionMerge;
  report(shape->cfg->m, SPVT_WARNING, (Spot){header->origin, 0, opcode, header->place},
         "ignoring the declared %s: %s", what, reason);
}

// Returns whether there is any objection, and if `drops`, acts on all of them.
static bool review(CfgShape *shape, Objection *object, bool drops) {
  bool found = false;
  for (uint32_t i = 0; i < shape->dominators.reached && (drops || !found); i++) {
    uint32_t index = shape->dominators.order[i];
    Block *header = &shape->cfg->blocks.at[index];
    const char *to_merge = objection_to(shape, object, index, header->merge);
    const char *to_continue = objection_to(shape, object, index, header->continue_target);
    if (header->merge != NO_VERTEX && header->merge == header->continue_target)
      to_continue = "it is the loop's merge block too";
    found |= to_merge || to_continue;
    if (!drops || !(to_merge || to_continue)) continue;
    warn(shape, header, to_merge ? "merge block" : "continue target",
         to_merge ? to_merge : to_continue);
    header->continue_target = NO_VERTEX;
    if (!to_merge) continue;
    header->merge = NO_VERTEX;
    header->declares = DECLARES_NOTHING;
  }
  return found;
}

static void analyze_with_merges(CfgShape *shape) {
  shape_analyze(shape, true);
  if (shape->has_undeclared_loops && !shape->is_irreducible) shape_find_loops(shape);
}

// Dropping an edge never makes another declaration fail, except that it can leave a loop
// undeclared.
static void drop_until_sound(CfgShape *shape) {
  do analyze_with_merges(shape);
  while (review(shape, object_to_nesting, true));
}

static void sift_on_plain_graph(CfgShape *shape) {
  shape_analyze(shape, false);
  if (shape->is_irreducible) {
    shape_make_reducible(shape);
    shape_analyze(shape, false);
  }
  shape_find_loops(shape);
  review(shape, object_on_plain_graph, true);
}

// Where an undeclared loop is followed by several blocks, they are reached through one dispatch
// block. Nesting a scope for each would grow with their number.
static bool join_loop_exits(CfgShape *shape) {
  Cfg *cfg = shape->cfg;
  Module *m = cfg->m;
  uint32_t count = cfg->blocks.count;
  struct {
    WordVec edges;
    uint32_t targets;
  } *exits = temp_alloc(m, count, sizeof *exits);
  for (uint32_t b = 0; b < count; b++) {
    uint32_t loop = shape->blocks[b].leaves;
    if (loop == NO_VERTEX) continue;
    uint32_t before = exits[loop].edges.count;
    for (uint32_t e = shape->blocks[b].last_entry; e != NO_EDGE; e = shape->earlier_edge[e]) {
      if (shape_loop_holds(shape, loop, cfg->edges.at[e].from)) PUSH(m, exits[loop].edges, e);
    }
    exits[loop].targets += exits[loop].edges.count > before;
  }
  for (uint32_t loop = 0; loop < count; loop++) {
    if (exits[loop].targets > 1 && cfg->blocks.count == count) cfg_check_uses(cfg);
    if (exits[loop].targets > 1) cfg_add_dispatch(cfg, WORDS_OF(exits[loop].edges));
    VEC_FREE(exits[loop].edges);
  }
  temp_free(exits);
  return cfg->blocks.count > count;
}

bool shape_settle(CfgShape *shape) {
  forget_unreachable_merges(shape->cfg);
  shape_analyze(shape, true);
  bool is_sound = !shape->is_irreducible && !review(shape, object_to_nesting, false);
  if (is_sound && !shape->has_undeclared_loops) return false;
  if (is_sound) {
    shape_find_loops(shape);
    if (review(shape, object_to_nesting, true)) drop_until_sound(shape);
  } else {
    sift_on_plain_graph(shape);
    drop_until_sound(shape);
  }
  if (!shape->has_undeclared_loops || !join_loop_exits(shape)) return false;
  drop_until_sound(shape);
  return true;
}
