// forward-loads: replaces a load whose value is known from an earlier load or store, and removes a
// store that changes nothing or that nothing reads.
//
// One walk notes what each location holds, and when it was last written. This works because every
// path from an access to one that it dominates stays between the two in the order of the text,
// unless it repeats a loop. So a noted value is still right if its access dominates the current
// one, and nothing that may alias it was written since. Entering a loop counts as writing
// everything that the loop writes.
#include "ir/analysis/aliasing.h"
#include "ir/analysis/dominance.h"
#include "ir/analysis/facts.h"
#include "ir/analysis/loops.h"
#include "ir/core/attrs.h"
#include "ir/core/builder.h"
#include "ir/core/types.h"
#include "ir/passes/fold/fold.h"
#include "ir/passes/forward_loads/locations.h"
#include "ir/passes/manager.h"

enum { MAX_JOINED = 64 }; // stores to members that become one

typedef struct {
  Module *m;
  Dominance dominance;
  Locations locations;
  const Loops *loops;
  uint32_t exit_time; // of the last node that may have left the region it is in for good
  bool changed;
} Forwarder;

// Accesses through one untyped pointer may differ in size.
static bool is_tracked(Module *m, const Node *op) {
  return (op->opcode == SpvOpLoad || op->opcode == SpvOpStore) && access_is_plain(m, op) &&
         type_pointee(m, type_of(m, op->args[0])).id &&
         pointer_space(m, op->args[0]) != SPACE_UNKNOWN &&
         !value_is_decorated(m, op->result, DECORATION_UNKNOWN);
}

static void access_spaces(Forwarder *f, uint32_t spaces, AccessKind kind) {
  for (Space space = 0; spaces >> space; space++) {
    if (spaces >> space & 1) location_access(&f->locations, space, kind);
  }
}

static Location *location_at(const Forwarder *f, uint32_t location) {
  return &f->locations.all.at[location];
}

static void note_content(Forwarder *f, uint32_t location, Value content) {
  Location *known = location_at(f, location);
  known->content = content;
  known->content_time = f->locations.now;
  known->content_stretch = f->dominance.current;
}

// A number that may only be stored stays in straight code, where it can never come to need a phi.
static bool content_holds(const Forwarder *f, const Location *known, uint32_t last_write) {
  if (!known->content.id || known->content_time < last_write) return false;
  if (has_trait(f->m, type_of(f->m, known->content), TRAIT_STORAGE_ONLY))
    return known->content_stretch == f->dominance.current;
  return dominance_on_path(&f->dominance, known->content_stretch);
}

static bool is_relaxed(const Module *m, Value value) {
  return value_decoration(m, value, SpvDecorationRelaxedPrecision, NULL);
}

// A relaxed load may have dropped bits that are there in memory.
static bool is_good_for(const Module *m, Value content, const Node *load) {
  if (opcode_of(m, content) == SpvOpLoad && is_relaxed(m, content) && !is_relaxed(m, load->result))
    return false;
  return value_can_stand_for(m, content, load->result);
}

// Makes a load an extraction from the content of a location that holds the one it reads.
static bool extract_from_whole(Forwarder *f, Node *load, uint32_t location, uint32_t last_write) {
  enum { MAX_PATH = 8 };
  Module *m = f->m;
  uint32_t path[MAX_PATH], start = MAX_PATH;
  const Location *part = location_at(f, location);
  do {
    if (!part->is_member || !part->is_fixed || !start) return false;
    path[--start] = part->index;
    part = location_at(f, part->parent);
  } while (!content_holds(f, part, last_write));

  Value type = type_of(m, part->content);
  if (!type_is_computable(m, type) || !is_good_for(m, part->content, load)) return false;
  for (uint32_t i = start; i < MAX_PATH; i++) {
    if (path[i] >= type_member_count(m, type)) return false;
    type = type_member(m, type, path[i]);
  }
  if (!SAME(type, type_of(m, load->result)) || !type_allows_phi(m, type)) return false;
  node_set_inst(m, load,
                (Inst){SpvOpCompositeExtract, VALUES(part->content),
                       (Words){path + start, MAX_PATH - start}});
  fold_op(m, load);
  return true;
}

