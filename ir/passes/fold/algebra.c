// Identities of integers, floats and conversions.
//
// Those of floats hold for every operand, zeros of either sign, infinities and NaNs included, so
// x + 0.0 and x * 0.0 stay, and nothing is reassociated.
#include "ir/core/attrs.h"
#include "ir/passes/fold/rules.h"
#include "ir/passes/fold/scalars.h"
#include "ir/support/float_bits.h"

#include <spirv/unified1/GLSL.std.450.h>

static bool is_commutative(uint32_t opcode) {
  return opcode == SpvOpIAdd || opcode == SpvOpIMul || opcode == SpvOpBitwiseAnd ||
         opcode == SpvOpBitwiseOr || opcode == SpvOpBitwiseXor || opcode == SpvOpFAdd ||
         opcode == SpvOpFMul;
}

// The operands of a binary op, with a constant on the right if the op lets them swap.
typedef struct {
  Value left, right;
} Operands;

static Operands operands_of(const Module *m, const Node *op) {
  Value a = node_arg(op, 0), b = node_arg(op, 1);
  return is_commutative(op->opcode) && is_constant(m, a) ? (Operands){b, a} : (Operands){a, b};
}

static Value rewrite_binary(Module *m, Node *op, uint32_t opcode, Value left, Value right) {
  return left.id && right.id ? rewrite(m, op, opcode, VALUES(left, right), NO_WORDS) : NO_VALUE;
}

static Value splat_like(Module *m, Value like, uint64_t bits) {
  return constant_splat(m, type_of(m, like), bits);
}

static uint64_t all_ones(const Module *m, Value value) {
  return truncate_bits(UINT64_MAX, lane_width(m, value));
}

// ---- Integers ----

// Bits that may be set in some lane of a value, going by its own op alone.
static uint64_t possible_bits(Module *m, Value value) {
  const Node *def = look_through(m, value);
  uint64_t ones = all_ones(m, value), k, other;
  if (def->opcode == SpvOpUConvert) return ones & all_ones(m, def->args[0]);
  if (!constant_splat_bits(m, operands_of(m, def).right, &k)) return ones;
  switch (def->opcode) {
  case SpvOpBitwiseAnd: return k;
  case SpvOpShiftRightLogical: return k < 64 ? ones >> k : ones;
  case SpvOpShiftLeftLogical: return k < 64 ? ones & ones << k : ones;
  case SpvOpSelect: return constant_splat_bits(m, def->args[2], &other) ? k | other : ones;
  default: return ones;
  }
}

static Value with_constant(Module *m, Node *op, Value x, uint64_t k) {
  uint64_t ones = all_ones(m, op->result);
  switch (op->opcode) {
  case SpvOpIMul:
    if (k == 0) return splat_like(m, op->result, 0);
    return k == 1 ? x : NO_VALUE;
  case SpvOpUDiv:
  case SpvOpSDiv: return k == 1 ? x : NO_VALUE;
  case SpvOpUMod:
  case SpvOpSRem:
  case SpvOpSMod: return k == 1 ? splat_like(m, op->result, 0) : NO_VALUE;
  case SpvOpBitwiseAnd:
    if (!(possible_bits(m, x) & k)) return splat_like(m, op->result, 0);
    return possible_bits(m, x) & ~k ? NO_VALUE : x;
  case SpvOpBitwiseOr:
    if (k == ones) return splat_like(m, op->result, ones);
    return k == 0 ? x : NO_VALUE;
  default: return k == 0 ? x : NO_VALUE; // sums, xor and shifts
  }
}

static Value combine(Module *m, const Node *op, uint32_t opcode, Value a, Value b) {
  return fold_constant(m, (Inst){opcode, VALUES(a, b), NO_WORDS}, type_of(m, op->result));
}

static bool is_sum(uint32_t opcode) {
  return opcode == SpvOpIAdd || opcode == SpvOpISub;
}

// (x op j) op k is x op (j op k), in some form.
static Value reassociate(Module *m, Node *op, Operands outer) {
  const Node *def = look_through(m, outer.left);
  Operands inner = operands_of(m, def);
  if (!is_constant(m, inner.right)) return NO_VALUE;
  if (is_sum(op->opcode) && is_sum(def->opcode)) {
    uint32_t how = op->opcode == def->opcode ? SpvOpIAdd : SpvOpISub;
    return rewrite_binary(m, op, def->opcode, inner.left,
                          combine(m, op, how, inner.right, outer.right));
  }
  if (def->opcode != op->opcode) return NO_VALUE;
  if (is_commutative(op->opcode))
    return rewrite_binary(m, op, op->opcode, inner.left,
                          combine(m, op, op->opcode, inner.right, outer.right));
  uint64_t j, k, width = lane_width(m, op->result);
  bool is_shift = op->opcode >= SpvOpShiftRightLogical && op->opcode <= SpvOpShiftLeftLogical;
  // A relaxed shift may drop its operand's high bits, which the first shift had brought down.
  if (value_decoration(m, op->result, SpvDecorationRelaxedPrecision, NULL)) return NO_VALUE;
  if (!is_shift || !constant_splat_bits(m, inner.right, &j) ||
      !constant_splat_bits(m, outer.right, &k) || j >= width || k >= width - j)
    return NO_VALUE;
  return rewrite_binary(m, op, op->opcode, inner.left, splat_like(m, outer.right, j + k));
}

