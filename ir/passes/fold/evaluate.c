// Evaluates instructions on constants. This file handles composites, and eval/scalars.h computes
// each lane.
#include "ir/eval/scalars.h"
#include "ir/passes/fold/rules.h"
#include "ir/support/float_bits.h"

#include <math.h>

// The width of a scalar that can be evaluated, and 0 for any other type.
static uint32_t scalar_width(const Module *m, Value type) {
  Shape shape;
  return type_shape(m, type, &shape) && shape.lanes == 1 ? shape.width : 0;
}

static bool scalar_bits(const Module *m, Value value, uint64_t *bits) {
  bool truth;
  if (!const_get_bool(m, value, &truth))
    return const_get_scalar(m, value, bits) && scalar_width(m, type_of(m, value));
  *bits = truth;
  return true;
}

static Value scalar_constant(Module *m, Value type, uint64_t bits) {
  if (opcode_of(m, type) == SpvOpTypeBool) return const_bool(m, bits & 1);
  return scalar_width(m, type) ? const_scalar(m, type, bits) : NO_VALUE;
}

Value constant_member(Module *m, Value composite, uint32_t index) {
  const Node *def = def_of(m, composite);
  Value outer = type_of(m, composite);
  if (index >= type_member_count(m, outer)) return NO_VALUE;
  if (def->opcode == SpvOpConstantComposite) return node_arg(def, index);
  Value type = type_member(m, outer, index);
  if (type_is_pointer(m, type)) return NO_VALUE;
  if (def->opcode == SpvOpUndef) return const_undef(m, type);
  if (def->opcode != SpvOpConstantNull) return NO_VALUE;
  return scalar_width(m, type) ? scalar_constant(m, type, 0) : const_null(m, type);
}

// A scalar stands for itself in every lane.
static bool lane_bits(Module *m, Value value, uint32_t lane, uint64_t *bits) {
  bool is_vector = vector_length(m, type_of(m, value));
  return scalar_bits(m, is_vector ? constant_member(m, value, lane) : value, bits);
}

bool constant_splat_bits(Module *m, Value value, uint64_t *bits) {
  if (!is_constant(m, value) || !lane_bits(m, value, 0, bits)) return false;
  uint32_t lanes = vector_length(m, type_of(m, value));
  for (uint32_t lane = 1; lane < lanes; lane++) {
    uint64_t other;
    if (lane == MAX_LANES || !lane_bits(m, value, lane, &other) || other != *bits) return false;
  }
  return true;
}

bool constant_is_moderate(Module *m, Value value) {
  Shape shape;
  if (!type_shape(m, type_of(m, value), &shape) || shape.lanes > MAX_LANES) return false;
  double limit = shape.width == 16 ? 0x1p14 : shape.width == 32 ? 0x1p126 : 0x1p1022;
  for (uint32_t lane = 0; lane < shape.lanes; lane++) {
    uint64_t bits;
    if (!lane_bits(m, value, lane, &bits)) return false;
    double size = fabs(float_decode(bits, shape.width));
    if (!(size >= 1 / limit && size <= limit)) return false;
  }
  return true;
}

Value constant_from_bits(Module *m, Value type, const uint64_t bits[MAX_LANES]) {
  uint32_t count = vector_length(m, type);
  if (!count) return scalar_constant(m, type, bits[0]);
  if (count > MAX_LANES || !scalar_width(m, vector_element(m, type))) return NO_VALUE;
  Value lanes[MAX_LANES];
  for (uint32_t i = 0; i < count; i++)
    lanes[i] = scalar_constant(m, vector_element(m, type), bits[i]);
  return const_composite(m, type, (Values){lanes, count});
}

Value constant_splat(Module *m, Value type, uint64_t bits) {
  uint64_t lanes[MAX_LANES];
  for (uint32_t i = 0; i < MAX_LANES; i++) lanes[i] = bits;
  return constant_from_bits(m, type, lanes);
}

static Value evaluate_lanes(Module *m, Inst inst, Value type) {
  Values args = values_from(inst.args, inst.opcode == SpvOpExtInst);
  uint32_t lanes = MAX(vector_length(m, type), 1);
  if (!args.count || args.count > MAX_SCALAR_OPERANDS || lanes > MAX_LANES) return NO_VALUE;
  ScalarOp op = {
      .opcode = inst.opcode,
      .glsl = glsl_number(m, inst),
      .width = scalar_width(m, vector_element(m, type_of(m, args.at[0]))),
      .result_width = scalar_width(m, vector_element(m, type)),
      .modes = module_facts(m)->float_modes,
  };
  if (!op.width || !op.result_width) return NO_VALUE;
  uint64_t results[MAX_LANES] = {0};
  for (uint32_t lane = 0; lane < lanes; lane++) {
    for (uint32_t i = 0; i < args.count; i++) {
      if (!lane_bits(m, args.at[i], lane, &op.bits[i])) return NO_VALUE;
    }
    if (evaluate_scalar(&op, &results[lane]) != OUTCOME_EXACT) return NO_VALUE;
  }
  return constant_from_bits(m, type, results);
}

