// fast-math: runs the steps that fast_math.h lists, and holds the step that folds single ops.
#include "ir/passes/fast_math/fast_math.h"

#include "ir/analysis/facts.h"
#include "ir/core/edit.h"
#include "ir/passes/fold/rules.h"

// A product of a matrix and a vector of zeros.
static Value product_with_zero(Module *m, const Node *op) {
  uint64_t bits;
  bool is_product = op->opcode == SpvOpMatrixTimesVector || op->opcode == SpvOpVectorTimesMatrix;
  if (!is_product ||
      !constant_splat_bits(m, op->args[op->opcode == SpvOpMatrixTimesVector], &bits) || bits)
    return NO_VALUE;
  return constant_splat(m, type_of(m, op->result), 0);
}

static bool fold_fast(const FastMath *f, Node *op) {
  Module *m = f->m;
  uint32_t flags = fast_flags_of(f, op);
  Value result = flags & FAST_CONTRACT ? approximate(m, op) : NO_VALUE;
  if (!result.id && (flags & FAST_PLAIN_NUMBERS) == FAST_PLAIN_NUMBERS)
    result = product_with_zero(m, op);
  if (!result.id && flags) result = apply_identities(m, op, flags);
  if (!result.id || SAME(result, op->result)) return result.id;
  if (!SAME(type_of(m, result), type_of(m, op->result)) ||
      !value_can_stand_for(m, result, op->result))
    return false;
  node_replace(m, op, result);
  return true;
}

static bool fold_all(FastMath *f) {
  Module *m = f->m;
  const Region *body = first_region(m, f->function);
  bool changed = false;
  FOR_TREE (m, node, body) {
    changed |= fold_op(m, node);
    if (!value_at(m, node->result)->replacement.id) changed |= fold_fast(f, node);
  }
  return changed;
}

// Each step counts uses, so what one leaves dead or doubled goes before the next.
static bool run_step(PassManager *pm, FastMath *f, FastStep *step) {
  static FunctionPass *const tidying[] = {pass_fold, pass_number_values, pass_dead_code};
  bool changed = false;
  FOR_FUNCTIONS (f->m, function) {
    if (!pass_may_optimize(pm, function) || !permissions_enter(f, function) || !step(f)) continue;
    for (size_t i = 0; i < LENGTH(tidying); i++) {
      tidying[i](pm, function);
      function_resolve(f->m, function);
    }
    pass_note_changed(pm, function);
    changed = true;
  }
  return changed;
}

bool pass_fast_math(PassManager *pm) {
  FastMath f;
  permissions_begin(&f, pm->m);
  bool changed = run_step(pm, &f, raise_matrices);
  changed |= run_step(pm, &f, order_matrices);
  changed |= run_step(pm, &f, fold_all);
  f.uniformity = uniformity_analyze(pm->m);
  changed |= run_step(pm, &f, reassociate);
  uniformity_free(f.uniformity);
  permissions_end(&f);
  return changed;
}
