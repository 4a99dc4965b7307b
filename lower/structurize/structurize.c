// Builds the region tree for a graph, following the plan from placement.h.
//
// Placing a block builds the nodes for its branch, with empty regions. That fixes which region each
// edge into a join or a loop will jump to. The blocks that belong in those regions wait on a
// worklist.
#include "ir/core/builder.h"
#include "ir/core/constants.h"
#include "ir/core/diagnostic.h"
#include "ir/transform/flow.h"
#include "ir/transform/reshape.h"
#include "lower/structurize/placement.h"

// The end of a region, where a block is to go.
typedef struct {
  uint32_t block;
  uint32_t depth;
  Region *region;
} Site;

typedef struct {
  RegionId entry, back; // where entries and back edges jump to
} Targets;

typedef struct {
  Region *from;
  uint32_t jumps;
} Fallthrough;

typedef struct {
  Module *m;
  Cfg *cfg;
  CfgShape shape;
  BlockPlan *plan;
  Targets *targets;
  VEC(Site) pending;
  WordVec loops; // their headers
  VEC(Fallthrough) fallthroughs;
} Structurizer;

static const Block *block_of(const Structurizer *s, uint32_t index) {
  return &s->cfg->blocks.at[index];
}

static Builder builder_at(const Structurizer *s, Site site) {
  const Block *block = block_of(s, site.block);
  return (Builder){s->m, site.region, NULL, block->place, block->origin};
}

static Site inside(const Structurizer *s, Site site, Region *region) {
  if (site.depth >= MAX_NESTING)
    fail_at(s->m, (Spot){.origin = block_of(s, site.block)->origin},
            "control flow would be nested over %d deep, SPIR-V's limit", MAX_NESTING);
  return (Site){site.block, site.depth + 1, region};
}

static void move_code(Module *m, const Block *block, Region *region) {
  if (!block->first.id || SAME(node_at(m, block->first)->parent, region->self)) return;
  nodes_move(m, node_at(m, block->first), node_at(m, node_at(m, block->last)->next), region, NULL);
}

// ---- Parameters ----

// With one way in, a block's values are visible in it as they are, and no input carries them.
static Values only_edge_args(const Structurizer *s, uint32_t edge) {
  return edge_args(s->cfg, &s->cfg->edges.at[edge]);
}

static void add_inputs_like(Module *m, Region *region, const Block *block) {
  region_add_inputs_like(m, region, (Values){block->params, block->param_count});
}

static void adopt_params(Module *m, Region *region, const Block *block) {
  for (uint32_t i = 0; i < block->param_count; i++) region_adopt_input(m, region, block->params[i]);
}

// Makes `target` what the edges into a block jump to. A loop header keeps its parameters for the
// loop.
static void set_entry(Structurizer *s, uint32_t index, Region *target) {
  const BlockShape *shape = &s->shape.blocks[index];
  s->targets[index].entry = target->self;
  if (shape->entry_count == 1) return;
  (shape->back_edge_count ? add_inputs_like : adopt_params)(s->m, target, block_of(s, index));
}

// A decoration such as NonUniform may not spread to the value's other uses, so it stays on a copy.
static void bind_only_entry(Structurizer *s, Site site) {
  Module *m = s->m;
  const Block *block = block_of(s, site.block);
  Values args = only_edge_args(s, s->shape.blocks[site.block].last_entry);
  for (uint32_t i = 0; i < args.count; i++) {
    Value param = block->params[i];
    if (!value_at(m, param)->attrs.id || value_is_global(m, value_resolve(m, args.at[i]))) {
      value_replace(m, param, args.at[i]);
      continue;
    }
    Builder b = builder_at_end(m, site.region);
    Node *copy = build_node(&b, NODE_OP, (Inst){SpvOpCopyObject, VALUES(args.at[i]), NO_WORDS});
    node_define(m, copy, param, type_of(m, param));
  }
}

// ---- Edges ----

static bool is_inline(const Structurizer *s, const CfgEdge *edge) {
  return s->plan[edge->to].placement == PLACED_INLINE && !shape_is_back_edge(&s->shape, edge);
}

static Region *edge_target(const Structurizer *s, const CfgEdge *edge) {
  const Targets *targets = &s->targets[edge->to];
  return region_at(s->m, shape_is_back_edge(&s->shape, edge) ? targets->back : targets->entry);
}

