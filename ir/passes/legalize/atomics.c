// Atomics on an invocation's own memory, which a Generic pointer can bring about.
#include "ir/passes/legalize/expressions.h"
#include "ir/passes/legalize/legalize.h"

static const struct {
  uint32_t atomic, plain;
  bool keeps_old; // `plain` is a comparison, and the old value stays if it holds
} updates[] = {
    {SpvOpAtomicIAdd, SpvOpIAdd, false},        {SpvOpAtomicISub, SpvOpISub, false},
    {SpvOpAtomicIIncrement, SpvOpIAdd, false},  {SpvOpAtomicIDecrement, SpvOpISub, false},
    {SpvOpAtomicAnd, SpvOpBitwiseAnd, false},   {SpvOpAtomicOr, SpvOpBitwiseOr, false},
    {SpvOpAtomicXor, SpvOpBitwiseXor, false},   {SpvOpAtomicFAddEXT, SpvOpFAdd, false},
    {SpvOpAtomicSMin, SpvOpSLessThan, true},    {SpvOpAtomicUMin, SpvOpULessThan, true},
    {SpvOpAtomicSMax, SpvOpSGreaterThan, true}, {SpvOpAtomicUMax, SpvOpUGreaterThan, true},
};

static bool compares(const Node *atomic) {
  return atomic->opcode == SpvOpAtomicCompareExchange ||
         atomic->opcode == SpvOpAtomicCompareExchangeWeak;
}

uint32_t atomic_first_value(const Node *atomic) {
  return compares(atomic) ? 4 : 3;
}

// What the memory holds afterwards, or none for an atomic that is not known.
static Value build_update(Builder *b, const Node *op, Value old) {
  Value type = type_of(b->m, old), operand = node_arg(op, atomic_first_value(op));
  if (op->opcode == SpvOpAtomicLoad) return old;
  if (op->opcode == SpvOpAtomicExchange || op->opcode == SpvOpAtomicStore) return operand;
  if (compares(op))
    return build_select(b, build_test(b, SpvOpIEqual, old, op->args[5]), operand, old);
  for (size_t i = 0; i < LENGTH(updates); i++) {
    if (updates[i].atomic != op->opcode) continue;
    if (!operand.id) operand = const_scalar(b->m, type, 1);
    if (!updates[i].keeps_old) return build_folded(b, updates[i].plain, type, VALUES(old, operand));
    return build_select(b, build_test(b, updates[i].plain, old, operand), old, operand);
  }
  return NO_VALUE;
}

bool function_unshare_atomics(Legalizer *l, Node *function) {
  Module *m = l->m;
  const Region *body = first_region(m, function);
  bool changed = false;
  if (module_has_capability(m, SpvCapabilityKernel)) return false;
  FOR_TREE (m, op, body) {
    Value pointer = type_of(m, node_arg(op, 0));
    if (!storage_is_own(type_storage_class(m, pointer)) || !op_is(op, OP_ATOMIC) ||
        !type_width(m, type_pointee(m, pointer)))
      continue;
    Builder b = builder_before(m, op);
    Value old = build_load(&b, op->args[0]), updated = build_update(&b, op, old);
    changed = true;
    if (!updated.id) continue;
    build_store(&b, op->args[0], updated);
    if (op->result.id) value_replace(m, op->result, old);
    node_remove(m, op);
  }
  return changed;
}
