#include "print/text/draft_props.h"

#include "ir/api/handles.h"

static Node *add_prop(Props *props, Builder b, const char *remark) {
  PUSH(props->m, props->remarks, remark);
  return build_unreachable(&b);
}

// The props of a region without nodes have no place to take over.
static Builder at_end(Module *m, Region *region) {
  Node *last = region_terminator(m, region);
  return last ? builder_after(m, last) : builder_at_end(m, region);
}

static void prop_end(Props *props, Region *region) {
  Module *m = props->m;
  const Node *last = region_terminator(m, region);
  bool must_repeat = region->kind == REGION_CONTINUING;
  if (must_repeat ? node_goes_to(last, region_owner(m, region)->regions)
                  : last && node_is_terminator(last))
    return;
  add_prop(props, at_end(m, region),
           NULL); // the printer leaves out a continuing region of one node
  add_prop(props, at_end(m, region), must_repeat ? "// no repeat" : "// no terminator");
}

// Such a jump is shown as one that leaves its region's own node.
static void prop_lost_jump(Props *props, Node *jump) {
  Module *m = props->m;
  add_prop(props, builder_before(m, jump), "// the target of this jump has been erased");
  PUSH(m, props->lost_jumps, (AsideJump){jump, jump->target});
  const Node *owner = region_owner(m, node_parent(m, jump));
  jump_set_target(m, jump, node_is_control(owner) ? node_merge(m, owner) : first_region(m, owner));
}

static void prop_region(Props *props, Region *region) {
  Module *m = props->m;
  FOR_NODES (m, node, region) {
    if (is_prop(props, node->self)) continue;
    FOR_REGIONS (m, inner, node) prop_region(props, inner);
    if (node_is_jump(node) && jump_target(m, node)->is_gone) prop_lost_jump(props, node);
    if (!node_is_terminator(node) || !node->next.id) continue;
    add_prop(props, builder_before(m, node), NULL);
    add_prop(props, builder_after(m, node), "// the region has ended, but there is more");
  }
  prop_end(props, region);
}

// A block is both the region and the merge of its scope, so that its inputs show as results.
static void prop_blocks(Props *props, Node *function) {
  Module *m = props->m;
  Region *body = first_region(m, function);
  for (Region *block; (block = second_region(m, function));) {
    Node *scope = add_prop(props, at_end(m, body), NULL);
    node_remove_region(m, function, body);
    node_become(m, scope, NODE_SCOPE, (Inst){0}, NULL);
    node_add_region(m, scope, NULL, block);
    node_set_merge(m, scope, block);
    PUSH(m, props->blocks, scope);
  }
}

Props props_put_in(Module *m) {
  Props props = {.m = m, .first_node = m->nodes.count};
  FOR_NODES (m, node, m->header) node_resolve(m, node);
  FOR_NODES (m, node, m->globals) node_resolve(m, node);
  FOR_NODES (m, node, m->functions) need_sound_tree(m, node, false);
  FOR_NODES (m, node, m->functions) {
    if (node->kind != NODE_FUNCTION || (function_is_imported(m, node) && !second_region(m, node)))
      continue;
    FOR_REGIONS (m, region, node) prop_region(&props, region);
    prop_blocks(&props, node);
  }
  return props;
}

void props_take_out(Props *props) {
  Module *m = props->m;
  FOR_EACH (AsideJump, lost, props->lost_jumps)
    jump_set_target(m, lost->jump, region_at(m, lost->target));
  while (props->blocks.count) {
    const Node *scope = POP(props->blocks);
    Region *body = node_parent(m, scope);
    node_add_region(m, region_owner(m, body), body, first_region(m, scope));
  }
  for (NodeId id = {props->first_node}; id.id < m->nodes.count; id.id++) {
    node_remove(m, node_at(m, id));
    node_at(m, id)->flags |= NODE_GONE;
  }
  VEC_FREE(props->remarks);
  VEC_FREE(props->blocks);
  VEC_FREE(props->lost_jumps);
}
