#include "ir/analysis/dominance.h"
#include "ir/analysis/cache.h"

void dominance_begin(Dominance *d, Module *m) {
  *d = (Dominance){.m = m, .home = idmap_take(m), .ancestor = idmap_take(m), .current = 1};
  PUSH(m, d->stretches, (Stretch){.depth = UINT32_MAX});
  PUSH(m, d->stretches, (Stretch){0});
  PUSH(m, d->path, 1);
}

void dominance_end(Dominance *d) {
  VEC_FREE(d->stretches);
  VEC_FREE(d->path);
  idmap_return(d->ancestor);
  idmap_return(d->home);
}

// Starts a stretch below `parent`, and mends the path where it has gone elsewhere since.
static void start_stretch(Dominance *d, uint32_t parent) {
  d->current = 0;
  if (!parent) return;
  const Stretch *stretches = d->stretches.at;
  for (uint32_t s = parent; !dominance_on_path(d, s); s = stretches[s].parent)
    d->path.at[stretches[s].depth] = s;
  d->path.count = stretches[parent].depth + 1;
  d->current = d->stretches.count;
  PUSH(d->m, d->stretches, (Stretch){.parent = parent, .depth = d->path.count});
  PUSH(d->m, d->path, d->current);
}

static void add_edge(Dominance *d, RegionId to) {
  if (!d->current) return;
  uint32_t ancestor = idmap_get(d->ancestor, to.id);
  if (!ancestor) ancestor = d->current;
  while (!dominance_on_path(d, ancestor)) ancestor = d->stretches.at[ancestor].parent;
  idmap_set(d->ancestor, to.id, ancestor);
}

void dominance_enter(Dominance *d, const Region *region) {
  if (region->kind != REGION_FUNCTION) start_stretch(d, idmap_get(d->ancestor, region->self.id));
  for (uint32_t i = 0; i < region->input_count; i++) dominance_define(d, region->inputs[i]);
}

void dominance_step(Dominance *d, const Node *node) {
  switch (node->kind) {
  case NODE_OP:
    if (node->result.id) dominance_define(d, node->result);
    break;
  case NODE_JUMP: add_edge(d, node->target); break;
  case NODE_JUMP_IF:
    add_edge(d, node->target);
    start_stretch(d, d->current);
    break;
  case NODE_IF:
  case NODE_SWITCH:
    FOR_REGIONS (d->m, region, node) add_edge(d, region->self);
    break;
  case NODE_LOOP:
  case NODE_SCOPE: add_edge(d, node->regions); break;
  default: break;
  }
}

// ---- After the walk ----

static void walk_region(DominatorTree *tree, const Region *region) {
  Dominance *d = &tree->walk;
  dominance_enter(d, region);
  FOR_NODES (d->m, node, region) {
    idmap_set(tree->stretch, node->self.id, d->current);
    dominance_step(d, node);
    if (!node_is_control(node)) continue;
    FOR_REGIONS (d->m, inner, node) walk_region(tree, inner);
    dominance_enter(d, node_merge(d->m, node));
  }
}

// Parents come before their children, so two sweeps do: sizes upward, then intervals downward.
static void number_stretches(Dominance *d) {
  Stretch *stretches = d->stretches.at;
  uint32_t count = d->stretches.count;
  uint32_t *size = TEMP(d->m, uint32_t, count);
  for (uint32_t s = count - 1; s > 0; s--) size[stretches[s].parent] += ++size[s];
  for (uint32_t s = 1; s < count; s++) {
    Stretch *parent = &stretches[stretches[s].parent];
    stretches[s].start = parent->end;
    stretches[s].end = stretches[s].start + 1;
    parent->end += size[s];
  }
  temp_free(size);
}

static void compute_dominators(Module *m, const Node *function, void *answer) {
  DominatorTree *tree = answer;
  if (tree->walk.m) dominance_end(&tree->walk);
  dominance_begin(&tree->walk, m);
  idmap_renew(m, &tree->stretch);
  walk_region(tree, first_region(m, function));
  number_stretches(&tree->walk);
}

const DominatorTree *function_dominators(Module *m, const Node *function) {
  static const Analysis dominators = {ANALYSIS_DOMINATORS, sizeof(DominatorTree),
                                      compute_dominators};
  DominatorTree *tree = analysis_ask(m, &dominators, function, m->revisions.code);
  tree->positions = function_positions(m, function);
  return tree;
}

// Unreachable code sees all that was defined before it.
static bool stretch_covers(const Dominance *d, Value local, uint32_t stretch) {
  uint32_t home = idmap_get(d->home, local.id);
  if (home <= 1 || !stretch) return home && !stretch;
  const Stretch *outer = &d->stretches.at[home - 1];
  uint32_t start = d->stretches.at[stretch].start;
  return outer->start <= start && start < outer->end;
}

bool value_dominates(const DominatorTree *tree, Value value, const Node *node) {
  const Node *def = def_of(tree->walk.m, value);
  if (node_is_global(def)) return true;
  return stretch_covers(&tree->walk, value, idmap_get(tree->stretch, node->self.id)) &&
         (!def->opcode || position_of(tree->positions, def) < position_of(tree->positions, node));
}
