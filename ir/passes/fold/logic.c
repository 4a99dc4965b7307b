// Identities of bools and selects.
#include "ir/passes/fold/rules.h"

// Pairs of comparisons of which exactly one holds, for NaNs too.
static const uint16_t opposites[][2] = {
    {SpvOpLogicalEqual, SpvOpLogicalNotEqual},
    {SpvOpIEqual, SpvOpINotEqual},
    {SpvOpULessThan, SpvOpUGreaterThanEqual},
    {SpvOpUGreaterThan, SpvOpULessThanEqual},
    {SpvOpSLessThan, SpvOpSGreaterThanEqual},
    {SpvOpSGreaterThan, SpvOpSLessThanEqual},
    {SpvOpFOrdEqual, SpvOpFUnordNotEqual},
    {SpvOpFOrdNotEqual, SpvOpFUnordEqual},
    {SpvOpFOrdLessThan, SpvOpFUnordGreaterThanEqual},
    {SpvOpFOrdGreaterThan, SpvOpFUnordLessThanEqual},
    {SpvOpFOrdLessThanEqual, SpvOpFUnordGreaterThan},
    {SpvOpFOrdGreaterThanEqual, SpvOpFUnordLessThan},
};

static Value fold_not(Module *m, Node *op) {
  const Node *inner = look_through(m, op->args[0]);
  if (inner->opcode == SpvOpLogicalNot) return inner->args[0];
  if (value_at(m, op->result)->attrs.id) return NO_VALUE; // they would spread to the comparison
  for (size_t i = 0; i < LENGTH(opposites); i++) {
    for (int side = 0; side < 2; side++) {
      if (opposites[i][side] == inner->opcode)
        return rewrite(m, op, opposites[i][!side], node_args(inner), NO_WORDS);
    }
  }
  return NO_VALUE;
}

static Value rewrite_as_not(Module *m, Node *op, Value operand) {
  return rewrite(m, op, SpvOpLogicalNot, VALUES(operand), NO_WORDS);
}

static bool is_not_of(const Module *m, Value negation, Value value) {
  const Node *def = look_through(m, negation);
  return def->opcode == SpvOpLogicalNot && SAME(def->args[0], value);
}

static bool apply(uint32_t opcode, bool a, bool b) {
  switch (opcode) {
  case SpvOpLogicalAnd: return a && b;
  case SpvOpLogicalOr: return a || b;
  case SpvOpLogicalEqual: return a == b;
  default: return a != b;
  }
}

// An op that depends on one bool alone is a constant, that bool, or its negation.
static Value by_truth_table(Module *m, Node *op, Value x, bool if_false, bool if_true) {
  if (if_false == if_true) return constant_splat(m, type_of(m, op->result), if_true);
  return if_true ? x : rewrite_as_not(m, op, x);
}

static Value fold_logical_pair(Module *m, Node *op, Value x, Value y) {
  uint32_t opcode = op->opcode;
  uint64_t k;
  if (constant_splat_bits(m, y, &k))
    return by_truth_table(m, op, x, apply(opcode, false, k), apply(opcode, true, k));
  if (SAME(x, y) || value_is_undef(m, y))
    return by_truth_table(m, op, x, apply(opcode, false, false), apply(opcode, true, true));
  if (is_not_of(m, y, x))
    return by_truth_table(m, op, x, apply(opcode, false, true), apply(opcode, true, false));

  // x && (x && z) is x && z, and x && (x || z) is x; likewise with the two swapped.
  const Node *inner = look_through(m, y);
  bool are_junctions = (opcode == SpvOpLogicalAnd || opcode == SpvOpLogicalOr) &&
                       (inner->opcode == SpvOpLogicalAnd || inner->opcode == SpvOpLogicalOr);
  if (!are_junctions || (!SAME(inner->args[0], x) && !SAME(inner->args[1], x))) return NO_VALUE;
  return inner->opcode == opcode ? y : x;
}

Value fold_logical_op(Module *m, Node *op) {
  if (op->opcode == SpvOpLogicalNot) return fold_not(m, op);
  Value result = fold_logical_pair(m, op, op->args[0], op->args[1]);
  return result.id ? result : fold_logical_pair(m, op, op->args[1], op->args[0]);
}

