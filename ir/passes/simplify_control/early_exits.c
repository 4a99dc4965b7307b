#include "ir/passes/simplify_control/early_exits.h"

#include "ir/core/attrs.h"
#include "ir/core/builder.h"
#include "ir/transform/debug_info.h"
#include "ir/transform/reshape.h"

enum { MAX_EARLY_EXITS = 3, MAX_LEVELS = 4 };

// The jumps to `target` that a node is or holds, counted up to `limit`.
static uint32_t jumps_within(const Module *m, const Node *node, RegionId target, uint32_t limit) {
  uint32_t count = node_is_jump(node) && SAME(node->target, target);
  FOR_REGIONS (m, region, node) {
    FOR_TREE (m, inner, region) {
      count += node_is_jump(inner) && SAME(inner->target, target);
      if (count >= limit) return count;
    }
  }
  return count;
}

static Node *conditional_exit_to_if(Module *m, Node *exit) {
  Builder b = builder_before(m, exit);
  Node *node = build_if(&b, exit->args[0]);
  if (exit->literal_count == 2)
    node_set_inst(
        m, node,
        (Inst){0, node_args(node), WORDS(0, node_literal(exit, 0), node_literal(exit, 1))});
  bool negated = jump_is_negated(exit);
  b = builder_in(&b, negated ? second_region(m, node) : first_region(m, node));
  build_jump(&b, jump_target(m, exit), jump_values(exit));
  b = builder_in(&b, negated ? first_region(m, node) : second_region(m, node));
  build_jump(&b, node_merge(m, node), NO_VALUES);
  node_remove(m, exit);
  return node;
}

// Moves what follows an if into its arm, where just one arm goes on and does not leave early
// itself.
static bool sink_rest(Module *m, Node *node, RegionId target) {
  if (node->kind != NODE_IF || node_merge(m, node)->input_count ||
      jumps_within(m, node, node->merge, 2) != 1)
    return false;
  FOR_REGIONS (m, arm, node) {
    Node *yield = region_terminator(m, arm);
    if (!node_goes_to(yield, node->merge)) continue;
    FOR_NODES (m, inner, arm) {
      if (jumps_within(m, inner, target, 1)) return false;
    }
    node_remove(m, yield);
    nodes_move(m, node_at(m, node->next), NULL, arm, NULL);
    Builder b = builder_at_end(m, node_parent(m, node));
    build_unreachable(&b);
    return true;
  }
  return false;
}

// Gives a jump to a node's merge the values that the jump after the node would pass.
static void skip_merge(Module *m, Node *jump, const IdMap *index_of, const Node *onward) {
  ValueVec args = {0};
  if (jump->kind == NODE_JUMP_IF) PUSH(m, args, jump->args[0]);
  FOR_EACH (const Value, arg, node_args(onward)) {
    Value value = value_resolve(m, *arg);
    uint32_t index = idmap_get(index_of, value.id);
    PUSH(m, args, index ? jump_values(jump).at[index - 1] : value);
  }
  node_set_inst(m, jump, (Inst){0, VALUES_OF(args), node_literals(jump)});
  VEC_FREE(args);
}

// For a node that is followed only by a jump to `target`, or by nothing: all that goes there from
// within goes through the node's merge.
static void gather_at_merge(Module *m, Node *node, const Region *target) {
  debug_drop_run(m, node_at(m, node->next)); // it may describe the old results
  Node *onward = node_at(m, node->next);
  Region *merge = node_merge(m, node);
  IdMap *index_of = idmap_take(m);
  for (uint32_t i = 0; i < merge->input_count; i++) idmap_set(index_of, merge->inputs[i].id, i + 1);
  FOR_REGIONS (m, region, node) {
    FOR_TREE (m, jump, region) {
      if (!node_is_jump(jump)) continue;
      if (SAME(jump->target, merge->self)) skip_merge(m, jump, index_of, onward);
      if (SAME(jump->target, target->self)) jump_set_target(m, jump, merge);
    }
  }
  idmap_return(index_of);
  region_keep_inputs(m, merge, NULL);
  region_add_inputs_like(m, merge, region_inputs(target));
  Builder b = builder_before(m, onward);
  build_jump(&b, target, region_inputs(merge));
  node_remove(m, onward);
}

static bool has_decorated_results(const Module *m, const Node *node) {
  FOR_EACH (const Value, result, region_inputs(node_merge(m, node))) {
    if (value_is_decorated(m, *result, ~(uint32_t)(DECORATION_KNOWN | DECORATION_INFORMS)))
      return true;
  }
  return false;
}

// Makes the terminator a region's only jump to `target`, if it can.
static bool nest_in_region(Module *m, const Region *region, const Region *target, uint32_t levels) {
  Node *node = node_at(m, region->first);
  while (node->next.id && !jumps_within(m, node, target->self, 1)) node = node_at(m, node->next);
  if (!node->next.id || !levels) return false;
  if (node->kind == NODE_JUMP_IF) node = conditional_exit_to_if(m, node);
  const Node *onward = code_after(m, node);
  bool is_last = node_goes_to(onward, target->self) ||
                 (onward->kind == NODE_UNREACHABLE && !jumps_within(m, node, node->merge, 1));
  if (is_last ? has_decorated_results(m, node) : !sink_rest(m, node, target->self)) return false;
  gather_at_merge(m, node, target);
  if (node->kind != NODE_IF) return true;
  FOR_REGIONS (m, arm, node) nest_in_region(m, arm, node_merge(m, node), levels - 1);
  return true;
}

// Each conditional exit grows by a merge, so only one may stand in the way.
static bool is_worth_nesting(const Module *m, const Node *node, uint32_t jumps) {
  uint32_t early = jumps;
  FOR_REGIONS (m, region, node) early -= node_goes_to(region_terminator(m, region), node->merge);
  if (!early || early > MAX_EARLY_EXITS) return false;
  uint32_t conditional = 0;
  FOR_REGIONS (m, region, node) {
    FOR_NODES (m, inner, region)
      conditional += inner->kind == NODE_JUMP_IF && SAME(inner->target, node->merge);
  }
  return !conditional || early == 1;
}

bool nest_early_exits(Module *m, Node *node, uint32_t jumps) {
  if (!is_worth_nesting(m, node, jumps)) return false;
  bool changed = false;
  FOR_REGIONS (m, region, node)
    changed |= nest_in_region(m, region, node_merge(m, node), MAX_LEVELS);
  if (changed && node->kind == NODE_SCOPE) scope_dissolve(m, node);
  return changed;
}
