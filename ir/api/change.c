// The public functions that change or erase what is there.
#include "ir/api/handles.h"
#include "ir/core/globals.h"
#include "ir/core/types.h"

// Equal shared values must stay one, so their operands are fixed.
static bool is_shared(const Node *node) {
  return (node->flags & NODE_INTERNED) || opcode_is_declared_once(node->opcode);
}

static void replace(Module *m, Value old, Value replacement) {
  const Node *def = def_of(m, old);
  if (!type_of(m, old).id || is_shared(def))
    fail_call(m, "%s is a type or a shared constant, or has no type", describe_value(m, old));
  if (!SAME(type_of(m, old), type_of(m, replacement)) ||
      (def->kind == NODE_FUNCTION) != (def_of(m, replacement)->kind == NODE_FUNCTION))
    fail_call(m, "the replacement for %s has another type", describe_value(m, old));
  if (value_is_global(m, old) && !value_is_global(m, replacement))
    fail_call(m, "%s is global, but its replacement is not", describe_value(m, old));
  if (value_at(m, old)->replacement.id)
    fail_call(m, "%s has been replaced already", describe_value(m, old));
  value_replace(m, old, replacement);
  m->editor->has_replaced = true;
}

void spvt_value_replace(spvt_module *m, spvt_value old, spvt_value replacement) {
  EDIT (m) {
    need_value(m, old);
    replace(m, old, need_operand(m, replacement));
  }
}

void spvt_node_set_arg(spvt_module *m, spvt_node node, size_t index, spvt_value value) {
  EDIT (m) {
    Node *user = need_node(m, node);
    Value arg = need_operand(m, value);
    if (index >= user->arg_count) fail_call(m, "the node has only %u args", user->arg_count);
    if (is_shared(user)) fail_call(m, "%s is shared", describe_value(m, user->result));
    if (spv_is_ext_inst(user->opcode) && index == 0)
      fail_call(m, "the set of an extended instruction cannot change");
    if (node_is_global(user) && !value_is_global(m, arg))
      fail_call(m, "%s is inside a function", describe_value(m, arg));
    if (value_is_type(m, user->args[index])) need_type(m, arg);
    node_set_arg(m, user, (uint32_t)index, arg);
  }
}

void spvt_node_add_arg(spvt_module *m, spvt_node node, spvt_value value) {
  EDIT (m) {
    Node *user = need_node(m, node);
    if (!node_is_jump(user) && user->kind != NODE_LOOP && user->kind != NODE_SWITCH)
      fail_call(m, "the node is no jump, loop or switch");
    node_add_arg(m, user, need_operand(m, value));
  }
}

void spvt_node_set_op(spvt_module *m, spvt_node op, uint32_t opcode, const spvt_value *args,
                      size_t arg_count, const uint32_t *literals, size_t literal_count) {
  EDIT (m) {
    Node *node = need_node(m, op);
    if (node->kind != NODE_OP || node_is_global(node))
      fail_call(m, "the node is no op inside a function");
    Inst given = need_arrays(m, opcode, args, arg_count, literals, literal_count);
    Inst inst = need_code_inst(m, given, type_of(m, node->result));
    const SpvEntry *entry = spv_instruction(opcode);
    if ((entry->properties & OP_ABORTS) || !(entry->flags & SPV_HAS_RESULT) != !node->result.id)
      fail_call(m, "an Op%s cannot take the place of this op", entry->name);
    node_set_inst(m, node, inst);
  }
}

void spvt_node_set_target(spvt_module *m, spvt_node jump, spvt_region target) {
  EDIT (m) {
    Node *node = need_node(m, jump);
    if (!node_is_jump(node)) fail_call(m, "the node is no jump");
    jump_set_target(m, node, need_target(m, target));
  }
}

// Checks literals against the instruction that will hold them, with any values for its ids.
static void need_control(Module *m, const Node *node, Words control) {
  enum { WEIGHTS = 2 };
  const Values one = VALUES(NO_VALUE), two = VALUES(NO_VALUE, NO_VALUE);
  if (node->kind == NODE_IF && control.count == 1 + WEIGHTS) control.count = 1;
  switch (node->kind) {
  case NODE_FUNCTION: need_fit(m, (Inst){SpvOpFunction, one, control}); break;
  case NODE_LOOP: need_fit(m, (Inst){SpvOpLoopMerge, two, control}); break;
  case NODE_IF:
  case NODE_SWITCH: need_fit(m, (Inst){SpvOpSelectionMerge, one, control}); break;
  case NODE_JUMP_IF:
    if (control.count && control.count != WEIGHTS) fail_call(m, "a jump has two weights, or none");
    break;
  default: fail_call(m, "the node is no function, if, switch, loop or conditional jump");
  }
}

void spvt_node_set_control(spvt_module *m, spvt_node node, const uint32_t *literals, size_t count) {
  EDIT (m) {
    Node *controlled = need_node(m, node);
    Words control = need_words(m, literals, count);
    need_control(m, controlled, control);
    node_set_inst(m, controlled, (Inst){controlled->opcode, node_args(controlled), control});
  }
}

static void step_cursor_past(Module *m, const Node *node) {
  EditCursor *cursor = &m->editor->cursor;
  if (SAME(cursor->before, node->self)) cursor->before = node->next;
}

void spvt_node_move(spvt_module *m, spvt_node node) {
  EDIT (m) {
    Node *moved = need_node(m, node);
    if (node_is_global(moved)) fail_call(m, "the node is not inside a function");
    step_cursor_past(m, moved);
    Builder b = need_cursor_outside(m, moved, NULL);
    node_unlink(m, moved);
    node_insert(m, b.region, b.before, moved);
  }
}

void spvt_region_move(spvt_module *m, spvt_region region) {
  EDIT (m) {
    const Region *from = need_code_region(m, region);
    Builder b = need_cursor_outside(m, NULL, from);
    nodes_move(m, node_at(m, from->first), NULL, b.region, b.before);
  }
}

void spvt_node_erase(spvt_module *m, spvt_node node) {
  EDIT (m) {
    Node *erased = need_node(m, node);
    if (is_shared(erased) || op_is_type_or_constant(erased))
      fail_call(m, "types and constants are removed by the pass 'dead-globals' only");
    step_cursor_past(m, erased);
    tree_set_gone(m, erased, true);
    node_remove(m, erased);
  }
}
