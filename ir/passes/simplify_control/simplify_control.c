// simplify-control: removes control flow that decides nothing, and writes the rest in its plainest
// form.
//
// It takes one walk. On the way into a node, a constant condition selects the region that runs. On
// the way out, all jumps to the node's merge are known. If there is only one, the node's results
// are that jump's values, and the node itself may go. Ops whose args change by this are folded at
// once, so that a chain of constant branches needs no second walk.
//
// Code moves across a merge only where a single jump leads there, so the same invocations still run
// it together.
#include "ir/analysis/edges.h"
#include "ir/core/builder.h"
#include "ir/core/constants.h"
#include "ir/passes/fold/fold.h"
#include "ir/passes/manager.h"
#include "ir/passes/simplify_control/early_exits.h"
#include "ir/transform/flow.h"
#include "ir/transform/reshape.h"

typedef struct {
  Module *m;
  Edges edges; // the jumps that were passed
  bool changed;
} Simplifier;

static uint32_t jumps_to(const Simplifier *s, RegionId region) {
  return jumps_into(&s->edges, region);
}

// Any way is right for undef.
static bool known_condition(const Module *m, Value condition, bool *truth) {
  return const_get_bool(m, condition, truth) || value_is_undef(m, condition);
}

// The operand of a condition that is a negation, or none.
static Value negated_operand(const Module *m, Value condition) {
  const Node *def = def_of(m, condition);
  if (def->opcode != SpvOpLogicalNot) return NO_VALUE;
  Value operand = value_resolve(m, def->args[0]);
  return SAME(type_of(m, operand), type_of(m, condition)) ? operand : NO_VALUE;
}

static void make_unconditional(Module *m, Node *exit) {
  node_become(m, exit, NODE_JUMP, (Inst){.args = jump_values(exit)}, jump_target(m, exit));
}

// ---- On the way in ----

static void choose_arm(Simplifier *s, Node *node) {
  Module *m = s->m;
  Region *arms[] = {first_region(m, node), second_region(m, node)};
  bool truth = false;
  bool is_known = known_condition(m, node->args[0], &truth);
  for (int side = 0; side < 2 && !is_known; side++) {
    is_known = code_first(m, arms[side])->kind == NODE_UNREACHABLE;
    truth = side;
  }
  Value operand = negated_operand(m, node->args[0]);
  if (is_known) {
    node_become_scope(m, node, arms[!truth]);
  } else if (operand.id) {
    branch_invert(m, node, operand);
  }
  s->changed |= is_known || operand.id;
}

static void choose_case(Simplifier *s, Node *node) {
  Module *m = s->m;
  uint64_t selector = 0;
  if (!const_get_int(m, node->args[0], &selector) && first_region(m, node)->next.id) return;
  Region *chosen = switch_case_for(m, node, selector);
  Values initial = values_from(node_args(node), 1);
  for (Region *arm = first_region(m, node); arm != chosen; arm = region_at(m, arm->next))
    initial = values_from(initial, arm->input_count);
  region_bind_inputs(m, chosen, initial);
  for (Node *end; (end = region_terminator(m, chosen))->kind == NODE_JUMP &&
                  jump_target(m, end)->kind == REGION_CASE;) {
    Region *next = jump_target(m, end);
    region_bind_inputs(m, next, node_args(end));
    node_remove(m, end);
    nodes_move(m, node_at(m, next->first), NULL, chosen, NULL);
  }
  node_become_scope(m, node, chosen);
  s->changed = true;
}

static bool same_values(const Module *m, Values a, Values b) {
  for (uint32_t i = 0; i < a.count; i++) {
    if (!SAME(value_resolve(m, a.at[i]), value_resolve(m, b.at[i]))) return false;
  }
  return true;
}

static void simplify_conditional_exit(Simplifier *s, Node *exit) {
  Module *m = s->m;
  Value operand = negated_operand(m, exit->args[0]);
  if (operand.id) {
    branch_invert(m, exit, operand);
    s->changed = true;
  }
  bool truth = false;
  bool is_known = known_condition(m, exit->args[0], &truth);
  const Node *next = code_after(m, exit);
  if (is_known ? truth == jump_is_negated(exit)
               : node_goes_to(next, exit->target) &&
                     same_values(m, jump_values(exit), node_args(next))) {
    node_remove(m, exit);
    s->changed = true;
    return;
  }
  edges_add(&s->edges, exit);
  // A continuing region keeps its repeat; never_repeats() sees to it.
  if (!is_known || node_parent(m, exit)->kind == REGION_CONTINUING) return;
  while (exit->next.id) node_remove(m, node_at(m, exit->next));
  make_unconditional(m, exit);
  s->changed = true;
}

