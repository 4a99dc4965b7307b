// Rewrites the breaks and continues that leave more nodes than SPIR-V allows, such as a break from
// two loops at once.
//
// Such a jump becomes a break from the outermost node that it may legally leave. That node gets a
// selector among its results, which says where control was really going. Conditional exits after
// the node test the selector and jump on. They may go too far in turn, and are then rewritten in
// the same way when the walk reaches them.
#include "ir/analysis/edges.h"
#include "ir/core/builder.h"
#include "ir/core/constants.h"
#include "ir/core/diagnostic.h"
#include "ir/transform/reshape.h"
#include "lift/exits.h"

// The innermost nodes around a place that can be broken out of. Null where there is none.
typedef struct {
  const Node *loop, *breakable;
  uint32_t depth;
} Context;

typedef struct {
  Module *m;
  IdMap *depth; // of each control node
  Edges edges;  // for each merge, the jumps that go to it or must go through it
  bool changed;
} Router;

typedef struct {
  Region *target;
  uint32_t first_input; // where its values are among the merge's inputs
} Destination;

// The ways out of one node.
typedef struct {
  Region *merge;
  VEC(Destination) far;
  IdMap *index_of; // a far target -> its index + 1, which is also its selector
  bool completes;  // some jump is really for the merge; its selector is 0
  Value selector;  // none if there is just one way
} FarExits;

// The merge that a jump must go to first.
static RegionId first_hop(const Router *r, const Node *jump, Context around) {
  const Region *target = jump_target(r->m, jump);
  uint32_t depth = idmap_get(r->depth, target->owner.id);
  if (around.loop && depth <= idmap_get(r->depth, around.loop->self.id))
    return SAME(target->owner, around.loop->self) ? target->self : around.loop->merge;
  if (around.breakable && depth < idmap_get(r->depth, around.breakable->self.id))
    return around.breakable->merge;
  return target->self;
}

static void find_destinations(Router *r, FarExits *exits) {
  Module *m = r->m;
  FOR_EDGES (&r->edges, edge, exits->merge) {
    Region *target = jump_target(m, edge->node);
    exits->completes |= target == exits->merge;
    if (target == exits->merge || idmap_get(exits->index_of, target->self.id)) continue;
    PUSH(m, exits->far, (Destination){target, exits->merge->input_count});
    idmap_set(exits->index_of, target->self.id, exits->far.count);
    region_add_inputs_like(m, exits->merge, region_inputs(target));
  }
}

static bool has_two_ways(const FarExits *exits) {
  return exits->far.count + exits->completes == 2;
}

static void redirect(Module *m, const FarExits *exits, Node *jump) {
  uint32_t index = idmap_get(exits->index_of, jump->target.id);
  uint32_t first = index ? exits->far.at[index - 1].first_input : 0;
  Values values = jump_values(jump);
  ValueVec args = {0};
  if (jump->kind == NODE_JUMP_IF) PUSH(m, args, jump->args[0]);
  for (uint32_t i = 0; i < exits->merge->input_count; i++) {
    Value input = exits->merge->inputs[i];
    if (SAME(input, exits->selector))
      PUSH(m, args, has_two_ways(exits) ? const_bool(m, index == 1) : const_u32(m, index));
    else
      PUSH(m, args,
           i - first < values.count ? values.at[i - first] : const_undef(m, type_of(m, input)));
  }
  node_set_inst(m, jump, (Inst){0, VALUES_OF(args), node_literals(jump)});
  jump_set_target(m, jump, exits->merge);
  VEC_FREE(args);
}

static void dispatch(Module *m, const FarExits *exits, Node *node) {
  Builder b = builder_after(m, node);
  for (uint32_t i = 0; i < exits->far.count; i++) {
    const Destination *far = &exits->far.at[i];
    Values values = values_from(region_inputs(exits->merge), far->first_input);
    values.count = far->target->input_count;
    if (!exits->completes && i + 1 == exits->far.count) {
      build_jump(&b, far->target, values);
      node_remove(m, b.before); // the `unreachable`
      return;
    }
    Value is_chosen = has_two_ways(exits)
                          ? exits->selector
                          : build_op(&b, SpvOpIEqual, type_bool(m),
                                     VALUES(exits->selector, const_u32(m, i + 1)), NO_WORDS);
    build_jump_if(&b, is_chosen, false, far->target, values);
  }
}

static void route_through(Router *r, Node *node) {
  Module *m = r->m;
  FarExits exits = {.merge = node_merge(m, node), .index_of = idmap_take(m)};
  find_destinations(r, &exits);
  if (exits.far.count) {
    if (exits.far.count + exits.completes > 1)
      exits.selector = region_add_input(
          m, exits.merge, has_two_ways(&exits) ? type_bool(m) : type_int(m, 32, false));
    FOR_EDGES (&r->edges, edge, exits.merge) redirect(m, &exits, edge->node);
    dispatch(m, &exits, node);
    r->changed = true;
  }
  VEC_FREE(exits.far);
  idmap_return(exits.index_of);
}

static void visit(Router *r, const Region *region, Context around) {
  Module *m = r->m;
  FOR_NODES (m, node, region) {
    if (node_is_jump(node)) edges_add_into(&r->edges, node, first_hop(r, node, around));
    if (!node_is_control(node)) continue;
    Context within = {node->kind == NODE_LOOP ? node : around.loop,
                      node->kind == NODE_IF ? around.breakable : node, around.depth + 1};
    if (within.depth > MAX_NESTING)
      fail_on(m, node, "control flow would be nested over %d deep, SPIR-V's limit", MAX_NESTING);
    idmap_set(r->depth, node->self.id, within.depth);
    FOR_REGIONS (m, inner, node) visit(r, inner, within);
    if (node->kind == NODE_SCOPE && !jumps_into(&r->edges, node->merge))
      scope_dissolve(m, node);
    else if (node->kind != NODE_IF)
      route_through(r, node);
  }
}

bool function_route_far_exits(Module *m, Node *function) {
  Router r = {m, .depth = idmap_take(m)};
  edges_begin(&r.edges, m);
  visit(&r, first_region(m, function), (Context){0});
  edges_end(&r.edges);
  idmap_return(r.depth);
  return r.changed;
}
