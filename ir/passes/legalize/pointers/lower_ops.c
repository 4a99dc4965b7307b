// Gives each pointer in a function its address, and replaces the ops that use it.
//
// A pointer's own op computes nothing that it need not: a constant offset stays a number here, and
// an index stays an index. Only a phi, a select or memory makes values of the tag and the offset.
#include "ir/analysis/edges.h"
#include "ir/core/globals.h"
#include "ir/passes/legalize/expressions.h"
#include "ir/passes/legalize/pointers/pointers.h"
#include "ir/transform/reshape.h"

// The tag and the offset of a phi travel in variables, which promotion makes into phis again.
typedef struct {
  Value tag, offset;
  int64_t unit; // of that offset, in bytes
} PhiVariables;

typedef struct {
  const PointerLowering *p;
  Module *m;
  Node *function;
  VEC(RawAddress) addresses;
  IdMap *address_of; // a pointer, or an integer that one was cast to -> index + 1
  VEC(PhiVariables) phis;
  IdMap *phi_of; // likewise
  bool changed;
} OpLowerer;

// ---- Addresses ----

static RawAddress address_of(const OpLowerer *o, Value pointer) {
  uint32_t number = idmap_get(o->address_of, pointer.id);
  return number ? o->addresses.at[number - 1] : address_of_root(o->p, pointer);
}

static void record_address(OpLowerer *o, Value value, RawAddress address) {
  PUSH(o->m, o->addresses, address);
  idmap_set(o->address_of, value.id, o->addresses.count);
}

// All the offsets that a pointer can have, in whichever object.
static OffsetSet reach_of(const PointerLowering *p, Value pointer) {
  const Referent *first = first_referent(p, pointer);
  OffsetSet offsets = first ? first->offsets : offsets_any();
  FOR_REFERENTS(p, referent, pointer) offsets = offsets_join(offsets, referent_reach(referent));
  return offsets;
}

// What the analysis knows for certain need not be computed.
static void set_address(OpLowerer *o, Value pointer, RawAddress address) {
  const Referent *first = first_referent(o->p, pointer);
  OffsetSet offsets = reach_of(o->p, pointer);
  if (first && !first->next && object_of(o->p, first)->tag_count == 1)
    address.tag = const_u32(o->m, object_of(o->p, first)->tag);
  if (offsets_are_constant(offsets)) address.offset = (ByteOffset){.constant = offsets.low};
  record_address(o, pointer, address);
}

// Two offsets as numbers of the largest unit that measures both.
typedef struct {
  Value first, second;
  int64_t unit;
} OffsetPair;

static OffsetPair in_common_units(Builder *b, ByteOffset first, ByteOffset second) {
  int64_t unit = common_divisor(offset_unit(first), offset_unit(second));
  if (!unit || unit > INT32_MAX) unit = 1;
  Value in_units = offset_in_units(b, first, unit);
  return (OffsetPair){in_units, offset_in_units(b, second, unit), unit};
}

static RawAddress select_address(Builder *b, Value condition, RawAddress first, RawAddress second) {
  OffsetPair pair = in_common_units(b, first.offset, second.offset);
  Value index = build_select(b, condition, pair.first, pair.second);
  return (RawAddress){build_select(b, condition, first.tag, second.tag),
                      offset_add(b, (ByteOffset){0}, index, pair.unit)};
}

// Whether a pointer is into that storage class, in a kernel's terms.
static Value build_is_in_class(OpLowerer *o, Builder *b, Value pointer, uint32_t storage) {
  Module *m = o->m;
  if (storage == SpvStorageClassCrossWorkgroup) storage = SpvStorageClassStorageBuffer;
  Value tag = address_of(o, pointer).tag, matches = const_bool(m, false);
  FOR_REFERENTS(o->p, referent, pointer) {
    const RawObject *object = object_of(o->p, referent);
    if (type_storage_class(m, type_of(m, object->root)) != storage) continue;
    Value is_this = build_test(b, SpvOpIEqual, tag, const_u32(m, object->tag));
    matches = build_test(b, SpvOpLogicalOr, matches, is_this);
  }
  return matches;
}

static Value build_memory_semantics(OpLowerer *o, Builder *b, Value pointer) {
  Module *m = o->m;
  Value if_local =
      build_select(b, build_is_in_class(o, b, pointer, SpvStorageClassWorkgroup),
                   const_u32(m, SpvMemorySemanticsWorkgroupMemoryMask), const_u32(m, 0));
  return build_select(b, build_is_in_class(o, b, pointer, SpvStorageClassCrossWorkgroup),
                      const_u32(m, SpvMemorySemanticsCrossWorkgroupMemoryMask), if_local);
}

