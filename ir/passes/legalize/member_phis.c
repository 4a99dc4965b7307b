// Hands on the members of a small composite one by one, where it goes through a phi or a select.
//
// A slice is a struct with a pointer. By itself, that pointer needs no bits: it can become an
// index, or nothing at all. And by itself, a lane of a kernel's uchar4 can be computed in a word.
#include "ir/analysis/edges.h"
#include "ir/core/globals.h"
#include "ir/passes/legalize/expressions.h"
#include "ir/passes/legalize/legalize.h"

enum { MAX_MEMBERS = 8 };

bool type_has_odd_lanes(const Module *m, Value type) {
  Shape shape;
  return type_shape(m, type, &shape) && shape.lanes > 1 && shape.opcode == SpvOpTypeInt &&
         shape.width != 32;
}

// 0 for a value that stays whole.
static uint32_t members_to_split(const Legalizer *l, Value value) {
  Module *m = l->m;
  Value type = type_of(m, value);
  bool splits = (opcode_of(m, type) == SpvOpTypeStruct && type_is_restricted(l, type) &&
                 type_is_computable(m, type)) ||
                (l->is_kernel && type_has_odd_lanes(m, type));
  return splits && type_member_count(m, type) <= MAX_MEMBERS ? type_member_count(m, type) : 0;
}

// Folding makes no null or undefined pointers.
static Value build_member(Builder *b, Value whole, uint32_t index) {
  Module *m = b->m;
  uint32_t opcode = opcode_of(m, whole);
  if (opcode != SpvOpUndef && opcode != SpvOpConstantNull) return build_extract(b, whole, index);
  return global_intern(m, (Inst){.opcode = opcode}, type_member(m, type_of(m, whole), index));
}

static void split_select(Module *m, Node *select, uint32_t count) {
  Builder b = builder_before(m, select);
  Value members[MAX_MEMBERS];
  for (uint32_t i = 0; i < count; i++) {
    Value if_true = build_member(&b, select->args[1], i);
    members[i] = build_select(&b, select->args[0], if_true, build_member(&b, select->args[2], i));
  }
  node_set_inst(m, select, (Inst){SpvOpCompositeConstruct, {members, count}, NO_WORDS});
}

// Each member travels in a variable, which promotion makes into a phi again.
static void split_phi(Module *m, Node *function, const Edges *edges, const Region *region,
                      uint32_t index) {
  Value type = type_of(m, region->inputs[index]), variables[MAX_MEMBERS], members[MAX_MEMBERS];
  uint32_t count = type_member_count(m, type);
  Builder join = builder_at_inputs(m, region);
  for (uint32_t i = 0; i < count; i++) {
    variables[i] = build_variable(m, function, type_member(m, type, i));
    members[i] = build_load(&join, variables[i]);
  }
  Value whole = build_op(&join, SpvOpCompositeConstruct, type, (Values){members, count}, NO_WORDS);
  input_replace(m, region, index, whole);
  FOR_EDGES (edges, edge, region) {
    Builder b = builder_on_edge(m, edge->node);
    for (uint32_t i = 0; i < count; i++)
      build_store(&b, variables[i], build_member(&b, edge_arg(edge, index), i));
    node_set_arg(m, edge->node, edge_arg_index(edge, index), const_undef(m, type));
  }
}

bool function_split_member_phis(Legalizer *l, Node *function) {
  Module *m = l->m;
  bool changed = false;
  const Edges *edges = function_edges(m, function);
  FOR_EACH (const uint32_t, id, edges->latest->keys) {
    const Region *region = region_at(m, (RegionId){*id});
    for (uint32_t i = 0; i < region->input_count; i++) {
      if (!members_to_split(l, region->inputs[i])) continue;
      split_phi(m, function, edges, region, i);
      changed = true;
    }
  }
  const Region *body = first_region(m, function);
  FOR_TREE (m, op, body) {
    if (op->opcode != SpvOpSelect || lanes_of(m, op->args[0]) > 1 ||
        !members_to_split(l, op->result))
      continue;
    split_select(m, op, members_to_split(l, op->result));
    changed = true;
  }
  return changed;
}
