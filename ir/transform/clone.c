#include "ir/transform/clone.h"

#include "ir/core/attrs.h"
#include "ir/transform/debug_info.h"

Cloner cloner_begin(Module *m) {
  IdMap *values = idmap_take(m);
  return (Cloner){values, idmap_take(m)};
}

void cloner_end(Cloner *cloner) {
  idmap_return(cloner->regions);
  idmap_return(cloner->values);
}

// An empty region with the same inputs and labels.
static Region *clone_head(Module *m, Cloner *cloner, const Region *region) {
  Region *copy = region_create(m, region->kind);
  if (region->kind == REGION_CASE)
    region_set_labels(m, copy, region->labels, region->label_count, region->is_default);
  FOR_EACH (const Value, input, region_inputs(region)) {
    Value value = region_add_input(m, copy, type_of(m, *input));
    value_copy_annotations(m, value, *input);
    idmap_set(cloner->values, input->id, value.id);
  }
  idmap_set(cloner->regions, region->self.id, copy->self.id);
  return copy;
}

static void clone_regions(Module *m, Cloner *cloner, const Node *node, Node *copy) {
  node_set_merge(m, copy, clone_head(m, cloner, node_merge(m, node)));
  Region *previous = NULL;
  FOR_REGIONS (m, region, node) {
    Region *head = clone_head(m, cloner, region);
    node_add_region(m, copy, previous, head);
    previous = head;
  }
  FOR_REGIONS (m, region, node) {
    Builder b =
        builder_at_end(m, region_at(m, (RegionId){idmap_get(cloner->regions, region->self.id)}));
    FOR_NODES (m, inner, region) clone_node(cloner, &b, inner);
  }
}

Node *clone_node(Cloner *cloner, Builder *b, const Node *node) {
  Module *m = b->m;
  Node *copy = build_copy(b, node);
  if (jump_is_negated(node)) jump_set_negated(m, copy, true);
  for (uint32_t i = 0; i < copy->arg_count; i++)
    node_set_arg(m, copy, i, cloned_value(m, cloner, copy->args[i]));
  if (node->result.id) idmap_set(cloner->values, node->result.id, copy->result.id);
  if (node_is_jump(node)) {
    uint32_t target = idmap_get(cloner->regions, node->target.id);
    jump_set_target(m, copy, region_at(m, target ? (RegionId){target} : node->target));
  }
  if (node_is_control(node)) clone_regions(m, cloner, node, copy);
  return copy;
}

Node *clone_function(Module *m, Cloner *cloner, const Node *function) {
  Builder b = builder_at_end(m, m->functions);
  Node *copy = build_copy(&b, function);
  value_undecorate(m, copy->result, SpvDecorationLinkageAttributes);
  const Region *body = first_region(m, function);
  b.region = clone_head(m, cloner, body);
  node_add_region(m, copy, NULL, b.region);
  FOR_NODES (m, node, body) {
    // A function of the source has one definition.
    if (!op_is_debug_number(node, DEBUG_FUNCTION_DEFINITION)) clone_node(cloner, &b, node);
  }
  return copy;
}
