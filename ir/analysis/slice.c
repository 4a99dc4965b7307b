#include "ir/analysis/slice.h"

#include "ir/analysis/aliasing.h"
#include "ir/analysis/facts.h"
#include "ir/core/constants.h"

static inline void mark_node(Slice *s, Node *node) {
  if (idmap_get(s->nodes, node->self.id)) return;
  idmap_set(s->nodes, node->self.id, true);
  PUSH(s->m, s->pending_nodes, node);
}

static inline void mark_value(Slice *s, Value value) {
  const ValueData *data = value_at(s->m, value);
  if (!data->region.id) {
    Node *def = def_of(s->m, value);
    if (!node_is_global(def)) mark_node(s, def);
  } else if (!idmap_get(s->inputs, value.id)) {
    idmap_set(s->inputs, value.id, true);
    PUSH(s->m, s->pending_inputs, value);
  }
}

// ---- Finding the effects ----

// The local variable that an op does nothing but write to, or NO_VALUE.
static Value written_local(Module *m, const Node *op) {
  bool is_plain_copy =
      op->opcode == SpvOpCopyMemory && !op->literal_count && !pointer_is_volatile(m, op->args[1]);
  bool is_plain =
      op->opcode == SpvOpStore || is_plain_copy ? access_is_plain(m, op) : op_is(op, OP_LIFETIME);
  Value root = is_plain ? pointer_root(m, op->args[0]) : NO_VALUE;
  return opcode_of(m, root) == SpvOpVariable && !value_is_global(m, root) ? root : NO_VALUE;
}

// An image is as volatile as the variable that it is loaded from.
static bool is_volatile_read(Module *m, const Node *op) {
  if (op->opcode == SpvOpImageRead || op->opcode == SpvOpImageSparseRead) {
    op = def_of(m, pointer_root(m, op->args[0]));
    if (op->opcode != SpvOpLoad) return module_facts(m)->has_volatile;
  }
  if (op->opcode == SpvOpLoad) return pointer_is_volatile(m, op->args[0]);
  return op_memory(m, op).writes;
}

static void survey_op(Slice *s, Node *op) {
  Module *m = s->m;
  if (!op_may(op, OP_WRITES)) {
    if ((op_may(op, OP_READS) && is_volatile_read(m, op)) ||
        value_is_decorated(m, op->result, DECORATION_UNKNOWN))
      PUSH(m, s->effects, op);
    return;
  }
  // What is there may stand for the undefined value.
  if (op->opcode == SpvOpStore && value_is_undef(m, op->args[1]) && access_is_plain(m, op)) return;
  Value variable = written_local(m, op);
  if (!variable.id) {
    PUSH(m, s->effects, op);
    return;
  }
  idmap_set(s->earlier_store, op->self.id, idmap_get(s->last_store, variable.id));
  idmap_set(s->last_store, variable.id, op->self.id);
}

static void note_positions(Slice *s, const Region *region) {
  for (uint32_t i = 1; i < region->input_count; i++)
    idmap_set(s->position, region->inputs[i].id, i);
}

static void survey(Slice *s, const Region *region) {
  Module *m = s->m;
  note_positions(s, region);
  FOR_NODES (m, node, region) {
    if (node->kind == NODE_OP) {
      survey_op(s, node);
      continue;
    }
    edges_add(&s->edges, node);
    if (node->kind == NODE_RETURN || node->kind == NODE_ABORT) PUSH(m, s->effects, node);
    if (!node_is_control(node)) continue;
    FOR_REGIONS (m, inner, node) survey(s, inner);
    note_positions(s, node_merge(m, node));
    if (node->kind == NODE_LOOP && !edge_into(&s->edges, node->merge)) PUSH(m, s->effects, node);
  }
}

// ---- Marking ----

static void mark_edges_into(Slice *s, const Region *region) {
  FOR_EDGES (&s->edges, edge, region) mark_node(s, edge->node);
}

static void follow_node(Slice *s, Node *node) {
  Module *m = s->m;
  Node *owner = region_owner(m, node_parent(m, node));
  if (owner->kind != NODE_FUNCTION) mark_node(s, owner);
  if (node->kind == NODE_OP || node->kind == NODE_RETURN || node->kind == NODE_ABORT) {
    for (uint32_t i = 0; i < node->arg_count; i++) mark_value(s, node->args[i]);
  } else if (node->kind == NODE_IF || node->kind == NODE_SWITCH || node->kind == NODE_JUMP_IF) {
    mark_value(s, node->args[0]);
  }
  if (node_is_control(node)) {
    FOR_REGIONS (m, inner, node) mark_edges_into(s, inner);
    mark_edges_into(s, node_merge(m, node));
  }
  if (node->opcode != SpvOpVariable) return;
  for (NodeId store = {idmap_get(s->last_store, node->result.id)}; store.id;
       store.id = idmap_get(s->earlier_store, store.id))
    mark_node(s, node_at(m, store));
}

static void follow_input(Slice *s, Value input) {
  const Region *region = region_at(s->m, value_at(s->m, input)->region);
  if (region->kind == REGION_FUNCTION) return;
  mark_node(s, region_owner(s->m, region));
  uint32_t index = idmap_get(s->position, input.id);
  FOR_EDGES (&s->edges, edge, region) mark_value(s, edge_arg(edge, index));
}

void slice_add(Slice *s, Node *node) {
  mark_node(s, node);
  while (s->pending_nodes.count || s->pending_inputs.count) {
    if (s->pending_nodes.count)
      follow_node(s, POP(s->pending_nodes));
    else
      follow_input(s, POP(s->pending_inputs));
  }
}

void slice_begin(Slice *s, Module *m, const Node *function) {
  *s = (Slice){.m = m};
  IdMap **maps[] = {&s->nodes, &s->inputs, &s->position, &s->last_store, &s->earlier_store};
  for (size_t i = 0; i < LENGTH(maps); i++) *maps[i] = idmap_take(m);
  edges_begin(&s->edges, m);
  survey(s, first_region(m, function));
}

void slice_end(Slice *s) {
  edges_end(&s->edges);
  IdMap *maps[] = {s->nodes, s->inputs, s->position, s->last_store, s->earlier_store};
  for (size_t i = 0; i < LENGTH(maps); i++) idmap_return(maps[i]);
  VEC_FREE(s->effects);
  VEC_FREE(s->pending_nodes);
  VEC_FREE(s->pending_inputs);
}
