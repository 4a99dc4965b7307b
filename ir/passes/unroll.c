// unroll: fully unrolls a loop with a constant trip count, where its LoopControl asks for that or
// the code gets smaller by it.
//
// The trip count is found by evaluating the ops directly in the loop on constants, iteration by
// iteration, until a conditional break is taken. The loop then becomes a scope, so that its other
// breaks need no change.
#include "ir/analysis/loops.h"
#include "ir/core/attrs.h"
#include "ir/core/constants.h"
#include "ir/passes/fold/fold.h"
#include "ir/passes/manager.h"
#include "ir/transform/clone.h"
#include "ir/transform/debug_info.h"
#include "ir/transform/flow.h"

enum {
  MAX_ASKED_NODES = 1 << 15, // of one unrolled loop
  MAX_ASKED_IN_MODULE = 1 << 20,
  MAX_UNASKED_NODES = 256,
  MAX_UNASKED_TRIPS = 16,
  LOOP_OVERHEAD = 7, // instructions for a loop's labels and branches
  MAX_ROUNDS = 4,    // each unrolls the innermost loops that are left
};

typedef struct {
  Node *loop;
  const Node *exit; // the conditional break that ends the last iteration
  uint32_t trips;   // that one included
} Plan;

typedef struct {
  PassManager *pm;
  Module *m;
  IdMap *known; // value -> its constant in the current iteration
  IdMap *to_close;
  VEC(Plan) plans;
} Unroller;

// ---- Counting trips ----

typedef struct {
  const Node *exit;
  uint32_t folded; // nodes that need no copy
  bool has_test;   // some break was known not to be taken
} Trip;

static void run_region(Unroller *u, const Node *loop, const Region *region, Trip *trip) {
  FOR_NODES (u->m, node, region) {
    bool truth = false;
    if (op_is_debug(node)) continue;
    if (trip->exit) {
      trip->folded++;
    } else if (node->kind == NODE_OP) {
      trip->folded += fold_known(u->m, u->known, node);
    } else if (node->kind == NODE_JUMP_IF && SAME(node->target, loop->merge) &&
               const_get_bool(u->m, known_constant(u->m, u->known, node->args[0]), &truth)) {
      trip->folded++;
      trip->has_test = true;
      if (truth != jump_is_negated(node)) trip->exit = node;
    }
  }
}

// Starts an iteration with what is known of `values`.
static void enter_trip(Unroller *u, const Region *body, Values values) {
  ValueVec inputs = {0};
  FOR_EACH (const Value, value, values) PUSH(u->m, inputs, known_constant(u->m, u->known, *value));
  idmap_clear(u->known);
  for (uint32_t i = 0; i < inputs.count; i++)
    idmap_set(u->known, body->inputs[i].id, inputs.at[i].id);
  VEC_FREE(inputs);
}

// Whether a continue can lead past an exit in the body.
static bool can_be_skipped(const Module *m, const Node *loop, const Node *exit) {
  const Region *body = first_region(m, loop);
  if (!SAME(exit->parent, body->self)) return false;
  for (const Node *node = node_at(m, body->first); node != exit; node = tree_next(m, node, body)) {
    if (node_is_jump(node) && SAME(node->target, body->next)) return true;
  }
  return false;
}

// Drivers inline every call, so each copy of one is larger than it looks.
static bool has_calls(const Module *m, const Node *loop) {
  FOR_REGIONS (m, region, loop) {
    FOR_TREE (m, node, region) {
      if (node->opcode == SpvOpFunctionCall) return true;
    }
  }
  return false;
}

// Returns a plan with no trips if the loop is to stay.
static Plan plan_loop(Unroller *u, Node *loop, uint32_t size) {
  Module *m = u->m;
  const Region *body = first_region(m, loop);
  const Region *continuing = second_region(m, loop);
  bool is_asked = (node_literal(loop, 0) & SpvLoopControlUnrollMask) && u->pm->goal != GOAL_SIZE;
  if ((node_literal(loop, 0) & SpvLoopControlDontUnrollMask) ||
      (!is_asked && (size > MAX_UNASKED_NODES || has_calls(m, loop))))
    return (Plan){0};
  uint32_t max_trips =
      is_asked ? MIN((uint32_t)MAX_ASKED_NODES, MAX_ASKED_IN_MODULE - u->pm->unrolled_nodes) / size
               : MAX_UNASKED_TRIPS;
  uint32_t left = 0;
  idmap_clear(u->known);
  enter_trip(u, body, node_args(loop));
  for (uint32_t trips = 1; trips <= max_trips; trips++) {
    Trip trip = {0};
    run_region(u, loop, body, &trip);
    run_region(u, loop, continuing, &trip);
    left += size - trip.folded - (trip.exit ? 0 : 2); // nor do the two terminators
    if (is_asked) u->pm->unrolled_nodes += size;
    if (!trip.has_test || (!is_asked && left > size + body->input_count + LOOP_OVERHEAD)) break;
    if (trip.exit) return (Plan){loop, trip.exit, can_be_skipped(m, loop, trip.exit) ? 0 : trips};
    enter_trip(u, body, node_args(region_terminator(m, continuing)));
  }
  return (Plan){0};
}

static bool close_all(Unroller *u, Values values) {
  FOR_EACH (const Value, value, values) {
    if (!value_can_be_handed_on(u->m, *value)) return false;
    idmap_set(u->to_close, value->id, true);
  }
  return true;
}

