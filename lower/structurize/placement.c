#include "lower/structurize/placement.h"

typedef struct {
  const CfgShape *shape;
  Cfg *cfg;
  BlockPlan *plan;
} Planner;

// A selection with one edge straight out of its construct and the other straight to its merge is a
// conditional exit, and needs no node.
static bool is_conditional_exit(const Planner *p, uint32_t index) {
  const Block *block = &p->cfg->blocks.at[index];
  if (block->declares != DECLARES_SELECTION || block->end != END_BRANCH ||
      block->merge == NO_VERTEX || block->control.at[0] ||
      p->shape->blocks[block->merge].entry_count != 1)
    return false;
  uint32_t on_true = block_edge(p->cfg, block, 0)->to;
  uint32_t on_false = block_edge(p->cfg, block, 1)->to;
  if (on_true != block->merge && on_false != block->merge) return false;
  return shape_idom(p->shape, on_true == block->merge ? on_false : on_true) != index;
}

static void append_join(Planner *p, Joins *joins, uint32_t block) {
  p->plan[block].placement = PLACED_AS_JOIN;
  p->plan[block].earlier = joins->last;
  *(joins->last == NO_VERTEX ? &joins->first : &p->plan[joins->last].later) = block;
  joins->last = block;
}

// The case that falls through to `target`: the one from which all edges come that are not the
// switch's own. NO_VERTEX if there is no such case.
static uint32_t case_falling_to(const Planner *p, uint32_t header, Words cases, uint32_t target) {
  uint32_t direct = 0;
  uint32_t source = NO_VERTEX;
  for (uint32_t e = p->shape->blocks[target].last_entry; e != NO_EDGE;
       e = p->shape->earlier_edge[e]) {
    uint32_t from = p->cfg->edges.at[e].from;
    direct += from == header;
    if (from == header) continue;
    uint32_t above = shape_sibling_above(p->shape, cases, from);
    if (above == NO_VERTEX || (source != NO_VERTEX && source != above)) return NO_VERTEX;
    source = above;
  }
  return direct == 1 && source != NO_VERTEX && p->plan[source].falls_to == NO_VERTEX ? source
                                                                                     : NO_VERTEX;
}

static bool follows_loop(const Planner *p, const Block *header, uint32_t child) {
  uint32_t last_inside = header->continue_target;
  if (last_inside != NO_VERTEX)
    return shape_rank(p->shape, child) > shape_rank(p->shape, last_inside);
  return header->merge != NO_VERTEX &&
         shape_rank(p->shape, child) >= shape_rank(p->shape, header->merge);
}

// `cases` collects the cases of each switch.
static void place_block(Planner *p, uint32_t index, WordVec *cases) {
  Module *m = p->cfg->m;
  const BlockShape *shape = &p->shape->blocks[index];
  uint32_t parent = shape_idom(p->shape, index);
  const Block *header = &p->cfg->blocks.at[parent];
  bool is_switch = header->end == END_SWITCH;
  uint32_t source = NO_VERTEX;
  if (shape->leaves != NO_VERTEX) {
    append_join(p, &p->plan[shape->leaves].outer, index);
  } else if (index == header->continue_target) {
    p->plan[index].placement = PLACED_AS_CONTINUING;
  } else if (header->declares == DECLARES_LOOP && follows_loop(p, header, index)) {
    append_join(p, &p->plan[parent].outer, index);
  } else if (index != header->merge && shape->entry_count == 1) {
    if (is_switch) PUSH(m, cases[parent], index);
  } else if (index != header->merge && is_switch &&
             (source = case_falling_to(p, parent, WORDS_OF(cases[parent]), index)) != NO_VERTEX) {
    p->plan[index].placement = PLACED_AS_CASE;
    p->plan[index].falls_from = source;
    p->plan[source].falls_to = index;
    PUSH(m, cases[parent], index);
  } else {
    append_join(p, &p->plan[parent].inner, index);
  }
}