static Values edge_values(const Structurizer *s, const CfgEdge *edge) {
  return edge_target(s, edge)->input_count ? edge_args(s->cfg, edge) : NO_VALUES;
}

static void schedule(Structurizer *s, uint32_t block, Site site) {
  PUSH(s->m, s->pending, (Site){block, site.depth, site.region});
}

static void take_edge(Structurizer *s, Site site, const CfgEdge *edge) {
  if (is_inline(s, edge)) {
    schedule(s, edge->to, site);
    return;
  }
  Builder b = builder_at(s, site);
  build_jump(&b, edge_target(s, edge), edge_values(s, edge));
}

// ---- Joins ----

// Puts a join behind a node. With none, nothing leaves the node but to go further out.
static void place_behind(Structurizer *s, Site site, const Node *node, uint32_t join) {
  if (join == NO_VERTEX) {
    Builder b = builder_at_end(s->m, site.region);
    build_unreachable(&b);
    return;
  }
  set_entry(s, join, node_merge(s->m, node));
  schedule(s, join, site);
}

// Opens a scope for each join, but for the first if the caller's own node will do for that.
static Site open_scopes(Structurizer *s, Site site, Joins joins, bool spares_first) {
  uint32_t end = spares_first ? joins.first : NO_VERTEX;
  for (uint32_t join = joins.last; join != end; join = s->plan[join].earlier) {
    Builder b = builder_at(s, site);
    const Node *scope = build_scope(&b);
    place_behind(s, site, scope, join);
    site = inside(s, site, first_region(s->m, scope));
  }
  return site;
}

// ---- Branches ----

static uint32_t selection_control(const Block *block) {
  return block->control.count && !block->has_loop_control ? block->control.at[0] : 0;
}

static void place_if(Structurizer *s, Site site, uint32_t join) {
  const Block *block = block_of(s, site.block);
  Builder b = builder_at(s, site);
  Node *node = build_if(&b, block->test);
  if (block->weights || selection_control(block)) {
    const uint32_t *weights = block->weights ? block->weights : (const uint32_t[]){0, 0};
    Words literals = WORDS(selection_control(block), weights[0], weights[1]);
    if (!block->weights) literals.count = 1;
    node_set_inst(s->m, node, (Inst){0, node_args(node), literals});
  }
  place_behind(s, site, node, join);
  take_edge(s, inside(s, site, second_region(s->m, node)), block_edge(s->cfg, block, 1));
  take_edge(s, inside(s, site, first_region(s->m, node)), block_edge(s->cfg, block, 0));
}

// How well an edge does as the plain end of a region, rather than as a conditional exit.
static int fitness_as_end(const Structurizer *s, Site site, const CfgEdge *edge) {
  if (is_inline(s, edge)) return 3;
  const Region *target = edge_target(s, edge);
  if (target->kind != REGION_MERGE) return target->kind == REGION_CONTINUING ? 1 : 2;
  const Node *left = region_owner(s->m, target);
  return left->kind == NODE_IF && SAME(left->self, site.region->owner) ? 2 : 0;
}

static void place_conditional_exit(Structurizer *s, Site site) {
  const Block *block = block_of(s, site.block);
  const CfgEdge *on_true = block_edge(s->cfg, block, 0);
  const CfgEdge *on_false = block_edge(s->cfg, block, 1);
  bool negated = fitness_as_end(s, site, on_true) > fitness_as_end(s, site, on_false);
  const CfgEdge *exit = negated ? on_false : on_true;
  Builder b = builder_at(s, site);
  Node *jump = build_jump_if(&b, block->test, negated, edge_target(s, exit), edge_values(s, exit));
  if (block->weights) node_set_inst(s->m, jump, (Inst){0, node_args(jump), {block->weights, 2}});
  take_edge(s, site, negated ? on_true : on_false);
}

// An undeclared branch straight to a join that has further ways in is one guard of several.
static bool needs_if(const Structurizer *s, uint32_t index) {
  const Block *block = block_of(s, index);
  uint32_t join = s->plan[index].inner.first;
  if (block->declares == DECLARES_SELECTION) return true;
  if (join == NO_VERTEX) return false;
  bool is_direct =
      block_edge(s->cfg, block, 0)->to == join || block_edge(s->cfg, block, 1)->to == join;
  return !is_direct || s->shape.blocks[join].entry_count <= 2;
}

