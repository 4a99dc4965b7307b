// read-in-place: reads an element from where it is stored, instead of copying the array or struct
// around it.
//
// Front ends copy a large composite in two ways:
// - They load it whole and extract a few members. The pass loads just those members.
// - They store it in a local variable, so that it can be indexed at run time. The pass redirects
//   the loads from that variable to the original, if nothing writes the original in between.
//
// dead-code then removes the copies.
#include "ir/analysis/aliasing.h"
#include "ir/analysis/layout.h"
#include "ir/analysis/positions.h"
#include "ir/analysis/speculation.h"
#include "ir/analysis/uses.h"
#include "ir/core/builder.h"
#include "ir/core/constants.h"
#include "ir/passes/manager.h"

enum {
  MAX_PATH_LENGTH = 16,
  LARGE_BYTES = 64, // a smaller composite is loaded about as fast as a part of it
  MAX_SCANNED_WRITES = 256,
};

// The indices from one pointer to a part of what it points to.
typedef struct {
  Value at[MAX_PATH_LENGTH];
  uint32_t count;
} IndexPath;

// A part of what some load has read.
typedef struct {
  Node *load;
  IndexPath path;
} LoadedPart;

typedef struct {
  Node *op;
  IndexPath path;
} PartAccess;

typedef struct {
  Module *m;
  const Uses *uses;
  const Positions *positions;
  NodeVec writes;  // in the order of the text
  IdMap *is_moved; // loads that now read from elsewhere, and so wait for the next run
  VEC(PartAccess) accesses;
} InPlaceReader;

static bool is_aggregate(const Module *m, Value type) {
  return opcode_of(m, type) == SpvOpTypeArray || opcode_of(m, type) == SpvOpTypeStruct;
}

static bool path_add(IndexPath *path, Value index) {
  if (path->count == MAX_PATH_LENGTH) return false;
  path->at[path->count++] = index;
  return true;
}

static bool path_add_literals(Module *m, IndexPath *path, Words indices) {
  FOR_EACH (const uint32_t, index, indices) {
    if (!path_add(path, const_u32(m, *index))) return false;
  }
  return true;
}

static bool is_plain_load(Module *m, const Node *op) {
  return op->opcode == SpvOpLoad && access_is_plain(m, op) && !op_may(op, OP_WRITES) &&
         SAME(type_pointee(m, type_of(m, op->args[0])), type_of(m, op->result)) &&
         !has_trait(m, type_of(m, op->result), TRAIT_UNKNOWN) &&
         !value_is_decorated(m, op->result, DECORATION_UNKNOWN) &&
         !type_is_handle(m, type_of(m, op->result));
}

// Vulkan wants the same index from all invocations into push constants, and into an array of
// buffers. A copy is how a shader gets around that.
static bool needs_uniform_index(Module *m, Value pointer, Value type) {
  return type_storage_class(m, type_of(m, pointer)) == SpvStorageClassPushConstant ||
         has_trait(m, type, TRAIT_BLOCK | TRAIT_BUFFER_BLOCK);
}

// The member of a type that an access chain from `pointer` can select, or none. That of a packed
// struct would be less aligned than a load takes it to be.
static Value selected_type(Module *m, Value pointer, Value type, Value index) {
  uint64_t number = 0;
  bool is_known = const_get_int(m, index, &number);
  if (opcode_of(m, type) == SpvOpTypeStruct) {
    if (!is_known || type_width(m, type_of(m, index)) != 32 ||
        value_decoration(m, type, SpvDecorationCPacked, NULL))
      return NO_VALUE;
  } else if (!value_is_global(m, index) && needs_uniform_index(m, pointer, type)) {
    return NO_VALUE;
  }
  return type_member(m, type, (uint32_t)number);
}

// Whether an op can become the load of a part.
static bool can_load_part(Module *m, const Node *op, const LoadedPart *part) {
  Value type = type_of(m, part->load->result);
  for (uint32_t i = 0; i < part->path.count && type.id; i++)
    type = selected_type(m, part->load->args[0], type, part->path.at[i]);
  return SAME(type, type_of(m, op->result)) && !type_is_pointer(m, type) &&
         !type_is_handle(m, type);
}

static Footprint footprint_of(Module *m, Value type) {
  return layout_footprint(module_layouts(m), (LaidType){type, module_layout_rules(m), 0, false});
}

// Makes an op the load of a part. That is as aligned as its scalars, if the whole was.
static void load_part(Module *m, Node *op, const LoadedPart *part) {
  Value whole = part->load->args[0], type = type_of(m, op->result),
        args[1 + MAX_PATH_LENGTH] = {whole};
  copy_array(args, 1, part->path.at, part->path.count, sizeof *args);
  Builder b = builder_before(m, op);
  Value pointer = build_op(&b, SpvOpAccessChain,
                           type_pointer(m, type_storage_class(m, type_of(m, whole)), type),
                           (Values){args, 1 + part->path.count}, NO_WORDS);
  if (value_decoration(m, whole, SpvDecorationNonUniform, NULL))
    value_set_attrs(m, pointer, attrs_for_phi(m, value_at(m, whole)->attrs));
  uint32_t operands[] = {node_literal(part->load, 0), node_literal(part->load, 1)};
  operands[1] = MIN(operands[1], MAX(footprint_of(m, type).alignment, 1));
  node_set_inst(m, op, (Inst){SpvOpLoad, VALUES(pointer), {operands, part->load->literal_count}});
}

