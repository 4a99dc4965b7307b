// spvt_structurize(): turns the blocks and gotos that a front end has built into a Cfg.
//
// Each region that jumps can reach becomes a block of the Cfg, and a conditional jump splits a
// block in two. A control node is taken apart only if something jumps out of it. The others stay
// whole, as part of a block's code.
//
// The structurizer assumes that definitions dominate their uses. That is checked first, on a Cfg in
// which every node is taken apart. Building a Cfg changes no node, so this one is then dropped.
#include "ir/api/accept.h"
#include "ir/api/handles.h"
#include "ir/transform/flow.h"
#include "ir/verify/verify.h"
#include "lower/structurize/cfg.h"

typedef struct {
  Module *m;
  Cfg cfg;
  const IdMap *is_left; // the control nodes to take apart; null for all
  IdMap *block_of;      // region -> its block
  WordVec to_regions;   // the edges whose `to` is still a region
} Flattener;

// ---- Which nodes are left by a jump ----

// Returns the least depth that a jump from within goes to. Blocks are at depth 0.
static uint32_t find_left_nodes(Module *m, const Region *region, uint32_t depth, IdMap *depths,
                                IdMap *is_left) {
  uint32_t least = UINT32_MAX;
  FOR_NODES (m, node, region) {
    if (node_is_jump(node)) least = MIN(least, idmap_get(depths, jump_target(m, node)->owner.id));
    if (!node_is_control(node)) continue;
    idmap_set(depths, node->self.id, depth + 1);
    FOR_REGIONS (m, inner, node) {
      uint32_t reached = find_left_nodes(m, inner, depth + 1, depths, is_left);
      if (reached <= depth) idmap_set(is_left, node->self.id, true);
      least = MIN(least, reached);
    }
  }
  return least;
}

// ---- Flattening ----

static uint32_t current(const Flattener *f) {
  return f->cfg.blocks.count - 1;
}

static void begin_region(Flattener *f, const Region *region) {
  Block *block = cfg_add_block(&f->cfg);
  idmap_set(f->block_of, region->self.id, current(f));
  if (region->kind == REGION_FUNCTION) return;
  block->params = region->inputs;
  block->param_count = region->input_count;
}

static Block *end_block(Flattener *f, const Node *node, BlockEnd end) {
  Block *block = &LAST(f->cfg.blocks);
  block->end = (uint8_t)end;
  block->place = node->place;
  block->origin = node->origin;
  if (end != END_GOTO) block->test = node->args[0];
  return block;
}

static void add_edge(Flattener *f, RegionId target, Value *args) {
  PUSH(f->m, f->to_regions, f->cfg.edges.count);
  cfg_add_edge(&f->cfg, current(f), target.id)->args = args;
}

static void flatten_jump_if(Flattener *f, const Node *jump) {
  end_block(f, jump, END_BRANCH);
  bool is_negated = jump->flags & NODE_NEGATED;
  if (!is_negated) add_edge(f, jump->target, jump->args + 1);
  cfg_add_edge(&f->cfg, current(f), current(f) + 1);
  if (is_negated) add_edge(f, jump->target, jump->args + 1);
  cfg_add_block(&f->cfg);
}

static void branch_to_cases(Flattener *f, const Node *node) {
  Block *block = end_block(f, node, END_SWITCH);
  FOR_REGIONS (f->m, arm, node) block->label_count += arm->label_count;
  SwitchLabel *label = ARENA(f->m, &f->cfg.arena, SwitchLabel, block->label_count);
  block->labels = label;
  Value *args = node->args + 1;
  FOR_REGIONS (f->m, arm, node) {
    if (arm->is_default) block->default_edge = block->edge_count;
    for (uint32_t i = 0; i < arm->label_count; i++)
      *label++ = (SwitchLabel){arm->labels[i], block->edge_count};
    add_edge(f, arm->self, args);
    args += arm->input_count;
  }
}

static void branch_into(Flattener *f, const Node *control) {
  if (control->kind == NODE_SWITCH) {
    branch_to_cases(f, control);
    return;
  }
  end_block(f, control, control->kind == NODE_IF ? END_BRANCH : END_GOTO);
  add_edge(f, control->regions, control->args);
  if (control->kind == NODE_IF) add_edge(f, second_region(f->m, control)->self, NULL);
}

static void flatten_region(Flattener *f, const Region *region) {
  Module *m = f->m;
  begin_region(f, region);
  FOR_NODES (m, node, region) {
    if (node->kind == NODE_JUMP) {
      end_block(f, node, END_GOTO);
      add_edge(f, node->target, node->args);
    } else if (node->kind == NODE_JUMP_IF) {
      flatten_jump_if(f, node);
    } else if (node_is_control(node) && (!f->is_left || idmap_get(f->is_left, node->self.id))) {
      branch_into(f, node);
      FOR_REGIONS (m, inner, node) flatten_region(f, inner);
      begin_region(f, node_merge(m, node));
    } else {
      Block *block = &LAST(f->cfg.blocks);
      if (!block->first.id) block->first = node->self;
      block->last = node->self;
    }
  }
}

static Cfg flatten(Module *m, const Node *function, const IdMap *is_left) {
  Flattener f = {m, {.m = m}, is_left, idmap_take(m), {0}};
  FOR_REGIONS (m, region, function) flatten_region(&f, region);
  FOR_EACH (uint32_t, index, f.to_regions) {
    CfgEdge *edge = &f.cfg.edges.at[*index];
    edge->to = idmap_get(f.block_of, edge->to);
  }
  VEC_FREE(f.to_regions);
  idmap_return(f.block_of);
  return f.cfg;
}

// ---- Structurizing ----

static Cfg take_blocks(Module *m, Node *function) {
  IdMap *depths = idmap_take(m), *is_left = idmap_take(m);
  FOR_REGIONS (m, region, function) find_left_nodes(m, region, 0, depths, is_left);
  Cfg cfg = flatten(m, function, is_left);
  idmap_return(is_left);
  idmap_return(depths);

  Region *body = first_region(m, function), *staging = region_create(m, REGION_BLOCK);
  staging->is_gone = true;
  nodes_move(m, node_at(m, body->first), NULL, staging, NULL);
  body->next.id = 0;
  return cfg;
}

static void structurize(Module *m, Node *function) {
  m->editor->cursor.region.id = m->editor->cursor.before.id = 0;
  if (!second_region(m, function)) return;
  function_accept_uses(m, function);
  function_verify_blocks(m, function);
  Cfg whole = flatten(m, function, NULL);
  cfg_check_uses(&whole);
  cfg_free(&whole);

  tree_set_gone(m, function, true);
  Cfg cfg = take_blocks(m, function);
  bool needs_repair = cfg_structurize(&cfg, function);
  cfg_free(&cfg);
  function_prune(m, function);
  if (needs_repair) function_repair(m, function, SPVT_FORM_OPEN);
  tree_set_gone(m, function, false);
}

spvt_status spvt_structurize(spvt_module *module, spvt_value function) {
  EDIT (module) structurize(module, need_function(module, function));
  return spvt_module_status(module);
}