// Gives the result of an op that makes a pointer from others its address. False for any other op.
static bool derive_address(OpLowerer *o, Builder *b, const Node *op) {
  const PointerLowering *p = o->p;
  PointerChain chain;
  RawAddress address = address_of_root(p, NO_VALUE);
  Shape shape;
  if (op_is_chain(o->m, op, &chain))
    address = address_after_chain(p->l, b, address_of(o, chain.base), &chain);
  else if (op->opcode == SpvOpSelect)
    address =
        select_address(b, op->args[0], address_of(o, op->args[1]), address_of(o, op->args[2]));
  else if (op->opcode == SpvOpGenericCastToPtrExplicit)
    address = select_address(b, build_is_in_class(o, b, op->args[0], node_literal(op, 0)),
                             address_of(o, op->args[0]), address);
  else if (op_is_cast(op) && type_shape(o->m, type_of(o->m, op->args[0]), &shape))
    address = address_from_number(p, b, op->args[0]);
  else if (op_is_cast(op))
    address = address_of(o, op->args[0]);
  else if (op->opcode != SpvOpUndef)
    return false;
  set_address(o, op->result, address);
  return true;
}

// ---- Comparisons and differences ----

// An offset is signed, so that a cursor may stop just before its array. 0 for any other op.
static uint32_t offset_comparison(uint32_t opcode) {
  switch (opcode) {
  case SpvOpIEqual:
  case SpvOpINotEqual: return opcode;
  case SpvOpULessThan: return SpvOpSLessThan;
  case SpvOpULessThanEqual: return SpvOpSLessThanEqual;
  case SpvOpUGreaterThan: return SpvOpSGreaterThan;
  case SpvOpUGreaterThanEqual: return SpvOpSGreaterThanEqual;
  default: return 0;
  }
}

static Value compare(Builder *b, uint32_t opcode, RawAddress first, RawAddress second) {
  OffsetPair pair = in_common_units(b, first.offset, second.offset);
  Value by_offset = build_test(b, offset_comparison(opcode), pair.first, pair.second);
  if (SAME(first.tag, second.tag)) return by_offset;
  Value by_tag = build_test(b, opcode, first.tag, second.tag);
  if (opcode == SpvOpIEqual) return build_test(b, SpvOpLogicalAnd, by_tag, by_offset);
  if (opcode == SpvOpINotEqual) return build_test(b, SpvOpLogicalOr, by_tag, by_offset);
  return build_select(b, build_test(b, SpvOpIEqual, first.tag, second.tag), by_offset, by_tag);
}

static Value subtract(Builder *b, Value type, RawAddress first, RawAddress second, int64_t stride) {
  OffsetPair pair = in_common_units(b, first.offset, second.offset);
  int64_t common = common_divisor(pair.unit, stride);
  Value difference = build_word(b, SpvOpISub, pair.first, pair.second);
  difference = build_word_by(b, SpvOpIMul, difference, (uint32_t)(pair.unit / common));
  difference = build_word_by(b, SpvOpSDiv, difference, (uint32_t)MAX(stride / common, 1));
  return build_resize(b, type, difference, true);
}

// LLVM compares and subtracts pointers as integers. Seeing through that keeps to 32 bits.
static Value relate_addresses(OpLowerer *o, Builder *b, const Node *op) {
  Module *m = o->m;
  if (op->opcode == SpvOpGenericPtrMemSemantics) return build_memory_semantics(o, b, op->args[0]);
  if (op->arg_count != 2) return NO_VALUE;
  Value type = type_of(m, op->result), left = op->args[0], right = op->args[1];
  RawAddress first = address_of(o, left), second = address_of(o, right);
  if (is_lowered_pointer(o->p, left)) {
    PointerChain unit = {left, type_pointee(m, type_of(m, left)), const_u32(m, 1), NO_VALUES};
    int64_t stride = 1;
    if (op->opcode == SpvOpPtrEqual) return compare(b, SpvOpIEqual, first, second);
    if (op->opcode == SpvOpPtrNotEqual) return compare(b, SpvOpINotEqual, first, second);
    if (op->opcode != SpvOpPtrDiff || !chain_stride(o->p->l, &unit, &stride)) return NO_VALUE;
    return subtract(b, type, first, second, stride);
  }
  if (!idmap_get(o->address_of, left.id) || !idmap_get(o->address_of, right.id)) return NO_VALUE;
  if (offset_comparison(op->opcode)) return compare(b, op->opcode, first, second);
  return op->opcode == SpvOpISub && SAME(first.tag, second.tag)
             ? subtract(b, type, first, second, 1)
             : NO_VALUE;
}

