// thread-flags: jump threading. It removes a branch whose outcome is known at each jump that leads
// to it.
//
//     %f = if %c { a; yield true } else { yield false }        if %c { a; b }
//     if %f { b }                                        ->
//
// The branch must directly follow a control node, apart from a few ops on that node's results. At
// each jump to the node's merge, those ops are evaluated with the jump's values, which tells the
// arm that the branch would take. The jump then goes straight to where that arm goes. If no other
// jump chooses the arm, the arm's code moves to the jump too. A branch on the same condition as the
// if before it is handled in the same way.
//
// Afterwards the node's results no longer dominate all their uses, so they are first brought into
// the closed form.
#include "ir/analysis/edges.h"
#include "ir/core/attrs.h"
#include "ir/core/builder.h"
#include "ir/core/constants.h"
#include "ir/passes/fold/fold.h"
#include "ir/passes/manager.h"
#include "ir/transform/debug_info.h"
#include "ir/transform/flow.h"
#include "ir/transform/reshape.h"

enum { MAX_JUMPS = 32, MAX_OPS_BETWEEN = 4, MAX_OP_ARGS = 3, MAX_DEPTH = MAX_NESTING / 8 };

// One jump to the merge, and where it would go on.
typedef struct {
  Node *jump;
  Value between[MAX_OPS_BETWEEN]; // the results of the ops before the branch
  Region *arm;                    // of an if or switch
  bool exits;                     // for a conditional exit
} Path;

typedef struct {
  Module *m;
  Edges edges;     // the jumps that were passed
  IdMap *index_of; // a result -> its index
  IdMap *closed;
  uint32_t first_new_value; // those that closing made are closed too
  bool has_candidates;
  bool applies; // the second walk

  // The candidate at hand. It lives here to keep the walk's frames small.
  Node *node, *branch;
  Node *between[MAX_OPS_BETWEEN];
  uint32_t between_count, path_count;
  Path paths[MAX_JUMPS];
} Threader;

// What a value behind the merge is on one path.
static Value value_on(const Threader *t, const Path *path, Value value) {
  value = value_resolve(t->m, value);
  if (SAME(value_at(t->m, value)->region, t->node->merge))
    return value_resolve(t->m, jump_values(path->jump).at[idmap_get(t->index_of, value.id)]);
  for (uint32_t i = 0; i < t->between_count; i++) {
    if (SAME(t->between[i]->result, value)) return path->between[i];
  }
  return value;
}

// ---- Finding the paths ----

static bool find_branch(Threader *t) {
  Module *m = t->m;
  t->between_count = 0;
  Node *next = code_after(m, t->node);
  for (; next->kind == NODE_OP; next = code_after(m, next)) {
    if (t->between_count == MAX_OPS_BETWEEN || next->arg_count > MAX_OP_ARGS ||
        op_may(next, OP_ANY_EFFECT))
      return false;
    t->between[t->between_count++] = next;
  }
  t->branch = next;
  return next->kind == NODE_IF || next->kind == NODE_JUMP_IF ||
         (next->kind == NODE_SWITCH && next->arg_count == 1);
}

static bool evaluate_between(Threader *t, Path *path) {
  for (uint32_t i = 0; i < t->between_count; i++) {
    const Node *op = t->between[i];
    Value args[MAX_OP_ARGS];
    for (uint32_t a = 0; a < op->arg_count; a++) args[a] = value_on(t, path, op->args[a]);
    path->between[i] = fold_with_args(t->m, op, (Values){args, op->arg_count});
    if (!path->between[i].id) return false;
  }
  return true;
}

static bool known_truth(const Threader *t, const Path *path, Value condition, bool *truth) {
  if (const_get_bool(t->m, condition, truth)) return true;
  if (t->node->kind != NODE_IF || !SAME(value_resolve(t->m, t->node->args[0]), condition) ||
      !jump_is_yield(t->m, path->jump))
    return false;
  *truth = SAME(path->jump->parent, t->node->regions);
  return true;
}

static bool choose_way(Threader *t, Path *path) {
  Module *m = t->m;
  if (!evaluate_between(t, path)) return false;
  Value test = value_on(t, path, t->branch->args[0]);
  if (t->branch->kind == NODE_SWITCH) {
    uint64_t selector = 0;
    if (const_get_int(m, test, &selector)) path->arm = switch_case_for(m, t->branch, selector);
    return path->arm != NULL;
  }
  bool truth = false;
  if (!known_truth(t, path, test, &truth)) return false;
  if (t->branch->kind == NODE_IF)
    path->arm = truth ? first_region(m, t->branch) : second_region(m, t->branch);
  else
    path->exits = truth != jump_is_negated(t->branch);
  return true;
}