static Value rewrite_as_select(Module *m, Node *op, Value condition, Value yes, Value no) {
  return rewrite(m, op, SpvOpSelect, VALUES(condition, yes, no), NO_WORDS);
}

// What a value is, given the condition of a select that it may be the result of.
static Value assuming(const Module *m, Value value, Value condition, bool truth) {
  const Node *def = look_through(m, value);
  bool is_decided = def->opcode == SpvOpSelect && SAME(def->args[0], condition);
  return is_decided ? def->args[truth ? 1 : 2] : value;
}

static Value select_of_bools(Module *m, Node *op, Value condition, Value yes, Value no) {
  uint64_t if_true = 1, if_false = 0;
  bool knows_yes = SAME(yes, condition) || constant_splat_bits(m, yes, &if_true);
  bool knows_no = SAME(no, condition) || constant_splat_bits(m, no, &if_false);
  if (knows_yes && knows_no) return by_truth_table(m, op, condition, if_false, if_true);
  if (knows_yes && if_true) return rewrite(m, op, SpvOpLogicalOr, VALUES(condition, no), NO_WORDS);
  if (knows_no && !if_false)
    return rewrite(m, op, SpvOpLogicalAnd, VALUES(condition, yes), NO_WORDS);
  return NO_VALUE;
}

// A select between the two sides of an integer equality always gives the same side.
static Value select_of_compared(const Node *test, Value yes, Value no) {
  if (test->opcode != SpvOpIEqual && test->opcode != SpvOpINotEqual) return NO_VALUE;
  Value a = test->args[0], b = test->args[1];
  if (!(SAME(a, yes) && SAME(b, no)) && !(SAME(a, no) && SAME(b, yes))) return NO_VALUE;
  return test->opcode == SpvOpIEqual ? no : yes;
}

Value fold_select(Module *m, Node *op) {
  Value condition = op->args[0], yes = op->args[1], no = op->args[2];
  uint64_t truth;
  if (constant_splat_bits(m, condition, &truth)) return truth ? yes : no;
  if (SAME(yes, no) || value_is_undef(m, no) || value_is_undef(m, condition)) return yes;
  if (value_is_undef(m, yes)) return no;
  const Node *test = look_through(m, condition);
  if (test->opcode == SpvOpLogicalNot) return rewrite_as_select(m, op, test->args[0], no, yes);
  Value result = select_of_compared(test, yes, no);
  if (!result.id && SAME(type_of(m, condition), type_of(m, op->result)))
    result = select_of_bools(m, op, condition, yes, no);
  if (result.id) return result;
  return rewrite_as_select(m, op, condition, assuming(m, yes, condition, true),
                           assuming(m, no, condition, false));
}

// An op on constants and one select of constants is a select of two results. This is what turns
// `(c ? 1 : 0) != 0` into `c`.
Value fold_through_select(Module *m, Node *op) {
  if (op->arg_count != 1 && op->arg_count != 2) return NO_VALUE;
  uint32_t place = op->arg_count == 2 && is_constant(m, op->args[0]);
  if (opcode_of(m, op->args[place]) != SpvOpSelect) return NO_VALUE;
  const Node *select = look_through(m, op->args[place]);
  Value type = type_of(m, op->result), results[2];
  bool is_scalar_or_vector =
      lane_width(m, op->result) || opcode_of(m, lane_type(m, type)) == SpvOpTypeBool;
  if (!select->opcode || !is_scalar_or_vector ||
      lane_count(m, type) != lane_count(m, type_of(m, select->args[0])))
    return NO_VALUE;
  // A vector condition picks lane by lane, so the op must not move lanes.
  if (lane_count(m, type) && (op->opcode < SpvOpIEqual || op->opcode > SpvOpNot)) return NO_VALUE;
  for (int side = 0; side < 2; side++) {
    Value args[2] = {op->args[0], node_arg(op, 1)};
    args[place] = select->args[1 + side];
    results[side] =
        fold_constant(m, (Inst){op->opcode, {args, op->arg_count}, node_literals(op)}, type);
    if (!results[side].id) return NO_VALUE;
  }
  return rewrite_as_select(m, op, select->args[0], results[0], results[1]);
}
