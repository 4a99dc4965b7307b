// dead-lanes: disconnects code that only computes vector lanes which nothing reads.
//
// A walk from the last op to the first finds the live lanes of each vector. An insertion into a
// dead lane is then dropped, and so is an operand of a construction or a shuffle that supplies only
// dead lanes. dead-code removes the ops that computed them.
#include "ir/analysis/facts.h"
#include "ir/core/constants.h"
#include "ir/passes/manager.h"
#include "ir/transform/debug_info.h"

enum { MAX_TRACED_LANES = 16, ALL_LANES = (1 << MAX_TRACED_LANES) - 1, IS_TRACED = 1 << 16 };

typedef struct {
  Module *m;
  IdMap *read; // vector -> IS_TRACED, and a bit for each lane that is read
  NodeVec traced;
  IdMap *altered; // vectors whose unread lanes are not what they were
} LaneTracer;

// 0 for any value but a short vector of plain scalars.
static uint32_t lanes_of(const Module *m, Value value) {
  Shape shape;
  Value type = type_of(m, value);
  if (opcode_of(m, type) != SpvOpTypeVector || !type_shape(m, type, &shape)) return 0;
  return shape.lanes <= MAX_TRACED_LANES ? shape.lanes : 0;
}

static void note_read(LaneTracer *t, Value value, uint32_t lanes) {
  uint32_t known = idmap_get(t->read, value.id);
  if (known) idmap_set(t->read, value.id, known | lanes);
}

// Whether each lane of an op's result comes from known lanes of its operands, and any lane may be
// undefined without harm to the others.
static bool can_trace(Module *m, const Node *op) {
  if (node_is_control(op) || op_may(op, OP_ANY_EFFECT) || !lanes_of(m, op->result) ||
      !type_is_computable(m, type_of(m, op->result)) ||
      value_is_decorated(m, op->result,
                         DECORATION_PROMISES_OP | DECORATION_PROMISES_VALUE | DECORATION_UNKNOWN))
    return false;
  switch (op->opcode) {
  case SpvOpVectorShuffle: return lanes_of(m, op->args[0]) && lanes_of(m, op->args[1]);
  case SpvOpCompositeInsert: return node_literal(op, 0) < MAX_TRACED_LANES;
  case SpvOpCompositeConstruct:
  case SpvOpVectorTimesScalar: return true;
  default: return op_is(op, OP_LANEWISE);
  }
}

static void survey(LaneTracer *t, const Region *body) {
  Module *m = t->m;
  FOR_TREE (m, node, body) {
    if (can_trace(m, node)) {
      idmap_set(t->read, node->result.id, IS_TRACED);
      PUSH(m, t->traced, node);
    } else if (node->opcode == SpvOpCompositeExtract && node_literal(node, 0) < MAX_TRACED_LANES) {
      note_read(t, node->args[0], node->literal_count ? 1U << node_literal(node, 0) : ALL_LANES);
    } else if (!op_is_debug(node)) {
      FOR_EACH (const Value, arg, node_args(node)) note_read(t, *arg, ALL_LANES);
    }
  }
}

// Notes that an op reads these lanes of an arg. With none, it does without the arg.
static void read_or_cut(LaneTracer *t, Node *op, uint32_t index, uint32_t lanes) {
  Module *m = t->m;
  note_read(t, op->args[index], lanes);
  if (lanes || value_is_global(m, op->args[index])) return;
  node_set_arg(m, op, index, const_undef(m, type_of(m, op->args[index])));
  idmap_set(t->altered, op->result.id, true);
}

static void trace_construct(LaneTracer *t, Node *op, uint32_t read) {
  for (uint32_t i = 0; i < op->arg_count; i++) {
    uint32_t count = MAX(lanes_of(t->m, op->args[i]), 1);
    read_or_cut(t, op, i, read & ((1U << count) - 1));
    read >>= count;
  }
}

static void trace_shuffle(LaneTracer *t, Node *op, uint32_t read) {
  uint32_t first_count = lanes_of(t->m, op->args[0]), sources = 0;
  for (uint32_t i = 0; i < MIN(op->literal_count, MAX_TRACED_LANES); i++) {
    if ((read >> i & 1) && node_literal(op, i) < 2 * MAX_TRACED_LANES)
      sources |= 1U << node_literal(op, i);
  }
  bool are_same = SAME(op->args[0], op->args[1]);
  for (uint32_t side = 0; side < 2; side++) {
    uint32_t lanes =
        side ? sources >> first_count & ALL_LANES : sources & ((1U << first_count) - 1);
    if (lanes || !are_same) read_or_cut(t, op, side, lanes);
  }
}

static void trace(LaneTracer *t, Node *op) {
  uint32_t read = idmap_get(t->read, op->result.id) & ALL_LANES;
  if (!read) return; // the op is dead
  uint32_t inserted = op->opcode == SpvOpCompositeInsert ? 1U << node_literal(op, 0) : 0;
  if (inserted) {
    read_or_cut(t, op, 0, read & inserted);
    read_or_cut(t, op, 1, read & ~inserted & ((1U << lanes_of(t->m, op->result)) - 1));
  } else if (op->opcode == SpvOpCompositeConstruct) {
    trace_construct(t, op, read);
  } else if (op->opcode == SpvOpVectorShuffle) {
    trace_shuffle(t, op, read);
  } else {
    FOR_EACH (const Value, arg, node_args(op)) note_read(t, *arg, read);
  }
}

static void forget_altered(LaneTracer *t, const Node *function) {
  FOR_EACH (Node *, op, t->traced) {
    FOR_EACH (const Value, arg, node_args(*op)) {
      if (idmap_get(t->altered, arg->id)) idmap_set(t->altered, (*op)->result.id, true);
    }
  }
  debug_forget_values(t->m, function, t->altered);
}

bool pass_dead_lanes(PassManager *pm, Node *function) {
  Module *m = pm->m;
  LaneTracer t = {m, idmap_take(m), .altered = idmap_take(m)};
  survey(&t, first_region(m, function));
  for (uint32_t i = t.traced.count; i--;) trace(&t, t.traced.at[i]);
  bool changed = t.altered->keys.count != 0;
  if (changed && module_has_debug_ops(m)) forget_altered(&t, function);
  VEC_FREE(t.traced);
  idmap_return(t.altered);
  idmap_return(t.read);
  return changed;
}
