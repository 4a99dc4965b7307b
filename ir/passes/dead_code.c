// dead-code: removes all code that the function's effects do not depend on, which is everything
// outside their backward slice (analysis/slice.h). Debug instructions keep nothing alive, and stay
// or go with what they describe.
#include "ir/analysis/slice.h"
#include "ir/passes/manager.h"
#include "ir/transform/debug_info.h"

typedef struct {
  Module *m;
  Slice live;
  bool changed;
} Sweeper;

static bool survives(const Sweeper *s, Value value) {
  const Region *region = region_at(s->m, value_at(s->m, value)->region);
  if (region) return region->kind == REGION_FUNCTION || idmap_get(s->live.inputs, value.id);
  return value_is_global(s->m, value) || slice_has(&s->live, def_of(s->m, value));
}

static void sweep_debug_op(Sweeper *s, Node *op) {
  for (uint32_t i = 0; i < op->arg_count; i++) {
    if (survives(s, op->args[i])) continue;
    s->changed = true;
    if (!debug_forget_arg(s->m, op, i)) return;
  }
}

// Blanks the args that go to dead inputs, for the sweep to drop when it comes to their nodes.
static void sweep_inputs(Sweeper *s, Region *region) {
  if (!region->input_count) return;
  for (uint32_t i = 0; i < region->input_count; i++) {
    if (idmap_get(s->live.inputs, region->inputs[i].id)) continue;
    FOR_EDGES (&s->live.edges, edge, region)
      node_set_arg(s->m, edge->node, edge_arg_index(edge, i), NO_VALUE);
    s->changed = true;
  }
  region_keep_inputs(s->m, region, s->live.inputs);
}

static void sweep(Sweeper *s, const Region *body) {
  Module *m = s->m;
  FOR_TREE (m, node, body) {
    if (op_is_debug(node)) {
      sweep_debug_op(s, node);
      continue;
    }
    if (!slice_has(&s->live, node) && !node_is_terminator(node)) {
      Node *behind = node_at(m, node->next);
      FOR_REGIONS (m, inner, node) debug_leave_region(m, inner, behind); // they are swept next
      node_remove(m, node);
      s->changed = true;
      continue;
    }
    if (node_is_control(node)) {
      FOR_REGIONS (m, inner, node) sweep_inputs(s, inner);
      sweep_inputs(s, node_merge(m, node));
    }
    if (node->kind != NODE_OP && node->arg_count) node_drop_blank_args(m, node);
  }
}

bool pass_dead_code(PassManager *pm, Node *function) {
  Module *m = pm->m;
  Sweeper s = {.m = m};
  slice_begin(&s.live, m, function);
  FOR_EACH (Node *, effect, s.live.effects) slice_add(&s.live, *effect);
  sweep(&s, first_region(m, function));
  slice_end(&s.live);
  return s.changed;
}
