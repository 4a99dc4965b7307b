// fold-ranges: simplifies integer code by value range analysis (analysis/ranges.h).
//
// A value whose range holds a single number becomes that constant, as does a bounds check that
// always passes. A minimum, clamp, remainder or mask that cannot change its operand is replaced by
// that operand.
#include "ir/analysis/facts.h"
#include "ir/analysis/ranges.h"
#include "ir/core/constants.h"
#include "ir/core/edit.h"
#include "ir/passes/manager.h"

#include <spirv/unified1/GLSL.std.450.h>

typedef struct {
  Value old;
  uint32_t index; // of an input
  Value operand;  // that can stand for it, or else none:
  uint64_t number;
} Decision;

typedef struct {
  Module *m;
  VEC(Decision) decisions;
} RangeFolder;

static bool is_at_most(const RangeFinder *finder, Value a, Value b, bool is_signed,
                       uint32_t width) {
  IntRange low = range_here(finder, a), high = range_here(finder, b);
  return low.high <= high.low && (!is_signed || range_is_nonnegative(high, width));
}

static Value chosen_by_glsl(const RangeFinder *finder, uint32_t number, const Value *x,
                            uint32_t width) {
  bool is_signed =
      number == GLSLstd450SMin || number == GLSLstd450SMax || number == GLSLstd450SClamp;
  bool is_max = number == GLSLstd450UMax || number == GLSLstd450SMax;
  if (number == GLSLstd450UClamp || number == GLSLstd450SClamp)
    return is_at_most(finder, x[1], x[0], is_signed, width) &&
                   is_at_most(finder, x[0], x[2], is_signed, width)
               ? x[0]
               : NO_VALUE;
  if (!is_max && number != GLSLstd450UMin && number != GLSLstd450SMin) return NO_VALUE;
  if (is_at_most(finder, x[0], x[1], is_signed, width)) return x[is_max];
  return is_at_most(finder, x[1], x[0], is_signed, width) ? x[!is_max] : NO_VALUE;
}

// The operand that an op always gives, or none.
static Value chosen_operand(const Module *m, const RangeFinder *finder, const Node *op) {
  if (op->ext_set == SPV_SET_GLSL)
    return chosen_by_glsl(finder, node_literal(op, 0), op->args + 1, range_width(m, op->result));
  if (op->opcode != SpvOpUMod && op->opcode != SpvOpBitwiseAnd) return NO_VALUE;
  IntRange left = range_here(finder, op->args[0]), right = range_here(finder, op->args[1]);
  bool is_low_mask = range_is_point(right) && !(right.low & (right.low + 1));
  bool keeps =
      op->opcode == SpvOpUMod ? left.high < right.low : is_low_mask && left.high <= right.low;
  return keeps ? op->args[0] : NO_VALUE;
}

static void decide(const RangeFinder *finder, Node *op, Region *region, void *context) {
  RangeFolder *f = context;
  Values values = op ? (Values){&op->result, 1} : region_inputs(region);
  for (uint32_t i = 0; i < values.count; i++) {
    if (!range_width(f->m, values.at[i])) continue;
    IntRange range = range_here(finder, values.at[i]);
    Value operand = op && !range_is_point(range) ? chosen_operand(f->m, finder, op) : NO_VALUE;
    if (operand.id || range_is_point(range))
      PUSH(f->m, f->decisions, (Decision){values.at[i], i, operand, range.low});
  }
}

static void forget_decisions(void *context) {
  ((RangeFolder *)context)->decisions.count = 0;
}

static bool apply(Module *m, Decision decision) {
  Value type = type_of(m, decision.old), value = value_resolve(m, decision.operand);
  if (!type_is_computable(m, type)) return false;
  if (!value.id)
    value = range_width(m, decision.old) == 1 ? const_bool(m, decision.number)
                                              : const_scalar(m, type, decision.number);
  if (!SAME(type_of(m, value), type) || !value_can_stand_for(m, value, decision.old)) return false;
  const Region *region = region_at(m, value_at(m, decision.old)->region);
  if (region)
    input_replace(m, region, decision.index, value);
  else
    node_replace(m, def_of(m, decision.old), value);
  return true;
}

bool pass_fold_ranges(PassManager *pm, Node *function) {
  RangeFolder f = {.m = pm->m};
  function_find_ranges(pm->m, function, (RangeVisitor){decide, forget_decisions, &f});
  bool changed = false;
  FOR_EACH (Decision, decision, f.decisions) changed |= apply(pm->m, *decision);
  VEC_FREE(f.decisions);
  return changed;
}
