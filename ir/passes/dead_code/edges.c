#include "ir/passes/dead_code/edges.h"

#include "ir/dominance.h"
#include "ir/edit.h"
#include "ir/globals.h"
#include "ir/passes/facts.h"

void edges_begin(Edges *edges, Module *m) {
  *edges = (Edges){.m = m, .latest = idmap_take(m)};
}

void edges_end(Edges *edges) {
  VEC_FREE(edges->all);
  idmap_return(edges->latest);
}

static void add_edge(Edges *edges, Node *node, uint32_t first_arg, RegionId to) {
  PUSH(edges->m, edges->all, (Edge){node, first_arg, idmap_get(edges->latest, to.id)});
  idmap_set(edges->latest, to.id, edges->all.count);
}

void edges_add(Edges *edges, Node *node) {
  if (node_is_jump(node)) add_edge(edges, node, node->kind == NODE_JUMP_IF, node->target);
  if (node->kind == NODE_LOOP) add_edge(edges, node, 0, node->regions);
  if (node->kind != NODE_SWITCH) return;
  uint32_t first_arg = 1;
  FOR_REGIONS (edges->m, arm, node) {
    add_edge(edges, node, first_arg, arm->self);
    first_arg += arm->input_count;
  }
}

typedef struct {
  Module *m;
  Edges *edges;
  Dominance dominance;
  HashIndex inputs; // by region and the values that they get
  IdMap *position;  // input in `inputs` -> its index
  bool changed;
} Forwarder;

static Value incoming(const Module *m, const Edge *edge, uint32_t index) {
  return value_resolve(m, *edge_arg(edge, index));
}

// The one value that an input gets beside itself and undef, or NO_VALUE.
static Value only_value(const Forwarder *f, const Region *region, uint32_t index) {
  Value only = NO_VALUE, undefined = NO_VALUE;
  FOR_EDGES (f->edges, edge, region) {
    Value given = incoming(f->m, edge, index);
    if (SAME(given, region->inputs[index]) || SAME(given, only)) continue;
    if (value_is_undef(f->m, given))
      undefined = given;
    else if (only.id)
      return NO_VALUE;
    else
      only = given;
  }
  return only.id ? only : undefined;
}

typedef struct {
  const Forwarder *f;
  const Region *region;
  uint32_t index;
} InputKey;

// An input that gets itself stays what it was, like any other that does so on the same edge.
static Value incoming_or_none(const Module *m, const Edge *edge, const Region *to, uint32_t index) {
  Value given = incoming(m, edge, index);
  return SAME(given, to->inputs[index]) ? NO_VALUE : given;
}

static bool matches_input(const void *context, uint32_t id) {
  const InputKey *key = context;
  const Module *m = key->f->m;
  const ValueData *input = value_at(m, key->region->inputs[key->index]);
  const ValueData *other = value_at(m, (Value){id});
  if (!SAME(other->region, input->region) || !SAME(other->attrs, input->attrs)) return false;
  uint32_t other_index = idmap_get(key->f->position, id);
  FOR_EDGES (key->f->edges, edge, key->region) {
    if (!SAME(incoming_or_none(m, edge, key->region, key->index),
              incoming_or_none(m, edge, key->region, other_index)))
      return false;
  }
  return true;
}

// An earlier input of the region that gets the same values, or NO_VALUE.
static Value twin_input(Forwarder *f, const Region *region, uint32_t index) {
  uint64_t hash = region->self.id;
  FOR_EDGES (f->edges, edge, region) {
    Value given = incoming_or_none(f->m, edge, region, index);
    hash = hash_bytes(&given, sizeof given, hash);
  }
  uint32_t *twin = hash_find(f->m, &f->inputs, hash, matches_input, &(InputKey){f, region, index});
  if (*twin) return (Value){*twin};
  *twin = region->inputs[index].id;
  idmap_set(f->position, *twin, index);
  return NO_VALUE;
}

// Call once all edges into the region are known: on entry, or for a body at the end of its loop.
static void forward_inputs(Forwarder *f, const Region *region) {
  Module *m = f->m;
  for (uint32_t i = 0; i < region->input_count; i++) {
    Value input = region->inputs[i], same = only_value(f, region, i);
    bool is_visible;
    if (region->kind == REGION_BODY)
      is_visible = value_is_global(m, same) ||
                   SAME(same, value_resolve(m, region_owner(m, region)->args[i]));
    else
      is_visible = same.id && dominance_sees(&f->dominance, same);
    if (!is_visible) same = region->input_count > 1 ? twin_input(f, region, i) : NO_VALUE;
    if (!same.id || !value_can_stand_for(m, same, input)) continue;
    value_replace(m, input, same);
    f->changed = true;
  }
}

static void visit_nodes(Forwarder *f, const Region *region) {
  Module *m = f->m;
  FOR_NODES (m, node, region) {
    dominance_step(&f->dominance, node);
    if (node->kind == NODE_OP) continue;
    edges_add(f->edges, node);
    if (!node_is_control(node)) continue;
    FOR_REGIONS (m, inner, node) {
      dominance_enter(&f->dominance, inner);
      if (inner->kind != REGION_BODY) forward_inputs(f, inner);
      visit_nodes(f, inner);
    }
    if (node->kind == NODE_LOOP) forward_inputs(f, first_region(m, node));
    dominance_enter(&f->dominance, node_merge(m, node));
    forward_inputs(f, node_merge(m, node));
  }
}

bool edges_gather_and_forward(Edges *edges, const Node *function) {
  Module *m = edges->m;
  Forwarder f = {.m = m, .edges = edges, .position = idmap_take(m)};
  dominance_begin(&f.dominance, m);
  dominance_enter(&f.dominance, first_region(m, function));
  visit_nodes(&f, first_region(m, function));
  dominance_end(&f.dominance);
  hash_free(&f.inputs);
  idmap_return(f.position);
  return f.changed;
}
