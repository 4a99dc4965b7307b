#include "ir/transform/debug_info.h"

#include "ir/analysis/facts.h"
#include "ir/core/constants.h"

// Whether a debug op has the operands of a DebugValue, of which only that value may be local.
static bool op_describes(const Module *m, const Node *op, Value value) {
  for (uint32_t i = 0; i < op->arg_count; i++) {
    if (i == DEBUG_ARG_VALUE ? !SAME(op->args[i], value) : !value_is_global(m, op->args[i]))
      return false;
  }
  return op->arg_count >= DEBUG_ARG_INDICES;
}

bool op_declares(const Module *m, const Node *node, Value pointer) {
  return op_is_debug_number(node, DEBUG_DECLARE) && op_describes(m, node, pointer);
}

bool debug_forget_arg(Module *m, Node *op, uint32_t index) {
  Value type = type_of(m, op->args[index]);
  bool stays = op_is_debug_number(op, DEBUG_VALUE) && index == DEBUG_ARG_VALUE &&
               type_is(m, type, OP_DATA) && type_allows_phi(m, type) && type_is_computable(m, type);
  if (stays)
    node_set_arg(m, op, index, const_undef(m, type));
  else
    node_remove(m, op);
  return stays;
}

void build_debug_part(Builder *b, const Node *declare, uint32_t number, Value value, Words path) {
  Module *m = b->m;
  Value result =
      build_op(b, SpvOpExtInst, type_of(m, declare->result), node_args(declare), WORDS(number));
  Node *op = def_of(m, result);
  node_set_arg(m, op, DEBUG_ARG_VALUE, value);
  FOR_EACH (const uint32_t, index, path) node_add_arg(m, op, const_u32(m, *index));
}

// `nones` has the DebugInfoNone that was made for each set, which stands before all later users.
static Value info_none_before(Module *m, IdMap *nones, Node *user) {
  Value set = user->args[0], none = {idmap_get(nones, set.id)};
  if (none.id) return none;
  Builder b = builder_before(m, user);
  none = build_op(&b, SpvOpExtInst, type_of(m, user->result), VALUES(set), WORDS(DEBUG_INFO_NONE));
  idmap_set(nones, set.id, none.id);
  return none;
}

bool module_has_debug_ops(const Module *m) {
  FOR_NODES (m, node, m->header) {
    if (op_is_debug(node)) return true; // the import of such a set
  }
  return false;
}

void debug_forget_values(Module *m, const Node *function, const IdMap *going) {
  const Region *body = first_region(m, function);
  FOR_TREE (m, node, body) {
    for (uint32_t i = 0; i < node->arg_count && op_is_debug(node); i++) {
      if (idmap_get(going, node->args[i].id) && !debug_forget_arg(m, node, i)) break;
    }
  }
}

void debug_forget_globals(Module *m, const IdMap *going) {
  if (!going->keys.count || !module_has_debug_ops(m)) return;
  IdMap *nones = idmap_take(m);
  const Region *sections[] = {m->globals, m->functions};
  for (size_t s = 0; s < LENGTH(sections); s++) {
    FOR_NODES (m, node, sections[s]) {
      for (uint32_t i = 0; i < node->arg_count && op_is_debug(node); i++) {
        if (idmap_get(going, node->args[i].id))
          node_set_arg(m, node, i, info_none_before(m, nones, node));
      }
    }
  }
  FOR_FUNCTIONS (m, function) debug_forget_values(m, function, going);
  idmap_return(nones);
}

void debug_leave_region(Module *m, const Region *region, Node *node) {
  for (Node *op = node_at(m, region->first), *next; op; op = next) {
    next = tree_next(m, op, region);
    if (!op_is_debug(op)) continue;
    bool stays = op_is_debug_number(op, DEBUG_DECLARE);
    for (uint32_t i = 0; i < op->arg_count && stays; i++)
      stays = value_is_global(m, op->args[i]) || spv_is_variable(opcode_of(m, op->args[i]));
    if (!stays && op_describes(m, op, node_arg(op, DEBUG_ARG_VALUE)))
      stays = debug_forget_arg(m, op, DEBUG_ARG_VALUE);
    else if (!stays)
      node_remove(m, op);
    if (stays) nodes_move(m, op, node_at(m, op->next), node_parent(m, node), node);
  }
}

void debug_drop_run(Module *m, Node *first) {
  for (Node *op = first; op && op_is_debug(op); op = node_at(m, op->next)) node_remove(m, op);
}

void debug_limit_copies(Module *m, const Region *region, uint64_t copies, uint64_t *room) {
  uint64_t needed = 0;
  FOR_TREE (m, node, region) needed += op_is_debug(node) ? copies : 0;
  if (needed <= *room) {
    *room -= needed;
    return;
  }
  FOR_TREE (m, node, region) {
    if (op_is_debug(node)) node_remove(m, node);
  }
}
