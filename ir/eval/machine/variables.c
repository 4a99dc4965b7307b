// Gives each variable its memory, by who shares it: one frame or invocation, a workgroup, or all.
#include "ir/core/constants.h"
#include "ir/eval/ops/handlers.h"

// ---- Built-ins ----

static uint64_t local_id(const Machine *vm, uint32_t axis) {
  uint64_t index = vm->invocation->index;
  for (uint32_t i = 0; i < axis; i++) index /= vm->launch.local_size[i];
  return index % vm->launch.local_size[axis];
}

static uint64_t global_id(const Machine *vm, uint32_t axis) {
  return (uint64_t)vm->group[axis] * vm->launch.local_size[axis] + local_id(vm, axis);
}

static uint64_t global_size(const Machine *vm, uint32_t axis) {
  return (uint64_t)vm->launch.group_counts[axis] * vm->launch.local_size[axis];
}

// One word of the mask of the subgroup's invocations from `first` up to `end`.
static uint64_t mask_word(uint32_t first, uint32_t end, uint32_t word) {
  uint64_t bits = 0;
  for (uint32_t i = first; i < end; i++) bits |= i / 32 == word ? UINT64_C(1) << i % 32 : 0;
  return bits;
}

static bool subgroup_lane(const Machine *vm, uint32_t built_in, uint32_t lane, uint64_t *bits) {
  const uint32_t *local = vm->launch.local_size;
  uint32_t size = vm->launch.subgroup_size, own = vm->invocation->index % size;
  switch (built_in) {
  case SpvBuiltInSubgroupSize:
  case SpvBuiltInSubgroupMaxSize: *bits = size; return true;
  case SpvBuiltInNumSubgroups:
  case SpvBuiltInNumEnqueuedSubgroups:
    *bits = align_up((uint64_t)local[0] * local[1] * local[2], size) / size;
    return true;
  case SpvBuiltInSubgroupId: *bits = vm->invocation->index / size; return true;
  case SpvBuiltInSubgroupLocalInvocationId: *bits = own; return true;
  case SpvBuiltInSubgroupEqMask: *bits = mask_word(own, own + 1, lane); return true;
  case SpvBuiltInSubgroupGeMask: *bits = mask_word(own, size, lane); return true;
  case SpvBuiltInSubgroupGtMask: *bits = mask_word(own + 1, size, lane); return true;
  case SpvBuiltInSubgroupLeMask: *bits = mask_word(0, own + 1, lane); return true;
  case SpvBuiltInSubgroupLtMask: *bits = mask_word(0, own, lane); return true;
  default: return false;
  }
}

bool built_in_lane(const Machine *vm, uint32_t built_in, uint32_t lane, uint64_t *bits) {
  uint32_t axis = MIN(lane, 2);
  switch (built_in) {
  case SpvBuiltInNumWorkgroups: *bits = vm->launch.group_counts[axis]; return true;
  case SpvBuiltInWorkgroupSize:
  case SpvBuiltInEnqueuedWorkgroupSize: *bits = vm->launch.local_size[axis]; return true;
  case SpvBuiltInWorkgroupId: *bits = vm->group[axis]; return true;
  case SpvBuiltInLocalInvocationId: *bits = local_id(vm, axis); return true;
  case SpvBuiltInGlobalInvocationId: *bits = global_id(vm, axis); return true;
  case SpvBuiltInLocalInvocationIndex: *bits = vm->invocation->index; return true;
  case SpvBuiltInGlobalSize: *bits = global_size(vm, axis); return true;
  case SpvBuiltInGlobalOffset: *bits = 0; return true;
  case SpvBuiltInWorkDim:
    *bits = global_size(vm, 2) > 1 ? 3 : global_size(vm, 1) > 1 ? 2 : 1;
    return true;
  case SpvBuiltInGlobalLinearId:
    *bits = (global_id(vm, 2) * global_size(vm, 1) + global_id(vm, 1)) * global_size(vm, 0) +
            global_id(vm, 0);
    return true;
  case SpvBuiltInInvocationId:
    *bits = vm->invocation->index;
    return vm->launch.model == SpvExecutionModelTessellationControl;
  default: return subgroup_lane(vm, built_in, lane, bits);
  }
}