// A vector, unlike an array, can be indexed at run time without memory.
static bool extract_any_lane(Forwarder *f, Node *load, uint32_t location, uint32_t last_write) {
  Module *m = f->m;
  const Location *lane = location_at(f, location), *vector = location_at(f, lane->parent);
  const Node *chain = def_of(m, load->args[0]);
  if (!lane->is_member || lane->is_fixed || chain->arg_count < 2 ||
      !content_holds(f, vector, last_write))
    return false;
  Value type = type_of(m, vector->content);
  if (opcode_of(m, type) != SpvOpTypeVector || !type_is_computable(m, type) ||
      !is_good_for(m, vector->content, load))
    return false;
  Values args = VALUES(vector->content, LAST(node_args(chain)));
  node_set_inst(m, load, (Inst){SpvOpVectorExtractDynamic, args, NO_WORDS});
  return true;
}

static void forward_load(Forwarder *f, Node *load) {
  Module *m = f->m;
  uint32_t location = locate(&f->locations, load->args[0]);
  uint32_t last_write = location_last_access(&f->locations, location, WRITES);
  const Location *known = location_at(f, location);
  if (content_holds(f, known, last_write)) {
    if (SAME(type_of(m, known->content), type_of(m, load->result)) &&
        is_good_for(m, known->content, load)) {
      node_replace(m, load, known->content);
      f->changed = true;
      return;
    }
  } else if (extract_from_whole(f, load, location, last_write) ||
             extract_any_lane(f, load, location, last_write)) {
    note_content(f, location, value_resolve(m, load->result));
    f->changed = true;
    return;
  }
  location_access(&f->locations, location, READS);
  note_content(f, location, load->result);
}

// Whether every path from a location's last store comes to this one, with no read on the way.
static bool overwrites(const Forwarder *f, uint32_t location, const Node *store) {
  const Location *known = location_at(f, location);
  return known->store && SAME(known->store->parent, store->parent) &&
         known->store_time > f->exit_time &&
         known->store_time > location_last_access(&f->locations, location, READS);
}

static bool is_only_stored(const Module *m, Value value) {
  return value_is_decorated(m, value, DECORATION_ONLY_STORED);
}

// A sampled image may only be used where it is made, and a conversion with a rounding mode only by
// a store. Nor is the result of a subgroup operation taken out of its region: lavapipe computes it
// wrongly once it leaves a loop as a value.
static bool may_travel(const Module *m, Value value) {
  const Node *def = def_of(m, value);
  return !op_is(def, OP_BLOCK_LOCAL) && !is_only_stored(m, value) &&
         (!op_may(def, OP_CONVERGENT) || op_may(def, OP_WRITES) ||
          node_parent(m, def)->kind == REGION_FUNCTION);
}

// ---- Joining the stores to members ----

// Whether a location holds just what its last store put there, and that could as well be done now.
static bool store_can_wait(const Forwarder *f, uint32_t location, const Node *now) {
  const Location *known = location_at(f, location);
  return overwrites(f, location, now) && !known->store->literal_count &&
         !is_only_stored(f->m, known->store->args[1]) &&
         known->store_time >= location_last_access(&f->locations, location, WRITES);
}

static void store_instead(Module *m, Node *store, Value pointer, Value content) {
  fold_op(m, def_of(m, content));
  node_set_arg(m, store, 0, value_resolve(m, pointer));
  node_set_arg(m, store, 1, value_resolve(m, content));
}

// A store to a vector and then one to its lane are one store.
static bool amend_vector(Forwarder *f, Node *store, const Location *lane, Value type) {
  if (!store_can_wait(f, lane->parent, store)) return false;
  const Node *earlier = location_at(f, lane->parent)->store;
  Builder b = builder_before(f->m, store);
  store_instead(f->m, store, earlier->args[0],
                build_op(&b, SpvOpCompositeInsert, type, VALUES(store->args[1], earlier->args[1]),
                         WORDS(lane->index)));
  return true; // forward_store() finds the earlier one overwritten
}