// Where the ways from an undeclared branch never meet again, the largest goes on behind the node
// and only the smaller ones nest. Nesting then grows with the logarithm of the size at worst.
static void flatten_largest_arm(Planner *p, uint32_t index) {
  const Block *block = &p->cfg->blocks.at[index];
  if (block->edge_count < 2 || block->declares == DECLARES_SELECTION ||
      p->plan[index].inner.first != NO_VERTEX)
    return;
  uint32_t largest = NO_VERTEX;
  uint32_t largest_size = 0;
  uint32_t arms = 0;
  for (uint32_t i = 0; i < block->edge_count; i++) {
    const CfgEdge *edge = block_edge(p->cfg, block, i);
    const BlockPlan *arm = &p->plan[edge->to];
    bool is_nested = arm->placement == PLACED_INLINE || arm->placement == PLACED_AS_CASE;
    if (!is_nested || shape_idom(p->shape, edge->to) != index || arm->falls_to != NO_VERTEX)
      continue;
    const DomVertex *vertex = &p->shape->dominators.vertices[edge->to];
    arms++;
    if (vertex->end - vertex->start < largest_size) continue;
    largest = edge->to;
    largest_size = vertex->end - vertex->start;
  }
  // A branch with just one such arm is a conditional exit, and flat already.
  if (arms <= (block->end == END_BRANCH)) return;
  BlockPlan *join = &p->plan[largest];
  if (join->falls_from != NO_VERTEX) p->plan[join->falls_from].falls_to = NO_VERTEX;
  join->falls_from = NO_VERTEX;
  append_join(p, &p->plan[index].inner, largest);
}

BlockPlan *plan_blocks(const CfgShape *shape) {
  Cfg *cfg = shape->cfg;
  const Dominators *dominators = &shape->dominators;
  Planner p = {shape, cfg, TEMP(cfg->m, BlockPlan, cfg->blocks.count)};
  const Joins none = {NO_VERTEX, NO_VERTEX};
  for (uint32_t i = 0; i < dominators->reached; i++) {
    uint32_t index = dominators->order[i];
    p.plan[index] =
        (BlockPlan){PLACED_INLINE, none, none, NO_VERTEX, NO_VERTEX, NO_VERTEX, NO_VERTEX};
    if (!is_conditional_exit(&p, index)) continue;
    cfg->blocks.at[index].declares = DECLARES_NOTHING;
    cfg->blocks.at[index].merge = NO_VERTEX;
  }
  WordVec *cases = TEMP(cfg->m, WordVec, cfg->blocks.count);
  for (uint32_t i = 1; i < dominators->reached; i++) place_block(&p, dominators->order[i], cases);
  for (uint32_t i = 0; i < dominators->reached; i++) {
    flatten_largest_arm(&p, dominators->order[i]);
    temp_free(cases[dominators->order[i]].at);
  }
  temp_free(cases);
  return p.plan;
}

static bool is_in_chain(const CfgShape *shape, const BlockPlan *plan, const CfgEdge *edge) {
  return shape_idom(shape, edge->to) == edge->from &&
         (plan[edge->to].falls_from != NO_VERTEX || plan[edge->to].falls_to != NO_VERTEX);
}

WordVec plan_case_order(const CfgShape *shape, const BlockPlan *plan, uint32_t header) {
  const Cfg *cfg = shape->cfg;
  const Block *block = &cfg->blocks.at[header];
  IdMap *waiting = idmap_take(cfg->m); // a case in a chain -> its edge + 1
  for (uint32_t i = 0; i < block->edge_count; i++) {
    const CfgEdge *edge = block_edge(cfg, block, i);
    if (is_in_chain(shape, plan, edge)) idmap_set(waiting, edge->to, i + 1);
  }
  WordVec order = {0};
  for (uint32_t i = 0; i < block->edge_count; i++) {
    const CfgEdge *edge = block_edge(cfg, block, i);
    if (!is_in_chain(shape, plan, edge)) PUSH(cfg->m, order, i);
    if (!idmap_get(waiting, edge->to)) continue;
    uint32_t member = edge->to;
    while (plan[member].falls_from != NO_VERTEX) member = plan[member].falls_from;
    for (; member != NO_VERTEX; member = plan[member].falls_to) {
      PUSH(cfg->m, order, idmap_get(waiting, member) - 1);
      idmap_set(waiting, member, 0);
    }
  }
  idmap_return(waiting);
  return order;
}
