// forward-loads: replaces loads of what is known, and drops stores that change or reach nothing.
//
// One walk notes what each location holds, and when it was written. Every path from an access to
// one that it dominates stays between the two in the order of the text, unless it repeats a loop.
// So what was noted still holds if it dominates and nothing that may overlap was written since,
// where entering a loop counts as writing all that the loop writes.
#include "ir/analysis/aliasing.h"
#include "ir/analysis/dominance.h"
#include "ir/analysis/facts.h"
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
  IdMap *loop_writes; // loop -> the set of spaces that it may write
  uint32_t exit_time; // of the last node that may have left the region it is in for good
  bool has_accesses, changed;
} Forwarder;

// Accesses through one untyped pointer may differ in size.
static bool is_tracked(Module *m, const Node *op) {
  return (op->opcode == SpvOpLoad || op->opcode == SpvOpStore) && access_is_plain(m, op) &&
         type_pointee(m, type_of(m, op->args[0])).id &&
         pointer_space(m, op->args[0]) != SPACE_UNKNOWN;
}

// The spaces that any other op may read. If it has effects, it may write them too.
static uint32_t spaces_reached(Module *m, const Node *op) {
  if (op_effect(op) > EFFECT_READS || op_effect(op) == EFFECT_CONVERGENT ||
      spv_is_variable(op->opcode) || spv_is_debug_set(op->ext_set))
    return 0;
  if (op->opcode == SpvOpFunctionCall) return ALL_WRITABLE_SPACES;
  // An invocation's own variables can only be reached through pointers.
  FOR_EACH (const Value, arg, node_args(op)) {
    if (!type_is_pointer(m, type_of(m, *arg))) continue;
    Space space = pointer_space(m, *arg);
    if (space <= SPACE_PRIVATE || space == SPACE_UNKNOWN) return ALL_WRITABLE_SPACES;
  }
  if (!module_facts(m)->has_logical_pointers) return ALL_WRITABLE_SPACES;
  return ALL_WRITABLE_SPACES & ~(1u << SPACE_FUNCTION | 1u << SPACE_PRIVATE);
}

// A volatile load may be what makes the writes of others visible.
static bool may_write(const Node *op) {
  return op->opcode == SpvOpLoad || op_effect(op) == EFFECT_ANY;
}

static uint32_t survey_writes(Forwarder *f, const Region *region) {
  Module *m = f->m;
  uint32_t spaces = 0;
  FOR_NODES (m, node, region) {
    if (node_is_control(node)) {
      uint32_t inside = 0;
      FOR_REGIONS (m, inner, node) inside |= survey_writes(f, inner);
      if (node->kind == NODE_LOOP) idmap_set(f->loop_writes, node->self.id, inside);
      spaces |= inside;
    } else if (is_tracked(m, node)) {
      f->has_accesses = true;
      if (node->opcode == SpvOpStore) spaces |= 1u << pointer_space(m, node->args[0]);
    } else if (node->kind == NODE_OP && may_write(node)) {
      spaces |= spaces_reached(m, node);
    }
  }
  return spaces;
}

static void access_spaces(Forwarder *f, uint32_t spaces, AccessKind kind) {
  for (Space space = 0; spaces >> space; space++) {
    if (spaces >> space & 1) location_access(&f->locations, space_location(space), kind);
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
  if (has_trait(m, type, TRAIT_STORAGE_ONLY) || !is_good_for(m, part->content, load)) return false;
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
  if (opcode_of(m, type) != SpvOpTypeVector || has_trait(m, type, TRAIT_STORAGE_ONLY) ||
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

// A sampled image may only be used where it is made. Nor is the result of a subgroup operation
// taken out of its region: lavapipe computes it wrongly once it leaves a loop as a value.
static bool may_travel(const Module *m, Value value) {
  const Node *def = def_of(m, value);
  return def->opcode != SpvOpSampledImage &&
         (op_effect(def) != EFFECT_CONVERGENT || node_parent(m, def)->kind == REGION_FUNCTION);
}

// ---- Joining the stores to members ----

// Whether a location holds just what its last store put there, and that could as well be done now.
static bool store_can_wait(const Forwarder *f, uint32_t location, const Node *now) {
  const Location *known = location_at(f, location);
  return overwrites(f, location, now) && !known->store->literal_count &&
         known->store_time >= location_last_access(&f->locations, location, WRITES);
}

static void store_instead(Module *m, Node *store, Value pointer, Value content) {
  fold_op(m, def_of(m, content));
  store->args[0] = value_resolve(m, pointer);
  store->args[1] = value_resolve(m, content);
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
      value_at(m, chain->result)->attrs.id)
    return false;
  Value type = chain_parent_type(m, chain);
  if (member->index >= type_member_count(m, type) || has_trait(m, type, TRAIT_STORAGE_ONLY) ||
      type_is_handle(m, type) || type_is_pointer(m, type_member(m, type, 0)))
    return false;
  if (opcode_of(m, type) == SpvOpTypeVector)
    return amend_vector(f, store, member, type) || complete_composite(f, store, *member, type);
  return opcode_of(m, type) == SpvOpTypeArray && pointer_space(m, chain->result) <= SPACE_PRIVATE &&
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
  if (!is_tracked(f->m, op)) {
    uint32_t spaces = spaces_reached(f->m, op);
    access_spaces(f, spaces, READS);
    if (may_write(op)) access_spaces(f, spaces, WRITES);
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
    if (node->kind == NODE_LOOP) access_spaces(f, idmap_get(f->loop_writes, node->self.id), WRITES);
    FOR_REGIONS (m, inner, node) forward_region(f, inner);
    dominance_enter(&f->dominance, node_merge(m, node));
  }
}

bool pass_forward_loads(PassManager *pm, Node *function) {
  Module *m = pm->m;
  Forwarder f = {.m = m, .loop_writes = idmap_take(m)};
  survey_writes(&f, first_region(m, function));
  if (f.has_accesses) {
    dominance_begin(&f.dominance, m);
    locations_begin(&f.locations, m);
    forward_region(&f, first_region(m, function));
    function_note_resolved(m);
    locations_end(&f.locations);
    dominance_end(&f.dominance);
  }
  idmap_return(f.loop_writes);
  return f.changed;
}
