#include "ir/transform/interfaces.h"

#include "ir/analysis/references.h"
#include "ir/core/edit.h"
#include "ir/core/types.h"

static bool belongs_in_interface(const Module *m, Value value, bool is_used) {
  if (!spv_is_variable(opcode_of(m, value))) return false;
  uint32_t storage = spv_storage_class(type_storage_class(m, type_of(m, value)))->properties;
  if (storage & STORAGE_ALWAYS_LISTED) return true;
  return m->version >= SPIRV_1_4 && (is_used || !(storage & STORAGE_LISTED_WHEN_USED));
}

// What was listed keeps its order.
static bool update_interface(const ReferenceGraph *graph, Node *entry_point) {
  Module *m = graph->m;
  IdMap *used = idmap_take(m), *listed = idmap_take(m);
  Value function = entry_point->args[0];
  idmap_set(used, function.id, function.id);
  references_follow(graph, used);
  idmap_set(listed, function.id, true);
  FOR_EACH (const Value, arg, node_args(entry_point)) {
    if (belongs_in_interface(m, *arg, idmap_get(used, arg->id))) idmap_set(listed, arg->id, true);
  }
  FOR_EACH (uint32_t, id, used->keys) {
    if (belongs_in_interface(m, (Value){*id}, true)) idmap_set(listed, *id, true);
  }
  Inst inst = node_inst(entry_point);
  inst.args = (Values){(const Value *)listed->keys.at, listed->keys.count};
  bool changes = !values_equal(inst.args, node_args(entry_point));
  if (changes) node_set_inst(m, entry_point, inst);
  idmap_return(listed);
  idmap_return(used);
  return changes;
}

bool module_update_interfaces(Module *m) {
  const ReferenceGraph *graph = module_references(m);
  bool changed = false;
  FOR_NODES (m, node, m->header) {
    if (node->opcode == SpvOpEntryPoint) changed |= update_interface(graph, node);
  }
  return changed;
}
