#include "ir/analysis/references.h"

#include "ir/core/edit.h"
#include "ir/core/types.h"

static void note_args(ReferenceGraph *graph, IdMap *seen, const Node *user) {
  Module *m = graph->m;
  FOR_EACH (const Value, arg, node_args(user)) {
    const Node *def = def_of(m, *arg);
    bool is_target = def->kind == NODE_FUNCTION
                         ? !spv_is_debug_set(user->ext_set)
                         : (spv_is_variable(def->opcode) && node_is_global(def));
    if (!is_target || idmap_get(seen, arg->id)) continue;
    idmap_set(seen, arg->id, true);
    PUSH(m, graph->references, (Reference){*arg, user});
  }
}

static void note_source(ReferenceGraph *graph, IdMap *seen, const Node *source) {
  const Region *body = first_region(graph->m, source);
  idmap_set(graph->start, source->result.id, graph->references.count);
  note_args(graph, seen, source);
  if (body)
    FOR_TREE (graph->m, node, body) note_args(graph, seen, node);
  idmap_set(graph->end, source->result.id, graph->references.count);
  idmap_clear(seen);
}

ReferenceGraph references_gather(Module *m) {
  ReferenceGraph graph = {.m = m, .start = idmap_take(m), .end = idmap_take(m)};
  IdMap *seen = idmap_take(m);
  FOR_NODES (m, node, m->globals) {
    if (spv_is_variable(node->opcode)) note_source(&graph, seen, node);
  }
  FOR_FUNCTIONS (m, function) note_source(&graph, seen, function);
  idmap_return(seen);
  return graph;
}

void references_free(ReferenceGraph *graph) {
  VEC_FREE(graph->references);
  idmap_return(graph->end);
  idmap_return(graph->start);
}

References references_of(const ReferenceGraph *graph, Value source) {
  uint32_t start = idmap_get(graph->start, source.id), end = idmap_get(graph->end, source.id);
  return start < end ? (References){graph->references.at + start, end - start} : (References){0};
}

void references_follow(const ReferenceGraph *graph, IdMap *reached) {
  for (uint32_t i = 0; i < reached->keys.count; i++) {
    Value source = {reached->keys.at[i]};
    FOR_EACH (const Reference, reference, references_of(graph, source)) {
      if (!idmap_get(reached, reference->target.id))
        idmap_set(reached, reference->target.id, source.id);
    }
  }
}

// ---- Interfaces ----

static bool belongs_in_interface(const Module *m, Value value, bool is_used) {
  if (!spv_is_variable(opcode_of(m, value))) return false;
  switch (type_storage_class(m, type_of(m, value))) {
  case SpvStorageClassInput:
  case SpvStorageClassOutput: return true;
  case SpvStorageClassUniformConstant:
  case SpvStorageClassUniform:
  case SpvStorageClassStorageBuffer:
  case SpvStorageClassPushConstant:
  case SpvStorageClassPrivate: return is_used && m->version >= SPIRV_1_4;
  default: return m->version >= SPIRV_1_4; // a payload may be found by its location
  }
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
  ReferenceGraph graph = references_gather(m);
  bool changed = false;
  FOR_NODES (m, node, m->header) {
    if (node->opcode == SpvOpEntryPoint) changed |= update_interface(&graph, node);
  }
  references_free(&graph);
  return changed;
}
