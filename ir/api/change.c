// The public functions that change or erase what is there.
#include "ir/api/handles.h"
#include "ir/core/globals.h"
#include "ir/core/types.h"

// Equal shared values must stay one, so their operands are fixed.
static bool is_shared(const Node *node) {
  return (node->flags & NODE_INTERNED) || spv_opcode_is(node->opcode, OP_DECLARED_ONCE);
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

static void set_control(Module *m, Node *node, Words control) {
  // The instruction that will hold the literals, with any values for its ids.
  Inst holder = {SpvOpSelectionMerge, VALUES(NO_VALUE), control};
  const Value two[2] = {0};
  if (node->kind == NODE_FUNCTION)
    holder.opcode = SpvOpFunction;
  else if (node->kind == NODE_LOOP)
    holder = (Inst){SpvOpLoopMerge, {two, 2}, control};
  else if (node->kind != NODE_IF && node->kind != NODE_SWITCH)
    fail_call(m, "the node is no function, if, switch or loop");
  need_fit(m, holder);
  node_set_inst(m, node, (Inst){node->opcode, node_args(node), control});
}

void spvt_node_set_control(spvt_module *m, spvt_node node, const uint32_t *literals, size_t count) {
  EDIT (m) {
    Node *controlled = need_node(m, node);
    set_control(m, controlled, need_words(m, literals, count));
  }
}

static void step_cursor_past(Module *m, const Node *node) {
  EditCursor *cursor = &m->editor->cursor;
  if (SAME(cursor->before, node->self)) cursor->before = node->next;
}

void spvt_node_move(spvt_module *m, spvt_node op) {
  EDIT (m) {
    Node *moved = need_node(m, op);
    if (moved->kind != NODE_OP || node_is_global(moved))
      fail_call(m, "the node is no op inside a function");
    step_cursor_past(m, moved);
    Builder b = need_cursor(m);
    node_unlink(m, moved);
    node_insert(m, b.region, b.before, moved);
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