// ---- On the way out ----

static void bind_only_jump(Simplifier *s, Region *region) {
  if (jumps_to(s, region->self) != 1 || !region->input_count) return;
  Node *jump = edge_into(&s->edges, region->self)->node;
  region_bind_inputs(s->m, region, jump_values(jump));
  node_truncate_args(s->m, jump, jump->kind == NODE_JUMP_IF);
  s->changed = true;
}

static bool never_repeats(const Simplifier *s, const Node *loop) {
  const Node *test = loop_repeat_test(s->m, loop);
  bool truth = false;
  return !jumps_to(s, second_region(s->m, loop)->self) ||
         (test && known_condition(s->m, test->args[0], &truth) && truth != jump_is_negated(test));
}

static void make_loop_a_scope(Simplifier *s, Node *loop) {
  Module *m = s->m;
  Region *body = first_region(m, loop);
  Node *test = loop_repeat_test(m, loop);
  if (test) {
    loop_empty_continuing(m, loop);
    node_remove(m, region_terminator(m, body));
    nodes_move(m, test, node_at(m, test->next), body, NULL);
    make_unconditional(m, test);
  }
  region_bind_inputs(m, body, node_args(loop));
  node_become_scope(m, loop, body);
  s->changed = true;
}

// The header can hold ops and one conditional exit, which consumers print as `while`.
static bool is_top_tested(const Module *m, const Node *loop) {
  const Node *node = node_at(m, first_region(m, loop)->first);
  while (node->kind == NODE_OP && !op_may(node, OP_WRITES)) node = node_at(m, node->next);
  return node->kind == NODE_JUMP_IF && code_after(m, node)->kind == NODE_JUMP;
}

static void simplify_loop(Simplifier *s, Node *loop) {
  if (never_repeats(s, loop))
    make_loop_a_scope(s, loop);
  else if (jumps_to(s, second_region(s->m, loop)->self) == 1 && !is_top_tested(s->m, loop))
    s->changed |= loop_sink_test(s->m, loop);
}

// Cases that do what an empty default does need no labels.
static void drop_idle_cases(Simplifier *s, Node *node) {
  Module *m = s->m;
  const Node *idle = NULL;
  FOR_REGIONS (m, arm, node) {
    if (arm->is_default && node_goes_to(lone_terminator(m, arm), node->merge))
      idle = lone_terminator(m, arm);
  }
  if (!idle || node->arg_count > 1) return;
  Region *previous = NULL;
  uint32_t dropped = 0;
  FOR_REGIONS (m, arm, node) {
    Node *yield = lone_terminator(m, arm);
    if (yield == idle || jumps_to(s, arm->self) || !node_goes_to(yield, node->merge) ||
        !values_equal(node_args(yield), node_args(idle))) {
      previous = arm;
      continue;
    }
    node_become(m, yield, NODE_UNREACHABLE, (Inst){0}, NULL);
    node_remove_region(m, node, previous);
    dropped++;
  }
  if (!dropped) return;
  edges_refresh(&s->edges, node->merge);
  s->changed = true;
}

// An arm that only breaks or continues is a conditional exit, and the other arm a scope behind it.
// Leaving an if early would cost more than that saves.
static void make_conditional_exit(Simplifier *s, Node *node) {
  Module *m = s->m;
  Region *arms[] = {first_region(m, node), second_region(m, node)};
  for (int side = 0; side < 2 && !node_literal(node, 0); side++) {
    Node *exit = lone_terminator(m, arms[side]);
    if (!exit || exit->kind != NODE_JUMP || region_owner(m, jump_target(m, exit))->kind == NODE_IF)
      continue;
    nodes_move(m, exit, NULL, node_parent(m, node), node);
    Inst inst = {0, node_args(exit), words_from(node_literals(node), 1)};
    node_become(m, exit, NODE_JUMP_IF, inst, jump_target(m, exit));
    node_insert_arg(m, exit, 0, node->args[0]);
    jump_set_negated(m, exit, side);
    exit->place = node->place;
    node_become_scope(m, node, arms[!side]);
    s->changed = true;
    return;
  }
}