static Value with_itself(Module *m, const Node *op) {
  if (op->opcode == SpvOpISub || op->opcode == SpvOpBitwiseXor) return splat_like(m, op->result, 0);
  return op->opcode == SpvOpBitwiseAnd || op->opcode == SpvOpBitwiseOr ? op->args[0] : NO_VALUE;
}

// The other operand of an op that has `known` as one, or NO_VALUE.
static Value other_operand(const Node *op, uint32_t opcode, Value known) {
  if (op->opcode != opcode) return NO_VALUE;
  if (SAME(op->args[1], known)) return op->args[0];
  return is_commutative(opcode) && SAME(op->args[0], known) ? op->args[1] : NO_VALUE;
}

// (x + y) - y, (x - y) + y and (x ^ y) ^ y are x.
static Value cancel(const Module *m, const Node *op, Value a, Value b) {
  uint32_t inverse = op->opcode == SpvOpIAdd   ? SpvOpISub
                     : op->opcode == SpvOpISub ? SpvOpIAdd
                                               : SpvOpBitwiseXor;
  if (!is_sum(op->opcode) && op->opcode != SpvOpBitwiseXor) return NO_VALUE;
  Value x = other_operand(look_through(m, a), inverse, b);
  return x.id || op->opcode == SpvOpISub ? x : other_operand(look_through(m, b), inverse, a);
}

// a + -b is a - b, and a - -b is a + b.
static Value absorb_negation(Module *m, Node *op, uint32_t negate, uint32_t add, uint32_t sub) {
  if (op->opcode != add && op->opcode != sub) return NO_VALUE;
  const Node *left = look_through(m, op->args[0]), *right = look_through(m, op->args[1]);
  if (right->opcode == negate)
    return rewrite_binary(m, op, op->opcode == add ? sub : add, op->args[0], right->args[0]);
  if (left->opcode == negate && op->opcode == add)
    return rewrite_binary(m, op, sub, op->args[1], left->args[0]);
  return NO_VALUE;
}

// f(f(x)) is x.
static Value undo(const Module *m, const Node *op) {
  const Node *inner = look_through(m, op->args[0]);
  return inner->opcode == op->opcode ? inner->args[0] : NO_VALUE;
}

Value fold_integer_op(Module *m, Node *op) {
  if (op->arg_count == 1) return undo(m, op);
  Operands operands = operands_of(m, op);
  Value result = NO_VALUE;
  uint64_t k;
  if (SAME(operands.left, operands.right)) return with_itself(m, op);
  if (constant_splat_bits(m, operands.right, &k)) result = with_constant(m, op, operands.left, k);
  if (!result.id && is_constant(m, operands.right)) result = reassociate(m, op, operands);
  if (!result.id) result = cancel(m, op, operands.left, operands.right);
  return result.id ? result : absorb_negation(m, op, SpvOpSNegate, SpvOpIAdd, SpvOpISub);
}

static uint64_t compare(uint32_t opcode, uint32_t width, uint64_t a, uint64_t b) {
  uint64_t truth = 0;
  evaluate_integer(&(ScalarOp){.opcode = opcode, .bits = {a, b}, .width = width}, &truth);
  return truth;
}

// An ordering with a constant is decided if it is the same at both ends of the other side's range.
static Value compare_range(Module *m, const Node *op, Value x, uint64_t k, bool k_is_left) {
  uint32_t width = lane_width(m, x);
  if (!width || width > 64) return NO_VALUE;
  uint64_t low = 0, high = possible_bits(m, x), sign = UINT64_C(1) << (width - 1);
  if (op->opcode == SpvOpIEqual || op->opcode == SpvOpINotEqual)
    return k & ~high ? splat_like(m, op->result, op->opcode == SpvOpINotEqual) : NO_VALUE;
  bool is_signed = (op->opcode - SpvOpUGreaterThan) % 2; // the opcodes come in pairs
  if (is_signed && (high & sign)) low = sign, high = sign - 1;
  uint64_t at_low = compare(op->opcode, width, k_is_left ? k : low, k_is_left ? low : k);
  uint64_t at_high = compare(op->opcode, width, k_is_left ? k : high, k_is_left ? high : k);
  return at_low == at_high ? splat_like(m, op->result, at_low) : NO_VALUE;
}

Value fold_integer_comparison(Module *m, Node *op) {
  Value a = op->args[0], b = op->args[1];
  uint64_t k;
  if (SAME(a, b)) return splat_like(m, op->result, compare(op->opcode, 1, 0, 0));
  if (constant_splat_bits(m, b, &k)) return compare_range(m, op, a, k, false);
  return constant_splat_bits(m, a, &k) ? compare_range(m, op, b, k, true) : NO_VALUE;
}

