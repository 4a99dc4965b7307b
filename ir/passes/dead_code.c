// dead-code: removes what no effect depends on, by marking and sweeping.
//
// Effects, returns and loops that never end are live. From there:
//  - a live node needs its operands and the control node around it;
//  - a live control node needs its condition, and every jump to one of its regions;
//  - a live input needs the value that each edge gives it;
//  - a live local variable needs the stores to it.
// Debug instructions need nothing, and follow the fate of what they describe.
#include "ir/analysis/aliasing.h"
#include "ir/analysis/edges.h"
#include "ir/analysis/facts.h"
#include "ir/core/constants.h"
#include "ir/passes/manager.h"
#include "ir/transform/debug_info.h"

typedef struct {
  Module *m;
  Edges edges;
  IdMap *live_nodes, *live_inputs;
  IdMap *position;                   // input -> its index
  IdMap *last_store, *earlier_store; // variable -> a store to it; store -> another
  NodeVec pending_nodes;
  ValueVec pending_inputs;
  bool changed;
} Sweeper;

static inline void mark_node(Sweeper *s, Node *node) {
  if (idmap_get(s->live_nodes, node->self.id)) return;
  idmap_set(s->live_nodes, node->self.id, true);
  PUSH(s->m, s->pending_nodes, node);
}

static inline void mark_value(Sweeper *s, Value value) {
  const ValueData *data = value_at(s->m, value);
  if (!data->region.id) {
    Node *def = def_of(s->m, value);
    if (!node_is_global(def)) mark_node(s, def);
  } else if (!idmap_get(s->live_inputs, value.id)) {
    idmap_set(s->live_inputs, value.id, true);
    PUSH(s->m, s->pending_inputs, value);
  }
}

// ---- Finding the roots ----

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

static void survey_op(Sweeper *s, Node *op) {
  Module *m = s->m;
  if (!op_may(op, OP_WRITES)) {
    if ((op_may(op, OP_READS) && is_volatile_read(m, op)) ||
        value_is_decorated(m, op->result, DECORATION_UNKNOWN))
      mark_node(s, op);
    return;
  }
  // What is there may stand for the undefined value.
  if (op->opcode == SpvOpStore && value_is_undef(m, op->args[1]) && access_is_plain(m, op)) return;
  Value variable = written_local(m, op);
  if (!variable.id) {
    mark_node(s, op);
    return;
  }
  idmap_set(s->earlier_store, op->self.id, idmap_get(s->last_store, variable.id));
  idmap_set(s->last_store, variable.id, op->self.id);
}

static void note_positions(Sweeper *s, const Region *region) {
  for (uint32_t i = 1; i < region->input_count; i++)
    idmap_set(s->position, region->inputs[i].id, i);
}

static void survey(Sweeper *s, const Region *region) {
  Module *m = s->m;
  note_positions(s, region);
  FOR_NODES (m, node, region) {
    if (node->kind == NODE_OP) {
      survey_op(s, node);
      continue;
    }
    edges_add(&s->edges, node);
    if (node->kind == NODE_RETURN || node->kind == NODE_ABORT) mark_node(s, node);
    if (!node_is_control(node)) continue;
    FOR_REGIONS (m, inner, node) survey(s, inner);
    note_positions(s, node_merge(m, node));
    if (node->kind == NODE_LOOP && !edge_into(&s->edges, node->merge)) mark_node(s, node);
  }
}

// ---- Marking ----

static void mark_edges_into(Sweeper *s, const Region *region) {
  FOR_EDGES (&s->edges, edge, region) mark_node(s, edge->node);
}

static void follow_node(Sweeper *s, Node *node) {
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

static void follow_input(Sweeper *s, Value input) {
  const Region *region = region_at(s->m, value_at(s->m, input)->region);
  if (region->kind == REGION_FUNCTION) return;
  mark_node(s, region_owner(s->m, region));
  uint32_t index = idmap_get(s->position, input.id);
  FOR_EDGES (&s->edges, edge, region) mark_value(s, edge_arg(edge, index));
}

static void mark(Sweeper *s) {
  while (s->pending_nodes.count || s->pending_inputs.count) {
    if (s->pending_nodes.count)
      follow_node(s, POP(s->pending_nodes));
    else
      follow_input(s, POP(s->pending_inputs));
  }
}

// ---- Sweeping ----

static bool survives(const Sweeper *s, Value value) {
  const Region *region = region_at(s->m, value_at(s->m, value)->region);
  if (region) return region->kind == REGION_FUNCTION || idmap_get(s->live_inputs, value.id);
  return value_is_global(s->m, value) || idmap_get(s->live_nodes, def_of(s->m, value)->self.id);
}

static void sweep_debug_op(Sweeper *s, Node *op) {
  for (uint32_t i = 0; i < op->arg_count; i++) {
    if (survives(s, op->args[i])) continue;
    s->changed = true;
    if (!debug_forget_arg(s->m, op, i)) return;
  }
}

// Blanks the args that go to dead inputs, for the sweep to drop when it comes to their nodes.
static void sweep_inputs(Sweeper *s, Region *region) {
  if (!region->input_count) return;
  for (uint32_t i = 0; i < region->input_count; i++) {
    if (idmap_get(s->live_inputs, region->inputs[i].id)) continue;
    FOR_EDGES (&s->edges, edge, region)
      node_set_arg(s->m, edge->node, edge_arg_index(edge, i), NO_VALUE);
    s->changed = true;
  }
  region_keep_inputs(s->m, region, s->live_inputs);
}

static void sweep(Sweeper *s, const Region *body) {
  Module *m = s->m;
  FOR_TREE (m, node, body) {
    if (op_is_debug(node)) {
      sweep_debug_op(s, node);
      continue;
    }
    if (!idmap_get(s->live_nodes, node->self.id) && !node_is_terminator(node)) {
      Node *behind = node_at(m, node->next);
      FOR_REGIONS (m, inner, node) debug_leave_region(m, inner, behind); // they are swept next
      node_remove(m, node);
      s->changed = true;
      continue;
    }
    if (node_is_control(node)) {
      FOR_REGIONS (m, inner, node) sweep_inputs(s, inner);
      sweep_inputs(s, node_merge(m, node));
    }
    if (node->kind != NODE_OP && node->arg_count) node_drop_blank_args(m, node);
  }
}

bool pass_dead_code(PassManager *pm, Node *function) {
  Module *m = pm->m;
  Sweeper s = {.m = m};
  IdMap **maps[] = {&s.live_nodes, &s.live_inputs, &s.position, &s.last_store, &s.earlier_store};
  for (size_t i = 0; i < LENGTH(maps); i++) *maps[i] = idmap_take(m);
  edges_begin(&s.edges, m);

  survey(&s, first_region(m, function));
  mark(&s);
  sweep(&s, first_region(m, function));

  edges_end(&s.edges);
  for (size_t i = 0; i < LENGTH(maps); i++) idmap_return(*maps[i]);
  VEC_FREE(s.pending_nodes);
  VEC_FREE(s.pending_inputs);
  return s.changed;
}
