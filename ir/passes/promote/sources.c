// Finds the value that a variable holds at some point in a function: its reaching definition.
//
// The search starts from the last store before that point in the text. If the store stands directly
// in a region around the point, the stored value is the answer. Otherwise the answer is a new input
// (a phi) of the last join between the two. A loop that holds the point but not that store, and
// that stores again further on, gets the input instead. The same search then finds the value for
// the new input at each jump to its region.
#include "ir/core/attrs.h"
#include "ir/core/constants.h"
#include "ir/core/edit.h"
#include "ir/passes/promote/promoter.h"

const Store *store_before(const Promoter *p, const Variable *variable, uint32_t position) {
  const Store *stores = p->stores + variable->first_store;
  uint32_t low = 0;
  for (uint32_t high = variable->store_count; high - low > 1;) {
    uint32_t middle = (low + high) / 2;
    *(stores[middle].position < position ? &low : &high) = middle;
  }
  return &stores[low];
}

// The merge of the node in `region` that holds a store, if the store is not directly in it.
static Source source_within(Promoter *p, const Region *region, const Store *store) {
  const Node *holder = NULL;
  for (const Region *inner = region_at(p->m, store->region); inner != region;
       inner = node_parent(p->m, holder), p->steps++)
    holder = region_owner(p->m, inner);
  return holder ? (Source){NULL, node_merge(p->m, holder)} : (Source){store, NULL};
}

Source find_source(Promoter *p, const Variable *variable, const Node *node) {
  const Module *m = p->m;
  const Positions *positions = p->positions;
  const Store *end = p->stores + variable->first_store + variable->store_count;
  const Store *before = store_before(p, variable, position_of(positions, node));
  for (Region *region = node_parent(m, node);; region = node_parent(m, node)) {
    p->steps++;
    if (region == p->body || region_holds(positions, region, before->position))
      return source_within(p, region, before);
    node = region_owner(m, region);
    if (node_holds(positions, node, before->position)) {
      // The store is in an earlier region of this node, which may or may not lead here.
      if (jumps_into(p->edges, region->self)) return (Source){NULL, region};
      if (node->kind == NODE_LOOP) return (Source){NULL, first_region(m, node)};
      before = store_before(p, variable, position_of(positions, node));
    } else if (node->kind == NODE_LOOP && before + 1 < end &&
               node_holds(positions, node, before[1].position)) {
      return (Source){NULL, first_region(m, node)};
    }
  }
}

Value value_before(Promoter *p, const Variable *variable, const Node *node) {
  Module *m = p->m;
  Source source = find_source(p, variable, node);
  if (source.store)
    return source.store->value.id ? source.store->value : const_undef(m, variable->type);
  uint32_t *input = pairmap_at(m, &p->inputs, variable->pointer.id, source.join->self.id);
  if (!*input) {
    Value value = region_add_input(m, source.join, variable->type);
    value_at(m, value)->name = value_at(m, variable->pointer)->name;
    value_set_attrs(m, value, attrs_for_phi(m, value_at(m, variable->pointer)->attrs));
    *input = value.id;
    PUSH(m, p->phis, (Phi){variable, source.join, value});
  }
  return (Value){*input};
}

// Each case's args for direct entry stand together in the switch, so they are collected first.
typedef struct {
  PairMap values; // (case, index of the input) -> value
  IdMap *added;   // case -> how many inputs it got
  IdMap *switches;
} CaseEntries;

static void give_cases_their_args(Module *m, CaseEntries *entries, Node *node) {
  ValueVec args = {0};
  PUSH(m, args, node->args[0]);
  const Value *old = node->args + 1;
  FOR_REGIONS (m, arm, node) {
    uint32_t added = idmap_get(entries->added, arm->self.id);
    APPEND(m, args, old, arm->input_count - added);
    old += arm->input_count - added;
    for (uint32_t i = 0; i < added; i++) {
      Value value = {*pairmap_at(m, &entries->values, arm->self.id, i)};
      PUSH(m, args, value);
    }
  }
  node_set_inst(m, node, (Inst){0, VALUES_OF(args), node_literals(node)});
  VEC_FREE(args);
}

// In the order in which the inputs were added, which may add more.
void fill_phis(Promoter *p) {
  Module *m = p->m;
  CaseEntries entries = {.added = idmap_take(m), .switches = idmap_take(m)};
  for (uint32_t i = 0; i < p->phis.count; i++) {
    Phi phi = p->phis.at[i];
    Node *owner = region_owner(m, phi.join);
    describe_phi(p, phi.variable, phi.input);
    FOR_EDGES (p->edges, edge, phi.join) {
      if (edge->node->kind != NODE_SWITCH)
        node_add_arg(m, edge->node, value_before(p, phi.variable, edge->node));
    }
    if (phi.join->kind != REGION_CASE) continue;
    Value initial = value_before(p, phi.variable, owner);
    uint32_t added = idmap_get(entries.added, phi.join->self.id);
    *pairmap_at(m, &entries.values, phi.join->self.id, added) = initial.id;
    idmap_set(entries.added, phi.join->self.id, added + 1);
    idmap_set(entries.switches, owner->self.id, true);
  }
  FOR_EACH (uint32_t, id, entries.switches->keys)
    give_cases_their_args(m, &entries, node_at(m, (NodeId){*id}));
  pairmap_free(&entries.values);
  idmap_return(entries.switches);
  idmap_return(entries.added);
}
