// single-exit: brings a function into the form where every region yields or aborts.
//
// An early exit stores its values and the number of its target in variables, and then ends its
// region in the ordinary way. The nodes that it would have skipped are put under a guard: an if
// that runs them only while that number is 0. Each run of such nodes gets its own guard, and the
// guards stand side by side, so nesting does not grow with the number of exits. Loops stop when the
// number is set, and the exit's target resets it. At the end the variables are promoted, and the
// function is brought into the closed form.
#include "ir/passes/manager.h"
#include "ir/passes/promote/promote.h"
#include "ir/passes/single_exit/funnel.h"
#include "ir/transform/flow.h"
#include "ir/transform/reshape.h"

enum { LEAVES_NOTHING = INT32_MAX };

// Where the end of a region goes by itself; null for a function.
static Region *natural_target(const Module *m, const Region *region) {
  const Node *owner = region_owner(m, region);
  if (region->kind == REGION_FUNCTION) return NULL;
  if (region->kind == REGION_BODY) return second_region(m, owner);
  return region->kind == REGION_CONTINUING ? first_region(m, owner) : node_merge(m, owner);
}

// The region that a node exits to early, or null.
static Region *early_target(const Funnel *f, const Node *node) {
  const Module *m = f->m;
  const Region *region = node_parent(m, node);
  if (node->kind == NODE_RETURN)
    return region->kind == REGION_FUNCTION ? NULL : first_region(m, f->function);
  if (!node_is_jump(node)) return NULL;
  Region *target = jump_target(m, node);
  return node->kind == NODE_JUMP && target == natural_target(m, region) ? NULL : target;
}

static void give_number(Funnel *f, const Region *target) {
  if (!idmap_get(f->number_of, target->self.id))
    idmap_set(f->number_of, target->self.id, f->number_of->keys.count + 1);
}

// How far out an exit goes: twice the depth of the node that it leaves, or one more if it stays
// within that loop.
static uint32_t exit_level(const Funnel *f, const Region *target) {
  return 2 * idmap_get(f->depth_of, target->owner.id) + (target->kind == REGION_CONTINUING);
}

// Numbers the targets of early exits. A loop with any exit beside its test gets a number too, and
// its test is then an early exit like the others. Returns the least exit_level() within.
static uint32_t number_targets(Funnel *f, const Region *region, uint32_t depth) {
  Module *m = f->m;
  uint32_t outermost = LEAVES_NOTHING;
  FOR_NODES (m, node, region) {
    const Region *target = node == region_repeat_test(m, region) ? NULL : early_target(f, node);
    if (target) give_number(f, target);
    uint32_t left = target ? exit_level(f, target) : LEAVES_NOTHING;
    if (node_is_control(node)) idmap_set(f->depth_of, node->self.id, depth + 1);
    FOR_REGIONS (m, inner, node) {
      uint32_t within = number_targets(f, inner, depth + 1);
      left = MIN(left, within);
    }
    if (node->kind == NODE_LOOP && left <= 2 * (depth + 1)) {
      give_number(f, node_merge(m, node));
      give_number(f, first_region(m, node));
    }
    outermost = MIN(outermost, left);
  }
  return outermost;
}

static uint32_t number_of(const Funnel *f, const Region *target) {
  return idmap_get(f->number_of, target->self.id);
}

static void store_values(Funnel *f, Builder *b, const Node *end) {
  if (end->kind != NODE_RETURN)
    store_inputs(f, b, jump_target(f->m, end), jump_values(end));
  else if (end->arg_count)
    build_store(b, f->returned, end->args[0]);
}

static void store_exit(Funnel *f, Builder *b, const Node *exit, const Region *target) {
  store_values(f, b, exit);
  build_store(b, f->pending, const_u32(f->m, number_of(f, target)));
}

