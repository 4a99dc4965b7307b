// Vectors that a shader cannot have become arrays: those of 8 and 16 lanes, and those of pointers,
// which LLVM's vectorizer makes. Ops that compute on them are first done lane by lane; those that
// only move them take an array as well.
//
// Ops on vectors of 8-, 16- and 64-bit integers are split too, since a scalar of those can often be
// computed in a word.
#include "ir/core/globals.h"
#include "ir/passes/legalize/expressions.h"
#include "ir/passes/legalize/kernels/kernels.h"

enum { MAX_OPERANDS = 4, MAX_WORDS = 2 * MAX_KERNEL_LANES };

static bool must_go(const Module *m, Value type) {
  return opcode_of(m, type) == SpvOpTypeVector && (type_member_count(m, type) > MAX_SHADER_LANES ||
                                                   type_is_pointer(m, type_member(m, type, 0)));
}

static bool wants_split(const Module *m, Value value) {
  Value type = type_of(m, value);
  return must_go(m, type) || type_has_odd_lanes(m, type);
}

static bool can_split(const Module *m, const Node *op) {
  bool is_wanted = wants_split(m, op->result);
  uint32_t most_lanes = lanes_of(m, op->result);
  FOR_EACH (const Value, arg, node_args(op)) {
    is_wanted |= wants_split(m, *arg);
    most_lanes = MAX(most_lanes, lanes_of(m, *arg));
  }
  return is_wanted && most_lanes <= MAX_KERNEL_LANES && op->kind == NODE_OP && op->result.id;
}

// As type_shape(), but lanes may be pointers too. Their width is 0.
static bool shape_of(const Module *m, Value value, Shape *shape) {
  Value type = type_of(m, value);
  Value lane = lanes_of(m, value) > 1 ? type_member(m, type, 0) : type;
  *shape = (Shape){lane, opcode_of(m, lane), 0, lanes_of(m, value)};
  return shape->lanes && (type_is_pointer(m, lane) || type_shape(m, type, shape));
}

// The words of all lanes, with narrow lanes packed as they would lie in memory.
static bool rebuild_bits(Builder *b, Value from, Shape to, Value *lanes) {
  Module *m = b->m;
  Shape shape;
  if (!type_shape(m, type_of(m, from), &shape) || shape.width < 8 || to.width < 8 ||
      shape.width * shape.lanes != to.width * to.lanes)
    return false;
  Value words[MAX_WORDS] = {0}, own[2];
  for (uint32_t i = 0, bit = 0; i < shape.lanes; i++, bit += shape.width) {
    Value *word = &words[bit / 32];
    if (build_words_of(b, build_lane(b, from, i), own) == 2) word[1] = own[1];
    Value placed = build_word_by(b, SpvOpShiftLeftLogical, own[0], bit % 32);
    *word = word->id ? build_word(b, SpvOpBitwiseOr, *word, placed) : placed;
  }
  for (uint32_t i = 0, bit = 0; i < to.lanes; i++, bit += to.width) {
    const Value *word = &words[bit / 32];
    Value bits = to.width > 32 ? build_word_pair(b, word[0], word[1])
                               : build_word_by(b, SpvOpShiftRightLogical, *word, bit % 32);
    lanes[i] = build_from_bits(b, to.lane, bits);
  }
  return true;
}

static Value shuffled_lane(Builder *b, const Node *op, uint32_t lane, Value type) {
  uint32_t index = node_literal(op, lane), first_count = lanes_of(b->m, op->args[0]);
  if (index < first_count) return build_lane(b, op->args[0], index);
  index -= first_count;
  return index < lanes_of(b->m, op->args[1]) ? build_lane(b, op->args[1], index)
                                             : const_undef(b->m, type);
}

static bool flatten_construction(Builder *b, const Node *op, Shape shape, Value *lanes) {
  uint32_t count = 0;
  FOR_EACH (const Value, arg, node_args(op)) {
    for (uint32_t i = 0; i < lanes_of(b->m, *arg) && count < shape.lanes; i++)
      lanes[count++] = build_lane(b, *arg, i);
  }
  return count == shape.lanes;
}

