#include "ir/eval/scalars.h"

#include "ir/support/bits.h"

Outcome evaluate_scalar(const ScalarOp *op, uint64_t *result) {
  uint64_t bits = 0;
  Outcome outcome = evaluate_integer(op, &bits);
  if (outcome == OUTCOME_UNKNOWN) outcome = evaluate_float(op, &bits);
  bool has_result = outcome == OUTCOME_EXACT || outcome == OUTCOME_ONE_OF;
  *result = has_result ? truncate_bits(bits, op->result_width) : 0;
  return outcome;
}
