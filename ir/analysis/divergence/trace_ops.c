// Follows divergence through ops: what each result depends on, and what each op stores.
//
// Front ends often gather uniform and divergent inputs in one struct or vector. So the members of a
// small composite are tracked separately, for as long as it is only built, stored, loaded and taken
// apart.
#include "ir/analysis/divergence/tracer.h"
#include "ir/core/types.h"

// ---- Parts ----

uint32_t type_part_count(const Module *m, Value type) {
  bool is_split = opcode_of(m, type) == SpvOpTypeStruct || opcode_of(m, type) == SpvOpTypeVector;
  uint32_t count = is_split ? type_member_count(m, type) : 1;
  return count && count <= MAX_PARTS ? count : 1;
}

Vertex parts_join(Tracing *t, const PartVertices *parts) {
  Vertex all = 0;
  for (uint32_t i = 0; i < parts->count; i++) all = vertex_join(t->spread, all, parts->at[i]);
  return all;
}

PartVertices parts_fit(Tracing *t, PartVertices parts, uint32_t count) {
  return parts.count == count ? parts : (PartVertices){{parts_join(t, &parts)}, 1};
}

static PartVertices parts_with(Tracing *t, PartVertices parts, Vertex more) {
  for (uint32_t i = 0; i < parts.count; i++)
    parts.at[i] = vertex_join(t->spread, parts.at[i], more);
  return parts;
}

static void define_parts(Tracing *t, Value value, PartVertices parts) {
  parts = parts_fit(t, parts, type_part_count(t->m, type_of(t->m, value)));
  trace_define(t, value, parts_join(t, &parts));
  if (parts.count == 1) return;
  PUSH(t->m, t->parts, parts.count);
  idmap_set(t->parts_of, value.id, t->parts.count);
  APPEND(t->m, t->parts, parts.at, parts.count);
}

static PartVertices use_parts(Tracing *t, const Node *user, Value value) {
  PartVertices parts = {{trace_use(t, user, value)}, 1};
  uint32_t start = idmap_get(t->parts_of, value.id);
  if (!start) return parts;
  parts.count = t->parts.at[start - 1];
  copy_array(parts.at, 0, t->parts.at + start, parts.count, sizeof *parts.at);
  return parts_with(t, parts, parted_since_definition(t, value));
}

// These three return false where the members cannot be told apart.
static bool trace_construct(Tracing *t, const Node *op) {
  PartVertices parts = {.count = type_part_count(t->m, type_of(t->m, op->result))};
  if (parts.count != op->arg_count) return false;
  for (uint32_t i = 0; i < parts.count; i++) parts.at[i] = trace_use(t, op, op->args[i]);
  define_parts(t, op->result, parts);
  return true;
}

static bool trace_extract(Tracing *t, const Node *op) {
  PartVertices parts = use_parts(t, op, op->args[0]);
  if (!op->literal_count || node_literal(op, 0) >= parts.count) return false;
  trace_define(t, op->result, parts.at[node_literal(op, 0)]);
  return true;
}

static bool trace_insert(Tracing *t, const Node *op) {
  PartVertices parts = {.count = type_part_count(t->m, type_of(t->m, op->result))};
  uint32_t index = node_literal(op, 0);
  if (op->literal_count != 1 || parts.count == 1 || index >= parts.count) return false;
  PartVertices old = parts_fit(t, use_parts(t, op, op->args[1]), parts.count);
  for (uint32_t i = 0; i < parts.count; i++) parts.at[i] = part_at(&old, i);
  parts.at[index] = trace_use(t, op, op->args[0]);
  define_parts(t, op->result, parts);
  return true;
}

// ---- Memory ----