// Whether a region of the branch nests no deeper than `room`, and is only left for the branch's
// merge by `end`.
static bool can_move(const Threader *t, const Region *region, const Node *end, uint32_t room) {
  FOR_NODES (t->m, node, region) {
    if (node->kind == NODE_OP || node == end) continue;
    if (node_is_jump(node) ? SAME(node->target, t->branch->merge) : node_is_control(node) && !room)
      return false;
    FOR_REGIONS (t->m, inner, node) {
      if (!can_move(t, inner, end, room - 1)) return false;
    }
  }
  return true;
}

// Whether code at this jump runs with the same invocations as behind the merge. Inside a loop or a
// case they may be fewer.
static bool can_take_code(const Threader *t, const Node *jump, uint32_t depth, const Region *arm) {
  const Module *m = t->m;
  if (jump->kind != NODE_JUMP) return false;
  for (const Node *node = jump; node != t->node; depth++) {
    node = region_owner(m, node_parent(m, node));
    if (node->kind == NODE_LOOP || node->kind == NODE_SWITCH) return false;
  }
  return depth < MAX_DEPTH && can_move(t, arm, region_terminator(m, arm), MAX_DEPTH - 1 - depth);
}

static bool can_follow(const Threader *t, const Path *path, uint32_t depth) {
  const Module *m = t->m;
  if (!path->arm) return true;
  const Node *end = region_terminator(m, path->arm);
  if (end->kind == NODE_JUMP && jump_target(m, end)->kind == REGION_CASE) return false;
  // An abort counts as code: OpEmitMeshTasksEXT must be run by all invocations together.
  if (lone_terminator(m, path->arm) && end->kind != NODE_ABORT)
    return end->kind == NODE_JUMP || path->jump->kind == NODE_JUMP;
  for (uint32_t i = 0; i < t->path_count; i++) {
    if (&t->paths[i] != path && t->paths[i].arm == path->arm) return false;
  }
  return can_take_code(t, path->jump, depth, path->arm);
}

static bool find_paths(Threader *t, uint32_t depth) {
  Module *m = t->m;
  uint32_t jumps = jumps_into(&t->edges, t->node->merge);
  if (jumps < 2 || jumps > MAX_JUMPS || !find_branch(t)) return false;
  t->path_count = 0;
  FOR_EDGES (&t->edges, edge, node_merge(m, t->node)) {
    Path *path = &t->paths[t->path_count++];
    *path = (Path){.jump = edge->node};
    if (!choose_way(t, path)) return false;
  }
  for (uint32_t i = 0; i < t->path_count; i++) {
    if (!can_follow(t, &t->paths[i], depth)) return false;
  }
  return true;
}

// ---- Threading ----

// Makes a path's jump do what `end` does.
static void redirect(Threader *t, const Path *path, const Node *end) {
  Module *m = t->m;
  Node *jump = path->jump;
  bool is_conditional = jump->kind == NODE_JUMP_IF;
  ValueVec args = {0};
  if (is_conditional) PUSH(m, args, jump->args[0]);
  FOR_EACH (const Value, arg, jump_values(end)) PUSH(m, args, value_on(t, path, *arg));
  if (node_is_jump(end)) {
    node_become(m, jump, jump->kind, (Inst){0, VALUES_OF(args), node_literals(jump)},
                jump_target(m, end));
    edges_add(&t->edges, jump);
  } else {
    node_become(m, jump, end->kind, (Inst){end->opcode, VALUES_OF(args), node_literals(end)}, NULL);
    jump->place = end->place;
  }
  VEC_FREE(args);
}

static void follow_arm(Threader *t, const Path *path) {
  Module *m = t->m;
  Node *end = region_terminator(m, path->arm);
  // Several paths may take an arm that has no code, and some only under a condition.
  if (lone_terminator(m, path->arm)) debug_drop_run(m, node_at(m, path->arm->first));
  FOR_TREE (m, node, path->arm) {
    if (node == end) break;
    for (uint32_t i = 0; i < node->arg_count; i++)
      node_set_arg(m, node, i, value_on(t, path, node->args[i]));
    if (node_is_jump(node)) edges_add(&t->edges, node);
  }
  nodes_move(m, node_at(m, path->arm->first), end, node_parent(m, path->jump), path->jump);
  if (!node_goes_to(end, t->branch->merge)) {
    redirect(t, path, end);
    return;
  }
  FOR_EACH (const Value, arg, node_args(end)) node_add_arg(m, path->jump, value_on(t, path, *arg));
}

