// The reducer's steps on control flow. They empty regions, and remove the nodes around regions.
#include "ir/analysis/edges.h"
#include "ir/analysis/positions.h"
#include "ir/passes/reduce/cuts.h"
#include "ir/transform/reshape.h"

NodeVec function_nodes(Module *m, const Node *function) {
  const Region *body = first_region(m, function);
  NodeVec nodes = {0};
  FOR_TREE (m, node, body) PUSH(m, nodes, node);
  return nodes;
}

// ---- Ends ----

bool is_plain_end(const Module *m, const Node *terminator) {
  const Region *region = node_parent(m, terminator);
  if (region->kind == REGION_FUNCTION) return terminator->kind == NODE_RETURN;
  if (terminator->kind != NODE_JUMP) return false;
  const Region *target = jump_target(m, terminator);
  return SAME(target->owner, region->owner) && target->kind != REGION_CASE;
}

// Sends a jump or any terminator behind a control node, with stand-ins for the results.
static void send_behind(Cutter *c, Node *jump, const Node *control) {
  Module *m = c->m;
  const Region *merge = node_merge(m, control);
  if (jump->kind == NODE_JUMP_IF) {
    node_truncate_args(m, jump, 1);
    jump_set_target(m, jump, merge);
  } else {
    node_become(m, jump, NODE_JUMP, (Inst){0}, merge);
  }
  FOR_EACH (const Value, result, region_inputs(merge))
    node_add_arg(m, jump, stand_in(c, type_of(m, *result)));
}

// A loop's body ends with a break, lest the loop never end.
static void end_plainly(Cutter *c, const Region *region) {
  Module *m = c->m;
  const Node *owner = region_owner(m, region);
  Node *end = region_terminator(m, region);
  if (owner->kind != NODE_FUNCTION) {
    send_behind(c, end, owner);
    return;
  }
  Value type = type_of(m, owner->result);
  node_become(m, end, NODE_RETURN, (Inst){0}, NULL);
  if (opcode_of(m, type) != SpvOpTypeVoid) node_add_arg(m, end, stand_in(c, type));
}

void cut_exits(Cutter *c, Node *function) {
  const Region *body = first_region(c->m, function);
  FOR_TREE (c->m, node, body) {
    if (node_is_terminator(node) && !is_plain_end(c->m, node) && cut_takes(c))
      end_plainly(c, node_parent(c->m, node));
  }
}

// ---- Emptying ----

static void offer_contents(Cutter *c, const Region *region) {
  Module *m = c->m;
  if (SAME(region->first, region->last) || !cut_takes(c)) return;
  while (!SAME(region->first, region->last)) node_remove(m, node_at(m, region->first));
  end_plainly(c, region);
}

void cut_function_body(Cutter *c, Node *function) {
  offer_contents(c, first_region(c->m, function));
}

void cut_region_contents(Cutter *c, Node *function) {
  Module *m = c->m;
  NodeVec nodes = function_nodes(m, function);
  RegionVec regions = {0}; // in the order of the text, so that a range holds whole subtrees
  FOR_EACH (Node *, node, nodes) {
    Region *region = node_parent(m, *node);
    if (!(*node)->prev.id && region->kind != REGION_FUNCTION && region->kind != REGION_CONTINUING)
      PUSH(m, regions, region);
  }
  FOR_EACH (Region *, region, regions) offer_contents(c, *region);
}

void cut_cases(Cutter *c, Node *function) {
  Module *m = c->m;
  NodeVec nodes = function_nodes(m, function);
  FOR_EACH (Node *, node, nodes) {
    if ((*node)->kind != NODE_SWITCH) continue;
    Region *previous = NULL;
    FOR_REGIONS (m, arm, (*node)) {
      bool is_fallen_into = previous && node_goes_to(region_terminator(m, previous), arm->self);
      if (!arm->is_default && !arm->input_count && cut_takes(c) && !is_fallen_into)
        node_remove_region(m, *node, previous);
      else
        previous = arm;
    }
  }
}

// ---- Putting a region in the place of its node ----

// A loop's body then runs once.
static void make_scope(Cutter *c, const Edges *edges, Node *node, Region *kept) {
  Module *m = c->m;
  if (node->kind == NODE_LOOP) {
    region_bind_inputs(m, kept, node_args(node));
    FOR_EDGES (edges, edge, second_region(m, node)) send_behind(c, edge->node, node);
  }
  if (node_goes_to(region_terminator(m, kept), kept->next)) end_plainly(c, kept);
  node_become_scope(m, node, kept);
}

// Dissolving a scope may remove what follows it, so this goes backwards.
static void dissolve_scopes(Module *m, const Node *function, NodeVec scopes) {
  const Edges *edges = function_edges(m, function);
  while (scopes.count) {
    Node *scope = POP(scopes);
    bool yields = node_goes_to(region_terminator(m, first_region(m, scope)), scope->merge);
    if (jumps_into(edges, scope->merge) == yields) scope_dissolve(m, scope);
  }
}

static uint32_t region_size(const Positions *positions, const Region *region) {
  return idmap_get(positions->end, region->self.id) - region_start(positions, region);
}

// Offers the node's regions, or only its largest. Returns the first that is taken, if any.
static Region *choose_region(Cutter *c, const Positions *positions, const Node *node,
                             bool offers_all) {
  Region *largest = first_region(c->m, node), *taken = NULL;
  FOR_REGIONS (c->m, region, node) {
    if (region->kind == REGION_CONTINUING) continue;
    if (region_size(positions, region) > region_size(positions, largest)) largest = region;
    if (offers_all && cut_takes(c) && !taken) taken = region;
  }
  return !offers_all && cut_takes(c) ? largest : taken;
}

static void cut_to_regions(Cutter *c, const Node *function, bool offers_all) {
  Module *m = c->m;
  const Positions *positions = function_positions(m, function);
  const Edges *edges = function_edges(m, function);
  NodeVec nodes = function_nodes(m, function), scopes = {0};
  FOR_EACH (Node *, node, nodes) {
    Region *kept = node_is_control(*node) ? choose_region(c, positions, *node, offers_all) : NULL;
    if (!kept) continue;
    make_scope(c, edges, *node, kept);
    PUSH(m, scopes, *node);
  }
  dissolve_scopes(m, function, scopes);
}

void cut_to_largest_region(Cutter *c, Node *function) {
  cut_to_regions(c, function, false);
}

void cut_to_any_region(Cutter *c, Node *function) {
  cut_to_regions(c, function, true);
}
