// async_work_group_copy and wait_group_events. The invocations of a workgroup share the elements of
// a copy and do them at once, so waiting is a barrier, and events hold nothing.
#include "ir/passes/legalize/expressions.h"
#include "ir/passes/legalize/kernels/kernels.h"

// The operands of OpGroupAsyncCopy.
enum { SCOPE, TARGET, SOURCE, COUNT, STRIDE };

// The stride is that of the side in global memory.
static Value build_element(Builder *b, Value pointer, Value index, Value stride) {
  Value type = type_of(b->m, pointer);
  if (type_storage_class(b->m, type) != SpvStorageClassWorkgroup)
    index = build_word(b, SpvOpIMul, index, stride);
  return build_op(b, SpvOpPtrAccessChain, type, VALUES(pointer, index), NO_WORDS);
}

static void replace_copy(BuiltInMapper *mapper, Node *op) {
  Module *m = mapper->m;
  Builder b = builder_before(m, op);
  Value size = build_built_in(mapper, &b, SpvBuiltInWorkgroupSize);
  Value invocations = build_extract(&b, size, 0);
  for (uint32_t i = 1; i < SIZE_SPEC_IDS; i++)
    invocations = build_word(&b, SpvOpIMul, invocations, build_extract(&b, size, i));
  Value first = build_built_in(mapper, &b, SpvBuiltInLocalInvocationIndex);
  Value stride = build_index(&b, op->args[STRIDE], false);
  CountedLoop loop = counted_loop_begin(&b, first, build_index(&b, op->args[COUNT], false));
  Value element =
      build_load(&loop.body, build_element(&loop.body, op->args[SOURCE], loop.index, stride));
  build_store(&loop.body, build_element(&loop.body, op->args[TARGET], loop.index, stride), element);
  counted_loop_end(&loop, invocations);
  node_replace(m, op, const_undef(m, type_of(m, op->result)));
}

static void replace_wait(Module *m, Node *op) {
  Value semantics =
      const_u32(m, SpvMemorySemanticsAcquireReleaseMask | SpvMemorySemanticsWorkgroupMemoryMask |
                       SpvMemorySemanticsCrossWorkgroupMemoryMask);
  Value scope = op->args[SCOPE];
  node_set_inst(m, op, (Inst){SpvOpControlBarrier, VALUES(scope, scope, semantics), NO_WORDS});
}

void function_replace_group_copies(BuiltInMapper *mapper, Node *function) {
  Module *m = mapper->m;
  FOR_TREE (m, op, first_region(m, function)) {
    uint64_t scope = 0;
    if (op->opcode == SpvOpGroupWaitEvents) replace_wait(m, op);
    if (op->opcode == SpvOpGroupAsyncCopy && const_get_int(m, op->args[SCOPE], &scope) &&
        scope == SpvScopeWorkgroup)
      replace_copy(mapper, op);
  }
  function_resolve(m, function);
}
