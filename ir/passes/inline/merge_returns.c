// merge-returns: makes a function return only once, at its end. As in inlining, its code goes into
// a scope, and each return becomes a break from that scope.
#include "ir/analysis/summary.h"
#include "ir/core/builder.h"
#include "ir/passes/inline/inline.h"

bool pass_merge_returns(PassManager *pm, Node *function) {
  Module *m = pm->m;
  if (!function_summary(m, function).returns_early || !function_can_merge_returns(m, function))
    return false;
  // The variables and the first debug ops must stay in the entry block.
  Region *body = first_region(m, function);
  Node *first = node_at(m, body->first);
  while (first->kind == NODE_OP) first = node_at(m, first->next);

  Builder b = builder_before(m, first);
  Node *scope = build_scope(&b);
  Region *inside = first_region(m, scope), *merge = node_merge(m, scope);
  nodes_move(m, first, NULL, inside, NULL);
  FOR_TREE (m, node, inside) {
    if (node->kind == NODE_RETURN) node_become(m, node, NODE_JUMP, node_inst(node), merge);
  }
  Value type = type_of(m, function->result);
  b.before = NULL;
  build_return(&b,
               opcode_of(m, type) == SpvOpTypeVoid ? NO_VALUE : region_add_input(m, merge, type));
  return true;
}
