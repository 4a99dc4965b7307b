// Removes unreachable code. One forward walk finds it, since every jump but `repeat` goes forward.
#include "ir/core/builder.h"
#include "ir/core/constants.h"
#include "ir/transform/debug_info.h"
#include "ir/transform/flow.h"

typedef struct {
  Module *m;
  IdMap *is_reached; // region -> whether reachable code jumps to it
  bool changed;
} Pruner;

static bool is_undefined_jump(const Module *m, const Node *node) {
  for (uint32_t i = 0; i < node->arg_count; i++) {
    if (!value_is_undef(m, node->args[i])) return false;
  }
  return node->kind == NODE_JUMP;
}

bool region_cut(Module *m, Region *region, Node *first) {
  bool must_repeat = region->kind == REGION_CONTINUING;
  debug_drop_run(m, first);
  first = skip_debug(m, first);
  if (must_repeat ? is_undefined_jump(m, first) : first->kind == NODE_UNREACHABLE) return false;
  for (Node *node = first; node; node = node_at(m, node->next)) node_remove(m, node);
  Builder b = builder_at_end(m, region);
  if (must_repeat)
    build_undefined_jump(&b, first_region(m, region_owner(m, region)));
  else
    build_unreachable(&b);
  return true;
}

// A user's edits may have replaced inputs that are still there.
static void renew_replaced_inputs(Module *m, const Region *region) {
  for (uint32_t i = 0; i < region->input_count; i++) {
    Value replacement = value_at(m, region->inputs[i])->replacement;
    if (replacement.id) input_replace(m, region, i, replacement);
  }
}

static void prune_region(Pruner *p, Region *region) {
  Module *m = p->m;
  renew_replaced_inputs(m, region);
  if (region->kind == REGION_CONTINUING && !idmap_get(p->is_reached, region->self.id)) {
    region_keep_inputs(m, region, NULL);
    p->changed |= region_cut(m, region, node_at(m, region->first));
    return;
  }
  FOR_NODES (m, node, region) {
    if (node_is_jump(node)) idmap_set(p->is_reached, node->target.id, true);
    if (!node_is_control(node)) continue;
    FOR_REGIONS (m, inner, node) prune_region(p, inner);
    renew_replaced_inputs(m, node_merge(m, node));
    if (idmap_get(p->is_reached, node->merge.id)) continue;
    region_keep_inputs(m, node_merge(m, node), NULL);
    p->changed |= region_cut(m, region, node_at(m, node->next));
    return;
  }
}

bool function_prune(Module *m, Node *function) {
  Pruner p = {m, idmap_take(m), false};
  prune_region(&p, first_region(m, function));
  idmap_return(p.is_reached);
  return p.changed;
}