// ---- Loads of which little is used ----

// Whether it takes fewer bytes, and not many more instructions, to load just the extracted parts.
static bool narrowing_pays(const InPlaceReader *r, Node *load) {
  Module *m = r->m;
  UseList uses = uses_of(r->uses, load->result);
  uint64_t size = footprint_of(m, type_of(m, load->result)).size, used = 0;
  FOR_EACH (const Use, use, uses) {
    const Node *user = node_at(m, use->user);
    LoadedPart part = {.load = load};
    if (user->opcode != SpvOpCompositeExtract || !op_can_speculate(m, user) ||
        !path_add_literals(m, &part.path, node_literals(user)) || !can_load_part(m, user, &part))
      return false;
    used += footprint_of(m, type_of(m, user->result)).size;
  }
  return uses.count == 1 || (size > LARGE_BYTES && used <= size / 4);
}

// The narrow loads stand where the whole one did, so that they see the same memory.
static bool narrow_load(InPlaceReader *r, Node *load) {
  Module *m = r->m;
  if (!narrowing_pays(r, load)) return false;
  FOR_EACH (const Use, use, uses_of(r->uses, load->result)) {
    Node *extract = node_at(m, use->user);
    LoadedPart part = {.load = load};
    path_add_literals(m, &part.path, node_literals(extract));
    nodes_move(m, extract, node_at(m, extract->next), node_parent(m, load), load);
    load_part(m, extract, &part);
  }
  return uses_of(r->uses, load->result).count;
}

// ---- Variables that hold a copy ----

static bool same_paths(const Module *m, const Value *a, const Value *b, uint32_t count) {
  for (uint32_t i = 0; i < count; i++) {
    uint64_t one, other;
    if (!const_get_int(m, a[i], &one) || !const_get_int(m, b[i], &other) || one != other)
      return false;
  }
  return true;
}

// Shortens a part's path by the indices that it ends in. False if it ends in others.
static bool strip_path(const Module *m, LoadedPart *part, const Value *indices, uint32_t count) {
  if (count > part->path.count) return false;
  part->path.count -= count;
  return same_paths(m, part->path.at + part->path.count, indices, count);
}

static bool same_parts(const Module *m, const LoadedPart *a, const LoadedPart *b) {
  return a->load == b->load && a->path.count == b->path.count &&
         same_paths(m, a->path.at, b->path.at, a->path.count);
}

// Finds the part of a load that a value is, or is a member-by-member copy of.
static bool trace_copy(Module *m, Value value, LoadedPart *part, uint32_t depth, uint32_t *steps) {
  Node *def = def_of(m, value);
  if (depth == MAX_PATH_LENGTH || !*steps || value_is_decorated(m, value, DECORATION_UNKNOWN))
    return false;
  --*steps;
  if (def->opcode == SpvOpLoad) {
    *part = (LoadedPart){.load = def};
    return is_plain_load(m, def);
  }
  if (def->opcode == SpvOpCopyLogical || def->opcode == SpvOpCompositeExtract)
    return trace_copy(m, def->args[0], part, depth + 1, steps) &&
           path_add_literals(m, &part->path, node_literals(def));
  if (def->opcode != SpvOpCompositeConstruct || !is_aggregate(m, type_of(m, value))) return false;
  for (uint32_t i = 0; i < def->arg_count; i++) {
    LoadedPart member;
    if (!trace_copy(m, def->args[i], &member, depth + 1, steps) ||
        !strip_path(m, &member, &(Value){const_u32(m, i).id}, 1) ||
        (i && !same_parts(m, &member, part)))
      return false;
    *part = member;
  }
  return def->arg_count;
}

// Lists the loads and stores through a pointer. False if it has any other use.
static bool list_accesses(InPlaceReader *r, Value pointer, const IndexPath *path, uint32_t steps) {
  Module *m = r->m;
  FOR_EACH (const Use, use, uses_of(r->uses, pointer)) {
    Node *user = node_at(m, use->user);
    if (use->arg || !steps || !SAME(user->args[0], pointer)) return false;
    if (user->opcode == SpvOpStore ? access_is_plain(m, user) : is_plain_load(m, user)) {
      PUSH(m, r->accesses, (PartAccess){user, *path});
      continue;
    }
    IndexPath longer = *path;
    for (uint32_t i = 1; i < user->arg_count; i++) {
      if (!path_add(&longer, user->args[i])) return false;
    }
    if (!is_access_chain(user) || !list_accesses(r, user->result, &longer, steps - 1)) return false;
  }
  return true;
}