static void replace_conditional_exit(Funnel *f, Node *exit) {
  Module *m = f->m;
  Builder b = builder_before(m, exit);
  Node *node = build_if(&b, exit->args[0]);
  FOR_REGIONS (m, arm, node) {
    Builder inside = builder_in(&b, arm);
    if (SAME(arm->self, node->regions) == !jump_is_negated(exit))
      store_exit(f, &inside, exit, jump_target(m, exit));
    build_jump(&inside, node_merge(m, node), NO_VALUES);
  }
  node_remove(m, exit);
}

// Control arrives at a target: the exit to it, if that is the pending one, is over.
static void arrive(Funnel *f, Builder *b, const Region *target, bool others_may_pass) {
  Value pending = const_u32(f->m, 0);
  if (others_may_pass) {
    Value before = build_load(b, f->pending);
    pending =
        build_op(b, SpvOpSelect, type_of(f->m, before),
                 VALUES(build_equals(b, before, number_of(f, target)), pending, before), NO_WORDS);
  }
  build_store(b, f->pending, pending);
}

// Puts the nodes from `first` up to `end` under a guard.
static void guard_nodes(Funnel *f, Node *first, Node *end) {
  Module *m = f->m;
  if (skip_debug(m, first) == skip_debug(m, end)) return;
  Builder b = builder_before(m, first);
  Node *guard = build_guard(&b, build_equals(&b, build_load(&b, f->pending), 0));
  b = builder_in(&b, first_region(m, guard));
  build_store(&b, f->pending, const_u32(m, 0)); // as is known here; it spares phis
  nodes_move(m, first, end, b.region, NULL);
  if (!node_is_terminator(region_terminator(m, b.region)))
    build_jump(&b, node_merge(m, guard), NO_VALUES);
}

static void end_naturally(Funnel *f, Region *region) {
  Module *m = f->m;
  Builder b = builder_at_end(m, region);
  const Region *target = natural_target(m, region);
  if (!target)
    build_return(&b, f->returned.id ? build_load(&b, f->returned) : NO_VALUE);
  else if (number_of(f, target))
    build_jump(&b, target, NO_VALUES);
  else
    build_undefined_jump(&b, target);
}

// `unguarded` is the first node that needs a guard, or null if no exit can be pending at the
// terminator.
static void finish_region(Funnel *f, Region *region, Node *unguarded) {
  Module *m = f->m;
  Node *end = region_terminator(m, region);
  const Region *early = early_target(f, end);
  const Region *natural = natural_target(m, region);
  bool passes_values = end->kind == NODE_JUMP || end->kind == NODE_RETURN;
  if (!early && passes_values && !number_of(f, natural ? natural : region)) {
    if (unguarded) guard_nodes(f, unguarded, end);
    return;
  }
  if (!passes_values && !unguarded) return;
  Node *before = unguarded ? node_at(m, unguarded->prev) : NULL;
  if (end->kind != NODE_ABORT) {
    Builder b = builder_before(m, end);
    if (early) store_exit(f, &b, end, early);
    if (!early && passes_values) store_values(f, &b, end);
    node_remove(m, end);
  }
  if (unguarded) guard_nodes(f, node_at(m, before ? before->next : region->first), NULL);
  end_naturally(f, region);
}

static uint32_t funnel_region(Funnel *f, Region *region, uint32_t depth, bool starts_guarded);

static void store_nothing_pending(Funnel *f, const Region *region) {
  Builder b = builder_before(f->m, node_at(f->m, region->first));
  build_store(&b, f->pending, const_u32(f->m, 0));
}

static uint32_t funnel_loop(Funnel *f, Node *loop, uint32_t depth) {
  Module *m = f->m;
  Region *body = first_region(m, loop);
  Region *continuing = second_region(m, loop);
  uint32_t left = funnel_region(f, body, depth, false);
  bool may_stop = left <= 2 * depth;
  uint32_t left_later = funnel_region(f, continuing, depth, may_stop);
  if (number_of(f, continuing)) {
    Builder b = builder_before(m, node_at(m, continuing->first));
    load_inputs(f, &b, continuing);
    arrive(f, &b, continuing, may_stop);
  }
  if (number_of(f, continuing) || number_of(f, node_merge(m, loop))) store_nothing_pending(f, body);
  if (number_of(f, body)) {
    // Through variables, the last iteration leaves the inputs as they were rather than undefined.
    Builder b = builder_before(m, loop);
    store_inputs(f, &b, body, node_args(loop));
    node_truncate_args(m, loop, 0);
    b = builder_before(m, node_at(m, body->first));
    load_inputs(f, &b, body);
    b = builder_before(m, region_terminator(m, continuing));
    build_jump_if(&b, build_equals(&b, build_load(&b, f->pending), 0), true, node_merge(m, loop),
                  NO_VALUES);
  }
  return MIN(left, left_later);
}