// The labels of each of a switch's edges, in their order.
static Graph labels_by_edge(Module *m, const Block *block) {
  Graph edge_of_label = {0};
  for (uint32_t i = 0; i < MAX(block->label_count, block->edge_count); i++) {
    graph_add_vertex(m, &edge_of_label);
    if (i < block->label_count) graph_add_edge(m, &edge_of_label, block->labels[i].edge);
  }
  Graph labels = graph_reversed(m, &edge_of_label);
  graph_free(&edge_of_label);
  return labels;
}

static void set_labels(Module *m, Region *arm, const Block *block, Words labels, bool is_default) {
  uint64_t *values = TEMP(m, uint64_t, labels.count);
  for (uint32_t i = 0; i < labels.count; i++) values[i] = block->labels[labels.at[i]].value;
  region_set_labels(m, arm, values, labels.count, is_default);
  temp_free(values);
}

static void enter_by_fallthrough(Structurizer *s, Site site, Region *previous,
                                 const CfgEdge *edge) {
  Node *node = region_owner(s->m, site.region);
  set_entry(s, edge->to, site.region);
  FOR_EACH (const Value, arg, edge_args(s->cfg, edge)) node_add_arg(s->m, node, *arg);
  PUSH(s->m, s->fallthroughs, (Fallthrough){previous, s->shape.blocks[edge->to].entry_count - 1});
  schedule(s, edge->to, site);
}

static void place_switch(Structurizer *s, Site site, uint32_t join) {
  Module *m = s->m;
  const Block *block = block_of(s, site.block);
  Builder b = builder_at(s, site);
  Node *node = build_switch(&b, block->test);
  node_set_inst(m, node, (Inst){0, node_args(node), WORDS(selection_control(block))});
  place_behind(s, site, node, join);

  Graph labels = labels_by_edge(m, block);
  WordVec order = plan_case_order(&s->shape, s->plan, site.block);
  Region *previous = NULL;
  FOR_EACH (uint32_t, index, order) {
    const CfgEdge *edge = block_edge(s->cfg, block, *index);
    Region *arm = switch_add_case(m, node, previous);
    set_labels(m, arm, block, graph_neighbours(&labels, *index), *index == block->default_edge);
    if (s->plan[edge->to].placement == PLACED_AS_CASE &&
        shape_idom(&s->shape, edge->to) == site.block)
      enter_by_fallthrough(s, inside(s, site, arm), previous, edge);
    else
      take_edge(s, inside(s, site, arm), edge);
    previous = arm;
  }
  VEC_FREE(order);
  graph_free(&labels);
}

// A switch on a constant with nothing but a default is how SPIR-V spells a scope.
static bool is_scope(const Structurizer *s, const Block *block) {
  uint64_t bits = 0;
  return !block->label_count && !selection_control(block) &&
         const_get_int(s->m, value_resolve(s->m, block->test), &bits);
}

static void place_branch(Structurizer *s, Site site) {
  const Block *block = block_of(s, site.block);
  Joins joins = s->plan[site.block].inner;
  bool is_if = block->end == END_BRANCH && needs_if(s, site.block);
  bool is_switch = block->end == END_SWITCH && !is_scope(s, block);
  site = open_scopes(s, site, joins, is_if || is_switch);
  if (is_if)
    place_if(s, site, joins.first);
  else if (is_switch)
    place_switch(s, site, joins.first);
  else if (block->end == END_BRANCH)
    place_conditional_exit(s, site);
  else if (block->end != END_EXIT)
    take_edge(s, site, block_edge(s->cfg, block, 0));
}

// ---- Loops ----

// Without a declared continue target, the continuing region is just the repeat.
static void place_bare_repeat(Structurizer *s, Site site, const Region *body) {
  const BlockShape *shape = &s->shape.blocks[site.block];
  if (shape->back_edge_count > 1) add_inputs_like(s->m, site.region, block_of(s, site.block));
  Builder b = builder_at_end(s->m, site.region);
  b.origin = block_of(s, site.block)->origin;
  build_jump(&b, body,
             shape->back_edge_count == 1 ? only_edge_args(s, shape->last_back_edge)
                                         : region_inputs(site.region));
}

