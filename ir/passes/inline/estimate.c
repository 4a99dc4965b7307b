// Estimates the size of a callee after inlining, without changing it. Ops on constant arguments
// count as folded, and the arms that those constants rule out count as removed.
#include "ir/passes/fold/fold.h"
#include "ir/passes/inline/inline.h"

static uint32_t size_of_region(Module *m, IdMap *known, const Region *region);

// The one region of an if or switch that runs, or null.
static const Region *chosen_region(const Module *m, const IdMap *known, const Node *node) {
  Value test = known_constant(m, known, node_arg(node, 0));
  bool truth;
  uint64_t selector;
  if (node->kind == NODE_IF && const_get_bool(m, test, &truth))
    return truth ? first_region(m, node) : second_region(m, node);
  if (node->kind != NODE_SWITCH || !const_get_int(m, test, &selector)) return NULL;
  const Region *arm = switch_case_for(m, node, selector);
  return node_goes_to(region_terminator(m, arm), arm->next) ? NULL : arm;
}

static uint32_t size_of_region(Module *m, IdMap *known, const Region *region) {
  uint32_t size = 0;
  FOR_NODES (m, node, region) {
    if (node->kind == NODE_OP) {
      size += !op_is_debug(node) && !fold_known(m, known, node);
      continue;
    }
    const Region *chosen = chosen_region(m, known, node);
    if (chosen) {
      size += size_of_region(m, known, chosen) - 1;
      if (!node_is_jump(region_terminator(m, chosen))) return size + 1;
      continue;
    }
    size++;
    FOR_REGIONS (m, inner, node) size += size_of_region(m, known, inner);
  }
  return size;
}

uint32_t size_for_arguments(Module *m, const Node *call) {
  const Region *body = first_region(m, def_of(m, call->args[0]));
  IdMap *known = idmap_take(m);
  for (uint32_t i = 0; i < body->input_count; i++) {
    if (is_constant(m, call->args[i + 1]))
      idmap_set(known, body->inputs[i].id, call->args[i + 1].id);
  }
  uint32_t size = size_of_region(m, known, body);
  idmap_return(known);
  return size;
}
