// Decides where each argument of a kernel goes. This only reads the module, so that the same plan
// can be told to the host.
#include "ir/core/types.h"
#include "ir/passes/legalize/kernels/kernels.h"

enum { WORD = 4, MAX_ARGUMENT_BYTES = 1 << 16 };

static KernelArgument classify_argument(Module *m, Value parameter) {
  Value type = type_of(m, parameter);
  uint32_t storage = type_storage_class(m, type);
  KernelArgument argument = {ARGUMENT_UNSUPPORTED, parameter,
                             .type = type_is_pointer(m, type) ? type_pointee(m, type) : type};
  if (storage == SpvStorageClassCrossWorkgroup || storage == SpvStorageClassUniformConstant) {
    argument.kind = ARGUMENT_BUFFER;
    argument.is_read_only =
        storage == SpvStorageClassUniformConstant ||
        parameter_has_attribute(m, parameter, SpvFunctionParameterAttributeNoWrite);
    return argument;
  }
  // Memory of a type that is not known is counted in bytes.
  if (storage == SpvStorageClassWorkgroup && !type_is(m, argument.type, OP_DATA))
    return (KernelArgument){ARGUMENT_LOCAL, parameter, .size = 1};
  Footprint footprint =
      layout_footprint(module_layouts(m), (LaidType){argument.type, LAYOUT_NATURAL, 0, false});
  if (!footprint.size || footprint.size > MAX_ARGUMENT_BYTES || footprint.flags) return argument;
  argument.size = (uint32_t)footprint.size;
  if (storage == SpvStorageClassWorkgroup) argument.kind = ARGUMENT_LOCAL;
  if (storage == SpvStorageClassFunction || storage == SpvStorageClassMax)
    argument.kind = ARGUMENT_PUSH_CONSTANT;
  Shape shape;
  argument.is_in_words =
      !type_shape(m, argument.type, &shape) || shape.width < 32 || shape.lanes > 4;
  return argument;
}

static KernelPlan plan_kernel(Module *m, Node *entry_point, uint32_t *next_spec_id) {
  Values parameters = region_inputs(first_region(m, def_of(m, entry_point->args[0])));
  KernelPlan plan = {entry_point, NULL, TEMP(m, KernelArgument, parameters.count),
                     parameters.count};
  uint32_t end = 0;
  for (uint32_t i = 0; i < parameters.count; i++) {
    KernelArgument *argument = &plan.at[i];
    *argument = classify_argument(m, parameters.at[i]);
    if (argument->kind == ARGUMENT_LOCAL) argument->spec_id = (*next_spec_id)++;
    if (argument->kind != ARGUMENT_PUSH_CONSTANT) continue;
    argument->offset = (uint32_t)align_up(end, argument->is_in_words ? WORD : argument->size);
    end = argument->offset + argument->size;
  }
  return plan;
}

static uint32_t first_free_spec_id(const Module *m) {
  uint32_t first = SIZE_SPEC_IDS;
  FOR_NODES (m, node, m->globals) {
    Words id;
    if (value_decoration(m, node->result, SpvDecorationSpecId, &id))
      first = MAX(first, id.at[0] + 1);
  }
  return first;
}

KernelPlans plan_kernels(Module *m) {
  KernelPlans plans = {0};
  IdMap *size_of = idmap_take(m);
  FOR_NODES (m, mode, m->header) {
    if (mode->opcode == SpvOpExecutionMode && node_literal(mode, 0) == SpvExecutionModeLocalSize)
      idmap_set(size_of, mode->args[0].id, mode->self.id);
  }
  uint32_t next_spec_id = first_free_spec_id(m);
  FOR_NODES (m, node, m->header) {
    if (node->opcode != SpvOpEntryPoint || node_literal(node, 0) != SpvExecutionModelKernel)
      continue;
    KernelPlan plan = plan_kernel(m, node, &next_spec_id);
    plan.required_size = node_at(m, (NodeId){idmap_get(size_of, node->args[0].id)});
    PUSH(m, plans, plan);
  }
  idmap_return(size_of);
  return plans;
}