// Returns the start of the body.
static Site place_loop(Structurizer *s, Site site) {
  Module *m = s->m;
  const Block *block = block_of(s, site.block);
  const BlockShape *shape = &s->shape.blocks[site.block];
  Joins joins = s->plan[site.block].outer;
  site = open_scopes(s, site, joins, true);
  Values initial = !shape->back_edge_count ? NO_VALUES
                   : shape->entry_count == 1
                       ? only_edge_args(s, shape->last_entry)
                       : region_inputs(region_at(m, s->targets[site.block].entry));
  Builder b = builder_at(s, site);
  Node *loop = build_loop(&b, initial);
  if (block->has_loop_control) node_set_inst(m, loop, (Inst){0, initial, block->control});
  place_behind(s, site, loop, joins.first);

  Region *body = first_region(m, loop);
  Site continuing = inside(s, site, second_region(m, loop));
  if (shape->back_edge_count) adopt_params(m, body, block);
  if (block->continue_target == NO_VERTEX) {
    s->targets[site.block].back = continuing.region->self;
    place_bare_repeat(s, continuing, body);
  } else {
    s->targets[site.block].back = body->self;
    set_entry(s, block->continue_target, continuing.region);
    schedule(s, block->continue_target, continuing);
  }
  PUSH(m, s->loops, site.block);
  return inside(s, site, body);
}

static void place_block(Structurizer *s, Site site) {
  const BlockShape *shape = &s->shape.blocks[site.block];
  if (shape->entry_count == 1 && !shape->back_edge_count) bind_only_entry(s, site);
  if (shape_is_loop(&s->shape, site.block)) site = place_loop(s, site);
  move_code(s->m, block_of(s, site.block), site.region);
  place_branch(s, site);
}

// ---- Finishing ----

// Only a region's terminator may repeat or fall through. Returns whether others did.
static bool funnel_if_needed(Module *m, Region *region, const Region *target, uint32_t jumps) {
  const Node *end = region_terminator(m, region);
  if (jumps == 1 && node_goes_to(end, target->self)) return false;
  region_funnel_jumps(m, region, target);
  return true;
}

static bool finish_loop(Structurizer *s, uint32_t header) {
  Module *m = s->m;
  Region *back = region_at(m, s->targets[header].back);
  uint32_t back_edges = s->shape.blocks[header].back_edge_count;
  if (back->kind == REGION_BODY)
    return funnel_if_needed(m, region_at(m, back->next), back, back_edges);
  if (back_edges == 1) loop_sink_test(m, region_owner(m, back));
  return false;
}

static bool structurize(Structurizer *s, Node *function) {
  Module *m = s->m;
  bool needs_repair = shape_settle(&s->shape);
  s->plan = plan_blocks(&s->shape);
  while (plan_cut_crowded_joins(&s->shape, s->plan)) {
    temp_free(s->plan);
    needs_repair |= shape_settle(&s->shape);
    s->plan = plan_blocks(&s->shape);
  }
  s->targets = TEMP(m, Targets, s->cfg->blocks.count);
  PUSH(m, s->pending, (Site){0, 0, first_region(m, function)});
  while (s->pending.count) place_block(s, POP(s->pending));

  bool funnelled = false;
  FOR_EACH (uint32_t, header, s->loops) funnelled |= finish_loop(s, *header);
  FOR_EACH (Fallthrough, fall, s->fallthroughs)
    funnelled |= funnel_if_needed(m, fall->from, region_at(m, fall->from->next), fall->jumps);
  if (funnelled) {
    function_check_depth(m, function);
    function_prune(m, function);
  }
  function_resolve(m, function);
  return needs_repair;
}

bool cfg_structurize(Cfg *cfg, Node *function) {
  Module *m = cfg->m;
  if (!cfg->blocks.at[0].edge_count) {
    move_code(m, &cfg->blocks.at[0], first_region(m, function));
    return false;
  }
  Structurizer s = {.m = m, .cfg = cfg, .shape = {.cfg = cfg}};
  bool needs_repair = structurize(&s, function);
  shape_free(&s.shape);
  temp_free(s.plan);
  temp_free(s.targets);
  VEC_FREE(s.pending);
  VEC_FREE(s.loops);
  VEC_FREE(s.fallthroughs);
  return needs_repair;
}