static bool lower_cast_to_number(OpLowerer *o, Builder *b, Node *op) {
  Value type = type_of(o->m, op->result);
  Shape shape;
  if (!op_is_cast(op) || !is_lowered_pointer(o->p, op->args[0]) || !type_shape(o->m, type, &shape))
    return false;
  RawAddress address = address_of(o, op->args[0]);
  Value number = address_to_number(o->p, b, address, type);
  node_set_inst(o->m, op, (Inst){SpvOpCopyObject, VALUES(number), NO_WORDS});
  // The referents of a number leave out null, so they must not narrow its address.
  if (shape.width >= (o->p->packed_offset_bits ? 32 : 64)) record_address(o, op->result, address);
  return true;
}

// ---- Other uses ----

// A pointer that an op gives out of bits stays as it was typed, for its users to look at, but is no
// longer defined. The op gets a new result.
static void decode_result(OpLowerer *o, Node *op) {
  Value pointer = op->result;
  Value encoded = node_define(o->m, op, NO_VALUE, o->p->address_type);
  Builder b = builder_after(o->m, op);
  set_address(o, pointer, address_decode(o->p, &b, encoded));
}

// What cannot be done stays, without its pointers. It is an error unless it turns out to be dead.
static void give_up_on(OpLowerer *o, Node *op, const char *problem) {
  blame(o->p->l, op, problem);
  for (uint32_t i = 0; i < op->arg_count; i++) {
    if (is_lowered_pointer(o->p, op->args[i]))
      node_set_arg(o->m, op, i, const_undef(o->m, type_of(o->m, op->args[i])));
  }
}

static bool lower_access(OpLowerer *o, Builder *b, Node *op, uint32_t arg,
                         const RawAccess *access) {
  Value result = NO_VALUE;
  const char *problem =
      dispatch_access(o->p, o->function, op, arg, access, address_of(o, op->args[arg]), &result);
  if (problem) {
    give_up_on(o, op, problem);
    return false;
  }
  if (is_lowered_pointer(o->p, op->result))
    set_address(o, op->result, address_decode(o->p, b, result));
  else if (result.id)
    build_replacement(b, op->result, result);
  node_remove(o->m, op);
  return true;
}

// Jumps are left to feed_phis(), and a function that keeps its signature returns a real pointer.
static bool takes_addresses(const OpLowerer *o, const Node *node) {
  if (node->kind == NODE_RETURN) return idmap_get(o->p->lowered_functions, o->function->result.id);
  return node->opcode == SpvOpStore || node->opcode == SpvOpFunctionCall ||
         node->opcode == SpvOpCompositeConstruct || node->opcode == SpvOpCompositeInsert;
}

static void lower_uses(OpLowerer *o, Builder *b, Node *node) {
  const PointerLowering *p = o->p;
  RawAccess access = {.kind = ACCESS_NONE};
  uint32_t accessing = 0, raw_args = 0;
  for (uint32_t i = 0; i < node->arg_count; i++) {
    Value pointer = node->args[i];
    if (!is_lowered_pointer(p, pointer)) continue;
    RawAccess through = access_through(p, node, i);
    if (through.kind == ACCESS_NONE && takes_addresses(o, node)) {
      node_set_arg(o->m, node, i, address_encode(p, b, address_of(o, pointer)));
      o->changed = true;
    } else if (!pointer_stays(p, pointer)) {
      access = through;
      accessing = i;
      raw_args++;
    }
  }
  o->changed |= raw_args != 0;
  if (raw_args > 1 || (raw_args && (access.kind == ACCESS_NONE || !access.type.id)))
    give_up_on(o, node, "this needs logical pointers, and is given others");
  else if (raw_args && lower_access(o, b, node, accessing, &access))
    return;
  if (is_lowered_pointer(p, node->result) && !idmap_get(p->object_of, node->result.id)) {
    decode_result(o, node);
    o->changed = true;
  }
}

static void lower_node(OpLowerer *o, Node *node) {
  Module *m = o->m;
  Builder b = builder_before(m, node);
  node_resolve(m, node);
  if (op_is_debug(node)) {
    FOR_EACH (const Value, arg, node_args(node)) {
      if (!is_lowered_pointer(o->p, *arg) || pointer_stays(o->p, *arg)) continue;
      node_remove(m, node);
      break;
    }
    return;
  }
  if ((node->kind != NODE_OP && node->kind != NODE_RETURN) || node->opcode == SpvOpVariable) return;
  if (is_lowered_pointer(o->p, node->result) && derive_address(o, &b, node)) {
    if (pointer_stays(o->p, node->result)) return;
    node_remove(m, node);
  } else if (!lower_cast_to_number(o, &b, node)) {
    Value relation = relate_addresses(o, &b, node);
    if (!relation.id) {
      lower_uses(o, &b, node);
      return;
    }
    node_replace(m, node, relation);
  }
  o->changed = true;
}

