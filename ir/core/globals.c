#include "ir/core/globals.h"

#include "ir/core/attrs.h"
#include "ir/core/edit.h"

static bool is_array(uint32_t opcode) {
  return opcode == SpvOpTypeArray || opcode == SpvOpTypeRuntimeArray;
}

bool opcode_is_declared_once(uint32_t opcode) {
  const SpvEntry *entry = spv_instruction(opcode);
  if (!(entry->flags & SPV_IS_TYPE) || !(entry->flags & SPV_HAS_RESULT)) return false;
  return !(entry->properties & OP_POINTER) && !is_array(opcode) && opcode != SpvOpTypeStruct &&
         opcode != OP_TYPE_NODE_PAYLOAD_ARRAY;
}

bool global_must_precede(const Node *used, const Node *user) {
  return !spv_is_ext_inst(user->opcode) || !spv_is_ext_inst(used->opcode);
}

typedef struct {
  const Module *m;
  Inst inst;
  Value type;
} GlobalKey;

static bool matches_global(const void *key, uint32_t id) {
  const GlobalKey *global = key;
  return SAME(type_of(global->m, (Value){id}), global->type) &&
         inst_equal(node_inst(def_of(global->m, (Value){id})), global->inst);
}

static uint32_t *find_global(Module *m, Inst inst, Value type) {
  return hash_find(m, &m->global_index, inst_hash(inst, type), matches_global,
                   &(GlobalKey){m, inst, type});
}

static Node *append_global(Module *m, Inst inst, Value type, Value reserved) {
  Node *node = node_create(m, NODE_OP, inst);
  if (spv_instruction(inst.opcode)->flags & SPV_HAS_RESULT) node_define(m, node, reserved, type);
  node_insert(m, m->globals, NULL, node);
  return node;
}

Value global_intern(Module *m, Inst inst, Value type) {
  uint32_t *id = find_global(m, inst, type);
  if (!*id) {
    Node *node = append_global(m, inst, type, NO_VALUE);
    node->flags |= NODE_INTERNED;
    *id = node->result.id;
  }
  return (Value){*id};
}

static Node *declare_once(Module *m, Inst inst, Value reserved, bool distinct) {
  uint32_t *id = find_global(m, inst, NO_VALUE);
  if (!*id) {
    Node *first = append_global(m, inst, NO_VALUE, reserved);
    if (spv_opcode_is(inst.opcode, OP_INTERNED)) first->flags |= NODE_INTERNED;
    *id = first->result.id;
  }
  Node *node = def_of(m, (Value){*id});
  if (distinct || reserved.id) global_stop_sharing(node);
  if (reserved.id) value_replace(m, reserved, node->result);
  return node;
}

Node *global_declare(Module *m, Inst inst, Value type, Value reserved, bool distinct) {
  if (opcode_is_declared_once(inst.opcode)) return declare_once(m, inst, reserved, distinct);
  if (reserved.id || distinct || !spv_opcode_is(inst.opcode, OP_INTERNED))
    return append_global(m, inst, type, reserved);
  uint32_t known_nodes = m->nodes.count;
  Node *node = def_of(m, global_intern(m, inst, type));
  // OpCopyLogical needs two equal array types to stay two.
  if (!is_array(inst.opcode) || node->self.id >= known_nodes) return node;
  global_stop_sharing(node);
  return append_global(m, inst, type, NO_VALUE);
}

void global_share_if_anonymous(const Module *m, Node *global) {
  const ValueData *data = value_at(m, global->result);
  if (spv_opcode_is(global->opcode, OP_INTERNED) && !data->name.id && !data->attrs.id &&
      !global->place.id && !global_is_continued(m, global))
    global->flags |= NODE_INTERNED;
}

void globals_mark_on_demand(const Module *m, uint32_t first_node) {
  for (NodeId id = {first_node}; id.id < m->nodes.count; id.id++) {
    Node *node = node_at(m, id);
    if (node->flags & NODE_INTERNED) node->flags |= NODE_ON_DEMAND;
  }
}

bool globals_reindex(Module *m) {
  bool has_merged = false;
  hash_free(&m->global_index);
  FOR_NODES (m, node, m->globals) {
    node_resolve(m, node);
    if (!(node->flags & NODE_INTERNED) && !opcode_is_declared_once(node->opcode)) continue;
    ValueData *data = value_at(m, node->result);
    data->type = value_resolve(m, data->type);
    uint32_t *id = find_global(m, node_inst(node), data->type);
    if (!*id) {
      *id = node->result.id;
    } else if (is_array(node->opcode)) {
      global_stop_sharing(node);
      global_stop_sharing(def_of(m, (Value){*id}));
    } else {
      node_replace(m, node, (Value){*id});
      has_merged = true;
    }
  }
  return has_merged;
}

void globals_reintern(Module *m) {
  globals_reindex(m);
  module_resolve(m);
}