// So are stores to all the members of a composite.
static bool complete_composite(Forwarder *f, Node *store, Location member, Value type) {
  Module *m = f->m;
  uint32_t count = type_member_count(m, type);
  if (count < 2 || count > MAX_JOINED || (count > 4 && member.index != count - 1)) return false;
  for (uint32_t i = 0; i < count; i++) {
    uint32_t sibling = location_member(&f->locations, member.parent, i);
    if (i != member.index && !store_can_wait(f, sibling, store)) return false;
  }
  Value members[MAX_JOINED];
  for (uint32_t i = 0; i < count; i++) {
    Location *sibling = location_at(f, location_member(&f->locations, member.parent, i));
    members[i] = (i == member.index ? store : sibling->store)->args[1];
    if (i == member.index) continue;
    node_remove(m, sibling->store);
    sibling->store = NULL;
  }
  const Node *chain = def_of(m, store->args[0]);
  Builder b = builder_before(m, store);
  Value pointer = chain->args[0];
  if (chain->arg_count > 2)
    pointer = build_op(&b, chain->opcode,
                       type_pointer(m, type_storage_class(m, type_of(m, pointer)), type),
                       (Values){chain->args, chain->arg_count - 1}, NO_WORDS);
  store_instead(m, store, pointer,
                build_op(&b, SpvOpCompositeConstruct, type, (Values){members, count}, NO_WORDS));
  return true;
}

// Makes a store to a member one to the composite around it, if that saves earlier stores.
static bool join_stores(Forwarder *f, Node *store) {
  Module *m = f->m;
  const Node *chain = def_of(m, store->args[0]);
  const Location *member = location_at(f, locate(&f->locations, store->args[0]));
  if (!member->is_member || !member->is_fixed || chain->arg_count < 2 || store->literal_count ||
      is_only_stored(m, store->args[1]) ||
      value_is_decorated(m, chain->result, ~(uint32_t)(DECORATION_KNOWN | DECORATION_INFORMS)))
    return false;
  Value type = chain_parent_type(m, chain);
  if (member->index >= type_member_count(m, type) || !type_is_computable(m, type) ||
      type_is_handle(m, type) || type_is_pointer(m, type_member(m, type, 0)))
    return false;
  if (opcode_of(m, type) == SpvOpTypeVector)
    return amend_vector(f, store, member, type) || complete_composite(f, store, *member, type);
  return opcode_of(m, type) == SpvOpTypeArray &&
         (1U << pointer_space(m, chain->result) & OWN_SPACES) &&
         complete_composite(f, store, *member, type);
}

static void forward_store(Forwarder *f, Node *store) {
  Module *m = f->m;
  while (join_stores(f, store)) f->changed = true;
  Value content = store->args[1];
  uint32_t location = locate(&f->locations, store->args[0]);
  Location *known = location_at(f, location);
  if (SAME(known->content, content) &&
      content_holds(f, known, location_last_access(&f->locations, location, WRITES))) {
    node_remove(m, store);
    f->changed = true;
    return;
  }
  if (overwrites(f, location, store)) {
    node_remove(m, known->store);
    f->changed = true;
  }
  location_access(&f->locations, location, WRITES);
  note_content(f, location, may_travel(m, content) ? content : NO_VALUE);
  known->store = store;
  known->store_time = f->locations.now;
}

static void forward_op(Forwarder *f, Node *op) {
  if (!op_may(op, OP_READS | OP_WRITES)) return;
  if (!is_tracked(f->m, op)) {
    MemoryUse use = op_memory(f->m, op);
    access_spaces(f, use.reads, READS);
    access_spaces(f, use.writes, WRITES);
  } else if (op->opcode == SpvOpLoad) {
    forward_load(f, op);
  } else {
    forward_store(f, op);
  }
}

static void forward_region(Forwarder *f, const Region *region) {
  Module *m = f->m;
  dominance_enter(&f->dominance, region);
  FOR_NODES (m, node, region) {
    node_resolve(m, node);
    if (node->kind == NODE_OP) {
      forward_op(f, node);
      continue;
    }
    dominance_step(&f->dominance, node);
    if (!node_is_control(node)) {
      if (!node_is_jump(node) || !jump_is_yield(m, node)) f->exit_time = f->locations.now;
      continue;
    }
    if (node->kind == NODE_LOOP) access_spaces(f, loop_of(f->loops, node)->writes, WRITES);
    FOR_REGIONS (m, inner, node) forward_region(f, inner);
    dominance_enter(&f->dominance, node_merge(m, node));
  }
}

bool pass_forward_loads(PassManager *pm, Node *function) {
  Module *m = pm->m;
  Forwarder f = {.m = m, .loops = function_loops(m, function)};
  dominance_begin(&f.dominance, m);
  locations_begin(&f.locations, m);
  forward_region(&f, first_region(m, function));
  function_note_resolved(m);
  locations_end(&f.locations);
  dominance_end(&f.dominance);
  return f.changed;
}