static Value reduce(Builder *b, Value vector, uint32_t opcode) {
  Value result = build_lane(b, vector, 0);
  for (uint32_t i = 1; i < lanes_of(b->m, vector); i++)
    result = build_test(b, opcode, result, build_lane(b, vector, i));
  return result;
}

// One lane of the result, or none for an op that is not taken apart. A scalar has only lane 0.
static Value build_result_lane(Builder *b, const Node *op, uint32_t lane, Value type) {
  Module *m = b->m;
  switch (op->opcode) {
  case SpvOpAny: return reduce(b, op->args[0], SpvOpLogicalOr);
  case SpvOpAll: return reduce(b, op->args[0], SpvOpLogicalAnd);
  case SpvOpVectorShuffle: return shuffled_lane(b, op, lane, type);
  case SpvOpVectorExtractDynamic: return build_dynamic_lane(b, op->args[0], op->args[1]);
  case SpvOpVectorInsertDynamic: {
    Value is_here =
        build_test(b, SpvOpIEqual, build_index(b, op->args[2], false), const_u32(m, lane));
    return build_select(b, is_here, op->args[1], build_lane(b, op->args[0], lane));
  }
  default: break;
  }
  bool scales = op->opcode == SpvOpVectorTimesScalar;
  bool is_lanewise = op_is(op, OP_LANEWISE) || op_is_cast(op) || scales;
  if (!is_lanewise || op->arg_count > MAX_OPERANDS) return NO_VALUE;
  Value args[MAX_OPERANDS];
  for (uint32_t i = 0; i < op->arg_count; i++) args[i] = build_lane(b, op->args[i], lane);
  Value result = build_op(b, scales ? SpvOpFMul : op->opcode, type, (Values){args, op->arg_count},
                          node_literals(op));
  value_set_attrs(m, result, value_at(m, op->result)->attrs);
  return result;
}

static bool build_result_lanes(Builder *b, const Node *op, Shape shape, Value *lanes) {
  if (op->opcode == SpvOpBitcast && lanes_of(b->m, op->args[0]) != shape.lanes)
    return rebuild_bits(b, op->args[0], shape, lanes);
  if (op->opcode == SpvOpCompositeConstruct) return flatten_construction(b, op, shape, lanes);
  for (uint32_t i = 0; i < shape.lanes; i++) {
    lanes[i] = build_result_lane(b, op, i, shape.lane);
    if (!lanes[i].id) return false;
  }
  return true;
}

// Before SPIR-V 1.4, a select of vectors needs a condition for each lane.
static bool needs_lane_conditions(const Module *m, const Node *op) {
  return op->opcode == SpvOpSelect && m->version < SPIRV_1_4 &&
         lanes_of(m, op->args[0]) < lanes_of(m, op->result) &&
         lanes_of(m, op->result) <= MAX_SHADER_LANES;
}

bool function_split_vector_ops(Legalizer *l, Node *function) {
  Module *m = l->m;
  const Region *body = first_region(m, function);
  FOR_TREE (m, op, body) {
    node_resolve(m, op);
    Value type = type_of(m, op->result), lanes[MAX_KERNEL_LANES];
    Builder b = builder_before(m, op);
    Shape shape;
    if ((can_split(m, op) || needs_lane_conditions(m, op)) && shape_of(m, op->result, &shape) &&
        build_result_lanes(&b, op, shape, lanes))
      node_replace(m, op, build_from_lanes(&b, type, lanes));
  }
  return true;
}

void module_replace_vector_types(Module *m, bool only_of_pointers) {
  FOR_NODES (m, type, m->globals) {
    if (!must_go(m, type->result) || (only_of_pointers && !type_is_pointer(m, type->args[0])))
      continue;
    Values args = VALUES(type->args[0], const_u32(m, node_literal(type, 0)));
    node_set_inst(m, type, (Inst){SpvOpTypeArray, args, NO_WORDS});
  }
  module_sort_declarations(m);
  globals_reintern(m);
}
