// Checks that definitions dominate their uses, on the graph as it was read. This must come before
// edges are redirected. After that, an invalid use looks just like a valid one whose value needs a
// new phi.
#include "ir/core/diagnostic.h"
#include "lower/structurize/shape.h"

enum { NOT_YET = INT32_MAX };

typedef struct {
  Module *m;
  CfgShape shape;
  IdMap *home; // value -> its block + 1, or NOT_YET until the walk has passed its definition
  uint32_t block;
} UseCheck;

static const Node *next_in_block(const Module *m, const Block *block, const Node *node) {
  return SAME(node->self, block->last) ? NULL : node_at(m, node->next);
}

static void define_params(UseCheck *c, const Block *block, uint32_t home) {
  for (uint32_t i = 0; i < block->param_count; i++) idmap_set(c->home, block->params[i].id, home);
}

// Values from outside the blocks are left to the verifier.
static void check_visible(const UseCheck *c, Spot spot, Values values) {
  FOR_EACH (const Value, value, values) {
    uint32_t home = idmap_get(c->home, value->id);
    if (home && (home == NOT_YET || !dominates(&c->shape.dominators, home - 1, c->block)))
      fail_at(c->m, spot, "this uses %s, which is not defined on every path to here",
              describe_value(c->m, *value));
  }
}

static void check_block(UseCheck *c, const Cfg *cfg, const Block *block) {
  define_params(c, block, c->block + 1);
  for (const Node *node = node_at(c->m, block->first); node;
       node = next_in_block(c->m, block, node)) {
    check_visible(c, node_spot(node), node_args(node));
    idmap_set(c->home, node->result.id, c->block + 1);
  }
  Spot spot = {.origin = block->origin, .place = block->place};
  if (block->test.id) check_visible(c, spot, VALUES(block->test));
  for (uint32_t i = 0; i < block->edge_count; i++)
    check_visible(c, spot, edge_args(cfg, block_edge(cfg, block, i)));
}

// In reverse postorder, each block comes after those that dominate it.
void cfg_check_uses(Cfg *cfg) {
  Module *m = cfg->m;
  UseCheck c = {m, {.cfg = cfg}, idmap_take(m), 0};
  FOR_EACH (const Block, block, cfg->blocks) {
    define_params(&c, block, NOT_YET);
    for (const Node *node = node_at(m, block->first); node; node = next_in_block(m, block, node))
      idmap_set(c.home, node->result.id, NOT_YET);
  }
  shape_analyze(&c.shape, false);
  for (uint32_t i = 0; i < c.shape.dominators.reached; i++) {
    c.block = c.shape.dominators.order[i];
    check_block(&c, cfg, &cfg->blocks.at[c.block]);
  }
  shape_free(&c.shape);
  idmap_return(c.home);
}