// Lanes of another width are regrouped, with the low bits in the first lane.
static Value evaluate_bitcast(Module *m, Value source, Value type) {
  uint32_t from = scalar_width(m, vector_element(m, type_of(m, source)));
  uint32_t to = scalar_width(m, vector_element(m, type));
  uint32_t from_lanes = MAX(vector_length(m, type_of(m, source)), 1);
  uint32_t to_lanes = MAX(vector_length(m, type), 1);
  if (!to || to % 8 || from % 8 || MAX(from_lanes, to_lanes) > MAX_LANES ||
      from * from_lanes != to * to_lanes)
    return NO_VALUE;
  uint64_t results[MAX_LANES] = {0}, bits;
  for (uint32_t at = 0; at < to * to_lanes; at += 8) {
    if (!lane_bits(m, source, at / from, &bits)) return NO_VALUE;
    results[at / to] |= (bits >> at % from & 0xFF) << at % to;
  }
  return constant_from_bits(m, type, results);
}

static Value evaluate_any_or_all(Module *m, Value vector, bool is_any) {
  uint32_t lanes = vector_length(m, type_of(m, vector));
  uint64_t bits = !is_any;
  for (uint32_t lane = 0; lane < lanes && bits != is_any; lane++) {
    if (lane == MAX_LANES || !lane_bits(m, vector, lane, &bits)) return NO_VALUE;
  }
  return lanes ? const_bool(m, bits) : NO_VALUE;
}

// A device may fuse and reorder the steps of a dot product. None of that matters if all are exact,
// which holds when each operand is a small multiple of 1/16.
static bool exact_factor(const Module *m, Value scalar, double *number) {
  uint64_t bits;
  uint32_t width = type_width(m, type_of(m, scalar));
  if (width < 32 || !scalar_bits(m, scalar, &bits)) return false;
  *number = float_decode(bits, width);
  return *number >= -64 && *number <= 64 && *number * 16 == (int)(*number * 16);
}

static Value evaluate_dot(Module *m, Value left, Value right, Value type) {
  uint32_t lanes = vector_length(m, type_of(m, left));
  if (!lanes || lanes > MAX_LANES) return NO_VALUE;
  double sum = 0, a, b;
  bool has_negative_zero = false;
  for (uint32_t i = 0; i < lanes; i++) {
    if (!exact_factor(m, constant_member(m, left, i), &a) ||
        !exact_factor(m, constant_member(m, right, i), &b))
      return NO_VALUE;
    has_negative_zero |= a * b == 0 && float_encode(a * b, 64) != 0;
    sum += a * b;
  }
  // The sign of a zero depends on how the sum begins, and on the direction of rounding.
  bool may_round_down = module_facts(m)->float_modes.may_round_otherwise & type_width(m, type);
  if (sum == 0 && (has_negative_zero || may_round_down)) return NO_VALUE;
  return scalar_constant(m, type, float_encode(sum, type_width(m, type)));
}

// The members of a composite that is being put together, until one is missing.
typedef struct {
  Value at[MAX_MEMBERS];
  uint32_t count;
  bool is_incomplete;
} Members;

static void add_member(Members *members, Value member) {
  if (member.id && members->count < MAX_MEMBERS)
    members->at[members->count++] = member;
  else
    members->is_incomplete = true;
}

static void add_members_of(Module *m, Members *members, Value composite) {
  uint32_t count = type_member_count(m, type_of(m, composite));
  const Node *def = def_of(m, composite);
  bool is_listed = def->opcode == SpvOpConstantComposite;
  if (!count || count > MAX_MEMBERS) members->is_incomplete = true;
  for (uint32_t i = 0; i < count && !members->is_incomplete; i++)
    add_member(members, is_listed ? node_arg(def, i) : constant_member(m, composite, i));
}

static Value compose(Module *m, Value type, Values members) {
  if (!members.count || members.count != type_member_count(m, type)) return NO_VALUE;
  bool is_undefined = true;
  for (uint32_t i = 0; i < members.count; i++) {
    if (!SAME(type_of(m, members.at[i]), type_member(m, type, i))) return NO_VALUE;
    is_undefined &= value_is_undef(m, members.at[i]);
  }
  return is_undefined ? const_undef(m, type) : const_composite(m, type, members);
}

static Value finish(Module *m, Value type, const Members *members) {
  return members->is_incomplete ? NO_VALUE : compose(m, type, VALUES_OF(*members));
}

static Value evaluate_construct(Module *m, Values parts, Value type) {
  if (!vector_length(m, type)) return compose(m, type, parts);
  Members lanes = {0};
  FOR_EACH (const Value, part, parts) {
    if (vector_length(m, type_of(m, *part)))
      add_members_of(m, &lanes, *part);
    else
      add_member(&lanes, *part);
  }
  return finish(m, type, &lanes);
}

