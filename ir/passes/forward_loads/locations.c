#include "ir/passes/forward_loads/locations.h"

#include "ir/analysis/facts.h"
#include "ir/core/attrs.h"
#include "ir/core/constants.h"
#include "ir/core/edit.h"

// A pointer that lies deeper is taken as one of unknown origin.
enum { MAX_DEPTH = 16 };

void locations_begin(Locations *l, Module *m) {
  *l = (Locations){.m = m, .of_pointer = idmap_take(m)};
  for (int i = 0; i < SPACE_COUNT; i++) PUSH(m, l->all, (Location){0});
}

void locations_end(Locations *l) {
  VEC_FREE(l->all);
  pairmap_free(&l->children);
  idmap_return(l->of_pointer);
}

static uint32_t add_location(Locations *l, uint32_t parent, Location child) {
  child.parent = parent;
  child.depth = l->all.at[parent].depth + 1;
  PUSH(l->m, l->all, child);
  return l->all.count - 1;
}

uint32_t location_member(Locations *l, uint32_t parent, uint32_t key) {
  uint32_t *child = pairmap_at(l->m, &l->children, parent, key);
  if (!*child)
    *child = add_location(
        l, parent, (Location){.index = key, .is_fixed = key <= INT32_MAX, .is_member = true});
  return *child;
}

static uint32_t member_at(Locations *l, uint32_t parent, Value index) {
  uint64_t number;
  bool is_fixed = const_get_int(l->m, index, &number) && number <= INT32_MAX;
  return location_member(l, parent, is_fixed ? (uint32_t)number : ~index.id);
}

static uint32_t locate_within(Locations *l, Value pointer, int steps) {
  Module *m = l->m;
  uint32_t location = idmap_get(l->of_pointer, pointer.id);
  if (location) return location;
  Space space = pointer_space(m, pointer);
  if (space == SPACE_UNKNOWN) return 0;

  const Node *def = def_of(m, pointer);
  uint32_t base = is_access_chain(def) && steps ? locate_within(l, def->args[0], steps - 1) : 0;
  if (base && l->all.at[base].depth + def->arg_count <= MAX_DEPTH) {
    location = base;
    for (uint32_t i = 1; i < def->arg_count; i++) location = member_at(l, location, def->args[i]);
  } else {
    location = add_location(l, space, (Location){.is_fixed = variable_is_distinct(m, pointer)});
  }
  idmap_set(l->of_pointer, pointer.id, location);
  return location;
}

uint32_t locate(Locations *l, Value pointer) {
  return locate_within(l, pointer, MAX_POINTER_STEPS);
}

void location_access(Locations *l, uint32_t location, AccessKind kind) {
  Location *all = l->all.at;
  uint32_t now = ++l->now;
  all[location].history[kind].whole = all[location].history[kind].any = now;
  for (uint32_t child = location; all[child].parent; child = all[child].parent) {
    History *history = &all[all[child].parent].history[kind];
    if (history->child != child) history->other_children = history->any;
    if (!all[child].is_fixed) history->loose_children = now;
    history->child = child;
    history->any = now;
  }
}

uint32_t location_last_access(const Locations *l, uint32_t location, AccessKind kind) {
  const Location *all = l->all.at;
  uint32_t last = all[location].history[kind].any;
  for (uint32_t child = location; all[child].parent; child = all[child].parent) {
    const History *history = &all[all[child].parent].history[kind];
    uint32_t siblings = all[child].is_fixed       ? history->loose_children
                        : history->child == child ? history->other_children
                                                  : history->any;
    last = MAX(last, MAX(history->whole, siblings));
  }
  return last;
}