// ---- Phis and parameters ----

static void add_phi(OpLowerer *o, const Region *region, Value phi) {
  Module *m = o->m;
  OffsetSet offsets = reach_of(o->p, phi);
  int64_t unit = common_divisor(offsets.phase, offsets.step);
  PhiVariables variables = {.unit = unit && unit <= INT32_MAX ? unit : 1};
  variables.tag = build_variable(m, o->function, type_word(m));
  variables.offset = build_variable(m, o->function, type_word(m));
  PUSH(m, o->phis, variables);
  idmap_set(o->phi_of, phi.id, o->phis.count);
  Builder b = builder_at_inputs(m, region);
  Value tag = build_load(&b, variables.tag);
  set_address(o, phi, (RawAddress){tag, {0, variables.unit, build_load(&b, variables.offset)}});
  o->changed = true;
}

static void add_phis(OpLowerer *o, const Edges *edges) {
  FOR_EACH (const uint32_t, id, edges->latest->keys) {
    const Region *region = region_at(o->m, (RegionId){*id});
    FOR_EACH (const Value, input, region_inputs(region)) {
      if (is_lowered_pointer(o->p, *input)) add_phi(o, region, *input);
    }
  }
}

// The old phis get undefined values, and go as dead code.
static void feed_phis(OpLowerer *o, const Edge *edge) {
  Module *m = o->m;
  const Region *region = region_at(m, edge->to);
  for (uint32_t i = 0; i < region->input_count; i++) {
    uint32_t number = idmap_get(o->phi_of, region->inputs[i].id);
    if (!number) continue;
    PhiVariables variables = o->phis.at[number - 1];
    RawAddress address = address_of(o, edge_arg(edge, i));
    Builder b = builder_on_edge(m, edge->node);
    build_store(&b, variables.tag, address.tag);
    build_store(&b, variables.offset, offset_in_units(&b, address.offset, variables.unit));
    node_set_arg(m, edge->node, edge_arg_index(edge, i),
                 const_undef(m, type_of(m, region->inputs[i])));
  }
}

static void lower_signature(OpLowerer *o) {
  Module *m = o->m;
  Region *body = first_region(m, o->function);
  ValueVec parameters = {0}, types = {0};
  APPEND(m, parameters, body->inputs, body->input_count);
  PUSH(m, types, stored_type(o->p, type_of(m, o->function->result)));
  region_keep_inputs(m, body, NULL);
  Builder b = builder_at_inputs(m, body);
  FOR_EACH (const Value, parameter, parameters) {
    PUSH(m, types, stored_type(o->p, type_of(m, *parameter)));
    if (is_lowered_pointer(o->p, *parameter))
      set_address(o, *parameter, address_decode(o->p, &b, region_add_input(m, body, LAST(types))));
    else
      region_adopt_input(m, body, *parameter);
  }
  Inst type = {SpvOpTypeFunction, VALUES_OF(types), NO_WORDS};
  node_set_arg(m, o->function, 0, global_intern(m, type, NO_VALUE));
  value_set_type(m, o->function->result, types.at[0]);
  VEC_FREE(types);
  VEC_FREE(parameters);
  o->changed = true;
}

bool function_lower_pointers(const PointerLowering *p, Node *function) {
  Module *m = p->m;
  OpLowerer o = {p, m, function, .address_of = idmap_take(m), .phi_of = idmap_take(m)};
  const Region *body = first_region(m, function);
  NodeVec nodes = {0};
  FOR_TREE (m, node, body) PUSH(m, nodes, node);
  const Edges *edges = function_edges(m, function);
  if (idmap_get(p->lowered_functions, function->result.id)) lower_signature(&o);
  add_phis(&o, edges);
  FOR_EACH (Node *, node, nodes) lower_node(&o, *node);
  FOR_EACH (const Edge, edge, edges->all) feed_phis(&o, edge);
  function_resolve(m, function);
  function_check_depth(m, function);
  VEC_FREE(nodes);
  VEC_FREE(o.addresses);
  VEC_FREE(o.phis);
  idmap_return(o.phi_of);
  idmap_return(o.address_of);
  return o.changed;
}
