// The first step of function_rewrite_exits(). An if that is left early gets a scope around it,
// since SPIR-V cannot break from an if. The code of a continuing region that has exits other than
// the repeat test moves to the end of the loop's body. far_exits.c has the second step.
#include "lift/exits.h"

#include "ir/core/builder.h"
#include "ir/transform/flow.h"
#include "ir/transform/reshape.h"

typedef struct {
  Module *m;
  IdMap *depth;         // of the node that owns a jump's target
  IdMap *is_left_early; // an if's merge
  bool changed;
} ExitRewriter;

enum { LEAVES_FUNCTION = 0, LEAVES_NOTHING = INT32_MAX };

// The scope takes over the merge with all its jumps, and only the yields get a new one.
static void wrap_in_scope(Module *m, Node *node) {
  Builder b = builder_before(m, node);
  Region *outer = node_merge(m, node);
  b = builder_in(&b, node_wrap_in_scope(m, node));
  Region *inner = node_merge(m, node);
  FOR_REGIONS (m, arm, node) {
    Node *end = region_terminator(m, arm);
    if (node_goes_to(end, outer->self)) jump_set_target(m, end, inner);
  }
  region_add_inputs_like(m, inner, region_inputs(outer));
  build_jump(&b, outer, region_inputs(inner));
}

static uint32_t visit_region(ExitRewriter *l, Region *region, uint32_t depth);

static uint32_t visit_control(ExitRewriter *l, Node *node, uint32_t depth) {
  Module *m = l->m;
  idmap_set(l->depth, node->self.id, depth);
  uint32_t outermost = LEAVES_NOTHING;
  FOR_REGIONS (m, region, node) {
    uint32_t left = visit_region(l, region, depth);
    outermost = MIN(outermost, left);
    if (region->kind != REGION_CONTINUING || left > depth) continue;
    loop_empty_continuing(m, node);
    l->changed = true;
  }
  return outermost;
}

// Returns the depth of the outermost node that is left from within, but for repeat and its test.
static uint32_t visit_region(ExitRewriter *l, Region *region, uint32_t depth) {
  Module *m = l->m;
  const Node *test = region_repeat_test(m, region);
  uint32_t outermost = LEAVES_NOTHING;
  for (Node *node = node_at(m, region->first), *next; node; node = next) {
    next = node_at(m, node->next);
    if (node->kind == NODE_OP || node == test) continue;
    uint32_t left = LEAVES_FUNCTION;
    if (node_is_jump(node)) {
      const Region *target = jump_target(m, node);
      left = target->kind == REGION_BODY ? LEAVES_NOTHING : idmap_get(l->depth, target->owner.id);
      if (!jump_is_yield(m, node)) idmap_set(l->is_left_early, target->self.id, true);
    } else if (node_is_control(node)) {
      left = visit_control(l, node, depth + 1);
    }
    outermost = MIN(outermost, left);
    if (node->kind != NODE_IF || !idmap_get(l->is_left_early, node->merge.id)) continue;
    wrap_in_scope(m, node);
    l->changed = true;
  }
  return outermost;
}

static bool rewrite_near_exits(Module *m, Node *function) {
  ExitRewriter l = {m, idmap_take(m), idmap_take(m), false};
  visit_region(&l, first_region(m, function), 0);
  idmap_return(l.is_left_early);
  idmap_return(l.depth);
  function_resolve(m, function);
  return l.changed;
}

// ---- The usual case ----

// Where jumps may go from some place.
typedef struct {
  RegionId breakable, loop, continuing;
  bool must_stay; // within a continuing region
} Exits;

static bool is_legal_jump(const Module *m, const Node *jump, const Region *region, Exits exits) {
  if (SAME(jump->target, exits.breakable) || SAME(jump->target, exits.loop) ||
      SAME(jump->target, exits.continuing))
    return true;
  if (!SAME(jump_target(m, jump)->owner, region->owner)) return false;
  return jump->kind == NODE_JUMP || region_repeat_test(m, region) == jump;
}

static Exits exits_within(const Module *m, const Node *node, const Region *region, Exits exits) {
  if (region->kind == REGION_CONTINUING) return (Exits){.must_stay = true};
  if (node->kind != NODE_IF) exits.breakable = node->merge;
  if (node->kind == NODE_LOOP) {
    exits.loop = node->merge;
    exits.continuing = second_region(m, node)->self;
  }
  return exits;
}

// True if the region needs no rewriting and has no unreachable code; false may be too cautious.
static bool is_legal(const Module *m, const Region *region, Exits exits, IdMap *is_reached) {
  FOR_NODES (m, node, region) {
    if (node->kind == NODE_OP) continue;
    if (node_is_jump(node)) {
      if (!is_legal_jump(m, node, region, exits)) return false;
      idmap_set(is_reached, node->target.id, true);
    } else if (node_is_control(node)) {
      FOR_REGIONS (m, inner, node) {
        if (inner->kind == REGION_CONTINUING && !idmap_get(is_reached, inner->self.id))
          return false;
        if (!is_legal(m, inner, exits_within(m, node, inner, exits), is_reached)) return false;
      }
      if (!idmap_get(is_reached, node->merge.id) &&
          (node->kind == NODE_SCOPE || node_at(m, node->next)->kind != NODE_UNREACHABLE ||
           node_merge(m, node)->input_count))
        return false;
    } else if (exits.must_stay) {
      return false;
    }
  }
  return true;
}

void function_rewrite_exits(Module *m, Node *function) {
  if (!function_hoist_variables(m, function)) return;
  IdMap *is_reached = idmap_take(m);
  bool needs_nothing = is_legal(m, first_region(m, function), (Exits){0}, is_reached);
  idmap_return(is_reached);
  if (needs_nothing) return;

  // A new scope can end in `unreachable`, for which a continuing region around it must move.
  do function_prune(m, function);
  while (rewrite_near_exits(m, function));
  if (function_route_far_exits(m, function)) function_repair(m, function, SPVT_FORM_OPEN);
}
