// Barriers, atomics and group operations, in the terms that Vulkan has for them.
#include "ir/passes/legalize/expressions.h"
#include "ir/passes/legalize/kernels/kernels.h"

enum {
  ACQUIRE = SpvMemorySemanticsAcquireMask,
  RELEASE = SpvMemorySemanticsReleaseMask,
  ACQUIRE_RELEASE = SpvMemorySemanticsAcquireReleaseMask,
  ORDERS = ACQUIRE | RELEASE | ACQUIRE_RELEASE | SpvMemorySemanticsSequentiallyConsistentMask,
  BUFFERS = SpvMemorySemanticsUniformMemoryMask,
  WORKGROUP = SpvMemorySemanticsWorkgroupMemoryMask,
};

static const uint32_t group_ops[][2] = {
    {SpvOpGroupAll, SpvOpGroupNonUniformAll},           {SpvOpGroupAny, SpvOpGroupNonUniformAny},
    {SpvOpGroupIAdd, SpvOpGroupNonUniformIAdd},         {SpvOpGroupFAdd, SpvOpGroupNonUniformFAdd},
    {SpvOpGroupFMin, SpvOpGroupNonUniformFMin},         {SpvOpGroupFMax, SpvOpGroupNonUniformFMax},
    {SpvOpGroupUMin, SpvOpGroupNonUniformUMin},         {SpvOpGroupUMax, SpvOpGroupNonUniformUMax},
    {SpvOpGroupSMin, SpvOpGroupNonUniformSMin},         {SpvOpGroupSMax, SpvOpGroupNonUniformSMax},
    {SpvOpGroupBroadcast, SpvOpGroupNonUniformShuffle},
};

// An operand that is not constant may ask for anything.
static uint32_t constant_or(const Module *m, Value value, uint32_t otherwise) {
  uint64_t bits = 0;
  return const_get_int(m, value, &bits) ? (uint32_t)bits : otherwise;
}

// Vulkan wants an order and the memory that it is for, or neither. `strongest` is the order that
// stands for sequential consistency.
static Value translate_semantics(Module *m, Value semantics, uint32_t strongest, uint32_t memory) {
  uint32_t given = constant_or(m, semantics, UINT32_MAX), order = given & ORDERS;
  if (given & SpvMemorySemanticsCrossWorkgroupMemoryMask) memory |= BUFFERS;
  memory |= given & WORKGROUP;
  if (order && (strongest != ACQUIRE_RELEASE || (order != ACQUIRE && order != RELEASE)))
    order = strongest;
  return const_u32(m, order && memory ? order | memory : 0);
}

// A fence of OpenCL 1.2 names its memory but no order.
static void translate_barrier(Module *m, Node *op, uint32_t scope) {
  uint32_t given = constant_or(m, op->args[scope + 1], UINT32_MAX);
  Value ordered = const_u32(m, given & ORDERS ? given : given | ACQUIRE_RELEASE);
  Value semantics = translate_semantics(m, ordered, ACQUIRE_RELEASE, 0);
  uint32_t reach = constant_or(m, op->args[scope], SpvScopeDevice);
  if (reach == SpvScopeInvocation) semantics = const_u32(m, 0);
  node_set_arg(m, op, scope, const_u32(m, reach == SpvScopeCrossDevice ? SpvScopeDevice : reach));
  node_set_arg(m, op, scope + 1, semantics);
  if (op->opcode == SpvOpMemoryBarrier && !constant_or(m, semantics, 0)) node_remove(m, op);
}

// LLVM's translator gives the atomics of OpenCL 1.2 the scope of a workgroup, although they are
// atomic for the whole device. The widest scope is right for any.
static void translate_atomic(Module *m, Node *op) {
  uint32_t strongest = op->opcode == SpvOpAtomicLoad    ? ACQUIRE
                       : op->opcode == SpvOpAtomicStore ? RELEASE
                                                        : ACQUIRE_RELEASE;
  node_set_arg(m, op, 1, const_u32(m, SpvScopeDevice));
  node_set_arg(m, op, 2, translate_semantics(m, op->args[2], strongest, BUFFERS | WORKGROUP));
  if (atomic_first_value(op) == 3) return;
  Value on_failure = translate_semantics(m, op->args[3], ACQUIRE, BUFFERS | WORKGROUP);
  node_set_arg(m, op, 3, on_failure);
  if (constant_or(m, on_failure, 0))
    node_set_arg(m, op, 2, const_u32(m, ACQUIRE_RELEASE | BUFFERS | WORKGROUP));
  node_set_inst(m, op, (Inst){SpvOpAtomicCompareExchange, node_args(op), NO_WORDS});
}

// A flag is a word that is 0 or 1.
static void translate_flag(Module *m, Node *op) {
  Builder b = builder_before(m, op);
  bool sets = op->opcode == SpvOpAtomicFlagTestAndSet;
  Values args = VALUES(op->args[0], op->args[1], op->args[2], const_u32(m, sets));
  Node *atomic = build_node(&b, NODE_OP,
                            (Inst){sets ? SpvOpAtomicExchange : SpvOpAtomicStore, args, NO_WORDS});
  if (sets) {
    Value old = node_define(m, atomic, NO_VALUE, type_word(m));
    value_replace(m, op->result, build_test(&b, SpvOpINotEqual, old, const_u32(m, 0)));
  }
  translate_atomic(m, atomic);
  node_remove(m, op);
}

static void translate_group_op(Module *m, Node *op) {
  if (op->opcode == SpvOpGroupNonUniformBroadcast && !is_constant(m, op->args[2]))
    node_set_inst(m, op, (Inst){SpvOpGroupNonUniformShuffle, node_args(op), NO_WORDS});
  for (size_t i = 0; i < LENGTH(group_ops); i++) {
    if (op->opcode == group_ops[i][0] && constant_or(m, op->args[0], 0) == SpvScopeSubgroup)
      node_set_inst(m, op, (Inst){group_ops[i][1], node_args(op), node_literals(op)});
  }
}

bool function_translate_synchronization(Legalizer *l, Node *function) {
  Module *m = l->m;
  const Region *body = first_region(m, function);
  FOR_TREE (m, op, body) {
    if (op->opcode == SpvOpControlBarrier || op->opcode == SpvOpMemoryBarrier)
      translate_barrier(m, op, op->opcode == SpvOpControlBarrier);
    else if (op->opcode == SpvOpAtomicFlagTestAndSet || op->opcode == SpvOpAtomicFlagClear)
      translate_flag(m, op);
    else if (op_is(op, OP_ATOMIC))
      translate_atomic(m, op);
    else if (op_may(op, OP_CONVERGENT))
      translate_group_op(m, op);
  }
  return true;
}