// ---- Floats ----

static bool is_float(Module *m, Value value, double number) {
  uint64_t bits;
  return constant_splat_bits(m, value, &bits) && bits == float_encode(number, lane_width(m, value));
}

// The scalar that a vector is built from in all lanes, or NO_VALUE.
static Value repeated_scalar(const Module *m, Value vector) {
  const Node *def = look_through(m, vector);
  if (def->opcode != SpvOpCompositeConstruct || !def->arg_count ||
      def->arg_count != lane_count(m, type_of(m, vector)))
    return NO_VALUE;
  for (uint32_t i = 1; i < def->arg_count; i++) {
    if (!SAME(def->args[i], def->args[0])) return NO_VALUE;
  }
  return def->args[0];
}

static Value fold_float_product(Module *m, Node *op) {
  Value a = op->args[0], b = op->args[1];
  const Node *left = look_through(m, a), *right = look_through(m, b);
  if (left->opcode == SpvOpFNegate && right->opcode == SpvOpFNegate)
    return rewrite_binary(m, op, op->opcode, left->args[0], right->args[0]);
  if (op->opcode != SpvOpFMul) return NO_VALUE;
  Value result = rewrite_binary(m, op, SpvOpVectorTimesScalar, a, repeated_scalar(m, b));
  return result.id ? result
                   : rewrite_binary(m, op, SpvOpVectorTimesScalar, b, repeated_scalar(m, a));
}

Value fold_float_op(Module *m, Node *op) {
  // Where denormals are flushed, even x * 1.0 does something.
  if (module_facts(m)->float_modes.may_flush) return NO_VALUE;
  if (op->opcode == SpvOpFNegate) return undo(m, op);
  Operands operands = operands_of(m, op);
  if (op->opcode != SpvOpFAdd && op->opcode != SpvOpFSub)
    return is_float(m, operands.right, 1) ? operands.left : fold_float_product(m, op);
  if (is_float(m, operands.right, op->opcode == SpvOpFAdd ? -0.0 : 0.0)) return operands.left;
  return absorb_negation(m, op, SpvOpFNegate, SpvOpFAdd, SpvOpFSub);
}

// ---- Conversions and calls ----

static bool is_numeric(const Module *m, Value value) {
  return lane_width(m, value) != 0;
}

Value fold_bitcast(Module *m, Node *op) {
  Value source = op->args[0], type = type_of(m, op->result);
  if (SAME(type_of(m, source), type)) return source;
  if (!is_numeric(m, op->result) || !is_numeric(m, source)) return NO_VALUE;
  if (value_is_undef(m, source)) return const_undef(m, type);
  const Node *inner = look_through(m, source);
  if (inner->opcode != SpvOpBitcast || !is_numeric(m, inner->args[0])) return NO_VALUE;
  // The lanes of one side of a bitcast must divide into those of the other.
  uint32_t from = MAX(lane_count(m, type_of(m, inner->args[0])), 1),
           to = MAX(lane_count(m, type), 1);
  if (from % to && to % from) return NO_VALUE;
  return rewrite(m, op, SpvOpBitcast, node_args(inner), NO_WORDS);
}

Value fold_conversion(Module *m, Node *op) {
  const Node *inner = look_through(m, op->args[0]);
  if (inner->opcode != op->opcode) return NO_VALUE;
  Value source = inner->args[0];
  if (op->opcode == SpvOpTranspose) return source;
  if (has_trait(m, type_of(m, source), TRAIT_STORAGE_ONLY)) return NO_VALUE;
  bool is_round_trip = SAME(type_of(m, source), type_of(m, op->result));
  if (op->opcode != SpvOpCopyLogical) {
    uint32_t from = lane_width(m, source), to = lane_width(m, op->result);
    if (lane_width(m, inner->result) < MIN(from, to)) return NO_VALUE; // bits are lost on the way
    is_round_trip = from == to;
  }
  return is_round_trip ? source : rewrite(m, op, op->opcode, VALUES(source), NO_WORDS);
}

Value fold_glsl_call(Module *m, Node *op) {
  uint32_t number = glsl_number(m, node_inst(op));
  Value x = node_arg(op, 1);
  switch (number) {
  case GLSLstd450UMin:
  case GLSLstd450UMax:
  case GLSLstd450SMin:
  case GLSLstd450SMax: return SAME(x, node_arg(op, 2)) ? x : NO_VALUE;
  case GLSLstd450FAbs:
  case GLSLstd450SAbs:
  case GLSLstd450Floor:
  case GLSLstd450Ceil:
  case GLSLstd450Trunc:
  case GLSLstd450RoundEven:
    return glsl_number(m, node_inst(look_through(m, x))) == number ? x : NO_VALUE;
  default: return NO_VALUE;
  }
}
