// Folds masks and comparisons by known bits: it works out which bits of an integer can ever be set.
#include "ir/eval/scalars.h"
#include "ir/passes/fold/rules.h"

// The bits of the one operand of a binary op that is a constant. `other` is then the other one.
static bool split_off_constant(Module *m, const Node *op, Value *other, uint64_t *bits,
                               bool *is_first) {
  *is_first = !constant_splat_bits(m, op->args[1], bits);
  *other = op->args[*is_first];
  return !*is_first || constant_splat_bits(m, op->args[0], bits);
}

// Bits that may be set in some lane of a value, going by its own op alone.
static uint64_t possible_bits(Module *m, Value value, uint32_t width) {
  const Node *def = look_through(m, value);
  uint64_t ones = truncate_bits(UINT64_MAX, width), k, other;
  Shape source;
  Value operand;
  bool is_first;
  switch (def->opcode) {
  case SpvOpUConvert:
    return type_shape(m, type_of(m, def->args[0]), &source) ? truncate_bits(ones, source.width)
                                                            : ones;
  case SpvOpBitwiseAnd: return split_off_constant(m, def, &operand, &k, &is_first) ? k : ones;
  case SpvOpIMul: // the product ends in as many zeros as the constant does
    return split_off_constant(m, def, &operand, &k, &is_first) ? ones & (k | -k) : ones;
  case SpvOpShiftRightLogical:
    return constant_splat_bits(m, def->args[1], &k) && k < width ? ones >> k : ones;
  case SpvOpShiftLeftLogical:
    return constant_splat_bits(m, def->args[1], &k) && k < width ? ones & ones << k : ones;
  case SpvOpSelect:
    return constant_splat_bits(m, def->args[1], &k) && constant_splat_bits(m, def->args[2], &other)
               ? k | other
               : ones;
  default: return ones;
  }
}

static bool holds(uint32_t opcode, uint32_t width, uint64_t a, uint64_t b) {
  uint64_t truth = 0;
  evaluate_integer(&(ScalarOp){.opcode = opcode, .bits = {a, b}, .width = width}, &truth);
  return truth;
}

// An ordering with a constant is decided if it is the same at both ends of the other side's range,
// taken as unsigned and as signed.
static Value compare_range(Module *m, const Node *op, uint32_t opcode, uint64_t possible,
                           uint32_t width, uint64_t k) {
  uint64_t sign = UINT64_C(1) << (width - 1);
  bool truth = holds(opcode, width, 0, k);
  const uint64_t ends[] = {possible, possible & sign, possible & ~sign};
  for (size_t i = 0; i < LENGTH(ends); i++) {
    if (holds(opcode, width, ends[i], k) != truth) return NO_VALUE;
  }
  return constant_splat(m, type_of(m, op->result), truth);
}

Value fold_by_known_bits(Module *m, Node *op) {
  Value x, type = type_of(m, op->result);
  uint64_t k;
  bool is_first;
  Shape shape;
  if (!split_off_constant(m, op, &x, &k, &is_first) || !type_shape(m, type_of(m, x), &shape))
    return NO_VALUE;
  uint64_t possible = possible_bits(m, x, shape.width);
  switch (op->opcode) {
  case SpvOpBitwiseAnd:
    if (!(possible & k)) return constant_splat(m, type, 0);
    return possible & ~k ? NO_VALUE : x;
  case SpvOpIEqual:
  case SpvOpINotEqual:
    return k & ~possible ? constant_splat(m, type, op->opcode == SpvOpINotEqual) : NO_VALUE;
  default:
    return compare_range(m, op, is_first ? node_entry(op)->mirror : op->opcode, possible,
                         shape.width, k);
  }
}
