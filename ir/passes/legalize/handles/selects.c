// Moves each user of a restricted select into both its sides, until nothing uses the select:
//
//   Load (Select c, p, q)            ->   if c { Load p } else { Load q }
//   AccessChain (Select c, p, q), i  ->   Select c, (AccessChain p, i), (AccessChain q, i)
//
// A convergent user, such as a sample with derivatives, must not move into a branch. It has no side
// effects, so it runs for both sides, and the `if` only picks a result.
#include "ir/analysis/aliasing.h"
#include "ir/analysis/summary.h"
#include "ir/core/diagnostic.h"
#include "ir/passes/legalize/handles/descriptors.h"

bool op_selects_restricted(const Legalizer *l, const Node *op) {
  return op->opcode == SpvOpSelect && value_is_restricted(l, op->result) && !node_is_global(op) &&
         opcode_of(l->m, type_of(l->m, op->args[0])) == SpvOpTypeBool;
}

Node *op_become_if(Module *m, Node *op, Value condition, Value if_true, Value if_false) {
  Builder b = builder_before(m, op);
  Node *branch = build_if(&b, condition);
  Region *merge = node_merge(m, branch);
  if (if_true.id) region_adopt_input(m, merge, op->result);
  Builder then = builder_in(&b, first_region(m, branch));
  Builder otherwise = builder_in(&b, second_region(m, branch));
  build_jump(&then, merge, (Values){&if_true, merge->input_count});
  build_jump(&otherwise, merge, (Values){&if_false, merge->input_count});
  node_remove(m, op);
  return branch;
}

// An op that only puts a value away needs no sides: promotion and folding find the select again.
static const Node *select_to_push(const Legalizer *l, const Node *op) {
  if (op->kind != NODE_OP || op->opcode == SpvOpSelect || op->opcode == SpvOpCompositeConstruct ||
      op->opcode == SpvOpCompositeInsert || spv_is_variable(op->opcode) || op_is_debug(op))
    return NULL;
  for (uint32_t i = 0; i < (op->opcode == SpvOpStore ? 1 : op->arg_count); i++) {
    const Node *def = def_of(l->m, op->args[i]);
    if (op_selects_restricted(l, def)) return def;
  }
  return NULL;
}

static Node *copy_for_side(Builder *b, const Node *op, const Node *select, uint32_t side) {
  Node *copy = build_copy(b, op);
  for (uint32_t i = 0; i < copy->arg_count; i++) {
    if (SAME(copy->args[i], select->result)) node_set_arg(b->m, copy, i, select->args[side]);
  }
  return copy;
}

// Returns the first new node, whose operands may be selects in turn.
static Node *push(Legalizer *l, Node *op, const Node *select) {
  Module *m = l->m;
  check_growth(l, op);
  Builder b = builder_before(m, op);
  Node *sides[] = {copy_for_side(&b, op, select, 1), copy_for_side(&b, op, select, 2)};
  Value condition = select->args[0];
  if (value_is_restricted(l, op->result) && op_can_run_again(m, op)) {
    Values args = VALUES(condition, sides[0]->result, sides[1]->result);
    node_set_inst(m, op, (Inst){SpvOpSelect, args, NO_WORDS});
    return sides[0];
  }
  Value type = type_of(m, op->result);
  bool yields = type.id && opcode_of(m, type) != SpvOpTypeVoid;
  bool runs_both = op_may(op, OP_CONVERGENT) && !op_may(op, OP_WRITES);
  Node *branch =
      op_become_if(m, op, condition, yields ? sides[0]->result : NO_VALUE, sides[1]->result);
  if (runs_both) return sides[0];
  for (int i = 0; i < 2; i++) {
    Region *arm = i ? second_region(m, branch) : first_region(m, branch);
    node_unlink(m, sides[i]);
    node_insert(m, arm, region_terminator(m, arm), sides[i]);
  }
  return branch;
}

bool function_push_through_selects(Legalizer *l, Node *function) {
  Module *m = l->m;
  const Region *body = first_region(m, function);
  bool changed = false;
  for (Node *node = node_at(m, body->first); node;) {
    const Node *select = select_to_push(l, node);
    changed |= select != NULL;
    node = select ? push(l, node, select) : tree_next(m, node, body);
  }
  if (changed && region_extent(m, body).height > MAX_NESTING)
    fail_on(m, function, "choosing among pointers or handles would nest over %d deep", MAX_NESTING);
  return changed;
}