static void store_built_in(Machine *vm, const Allocation *allocation, uint32_t built_in) {
  const CellFormat *format = machine_format(vm, variable_type(vm->m, vm->step->node));
  Cells value = machine_scratch(vm, format);
  for (uint32_t i = 0; i < format->cells; i++) {
    value.at[i] = cell_of(0);
    if (!built_in_lane(vm, built_in, i, &value.at[i].bits)) return;
  }
  memory_store(vm, pointer_to(allocation), value);
}

// ---- Memory of the module's own ----

static uint64_t variable_size(Machine *vm, const Node *variable) {
  return pointee_footprint(vm, cell_of(0), variable_type(vm->m, variable)).size;
}

static Fill initial_fill(const Machine *vm, const Node *variable) {
  if (opcode_of(vm->m, variable_initializer(variable)) == SpvOpConstantNull) return FILL_ZERO;
  return node_literal(variable, 0) == SpvStorageClassInput ? FILL_HOST : FILL_UNDEFINED;
}

static void initialize(Machine *vm, Allocation *allocation) {
  const Node *variable = vm->step->node;
  Value initializer = variable_initializer(variable);
  Words built_in;
  allocation->variable = variable->result;
  if (initializer.id && opcode_of(vm->m, initializer) != SpvOpConstantNull &&
      !value_is_undef(vm->m, initializer))
    memory_store(vm, pointer_to(allocation), step_operand(vm, variable->arg_count - 1));
  if (value_decoration(vm->m, variable->result, SpvDecorationBuiltIn, &built_in))
    store_built_in(vm, allocation, built_in.at[0]);
}

// The step's result still points to the memory that it got the last time, which is used again.
static Allocation *reuse_memory(Machine *vm) {
  Allocation *allocation = pointer_origin(vm, *step_result(vm).at);
  if (allocation) allocation_clear(vm, allocation);
  return allocation;
}

static Allocation *own_memory(Machine *vm, const Node *variable) {
  Allocation *allocation = reuse_memory(vm);
  if (!allocation)
    allocation = allocation_create(vm, node_literal(variable, 0), variable_size(vm, variable),
                                   initial_fill(vm, variable));
  initialize(vm, allocation);
  return allocation;
}

Allocation *workgroup_allocation(Machine *vm, uint64_t size, Fill fill) {
  Allocation *allocation = allocation_create(vm, SpvStorageClassWorkgroup, size, fill);
  PUSH(vm->m, vm->workgroup_memory, allocation);
  return allocation;
}

static bool is_workgroup_block(Module *m, const Node *variable) {
  return spv_is_variable(variable->opcode) &&
         node_literal(variable, 0) == SpvStorageClassWorkgroup &&
         value_decoration(m, variable_type(m, variable), SpvDecorationBlock, NULL);
}

// All the blocks in workgroup memory are views of the same bytes.
static Allocation *workgroup_blocks(Machine *vm) {
  uint64_t size = 0;
  Fill fill = FILL_UNDEFINED;
  FOR_EACH (const Step, step, vm->code.globals.steps) {
    if (!is_workgroup_block(vm->m, step->node)) continue;
    size = MAX(size, variable_size(vm, step->node));
    if (initial_fill(vm, step->node) == FILL_ZERO) fill = FILL_ZERO;
  }
  Allocation *allocation = workgroup_allocation(vm, size, fill);
  FOR_EACH (const Step, step, vm->code.globals.steps) {
    if (is_workgroup_block(vm->m, step->node))
      idmap_set(vm->shared_variables, step->node->result.id, allocation->tag);
  }
  return allocation;
}

static Allocation *shared_memory(Machine *vm, const Node *variable) {
  uint32_t storage = node_literal(variable, 0);
  uint64_t size = variable_size(vm, variable);
  Fill fill = initial_fill(vm, variable);
  Allocation *allocation = is_workgroup_block(vm->m, variable) ? workgroup_blocks(vm)
                           : storage == SpvStorageClassWorkgroup
                               ? workgroup_allocation(vm, size, fill)
                               : allocation_create(vm, storage, size, fill);
  initialize(vm, allocation);
  return allocation;
}

// ---- Memory of the host's ----

static uint32_t decoration_number(const Module *m, Value value, uint32_t decoration) {
  Words literals;
  return value_decoration(m, value, decoration, &literals) ? literals.at[0] : 0;
}