// Where just one arm goes on, its code can stand behind the if, which saves a block.
static void unnest_only_arm(Simplifier *s, Node *node) {
  Module *m = s->m;
  FOR_REGIONS (m, arm, node) {
    Node *end = region_terminator(m, arm);
    if (!node_goes_to(end, node->merge) || lone_terminator(m, arm)) continue;
    nodes_move(m, node_at(m, arm->first), end, node_parent(m, node), node_at(m, node->next));
    s->changed = true;
  }
}

static bool is_plain_scope(const Simplifier *s, const Node *node) {
  uint32_t yields = node_goes_to(region_terminator(s->m, first_region(s->m, node)), node->merge);
  bool must_repeat = node_parent(s->m, node)->kind == REGION_CONTINUING;
  return node->kind == NODE_SCOPE && jumps_to(s, node->merge) == yields && (yields || !must_repeat);
}

static uint32_t simplify_region(Simplifier *s, Region *region, uint32_t depth);

// Returns the height of the node's regions.
static uint32_t simplify_inside(Simplifier *s, Node *node, uint32_t depth) {
  Module *m = s->m;
  if (node->kind == NODE_IF) choose_arm(s, node);
  if (node->kind == NODE_SWITCH) choose_case(s, node);
  uint32_t height = 0;
  FOR_REGIONS (m, inner, node) {
    if (inner->kind == REGION_CONTINUING && !jumps_to(s, inner->self)) {
      region_keep_inputs(m, inner, NULL);
      region_cut(m, inner, node_at(m, inner->first));
    }
    if (inner->kind == REGION_CONTINUING) bind_only_jump(s, inner);
    uint32_t within = simplify_region(s, inner, depth + 1);
    height = MAX(height, within);
  }
  return height;
}

// Returns the node to go on with: the first behind this one that the walk has not seen.
static Node *simplify_around(Simplifier *s, Node *node, bool has_room) {
  Module *m = s->m;
  if (node->kind == NODE_LOOP) simplify_loop(s, node);
  if (node->kind == NODE_SWITCH) drop_idle_cases(s, node);
  if (node->kind == NODE_IF) make_conditional_exit(s, node);
  bind_only_jump(s, node_merge(m, node));
  uint32_t jumps = jumps_to(s, node->merge);
  if (!jumps) {
    region_keep_inputs(m, node_merge(m, node), NULL);
    s->changed |= region_cut(m, node_parent(m, node), node_at(m, node->next));
  }
  Node *behind = node_at(m, node->next);
  if (node->kind == NODE_IF && jumps == 1) {
    unnest_only_arm(s, node);
  } else if (is_plain_scope(s, node)) {
    scope_dissolve(m, node);
    s->changed = true;
    return jumps ? behind : NULL;
  } else if (has_room && (node->kind == NODE_IF || node->kind == NODE_SCOPE)) {
    s->changed |= nest_early_exits(m, node, jumps);
  }
  return behind;
}

static bool has_replaced_arg(const Module *m, const Node *node) {
  for (uint32_t i = 0; i < node->arg_count; i++) {
    if (value_at(m, node->args[i])->replacement.id) return true;
  }
  return false;
}

static uint32_t simplify_region(Simplifier *s, Region *region, uint32_t depth) {
  Module *m = s->m;
  uint32_t height = 0;
  for (Node *node = node_at(m, region->first); node;) {
    if (m->has_replacements && has_replaced_arg(m, node)) {
      node_resolve(m, node);
      if (node->kind == NODE_OP) fold_op(m, node);
    }
    if (node->kind == NODE_JUMP) edges_add(&s->edges, node);
    if (node->kind == NODE_JUMP_IF) simplify_conditional_exit(s, node);
    if (!node_is_control(node)) {
      node = node_at(m, node->next);
      continue;
    }
    uint32_t within = simplify_inside(s, node, depth) + 1;
    height = MAX(height, within);
    node = simplify_around(s, node, depth + within < MAX_NESTING / 8);
  }
  return height;
}

bool pass_simplify_control(PassManager *pm, Node *function) {
  Module *m = pm->m;
  Simplifier s = {.m = m};
  edges_begin(&s.edges, m);
  simplify_region(&s, first_region(m, function), 0);
  edges_end(&s.edges);
  return s.changed;
}
