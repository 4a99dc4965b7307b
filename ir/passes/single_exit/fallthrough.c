// Removes fallthrough without copying a case.
//
// The cases that fall into each other move out of the switch, and follow it as a row of ifs. The
// switch only stores the number of the case to run in a variable, which each if tests. Falling
// through stores the number of the next case.
#include "ir/passes/single_exit/funnel.h"
#include "ir/transform/reshape.h"

static bool falls_through(const Module *m, const Region *arm) {
  const Node *end = region_terminator(m, arm);
  return node_goes_to(end, arm->next);
}

// Moves the code of a case behind the switch, to run if `chosen` holds its number.
static void move_case_out(Funnel *f, Builder *behind, Region *arm, Value chosen, uint32_t number,
                          Values initial) {
  Module *m = f->m;
  Node *guard = build_guard(behind, build_equals(behind, build_load(behind, chosen), number));
  Region *moved = first_region(m, guard);
  nodes_move(m, node_at(m, arm->first), NULL, moved, NULL);

  Builder b = builder_in(behind, arm);
  store_inputs(f, &b, arm, initial);
  build_store(&b, chosen, const_u32(m, number));
  build_jump(&b, node_merge(m, region_owner(m, arm)), NO_VALUES);
  b = builder_before(m, node_at(m, moved->first));
  load_inputs(f, &b, arm);

  Node *end = region_terminator(m, moved);
  if (!node_goes_to(end, arm->next)) return;
  b = builder_before(m, end);
  store_inputs(f, &b, jump_target(m, end), node_args(end));
  build_store(&b, chosen, const_u32(m, number + 1));
  node_truncate_args(m, end, 0);
  jump_set_target(m, end, node_merge(m, guard));
}

// A scope takes over the switch's merge; the cases of each chain follow the switch within it.
static void remove_fallthrough(Funnel *f, Node *node) {
  Module *m = f->m;
  Builder b = builder_before(m, node);
  b = builder_in(&b, node_wrap_in_scope(m, node));
  Value chosen = add_variable(f, type_int(m, 32, false));
  Values initial = values_from(node_args(node), 1);
  bool is_entered = false;
  uint32_t moved = 0;
  FOR_REGIONS (m, arm, node) {
    bool goes_on = falls_through(m, arm);
    uint32_t inputs = arm->input_count;
    if (is_entered || goes_on) move_case_out(f, &b, arm, chosen, moved++, initial);
    region_bind_inputs(m, arm, initial);
    initial = values_from(initial, inputs);
    is_entered = goes_on;
  }
  node_truncate_args(m, node, 1);
  build_unreachable(&b);
}

void remove_all_fallthrough(Funnel *f) {
  Module *m = f->m;
  NodeVec switches = {0};
  const Region *body = first_region(m, f->function);
  FOR_TREE (m, node, body) {
    bool has_chain = false;
    FOR_REGIONS (m, arm, node) has_chain |= arm->kind == REGION_CASE && falls_through(m, arm);
    if (has_chain) PUSH(m, switches, node);
  }
  FOR_EACH (Node *, node, switches) remove_fallthrough(f, *node);
  VEC_FREE(switches);
}