static ResourceKey resource_of(const Machine *vm, const Node *variable) {
  const Module *m = vm->m;
  uint32_t storage = node_literal(variable, 0);
  const char *symbol = linkage_name(m, variable->result);
  if (value_decoration(m, variable->result, SpvDecorationBinding, NULL))
    return (ResourceKey){RESOURCE_DESCRIPTOR,
                         {decoration_number(m, variable->result, SpvDecorationDescriptorSet),
                          decoration_number(m, variable->result, SpvDecorationBinding)}};
  if (symbol && !variable_initializer(variable).id) {
    uint64_t hash = hash_bytes(symbol, strlen(symbol), 0);
    return (ResourceKey){RESOURCE_SYMBOL, {(uint32_t)hash, (uint32_t)(hash >> 32)}};
  }
  uint32_t location = decoration_number(m, variable->result, SpvDecorationLocation);
  switch (storage) {
  case SpvStorageClassPushConstant:
  case SpvStorageClassShaderRecordBufferKHR:
  case SpvStorageClassIncomingRayPayloadKHR:
  case SpvStorageClassIncomingCallableDataKHR:
  case SpvStorageClassHitAttributeKHR:
  case SpvStorageClassTaskPayloadWorkgroupEXT:
    return (ResourceKey){RESOURCE_STORAGE_CLASS, {storage}};
  case SpvStorageClassUniformConstant: // OpenGL's uniforms
    if (variable_initializer(variable).id) return (ResourceKey){0};
    return (ResourceKey){RESOURCE_STORAGE_CLASS, {storage, location}};
  default: return (ResourceKey){0};
  }
}

static Allocation *host_memory(Machine *vm, const Node *variable, ResourceKey key) {
  Value type = variable_type(vm->m, variable);
  uint32_t storage = node_literal(variable, 0);
  const CellFormat *element = machine_format(vm, type)->element;
  if (key.kind != RESOURCE_DESCRIPTOR || !element || format_is_number(element))
    return resource_allocation(vm, key, storage, type);
  Allocation *array = allocation_create(vm, storage, 0, FILL_UNDEFINED);
  array->resource = key;
  array->is_descriptor_array = true;
  return array;
}

// ---- The steps ----

static bool is_per_invocation(const Machine *vm, const Node *variable) {
  switch (node_literal(variable, 0)) {
  case SpvStorageClassOutput: return !launch_shares_outputs(&vm->launch);
  case SpvStorageClassFunction:
  case SpvStorageClassPrivate:
  case SpvStorageClassInput:
  case SpvStorageClassRayPayloadKHR:
  case SpvStorageClassCallableDataKHR: return true;
  default: return value_decoration(vm->m, variable->result, SpvDecorationBuiltIn, NULL);
  }
}

static Allocation *memory_for(Machine *vm, const Node *variable) {
  if (is_per_invocation(vm, variable)) return own_memory(vm, variable);
  uint32_t tag = idmap_get(vm->shared_variables, variable->result.id);
  if (tag) return pointer_origin(vm, (Cell){.tag = tag});
  ResourceKey key = resource_of(vm, variable);
  Allocation *allocation = key.kind ? host_memory(vm, variable, key) : shared_memory(vm, variable);
  idmap_set(vm->shared_variables, variable->result.id, allocation->tag);
  return allocation;
}

void run_variable(Machine *vm) {
  const Node *variable = vm->step->node;
  require_types(vm,
                spv_is_variable(variable->opcode) && step_result(vm).format->kind == KIND_POINTER);
  Cell pointer =
      pointer_to(node_is_global(variable) ? memory_for(vm, variable) : own_memory(vm, variable));
  // An input is Volatile only to say that it may change, and reading it has no effect.
  if (node_literal(variable, 0) != SpvStorageClassInput &&
      value_decoration(vm->m, variable->result, SpvDecorationVolatile, NULL))
    pointer.flags |= CELL_VOLATILE;
  *step_result(vm).at = pointer;
}

void copy_parameter(Machine *vm) {
  Cell original = step_scalar(vm, 0, KIND_POINTER);
  Value type = type_pointee(vm->m, step_result(vm).format->type);
  uint64_t size = pointee_footprint(vm, original, type).size;
  Allocation *copy = reuse_memory(vm);
  if (!copy) copy = allocation_create(vm, SpvStorageClassFunction, size, FILL_UNDEFINED);
  *step_result(vm).at = pointer_to(copy);
  copy_bytes(vm, pointer_to(copy), original, size);
}
