#include "ir/core/globals.h"

#include "ir/core/attrs.h"
#include "ir/core/edit.h"

static bool is_array(uint32_t opcode) {
  return opcode == SpvOpTypeArray || opcode == SpvOpTypeRuntimeArray;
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

Node *global_declare(Module *m, Inst inst, Value type, Value reserved, bool distinct) {
  if (reserved.id || !spv_opcode_is(inst.opcode, OP_INTERNED) ||
      (distinct && !spv_opcode_is(inst.opcode, OP_DECLARED_ONCE)))
    return append_global(m, inst, type, reserved);
  uint32_t known_nodes = m->nodes.count;
  Node *node = def_of(m, global_intern(m, inst, type));
  // OpCopyLogical needs two equal array types to stay two.
  bool is_twin = is_array(inst.opcode) && node->self.id < known_nodes;
  if (distinct || is_twin) node->flags &= (uint8_t)~NODE_INTERNED;
  return is_twin ? append_global(m, inst, type, NO_VALUE) : node;
}

bool globals_reindex(Module *m) {
  bool has_merged = false;
  hash_free(&m->global_index);
  FOR_NODES (m, node, m->globals) {
    node_resolve(m, node);
    if (!(node->flags & NODE_INTERNED) && !spv_opcode_is(node->opcode, OP_DECLARED_ONCE)) continue;
    ValueData *data = value_at(m, node->result);
    data->type = value_resolve(m, data->type);
    uint32_t *id = find_global(m, node_inst(node), data->type);
    if (!*id) {
      *id = node->result.id;
    } else if (is_array(node->opcode)) {
      node->flags &= (uint8_t)~NODE_INTERNED;
      def_of(m, (Value){*id})->flags &= (uint8_t)~NODE_INTERNED;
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
