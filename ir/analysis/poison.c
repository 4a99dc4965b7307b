#include "ir/analysis/poison.h"

#include "ir/analysis/aliasing.h"
#include "ir/analysis/facts.h"
#include "ir/core/constants.h"
#include "ir/core/edit.h"

enum { MAX_VISITED = 12 };

static bool shifts_within_width(const Module *m, const Node *op) {
  uint64_t count;
  bool is_shift = op->opcode == SpvOpShiftLeftLogical || op->opcode == SpvOpShiftRightLogical ||
                  op->opcode == SpvOpShiftRightArithmetic;
  return is_shift && const_get_int(m, op->args[1], &count) &&
         count < type_width(m, type_of(m, op->result));
}

// What an op adds to the risk of its operands. A promise that is broken gives poison too.
static PoisonRisk own_risk(Module *m, const Node *op) {
  if ((op_is(op, OP_MAY_POISON) && !shifts_within_width(m, op)) ||
      value_is_decorated(m, op->result, DECORATION_PROMISES_OP))
    return POISON_SEEN;
  bool is_plain = op->opcode && !op_may(op, OP_ANY_EFFECT) &&
                  !module_facts(m)->has_fast_math_default &&
                  !value_is_decorated(m, op->result, DECORATION_UNKNOWN);
  return is_plain ? POISON_NEVER : POISON_UNKNOWN;
}

static PoisonRisk risk_within(Module *m, Value value, uint32_t *visits_left) {
  const Node *def = def_of(m, value_resolve(m, value));
  if (node_is_global(def) && !op_is(def, OP_MAY_POISON)) return POISON_NEVER;
  if (def->opcode == SpvOpLoad)
    return pointer_is_read_only(m, def->args[0]) ? POISON_NEVER : POISON_UNKNOWN;
  PoisonRisk risk = own_risk(m, def);
  for (uint32_t i = 0; i < def->arg_count && op_is_pure(def) && risk != POISON_SEEN; i++) {
    if (!*visits_left) return POISON_UNKNOWN;
    --*visits_left;
    PoisonRisk inherited = risk_within(m, def->args[i], visits_left);
    risk = MAX(risk, inherited);
  }
  return risk;
}

PoisonRisk value_poison_risk(Module *m, Value value) {
  return risk_within(m, value, &(uint32_t){MAX_VISITED});
}
