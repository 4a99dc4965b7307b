#include "lower/structurize/cfg.h"

#include "ir/core/constants.h"
#include "ir/core/edit.h"

Block *cfg_add_block(Cfg *cfg) {
  static const Block empty = {.merge = NO_VERTEX, .continue_target = NO_VERTEX};
  PUSH(cfg->m, cfg->blocks, empty);
  return &LAST(cfg->blocks);
}

CfgEdge *cfg_add_edge(Cfg *cfg, uint32_t from, uint32_t to) {
  Block *block = &cfg->blocks.at[from];
  if (!block->edge_count++) block->first_edge = cfg->edges.count;
  PUSH(cfg->m, cfg->edges, (CfgEdge){from, to, NULL});
  return &LAST(cfg->edges);
}

void cfg_reset(Cfg *cfg) {
  cfg->blocks.count = cfg->edges.count = 0;
  arena_free(&cfg->arena);
}

void cfg_free(Cfg *cfg) {
  VEC_FREE(cfg->blocks);
  VEC_FREE(cfg->edges);
  arena_free(&cfg->arena);
}

// A dispatch block in the making. Its targets share parameters: the n-th value of one type takes
// the same slot for all, so that their number does not grow with the number of targets.
typedef struct {
  Cfg *cfg;
  uint32_t block;
  ValueVec params;
  PairMap slots;   // (type, n) -> the parameter's index
  IdMap *exit_of;  // target -> the dispatch block's edge to it + 1
  IdMap *index_of; // parameter -> its index
} Dispatch;

static Value find_slot(Dispatch *d, Value type, uint32_t n) {
  Module *m = d->cfg->m;
  uint32_t *slot = pairmap_at(m, &d->slots, type.id, n);
  if (!*slot) {
    *slot = d->params.count;
    PUSH(m, d->params, value_create(m, type));
    idmap_set(d->index_of, LAST(d->params).id, *slot);
  }
  return d->params.at[*slot];
}

static void add_target(Dispatch *d, uint32_t target) {
  Cfg *cfg = d->cfg;
  Module *m = cfg->m;
  const Block *to = &cfg->blocks.at[target];
  Value *args = ARENA(m, &cfg->arena, Value, to->param_count);
  IdMap *taken = idmap_take(m);
  for (uint32_t i = 0; i < to->param_count; i++) {
    Value type = type_of(m, to->params[i]);
    uint32_t n = idmap_get(taken, type.id);
    idmap_set(taken, type.id, n + 1);
    args[i] = find_slot(d, type, n);
  }
  idmap_return(taken);
  cfg_add_edge(cfg, d->block, target)->args = args;
  idmap_set(d->exit_of, target, cfg->blocks.at[d->block].edge_count);
}

// Two targets take a bool and a branch, more take a switch whose last target is the default.
static void end_dispatch(Dispatch *d) {
  Cfg *cfg = d->cfg;
  Module *m = cfg->m;
  Block *block = &cfg->blocks.at[d->block];
  bool is_branch = block->edge_count == 2;
  block->end = is_branch ? END_BRANCH : END_SWITCH;
  block->test = d->params.at[0] =
      value_create(m, is_branch ? type_bool(m) : type_int(m, 32, false));
  block->param_count = d->params.count;
  block->params = ARENA(m, &cfg->arena, Value, d->params.count);
  copy_array(block->params, 0, d->params.at, d->params.count, sizeof(Value));
  if (is_branch) return;
  block->label_count = block->default_edge = block->edge_count - 1;
  SwitchLabel *labels = ARENA(m, &cfg->arena, SwitchLabel, block->label_count);
  for (uint32_t i = 0; i < block->label_count; i++) labels[i] = (SwitchLabel){i, i};
  block->labels = labels;
}

static void redirect(Dispatch *d, CfgEdge *edge) {
  Cfg *cfg = d->cfg;
  Module *m = cfg->m;
  const Block *block = &cfg->blocks.at[d->block];
  uint32_t exit = idmap_get(d->exit_of, edge->to) - 1;
  Value *args = ARENA(m, &cfg->arena, Value, block->param_count);
  memset(args, 0, block->param_count * sizeof *args);
  args[0] = block->end == END_BRANCH ? const_bool(m, exit == 0) : const_u32(m, exit);
  Values slots = edge_args(cfg, block_edge(cfg, block, exit));
  for (uint32_t i = 0; i < slots.count; i++)
    args[idmap_get(d->index_of, slots.at[i].id)] = edge->args[i];
  for (uint32_t i = 1; i < block->param_count; i++) {
    if (!args[i].id) args[i] = const_undef(m, type_of(m, block->params[i]));
  }
  *edge = (CfgEdge){edge->from, d->block, args};
}

void cfg_add_dispatch(Cfg *cfg, Words edges) {
  Module *m = cfg->m;
  Dispatch d = {cfg, cfg->blocks.count, .exit_of = idmap_take(m), .index_of = idmap_take(m)};
  uint32_t origin = cfg->blocks.at[cfg->edges.at[edges.at[0]].from].origin;
  cfg_add_block(cfg)->origin = origin;
  PUSH(m, d.params, NO_VALUE); // the selector
  FOR_EACH (const uint32_t, edge, edges) {
    uint32_t target = cfg->edges.at[*edge].to;
    if (!idmap_get(d.exit_of, target)) add_target(&d, target);
  }
  end_dispatch(&d);
  FOR_EACH (const uint32_t, edge, edges) redirect(&d, &cfg->edges.at[*edge]);
  VEC_FREE(d.params);
  pairmap_free(&d.slots);
  idmap_return(d.index_of);
  idmap_return(d.exit_of);
}
