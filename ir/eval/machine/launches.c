// Reads from a module how a function is to be run: the size of its workgroups, its float modes, and
// the declarations that it needs.
#include "ir/analysis/references.h"
#include "ir/eval/machine/machine.h"

const char *linkage_name(const Module *m, Value value) {
  Words linkage;
  return value_decoration(m, value, SpvDecorationLinkageAttributes, &linkage)
             ? (const char *)linkage.at
             : NULL;
}

// ---- Execution modes ----

static uint32_t constant_lane(const Machine *vm, Value constant, uint32_t lane) {
  const CellSlot *slot = slot_of(vm, constant);
  if (!slot || slot->bank != BANK_CONSTANTS) return 0;
  return (uint32_t)cells_lane(slot_cells(vm, *slot), lane).bits;
}

static void read_mode(Machine *vm, const Node *mode) {
  Launch *launch = &vm->launch;
  uint32_t kind = node_literal(mode, 0), parameter = node_literal(mode, 1);
  if (kind == SpvExecutionModeLocalSize || kind == SpvExecutionModeLocalSizeId) {
    launch->has_local_size = true;
    for (uint32_t i = 0; i < 3; i++)
      launch->local_size[i] = kind == SpvExecutionModeLocalSize
                                  ? node_literal(mode, 1 + i)
                                  : constant_lane(vm, node_arg(mode, 1 + i), 0);
  }
  if (kind == SpvExecutionModeOutputVertices &&
      launch->model == SpvExecutionModelTessellationControl)
    launch->local_size[0] = parameter;
  if (kind == SpvExecutionModeDenormFlushToZero) launch->flushed_widths |= parameter;
  if (kind == SpvExecutionModeSignedZeroInfNanPreserve) launch->preserved_widths |= parameter;
  if (kind == SpvExecutionModeRoundingModeRTZ) launch->truncated_widths |= parameter;
}

bool launch_has_workgroups(const Launch *launch) {
  uint32_t model = launch->model;
  return model == SpvExecutionModelGLCompute || model == SpvExecutionModelKernel ||
         model == SpvExecutionModelTaskNV || model == SpvExecutionModelMeshNV ||
         model == SpvExecutionModelTaskEXT || model == SpvExecutionModelMeshEXT;
}

bool launch_shares_outputs(const Launch *launch) {
  return launch_has_workgroups(launch) || launch->model == SpvExecutionModelTessellationControl;
}

// A constant that is the WorkgroupSize overrides the modes.
static void read_size_constant(Machine *vm) {
  FOR_EACH (const Step, step, vm->code.constants.steps) {
    Words built_in;
    if (!value_decoration(vm->m, step->node->result, SpvDecorationBuiltIn, &built_in) ||
        built_in.at[0] != SpvBuiltInWorkgroupSize)
      continue;
    vm->launch.has_local_size = true;
    for (uint32_t i = 0; i < 3; i++)
      vm->launch.local_size[i] = constant_lane(vm, step->node->result, i);
  }
}

// ---- What it reaches ----

static void reach_args(Machine *vm, const Node *node) {
  FOR_EACH (const Value, arg, node_args(node)) idmap_set(vm->launch.reached, arg->id, true);
}

// The graph of references does not look into constants, so all that they point to count.
static void reach_through_constants(Machine *vm) {
  FOR_EACH (const Step, step, vm->code.globals.steps) {
    if (spv_is_variable(step->opcode)) continue;
    idmap_set(vm->launch.reached, step->node->result.id, true);
    reach_args(vm, step->node);
  }
  FOR_EACH (const Step, step, vm->code.constants.steps) {
    if (step->opcode == SpvOpConstantFunctionPointerINTEL) reach_args(vm, step->node);
  }
}

static bool is_cooperative(Machine *vm, Value reached) {
  const Routine *routine = routine_of(vm, reached);
  if (!routine)
    return spv_is_variable(opcode_of(vm->m, reached)) &&
           node_literal(def_of(vm->m, reached), 0) == SpvStorageClassWorkgroup;
  FOR_EACH (const Step, step, routine->steps) {
    if (step->run_together) return true;
  }
  return false;
}

void launch_prepare(Machine *vm, const Node *entry_or_function) {
  Module *m = vm->m;
  Launch *launch = &vm->launch;
  bool is_entry = entry_or_function->kind != NODE_FUNCTION;
  *launch = (Launch){
      .function = is_entry ? def_of(m, entry_or_function->args[0]) : entry_or_function,
      .model = is_entry ? node_literal(entry_or_function, 0) : SpvExecutionModelMax,
      .local_size = {1, 1, 1},
      .group_counts = {1, 1, 1},
      .subgroup_size = launch->subgroup_size,
      .preserved_widths = module_has_capability(m, SpvCapabilityKernel) ? 16 | 32 | 64 : 0,
      .reached = launch->reached,
  };
  Value function = launch->function->result;
  if (!routine_of(vm, function)) halt(vm, HALT_UNABLE, "the function has no body");
  FOR_NODES (m, node, m->header) {
    if (is_entry && spv_section(node->opcode) == SECTION_MODES && SAME(node_arg(node, 0), function))
      read_mode(vm, node);
  }
  if (launch_has_workgroups(launch)) read_size_constant(vm);
  idmap_renew(m, &launch->reached);
  idmap_set(launch->reached, function.id, true);
  if (is_entry) reach_args(vm, entry_or_function);
  reach_through_constants(vm);
  references_follow(module_references(m), launch->reached);
  FOR_EACH (const uint32_t, id, launch->reached->keys)
    launch->is_cooperative |= is_cooperative(vm, (Value){*id});
}

Cells launch_argument(Machine *vm, uint32_t index) {
  Values parameters = region_inputs(first_region(vm->m, vm->launch.function));
  Cells argument = {vm->arguments, &no_format};
  for (uint32_t i = 0; i <= index; i++) {
    const CellSlot *slot = slot_of(vm, parameters.at[i]);
    if (!slot) halt(vm, HALT_UNABLE, "the interpreter cannot hold parameter %u", i);
    argument = (Cells){argument.at + argument.format->cells, slot->format};
  }
  return argument;
}

uint32_t launch_group_size(Machine *vm) {
  const uint32_t *size = vm->launch.local_size;
  uint64_t count = 1;
  for (uint32_t i = 0; i < 3 && count <= MAX_WORKGROUP_SIZE; i++) count *= size[i];
  if (!count || count > MAX_WORKGROUP_SIZE)
    halt(vm, HALT_UNABLE, "a workgroup must have 1 to %u invocations, not %u x %u x %u",
         MAX_WORKGROUP_SIZE, size[0], size[1], size[2]);
  return (uint32_t)count;
}