// A chain or a cast leads into the same variable as its base. Any other op that takes a pointer,
// but does not go there, lets it escape.
static void trace_pointers(Tracing *t, const Node *op) {
  Module *m = t->m;
  uint32_t base = op->arg_count > 1 && value_is_type(m, op->args[0]); // of an untyped chain
  bool derives = op_is_pure(op) && type_is_pointer(m, type_of(m, op->result));
  bool accesses = op_may(op, OP_READS_POINTEES | OP_WRITES_POINTEES) && !op_may(op, OP_CALLS);
  for (uint32_t i = 0; i < op->arg_count; i++) {
    if (derives && i == base)
      pointees_derive(t, op, op->args[i]);
    else if (!accesses || (op->opcode == SpvOpStore && i == 1))
      pointees_escape(t, op->args[i], op);
  }
}

static PartVertices read_at(Tracing *t, const Node *op, Value pointer) {
  return parts_with(t, memory_read(t, op, pointer), trace_use(t, op, pointer));
}

static void assign(Tracing *t, const Node *op, PartVertices value) {
  memory_write(t, op->args[0], parts_with(t, value, trace_use(t, op, op->args[0])), true);
}

// ---- Any op ----

static Vertex join_operands(Tracing *t, const Node *op) {
  bool reads = op_may(op, OP_READS_POINTEES) && !op_may(op, OP_CALLS);
  Vertex all = 0;
  FOR_EACH (const Value, arg, node_args(op)) {
    all = vertex_join(t->spread, all, trace_use(t, op, *arg));
    if (!reads || !type_is_pointer(t->m, type_of(t->m, *arg))) continue;
    PartVertices content = memory_read(t, op, *arg);
    all = vertex_join(t->spread, all, parts_join(t, &content));
  }
  return all;
}

static void trace_by_properties(Tracing *t, const Node *op) {
  OpOrigin origin = op_origin(t->m, op);
  Vertex result = join_operands(t, op);
  if (origin.operands == OPERANDS_IGNORED) result = 0;
  if (origin.operands == OPERANDS_CAPPED) result = vertex_capped(t->spread, result, op);
  if (origin.level != UNIFORM_IN_DRAW || op_may(op, OP_READS_SHARED))
    result = vertex_join(t->spread, result, vertex_source(t->spread, origin.level, op));
  for (uint32_t i = 0; i < op->arg_count && op_may(op, OP_WRITES_POINTEES); i++)
    memory_write(t, op->args[i], (PartVertices){{result}, 1}, false);
  trace_define(t, op->result, result);
}

// Returns false for an op that has no rule of its own.
static bool trace_by_opcode(Tracing *t, const Node *op) {
  switch (op->opcode) {
  case SpvOpCompositeConstruct: return trace_construct(t, op);
  case SpvOpCompositeExtract: return trace_extract(t, op);
  case SpvOpCompositeInsert: return trace_insert(t, op);
  case SpvOpCopyObject:
  case SpvOpCopyLogical: define_parts(t, op->result, use_parts(t, op, op->args[0])); return true;
  case SpvOpStore: assign(t, op, use_parts(t, op, op->args[1])); return true;
  case SpvOpCopyMemory:
    if (op_may(op, OP_READS_SHARED) && op->literal_count) return false;
    assign(t, op, read_at(t, op, op->args[1]));
    return true;
  case SpvOpLoad:
    if (op_may(op, OP_READS_SHARED)) return false;
    define_parts(t, op->result, read_at(t, op, op->args[0]));
    return true;
  default: return false;
  }
}

void trace_op(Tracing *t, const Node *op) {
  if (op_is_debug(op) || op_is(op, OP_LIFETIME)) return;
  uint32_t callee = op->opcode == SpvOpFunctionCall ? idmap_get(t->function_of, op->args[0].id) : 0;
  if (callee) {
    trace_call(t, op, &t->out->functions.at[callee]);
  } else if (spv_is_variable(op->opcode)) {
    pointees_escape(t, variable_initializer(op), op);
    pointees_begin(t, op->result);
  } else {
    trace_pointers(t, op);
    if (!trace_by_opcode(t, op)) trace_by_properties(t, op);
  }
}
