#include "ir/transform/reshape.h"

#include "ir/analysis/summary.h"
#include "ir/core/builder.h"
#include "ir/core/diagnostic.h"

static bool only_end_goes_to(const Module *m, const Region *region, const Region *target) {
  FOR_TREE (m, node, region) {
    if (node_is_jump(node) && SAME(node->target, target->self))
      return SAME(node->self, region->last);
  }
  return false;
}

void region_funnel_jumps(Module *m, Region *region, const Region *target) {
  if (only_end_goes_to(m, region, target)) return;
  Node *first = node_at(m, region->first);
  Builder b = builder_at_end(m, region);
  b.origin = first->origin;
  Node *scope = build_scope(&b);
  Region *inside = first_region(m, scope);
  nodes_move(m, first, scope, inside, NULL);
  FOR_TREE (m, node, inside) {
    if (node_is_jump(node) && SAME(node->target, target->self))
      jump_set_target(m, node, node_merge(m, scope));
  }
  Region *merge = node_merge(m, scope);
  region_add_inputs_like(m, merge, region_inputs(target));
  build_jump(&b, target, region_inputs(merge));
}

void loop_empty_continuing(Module *m, Node *loop) {
  Region *body = first_region(m, loop);
  Region *continuing = second_region(m, loop);
  region_funnel_jumps(m, body, continuing);
  Node *end = region_terminator(m, body);
  region_bind_inputs(m, continuing, node_args(end));
  node_truncate_args(m, end, 0);
  const Node *test = loop_repeat_test(m, loop);
  nodes_move(m, node_at(m, continuing->first), test ? test : region_terminator(m, continuing), body,
             end);
}

bool loop_sink_test(Module *m, Node *loop) {
  Region *continuing = second_region(m, loop);
  Node *end = region_terminator(m, first_region(m, loop));
  Node *test = code_before(m, end), *repeat = lone_terminator(m, continuing);
  if (!node_goes_to(end, continuing->self) || !test || test->kind != NODE_JUMP_IF ||
      !SAME(test->target, loop->merge) || !repeat)
    return false;
  nodes_move(m, test, node_at(m, test->next), continuing, repeat);
  repeat->place = test->place;
  return true;
}

Region *node_wrap_in_scope(Module *m, Node *node) {
  Builder b = builder_before(m, node);
  Node *scope = build_scope(&b);
  Region *outer = node_merge(m, node);
  node_set_merge(m, node, node_merge(m, scope));
  node_set_merge(m, scope, outer);
  nodes_move(m, node, node_at(m, node->next), first_region(m, scope), NULL);
  return first_region(m, scope);
}

void scope_dissolve(Module *m, Node *scope) {
  Region *inside = first_region(m, scope);
  Node *end = region_terminator(m, inside);
  if (node_goes_to(end, scope->merge)) {
    region_bind_inputs(m, node_merge(m, scope), node_args(end));
    node_remove(m, end);
  } else {
    while (scope->next.id) node_remove(m, node_at(m, scope->next));
  }
  if (inside->first.id)
    nodes_move(m, node_at(m, inside->first), NULL, node_parent(m, scope), scope);
  node_remove(m, scope);
}

// NonUniform must not get lost, nor spread to the value's other uses: it stays on a copy.
void region_bind_inputs(Module *m, Region *region, Values values) {
  for (uint32_t i = 0; i < region->input_count; i++) {
    Builder b = builder_at_inputs(m, region);
    build_replacement(&b, region->inputs[i], values.at[i]);
  }
  region_keep_inputs(m, region, NULL);
}

bool function_hoist_variables(Module *m, Node *function) {
  Region *body = first_region(m, function);
  Node *first_other = NULL;
  bool has_control = false;
  for (Node *node = node_at(m, body->first), *next; node; node = next) {
    next = node_at(m, node->next);
    has_control |= node_is_control(node);
    if (!spv_is_variable(node->opcode))
      first_other = first_other ? first_other : node;
    else if (first_other)
      nodes_move(m, node, next, body, first_other);
  }
  return has_control;
}

void function_check_depth(Module *m, const Node *function) {
  if (region_extent(m, first_region(m, function)).height > MAX_NESTING)
    fail_on(m, function, "control flow would be nested over %d deep, SPIR-V's limit", MAX_NESTING);
}
