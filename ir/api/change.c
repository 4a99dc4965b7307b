// The public functions that change or erase what is there.
#include "ir/api/handles.h"
#include "ir/core/globals.h"
#include "ir/core/types.h"

// Equal shared values must stay one, so their operands are fixed.
static bool is_shared(const Node *node) {
  return (node->flags & NODE_INTERNED) || spv_opcode_is(node->opcode, OP_DECLARED_ONCE);
}

static uint32_t replace(Module *m, const Call *call) {
  Value old = need_value(m, call, call->value);
  Value replacement = need_operand(m, call, call->args[0]);
  const Node *def = def_of(m, old);
  if (!type_of(m, old).id || is_shared(def))
    fail_call(m, call, "%s is a type or a shared constant, or has no type", describe_value(m, old));
  if (!SAME(type_of(m, old), type_of(m, replacement)) ||
      (def->kind == NODE_FUNCTION) != (def_of(m, replacement)->kind == NODE_FUNCTION))
    fail_call(m, call, "the replacement for %s has another type", describe_value(m, old));
  if (value_is_global(m, old) && !value_is_global(m, replacement))
    fail_call(m, call, "%s is global, but its replacement is not", describe_value(m, old));
  if (value_at(m, old)->replacement.id)
    fail_call(m, call, "%s has been replaced already", describe_value(m, old));
  value_replace(m, old, replacement);
  m->editor->has_replaced = true;
  return 0;
}

void spvt_value_replace(spvt_module *module, spvt_value old, spvt_value replacement) {
  EDIT(module, replace, .value = old, ARGS(replacement));
}

static uint32_t set_arg(Module *m, const Call *call) {
  Node *node = need_node(m, call, call->node);
  Value value = need_operand(m, call, call->value);
  if (call->wide_number >= node->arg_count)
    fail_call(m, call, "the node has only %u args", node->arg_count);
  if (is_shared(node)) fail_call(m, call, "%s is shared", describe_value(m, node->result));
  if (spv_is_ext_inst(node->opcode) && call->wide_number == 0)
    fail_call(m, call, "the set of an extended instruction cannot change");
  if (node_is_global(node) && !value_is_global(m, value))
    fail_call(m, call, "%s is inside a function", describe_value(m, value));
  if (value_is_type(m, node->args[call->wide_number])) need_type(m, call, value);
  node_set_arg(m, node, (uint32_t)call->wide_number, value);
  return 0;
}

void spvt_node_set_arg(spvt_module *module, spvt_node node, size_t index, spvt_value value) {
  EDIT(module, set_arg, .node = node, .wide_number = index, .value = value);
}

static uint32_t add_arg(Module *m, const Call *call) {
  Node *node = need_node(m, call, call->node);
  if (!node_is_jump(node) && node->kind != NODE_LOOP && node->kind != NODE_SWITCH)
    fail_call(m, call, "the node is no jump, loop or switch");
  node_add_arg(m, node, need_operand(m, call, call->value));
  return 0;
}

void spvt_node_add_arg(spvt_module *module, spvt_node node, spvt_value value) {
  EDIT(module, add_arg, .node = node, .value = value);
}

static uint32_t set_control(Module *m, const Call *call) {
  Node *node = need_node(m, call, call->node);
  Words given = need_literals(m, call);
  // The instruction that will hold the literals, with any values for its ids.
  Inst holder = {SpvOpSelectionMerge, VALUES(NO_VALUE), given};
  const Value two[2] = {0};
  if (node->kind == NODE_FUNCTION)
    holder.opcode = SpvOpFunction;
  else if (node->kind == NODE_LOOP)
    holder = (Inst){SpvOpLoopMerge, {two, 2}, given};
  else if (node->kind != NODE_IF && node->kind != NODE_SWITCH)
    fail_call(m, call, "the node is no function, if, switch or loop");
  need_fit(m, call, holder);
  node_set_inst(m, node, (Inst){node->opcode, node_args(node), given});
  return 0;
}

void spvt_node_set_control(spvt_module *module, spvt_node node, const uint32_t *literals,
                           size_t count) {
  EDIT(module, set_control, .node = node, .literals = literals, .literal_count = count);
}

static void step_cursor_past(Module *m, const Node *node) {
  EditCursor *cursor = &m->editor->cursor;
  if (SAME(cursor->before, node->self)) cursor->before = node->next;
}

static uint32_t move(Module *m, const Call *call) {
  Node *op = need_node(m, call, call->node);
  if (op->kind != NODE_OP || node_is_global(op))
    fail_call(m, call, "the node is no op inside a function");
  step_cursor_past(m, op);
  Builder b = need_cursor(m, call);
  node_unlink(m, op);
  node_insert(m, b.region, b.before, op);
  return 0;
}

void spvt_node_move(spvt_module *module, spvt_node op) {
  EDIT(module, move, .node = op);
}

static uint32_t erase(Module *m, const Call *call) {
  Node *node = need_node(m, call, call->node);
  if (is_shared(node) || (spv_instruction(node->opcode)->flags & (SPV_IS_TYPE | SPV_IS_CONSTANT)))
    fail_call(m, call, "types and constants are removed by the pass 'dead-globals' only");
  step_cursor_past(m, node);
  tree_set_gone(m, node, true);
  node_remove(m, node);
  return 0;
}

void spvt_node_erase(spvt_module *module, spvt_node node) {
  EDIT(module, erase, .node = node);
}