// Returns the least level of the exits that can be pending behind the node.
static uint32_t funnel_control(Funnel *f, Node *node, uint32_t depth) {
  Module *m = f->m;
  uint32_t left = LEAVES_NOTHING;
  if (node->kind == NODE_LOOP) {
    left = funnel_loop(f, node, depth);
  } else {
    FOR_REGIONS (m, inner, node) {
      uint32_t within = funnel_region(f, inner, depth, false);
      left = MIN(left, within);
    }
  }
  Region *merge = node_merge(m, node);
  if (number_of(f, merge)) {
    Builder b = builder_after(m, node);
    load_inputs(f, &b, merge);
    arrive(f, &b, merge, left < 2 * depth);
  }
  return left < 2 * depth ? left : LEAVES_NOTHING;
}

static uint32_t funnel_region(Funnel *f, Region *region, uint32_t depth, bool starts_guarded) {
  Module *m = f->m;
  uint32_t outermost = LEAVES_NOTHING;
  // The code to guard starts after this node, or at the region's start.
  const Node *fence = NULL;
  bool is_guarded = starts_guarded;
  for (Node *node = node_at(m, region->first), *next; node; node = next) {
    next = node_at(m, node->next);
    const Region *target = early_target(f, node);
    if (target && !number_of(f, target)) continue; // a repeat test that can stay
    uint32_t left = target ? exit_level(f, target) : LEAVES_NOTHING;
    if (node_is_control(node)) left = funnel_control(f, node, depth + 1);
    outermost = MIN(outermost, left);
    if (!next || left == LEAVES_NOTHING) continue;
    if (target) replace_conditional_exit(f, node);
    if (is_guarded) guard_nodes(f, node_at(m, fence ? fence->next : region->first), next);
    fence = node_at(m, next->prev);
    is_guarded = true;
  }
  finish_region(f, region, is_guarded ? node_at(m, fence ? fence->next : region->first) : NULL);
  return outermost;
}

static void funnel_function(Funnel *f) {
  Module *m = f->m;
  Region *body = first_region(m, f->function);
  remove_all_fallthrough(f);
  function_check_depth(m, f->function);
  number_targets(f, body, 0);
  if (!f->number_of->keys.count) return;
  Value result = type_of(m, f->function->result);
  if (number_of(f, body) && opcode_of(m, result) != SpvOpTypeVoid)
    f->returned = add_variable(f, result);
  f->pending = add_variable(f, type_int(m, 32, false));
  node_add_arg(m, def_of(m, f->pending), const_u32(m, 0));
  funnel_region(f, body, 0, false);
  function_check_depth(m, f->function);
}

bool pass_single_exit(PassManager *pm, Node *function) {
  Module *m = pm->m;
  if (!function_hoist_variables(m, function)) return false;
  Funnel f = {m, function, .variable_of = idmap_take(m), .number_of = idmap_take(m),
              .depth_of = idmap_take(m)};
  funnel_function(&f);
  function_resolve(m, function);
  function_prune(m, function);
  bool changed = promote_variables(m, function, VALUES_OF(f.variables), false);
  function_resolve(m, function);
  VEC_FREE(f.variables);
  idmap_return(f.depth_of);
  idmap_return(f.number_of);
  idmap_return(f.variable_of);
  return function_repair(m, function, SPVT_FORM_SINGLE_EXIT) || changed;
}