// Finds what all stores copy into the variable. They must stand in the load's own region, so that
// each later access in that region comes after all of them. Returns the last one's position, or 0.
static uint32_t find_original(InPlaceReader *r, LoadedPart *original) {
  enum { MAX_STEPS = 4096 };
  Module *m = r->m;
  uint32_t last = 0, steps = MAX_STEPS;
  FOR_EACH (PartAccess, access, r->accesses) {
    LoadedPart part;
    if (access->op->opcode != SpvOpStore) continue;
    if (!trace_copy(m, access->op->args[1], &part, 0, &steps) ||
        !SAME(access->op->parent, part.load->parent) ||
        !strip_path(m, &part, access->path.at, access->path.count) ||
        (last && !same_parts(m, &part, original)))
      return 0;
    *original = part;
    last = MAX(last, position_of(r->positions, access->op));
  }
  return last;
}

// The position up to which a write could come between the region's earlier code and a node: its
// own, or the end of a loop that is within the region and around the node.
static uint32_t reach_of(const InPlaceReader *r, const Region *region, const Node *node) {
  uint32_t reach = position_of(r->positions, node);
  while (!SAME(node->parent, region->self)) {
    node = region_owner(r->m, node_parent(r->m, node));
    if (node->kind == NODE_LOOP) reach = region_end(r->positions, node_merge(r->m, node));
  }
  return reach;
}

static bool is_written_between(const InPlaceReader *r, Value pointer, uint32_t from, uint32_t to) {
  uint32_t low = 0;
  for (uint32_t high = r->writes.count; low < high;) {
    uint32_t middle = (low + high) / 2;
    if (position_of(r->positions, r->writes.at[middle]) < from)
      low = middle + 1;
    else
      high = middle;
  }
  if (pointer_is_read_only(r->m, pointer)) return false;
  for (uint32_t i = low; i < r->writes.count && position_of(r->positions, r->writes.at[i]) <= to;
       i++) {
    if (i - low == MAX_SCANNED_WRITES || op_may_write_to(r->m, r->writes.at[i], pointer))
      return true;
  }
  return false;
}

// Makes each load's path start at the original. False if one of them cannot read from there.
static bool redirect_paths(InPlaceReader *r, const LoadedPart *original, uint32_t last_store) {
  Module *m = r->m;
  const Region *region = node_parent(m, original->load);
  uint32_t reach = 0;
  FOR_EACH (PartAccess, access, r->accesses) {
    if (access->op->opcode == SpvOpStore) continue;
    uint32_t position = position_of(r->positions, access->op);
    if (position < last_store || !region_holds(r->positions, region, position)) return false;
    LoadedPart part = *original;
    for (uint32_t i = 0; i < access->path.count; i++) {
      if (!path_add(&part.path, access->path.at[i])) return false;
    }
    if (!can_load_part(m, access->op, &part)) return false;
    access->path = part.path;
    uint32_t own_reach = reach_of(r, region, access->op);
    reach = MAX(reach, own_reach);
  }
  return reach && !is_written_between(r, original->load->args[0],
                                      position_of(r->positions, original->load), reach);
}

static bool bypass_copy(InPlaceReader *r, const Node *variable) {
  r->accesses.count = 0;
  LoadedPart original = {0};
  if (variable->arg_count ||
      !list_accesses(r, variable->result, &(IndexPath){0}, MAX_POINTER_STEPS))
    return false;
  uint32_t last_store = find_original(r, &original);
  if (!last_store || idmap_get(r->is_moved, original.load->self.id) ||
      !redirect_paths(r, &original, last_store))
    return false;
  FOR_EACH (PartAccess, access, r->accesses) {
    if (access->op->opcode == SpvOpLoad)
      load_part(r->m, access->op, &(LoadedPart){original.load, access->path});
    idmap_set(r->is_moved, access->op->self.id, true);
  }
  return true;
}

bool pass_read_in_place(PassManager *pm, Node *function) {
  Module *m = pm->m;
  InPlaceReader r = {.m = m};
  NodeVec loads = {0}, variables = {0};
  const Region *body = first_region(m, function);
  FOR_TREE (m, node, body) {
    if (node->kind == NODE_OP && op_may(node, OP_WRITES)) PUSH(m, r.writes, node);
    if (node->opcode == SpvOpVariable && is_aggregate(m, variable_type(m, node)))
      PUSH(m, variables, node);
    if (node->opcode == SpvOpLoad && is_aggregate(m, type_of(m, node->result)) &&
        is_plain_load(m, node))
      PUSH(m, loads, node);
  }
  bool changed = false;
  if (loads.count) {
    r.uses = function_uses(m, function);
    r.positions = variables.count ? function_positions(m, function) : NULL;
    r.is_moved = idmap_take(m);
    FOR_EACH (Node *, variable, variables) changed |= bypass_copy(&r, *variable);
    FOR_EACH (Node *, load, loads) changed |= narrow_load(&r, *load);
    idmap_return(r.is_moved);
  }
  VEC_FREE(r.accesses);
  VEC_FREE(r.writes);
  VEC_FREE(variables);
  VEC_FREE(loads);
  return changed;
}