static void thread(Threader *t) {
  Module *m = t->m;
  for (uint32_t i = 0; i < t->path_count; i++) {
    const Path *path = &t->paths[i];
    if (path->arm)
      follow_arm(t, path);
    else if (path->exits)
      redirect(t, path, t->branch);
  }
  edges_refresh(&t->edges, t->node->merge);
  if (t->branch->kind != NODE_JUMP_IF) {
    Region *merge = node_merge(m, t->node);
    FOR_EACH (const Value, result, region_inputs(node_merge(m, t->branch))) {
      idmap_set(t->index_of, result->id, merge->input_count);
      region_adopt_input(m, merge, *result);
    }
  }
  node_remove(m, t->branch);
}

// In the first walk, notes that values are to be closed; in the second, tells whether they were.
// Code that moves gets a jump's own values in their place, which would lose NonUniform.
static bool close_values(Threader *t, Values values) {
  FOR_EACH (const Value, value, values) {
    if (value_decoration(t->m, *value, SpvDecorationNonUniform, NULL)) return false;
    if (!t->applies && value_can_be_handed_on(t->m, *value)) idmap_set(t->closed, value->id, true);
    if (!idmap_get(t->closed, value->id) && value->id < t->first_new_value) return false;
  }
  return true;
}

static bool close_candidate(Threader *t) {
  bool is_closed = true;
  for (uint32_t i = 0; i < t->between_count; i++)
    is_closed &= close_values(t, VALUES(t->between[i]->result));
  return is_closed;
}

static void try_node(Threader *t, Node *node, uint32_t depth) {
  Module *m = t->m;
  Values results = region_inputs(node_merge(m, node));
  for (uint32_t i = 1; i < results.count; i++) idmap_set(t->index_of, results.at[i].id, i);
  t->node = node;
  if (!find_paths(t, depth) || !close_values(t, results)) return;
  do {
    if (!close_candidate(t)) return;
    bool can_go_on =
        t->branch->kind == NODE_JUMP_IF || close_values(t, region_inputs(node_merge(m, t->branch)));
    t->has_candidates = true;
    if (!t->applies) return;
    thread(t);
    if (!can_go_on) return;
  } while (find_paths(t, depth));
}

// A repeat test that is all there is of the continuing region can be threaded at the body's end.
static bool raise_repeat_test(Threader *t, Node *loop) {
  Module *m = t->m;
  Region *continuing = second_region(m, loop);
  Node *test = loop_repeat_test(m, loop);
  Node *end = region_terminator(m, first_region(m, loop));
  const Node *before = code_before(m, end);
  if (!test || code_before(m, test) || continuing->input_count || !before ||
      !node_is_control(before) || !node_goes_to(end, continuing->self) ||
      jumps_into(&t->edges, continuing->self) > 1)
    return false;
  nodes_move(m, test, node_at(m, test->next), first_region(m, loop), end);
  return true;
}

static void visit(Threader *t, const Region *region, uint32_t depth) {
  Module *m = t->m;
  FOR_NODES (m, node, region) {
    if (node_is_jump(node)) edges_add(&t->edges, node);
    if (!node_is_control(node)) continue;
    FOR_REGIONS (m, inner, node) {
      visit(t, inner, depth + 1);
      if (inner->kind != REGION_BODY || t->applies || !raise_repeat_test(t, node)) continue;
      Node *test = node_at(m, region_terminator(m, inner)->prev);
      bool had_candidates = t->has_candidates;
      t->has_candidates = false;
      try_node(t, code_before(m, test), depth + 1);
      if (t->has_candidates)
        edges_add(&t->edges, test);
      else
        loop_sink_test(m, node);
      t->has_candidates |= had_candidates;
    }
    try_node(t, node, depth);
  }
}

bool pass_thread_flags(PassManager *pm, Node *function) {
  Module *m = pm->m;
  Threader t = {m, .index_of = idmap_take(m), .closed = idmap_take(m),
                .first_new_value = UINT32_MAX};
  edges_begin(&t.edges, m);
  visit(&t, first_region(m, function), 0);
  t.first_new_value = m->values.count;
  if (t.has_candidates && function_close_values(m, function, t.closed)) {
    edges_clear(&t.edges);
    t.applies = true;
    visit(&t, first_region(m, function), 0);
    function_prune(m, function);
  }
  edges_end(&t.edges);
  idmap_return(t.closed);
  idmap_return(t.index_of);
  return t.has_candidates;
}