// What is used behind the loop will have several definitions, so it must leave through results.
static bool close_loop(Unroller *u, const Node *loop) {
  Module *m = u->m;
  FOR_REGIONS (m, region, loop) {
    if (!close_all(u, region_inputs(region))) return false;
    FOR_TREE (m, node, region) {
      if (node->result.id && !close_all(u, VALUES(node->result))) return false;
      if (node_is_control(node) && !close_all(u, region_inputs(node_merge(m, node)))) return false;
      FOR_REGIONS (m, inner, node) {
        if (!close_all(u, region_inputs(inner))) return false;
      }
    }
  }
  return true;
}

// A loop waits for the next round if one within it is unrolled.
static void plan_loops(Unroller *u, const Loops *loops) {
  uint32_t planned_up_to = 0;
  for (uint32_t i = 0; i < loops->all.count; i++) {
    const Loop *loop = &loops->all.at[i];
    if (planned_up_to > loop->first_inner) continue;
    Plan plan = plan_loop(u, loop->node, loop->size);
    if (!plan.trips || !close_loop(u, loop->node)) continue;
    PUSH(u->m, u->plans, plan);
    planned_up_to = i + 1;
  }
}

// ---- Copying ----

// What stands for an input in one iteration: its value, or a copy of that to carry NonUniform.
static Value stand_in(Builder *b, Value input, Value value) {
  if (value_can_stand_for(b->m, value, input)) return value;
  Value copy = build_op(b, SpvOpCopyObject, type_of(b->m, input), VALUES(value), NO_WORDS);
  value_copy_annotations(b->m, copy, input);
  return copy;
}

static void map_inputs(Cloner *cloner, Builder *b, const Region *region, Values values) {
  Module *m = b->m;
  ValueVec copies = {0};
  FOR_EACH (const Value, value, values) PUSH(m, copies, cloned_value(m, cloner, *value));
  for (uint32_t i = 0; i < copies.count; i++)
    idmap_set(cloner->values, region->inputs[i].id,
              stand_in(b, region->inputs[i], copies.at[i]).id);
  VEC_FREE(copies);
}

// Copies a region up to its terminator, or in the last iteration to the exit. Returns whether it
// met the exit.
static bool copy_region(Cloner *cloner, Builder *b, const Region *region, const Node *exit) {
  Module *m = b->m;
  FOR_NODES (m, node, region) {
    if (!node->next.id) break;
    Node *copy = clone_node(cloner, b, node);
    if (copy->kind == NODE_OP && fold_op(m, copy))
      idmap_set(cloner->values, node->result.id, value_resolve(m, copy->result).id);
    if (node != exit) continue;
    build_jump(b, jump_target(m, copy), jump_values(copy));
    node_remove(m, copy);
    return true;
  }
  return false;
}

// The body goes into a scope whose breaks are the continues.
static bool copy_body(Cloner *cloner, Builder *b, const Node *loop, const Node *exit) {
  Module *m = b->m;
  const Region *body = first_region(m, loop);
  const Region *continuing = second_region(m, loop);
  Node *scope = build_scope(b);
  region_add_inputs_like(m, node_merge(m, scope), region_inputs(continuing));
  idmap_set(cloner->regions, continuing->self.id, scope->merge.id);
  Builder inside = builder_in(b, first_region(m, scope));
  bool has_exited = copy_region(cloner, &inside, body, exit);
  if (!has_exited) clone_node(cloner, &inside, region_terminator(m, body));
  map_inputs(cloner, b, continuing, region_inputs(node_merge(m, scope)));
  return has_exited;
}

static void unroll(Module *m, Plan plan) {
  Node *loop = plan.loop;
  const Region *continuing = second_region(m, loop);
  Region *unrolled = region_create(m, REGION_ARM);
  Builder b = {m, unrolled, NULL, loop->place, loop->origin};
  Cloner cloner = cloner_begin(m);
  Values inputs = node_args(loop);
  for (uint32_t trip = 1; trip <= plan.trips; trip++) {
    const Node *exit = trip == plan.trips ? plan.exit : NULL;
    map_inputs(&cloner, &b, first_region(m, loop), inputs);
    if (copy_body(&cloner, &b, loop, exit))
      build_unreachable(&b);
    else
      copy_region(&cloner, &b, continuing, exit);
    inputs = node_args(region_terminator(m, continuing));
  }
  cloner_end(&cloner);
  node_become_scope(m, loop, unrolled);
}

static bool unroll_innermost(Unroller *u, Node *function) {
  Module *m = u->m;
  u->plans.count = 0;
  idmap_clear(u->to_close);
  plan_loops(u, function_loops(m, function));
  if (!u->plans.count || !function_close_values(m, function, u->to_close)) return false;
  FOR_EACH (Plan, plan, u->plans) {
    FOR_REGIONS (m, region, plan->loop)
      debug_limit_copies(m, region, plan->trips, &u->pm->debug_room);
    unroll(m, *plan);
  }
  function_resolve(m, function);
  function_prune(m, function);
  pass_simplify_control(u->pm, function);
  function_resolve(m, function);
  return true;
}

bool pass_unroll(PassManager *pm, Node *function) {
  Module *m = pm->m;
  Unroller u = {pm, m, idmap_take(m), idmap_take(m), {0}};
  int rounds = 0;
  while (rounds < MAX_ROUNDS && unroll_innermost(&u, function)) rounds++;
  VEC_FREE(u.plans);
  idmap_return(u.to_close);
  idmap_return(u.known);
  return rounds > 0;
}