static Value evaluate_shuffle(Module *m, Inst inst, Value type) {
  Members both = {0}, lanes = {0};
  add_members_of(m, &both, inst.args.at[0]);
  add_members_of(m, &both, inst.args.at[1]);
  if (both.is_incomplete) return NO_VALUE;
  FOR_EACH (const uint32_t, index, inst.literals)
    add_member(&lanes,
               *index < both.count ? both.at[*index] : const_undef(m, vector_element(m, type)));
  return finish(m, type, &lanes);
}

static Value evaluate_insert(Module *m, Value object, Value composite, Words path) {
  if (!path.count) return object;
  Members members = {0};
  add_members_of(m, &members, composite);
  if (path.count > MAX_INDICES || path.at[0] >= members.count) return NO_VALUE;
  Value *member = &members.at[path.at[0]];
  *member = evaluate_insert(m, object, *member, words_from(path, 1));
  return member->id ? finish(m, type_of(m, composite), &members) : NO_VALUE;
}

// One row of a matrix, as a vector of the given type.
static Value matrix_row(Module *m, Value matrix, uint32_t row, Value type) {
  Members columns = {0}, lanes = {0};
  add_members_of(m, &columns, matrix);
  FOR_EACH (const Value, column, columns) add_member(&lanes, constant_member(m, *column, row));
  return finish(m, type, &lanes);
}

static Value matrix_times_vector(Module *m, Value matrix, Value vector, Value type) {
  Members lanes = {0};
  for (uint32_t i = 0; i < vector_length(m, type) && !lanes.is_incomplete; i++) {
    Value row = matrix_row(m, matrix, i, type_of(m, vector));
    add_member(&lanes, evaluate_dot(m, row, vector, vector_element(m, type)));
  }
  return finish(m, type, &lanes);
}

// Member `i` of the result of an operation with a matrix.
static Value matrix_result_member(Module *m, Inst inst, Value type, uint32_t i) {
  Value a = inst.args.at[0], b = inst.args.at[inst.args.count - 1];
  switch (inst.opcode) {
  case SpvOpTranspose: return matrix_row(m, a, i, type);
  case SpvOpVectorTimesMatrix: return evaluate_dot(m, a, constant_member(m, b, i), type);
  case SpvOpMatrixTimesMatrix: return matrix_times_vector(m, a, constant_member(m, b, i), type);
  case SpvOpMatrixTimesScalar:
    return evaluate_lanes(m, (Inst){SpvOpFMul, VALUES(constant_member(m, a, i), b), NO_WORDS},
                          type);
  default:
    return evaluate_lanes(m, (Inst){SpvOpFMul, VALUES(a, constant_member(m, b, i)), NO_WORDS},
                          type);
  }
}

static Value evaluate_matrix_op(Module *m, Inst inst, Value type) {
  Members members = {0};
  for (uint32_t i = 0; i < type_member_count(m, type) && !members.is_incomplete; i++)
    add_member(&members, matrix_result_member(m, inst, type_member(m, type, i), i));
  return finish(m, type, &members);
}

static Value evaluate(Module *m, Inst inst, Value type) {
  Value first = inst.args.at[0], last = inst.args.at[inst.args.count - 1];
  bool truth;
  switch (inst.opcode) {
  case SpvOpCopyObject: return first;
  case SpvOpBitcast: return evaluate_bitcast(m, first, type);
  case SpvOpAny:
  case SpvOpAll: return evaluate_any_or_all(m, first, inst.opcode == SpvOpAny);
  case SpvOpCompositeConstruct: return evaluate_construct(m, inst.args, type);
  case SpvOpVectorShuffle: return evaluate_shuffle(m, inst, type);
  case SpvOpCompositeInsert: return evaluate_insert(m, first, last, inst.literals);
  case SpvOpCompositeExtract:
    FOR_EACH (const uint32_t, index, inst.literals) first = constant_member(m, first, *index);
    return first;
  case SpvOpDot: return evaluate_dot(m, first, last, type);
  case SpvOpMatrixTimesVector: return matrix_times_vector(m, first, last, type);
  case SpvOpTranspose:
  case SpvOpVectorTimesMatrix:
  case SpvOpMatrixTimesMatrix:
  case SpvOpMatrixTimesScalar:
  case SpvOpOuterProduct: return evaluate_matrix_op(m, inst, type);
  case SpvOpSelect:
    if (const_get_bool(m, first, &truth)) return truth ? inst.args.at[1] : last;
    return evaluate_lanes(m, inst, type);
  default: return evaluate_lanes(m, inst, type);
  }
}

Value fold_constant(Module *m, Inst inst, Value type) {
  for (uint32_t i = inst.opcode == SpvOpExtInst; i < inst.args.count; i++) {
    if (!is_constant(m, inst.args.at[i])) return NO_VALUE;
  }
  if (!inst.args.count || !type.id || !type_is_computable(m, type)) return NO_VALUE;
  Value result = evaluate(m, inst, type);
  return SAME(type_of(m, result), type) ? result : NO_VALUE;
}
