#include "ir/core/builder.h"

#include "ir/core/attrs.h"
#include "ir/core/constants.h"

Builder builder_before(Module *m, Node *node) {
  return (Builder){m, node_parent(m, node), node, node->place, node->origin};
}

Builder builder_after(Module *m, Node *node) {
  return (Builder){m, node_parent(m, node), node_at(m, node->next), node->place, node->origin};
}

Builder builder_at_end(Module *m, Region *region) {
  return (Builder){.m = m, .region = region};
}

Builder builder_at_inputs(Module *m, const Region *region) {
  if (region->kind == REGION_MERGE) return builder_after(m, region_owner(m, region));
  return builder_before(m, node_at(m, region->first));
}

static Node *put(Builder *b, Node *node) {
  node->place = b->place;
  node->origin = b->origin;
  node_insert(b->m, b->region, b->before, node);
  return node;
}

Node *build_node(Builder *b, NodeKind kind, Inst inst) {
  return put(b, node_create(b->m, kind, inst));
}

// A node that holds no instruction. Its literal, if it has one, is 0.
static Node *build_flow(Builder *b, NodeKind kind, Values args, bool has_literal) {
  Node *node = node_allocate(b->m, kind, 0, args.count, has_literal);
  for (uint32_t i = 0; i < args.count; i++) node->args[i] = args.at[i];
  if (has_literal) node->args[args.count].id = 0;
  return put(b, node);
}

Value build_op(Builder *b, uint32_t opcode, Value type, Values args, Words literals) {
  Node *node = build_node(b, NODE_OP, (Inst){opcode, args, literals});
  bool has_result = spv_instruction(opcode)->flags & SPV_HAS_RESULT;
  return has_result ? node_define(b->m, node, NO_VALUE, type) : NO_VALUE;
}

Node *build_copy(Builder *b, const Node *op) {
  Node *copy = build_node(b, op->kind, node_inst(op));
  copy->place = op->place;
  copy->origin = op->origin;
  if (op->result.id) {
    node_define(b->m, copy, NO_VALUE, type_of(b->m, op->result));
    value_copy_annotations(b->m, copy->result, op->result);
  }
  return copy;
}

static Node *build_control(Builder *b, NodeKind kind, Values args) {
  Node *node = build_flow(b, kind, args, kind != NODE_SCOPE);
  node_set_merge(b->m, node, region_create(b->m, REGION_MERGE));
  return node;
}

static Region *add_region(Module *m, Node *node, Region *previous, RegionKind kind) {
  Region *region = region_create(m, kind);
  node_add_region(m, node, previous, region);
  return region;
}

Node *build_if(Builder *b, Value condition) {
  Node *node = build_control(b, NODE_IF, VALUES(condition));
  add_region(b->m, node, add_region(b->m, node, NULL, REGION_ARM), REGION_ARM);
  return node;
}

Node *build_loop(Builder *b, Values initial) {
  Node *node = build_control(b, NODE_LOOP, initial);
  add_region(b->m, node, add_region(b->m, node, NULL, REGION_BODY), REGION_CONTINUING);
  return node;
}

Node *build_scope(Builder *b) {
  Node *node = build_control(b, NODE_SCOPE, NO_VALUES);
  add_region(b->m, node, NULL, REGION_ARM);
  return node;
}

Node *build_switch(Builder *b, Value selector) {
  return build_control(b, NODE_SWITCH, VALUES(selector));
}

Region *switch_add_case(Module *m, Node *node, Region *previous) {
  return add_region(m, node, previous, REGION_CASE);
}

Node *build_jump(Builder *b, const Region *target, Values values) {
  Node *jump = build_flow(b, NODE_JUMP, values, false);
  jump->target = target->self;
  return jump;
}

Node *build_jump_if(Builder *b, Value condition, bool negated, const Region *target,
                    Values values) {
  Node *jump = build_jump(b, target, values);
  jump->kind = NODE_JUMP_IF;
  if (negated) jump->flags |= NODE_NEGATED;
  node_insert_arg(b->m, jump, 0, condition);
  return jump;
}

Node *build_return(Builder *b, Value value) {
  return build_flow(b, NODE_RETURN, (Values){&value, value.id != 0}, false);
}

Node *build_unreachable(Builder *b) {
  return build_flow(b, NODE_UNREACHABLE, NO_VALUES, false);
}

Node *build_undefined_jump(Builder *b, const Region *target) {
  Node *jump = build_jump(b, target, region_inputs(target));
  for (uint32_t i = 0; i < jump->arg_count; i++)
    jump->args[i] = const_undef(b->m, type_of(b->m, jump->args[i]));
  return jump;
}

Node *function_create(Module *m, Value reserved, Value return_type, Value function_type,
                      uint32_t control) {
  Builder b = builder_at_end(m, m->functions);
  Node *function =
      build_node(&b, NODE_FUNCTION, (Inst){SpvOpFunction, VALUES(function_type), WORDS(control)});
  node_define(m, function, reserved, return_type);
  add_region(m, function, NULL, REGION_FUNCTION);
  return function;
}

void build_replacement(Builder *b, Value old, Value replacement) {
  Module *m = b->m;
  replacement = value_resolve(m, replacement);
  if (value_can_stand_for(m, replacement, old)) {
    value_replace(m, old, replacement);
    return;
  }
  Node *copy = build_node(b, NODE_OP, (Inst){SpvOpCopyObject, VALUES(replacement), NO_WORDS});
  node_define(m, copy, old, type_of(m, old));
}

Value build_variable(Module *m, Node *function, Value type) {
  Region *body = first_region(m, function);
  Builder b = {m, body, node_at(m, body->first), .origin = function->origin};
  return build_op(&b, SpvOpVariable, type_pointer(m, SpvStorageClassFunction, type), NO_VALUES,
                  WORDS(SpvStorageClassFunction));
}

Value build_load(Builder *b, Value pointer) {
  return build_op(b, SpvOpLoad, type_pointee(b->m, type_of(b->m, pointer)), VALUES(pointer),
                  NO_WORDS);
}

void build_store(Builder *b, Value pointer, Value value) {
  build_op(b, SpvOpStore, NO_VALUE, VALUES(pointer, value), NO_WORDS);
}

Node *copy_become_load_and_store(Module *m, Node *copy) {
  Builder b = builder_before(m, copy);
  Value value = build_load(&b, copy->args[1]);
  node_set_inst(m, copy, (Inst){SpvOpStore, VALUES(copy->args[0], value), NO_WORDS});
  return def_of(m, value);
}
