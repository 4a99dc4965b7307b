// The host of a machine that runs on seeded inputs.
#include "ir/eval/compare/trial.h"

#include "ir/analysis/aliasing.h"
#include "ir/eval/machine/control.h"
#include "ir/eval/ops/handlers.h"

// Addresses that the module makes up lead to memory in pieces of this size.
enum { ADDRESS_PIECE_BYTES = 1 << 16 };

// ---- Inputs ----

static void open_resource(Machine *vm, Allocation *allocation, Value type) {
  ResourceKey key = allocation->resource;
  if (key.kind == RESOURCE_ADDRESS || key.kind == RESOURCE_TEXEL) {
    allocation->size =
        key.kind == RESOURCE_ADDRESS ? ADDRESS_PIECE_BYTES : TEXEL_LANES * TEXEL_LANE_BYTES;
    return;
  }
  Footprint footprint =
      layout_footprint(&vm->layouts, (LaidType){.type = type, .rules = vm->rules});
  bool is_unsized = footprint.flags & FOOTPRINT_UNSIZED;
  allocation->size = footprint.size + inputs_tail_size(trial_of(vm)->inputs, key, is_unsized);
}

static uint32_t site_of(Trial *trial, const Node *node, uint32_t scalar) {
  return inputs_site(trial->inputs, node, scalar, trial->role != TRIAL_NEW);
}

static uint32_t current_site(Trial *trial) {
  const Machine *vm = &trial->vm;
  if (!vm->step) return 0;
  trial->scalars_read = trial->reading_step == vm->steps ? trial->scalars_read + 1 : 0;
  trial->reading_step = vm->steps;
  return site_of(trial, vm->step->node, trial->scalars_read);
}

static Cell read_port(Trial *trial, const Allocation *variable, Leaf leaf) {
  Machine *vm = &trial->vm;
  uint32_t site = current_site(trial);
  const ResourceKey *port = port_at(trial, variable->variable, leaf.offset);
  if (!port) return machine_undefined(vm, leaf.format->width, leaf.offset);
  ResourceKey key = *port;
  if (key.kind == RESOURCE_BUILT_IN && key.numbers[1] == SpvBuiltInHelperInvocation)
    return cell_of(vm->invocation->is_helper);
  if (vm->launch.model != SpvExecutionModelTessellationControl)
    key.numbers[4] = vm->invocation->index;
  return inputs_read(trial->inputs, key, (Leaf){0, leaf.format}, site);
}

// Where inputs choose the address, two loads meet in one word only by chance. What the second does
// with it then says nothing about the first.
static Cell read_input(Machine *vm, Allocation *allocation, Leaf leaf) {
  Trial *trial = trial_of(vm);
  if (!allocation->resource.kind) return read_port(trial, allocation, leaf);
  uint32_t site = current_site(trial);
  Cell cell = inputs_read(trial->inputs, allocation->resource, leaf, site);
  bool is_load = vm->step && vm->step->opcode == SpvOpLoad && vm->step->args.count;
  if (is_load && cell.tag && (step_operand(vm, 0).at->flags & CELL_DERIVED)) cell.tag = site;
  return cell;
}

static Allocation *find_address(Machine *vm, uint64_t address) {
  return resource_allocation(vm, address_resource(address - address % ADDRESS_PIECE_BYTES),
                             SpvStorageClassCrossWorkgroup, NO_VALUE);
}

// What the new module needs of its inputs is its own fault, but its branches are worth reaching.
static void note_use(Machine *vm, InputUse use, Cell input, uint64_t number) {
  Trial *trial = trial_of(vm);
  if (!input.undefined && (trial->role == TRIAL_OLD || use == INPUT_COMPARED))
    inputs_learn(trial->inputs, use, input, number);
}

// Half of the seeds leave all specialization constants at their defaults.
static void vary_constant(Machine *vm) {
  Trial *trial = trial_of(vm);
  Cells value = step_result(vm);
  Words id;
  if (!value_decoration(vm->m, vm->step->node->result, SpvDecorationSpecId, &id) ||
      !format_is_number(value.format) || value.format->depth)
    return;
  if (pairmap_get(trial->specs, id.at[0], SPEC_HAS_NEW_DEFAULT))
    value.at->bits =
        truncate_bits(pairmap_get(trial->specs, id.at[0], SPEC_DEFAULT), value.format->width);
  uint64_t weather = mix(trial->inputs->current.weather, RESOURCE_SPEC_CONSTANT);
  if (!vm->has_begun || trial->inputs->is_cautious || weather % 2 ||
      mix(weather, id.at[0]) % 4 == 0 || pairmap_get(trial->specs, id.at[0], SPEC_IS_FIXED))
    return;
  uint32_t site = site_of(trial, vm->step->node, 0);
  ResourceKey key = {RESOURCE_SPEC_CONSTANT, {id.at[0]}};
  *value.at = inputs_read(trial->inputs, key, (Leaf){0, value.format}, site);
}

void trial_vary_constants(Trial *trial, const PairMap *specs) {
  trial->specs = specs;
  trial->vm.specialize = vary_constant;
}

// ---- Effects ----

// Nobody else sees an atomic on the invocation's own memory. A store to workgroup memory that
// orders nothing shows only in what is read there.
static bool atomic_is_seen_outside(Machine *vm) {
  const Allocation *origin = pointer_origin(vm, *step_operand(vm, 0).at);
  if (!origin || origin->resource.kind) return true;
  return origin->storage_class == SpvStorageClassWorkgroup &&
         !op_only_stores(vm->m, vm->step->node);
}

// A kernel and its shader spell scopes and semantics differently, so there only memory counts.
static void note_effect(Machine *vm) {
  const Step *step = vm->step;
  if (trial_of(vm)->push_offsets) return;
  if (op_is(step->node, OP_ATOMIC) && !atomic_is_seen_outside(vm)) return;
  observe_step(trial_of(vm), step->node->kind == NODE_ABORT);
}

void trial_create(Trial *trial, Module *m, SeededInputs *inputs, TrialRole role) {
  static const MachineHost host = {open_resource, read_input,  find_address,
                                   run_stand_in,  note_effect, note_use};
  *trial = (Trial){.inputs = inputs, .role = role, .first_port = idmap_take(m)};
  trial->vm = (Machine){.m = m, .host = &host, .host_context = trial};
  trial->vm.policy = role == TRIAL_NEW ? UNDEFINED_IS_CHOSEN : UNDEFINED_SPREADS;
}

// ---- The run ----

static Cell pointer_argument(Machine *vm, uint32_t index, Value type) {
  uint32_t storage = type_storage_class(vm->m, type);
  if (storage == SpvStorageClassWorkgroup && vm->launch.model == SpvExecutionModelKernel)
    return pointer_to(workgroup_allocation(vm, LOCAL_ARGUMENT_BYTES, FILL_UNDEFINED));
  if (trial_of(vm)->push_offsets)
    return pointer_to(
        resource_allocation(vm, (ResourceKey){RESOURCE_DESCRIPTOR, {0, index}}, storage, NO_VALUE));
  ResourceKey key = {RESOURCE_PARAMETER, {index, true}};
  return pointer_to(resource_allocation(vm, key, storage, type_pointee(vm->m, type)));
}

// False unless the shader that was made of the kernel has the argument among its push constants.
static bool pass_push_constant(Trial *trial, uint32_t index, Cells argument, uint32_t *scalar) {
  Machine *vm = &trial->vm;
  const Node *kernel = vm->launch.function;
  Value parameter = region_inputs(first_region(vm->m, kernel)).at[index];
  uint32_t place = trial->push_offsets && trial->role != TRIAL_NEW
                       ? idmap_get(trial->push_offsets, parameter.id)
                       : 0;
  if (!place) return false;
  ResourceKey key = {RESOURCE_STORAGE_CLASS, {SpvStorageClassPushConstant}};
  if (argument.format->kind == KIND_POINTER) {
    Allocation *constants = resource_allocation(vm, key, SpvStorageClassFunction, NO_VALUE);
    *argument.at = pointer_plus(pointer_to(constants), place - 1);
    return true;
  }
  Leaves leaves = pointee_leaves(vm, cell_of(0), argument.format);
  for (uint32_t i = 0; i < leaves.count; i++) {
    Leaf leaf = {place - 1 + leaves.at[i].offset, leaves.at[i].format};
    argument.at[i] = inputs_read(trial->inputs, key, leaf, site_of(trial, kernel, (*scalar)++));
  }
  return true;
}

static void pass_arguments(Trial *trial) {
  Machine *vm = &trial->vm;
  uint32_t scalar = 0;
  for (uint32_t i = 0; i < first_region(vm->m, vm->launch.function)->input_count; i++) {
    Cells argument = launch_argument(vm, i);
    if (pass_push_constant(trial, i, argument, &scalar)) continue;
    if (argument.format->kind == KIND_POINTER) {
      *argument.at = pointer_argument(vm, i, argument.format->type);
      continue;
    }
    machine_spend(vm, argument.format->cells);
    for (uint32_t k = 0; k < argument.format->cells; k++) {
      const CellFormat *format = format_of_cell(argument.format, k);
      uint32_t site = site_of(trial, vm->launch.function, scalar++);
      ResourceKey key = {RESOURCE_PARAMETER, {i, false, k}};
      argument.at[k] = inputs_read(trial->inputs, key, (Leaf){0, format}, site);
      if (format->kind == KIND_POINTER) argument.at[k].tag = 0;
    }
  }
}

// What a geometry shader writes counts only where it emits a vertex.
static void observe_ends(Trial *trial) {
  Machine *vm = &trial->vm;
  const CellFormat *result = machine_format(vm, type_of(vm->m, vm->launch.function->result));
  FOR_EACH (Invocation, invocation, vm->invocations) {
    if (invocation->is_helper || vm->launch.model == SpvExecutionModelGeometry) continue;
    invocation_select(vm, invocation);
    observe(trial, NULL);
    if (!invocation->has_aborted)
      observe_value(trial, (ResourceKey){.kind = RESOURCE_RESULT}, (Cells){vm->returned, result});
    if (!launch_shares_outputs(&vm->launch) || invocation == vm->invocations.at)
      observe_outputs(trial, false);
  }
}

static void run_job(Machine *vm, void *chosen) {
  Trial *trial = trial_of(vm);
  machine_reset(vm);
  pass_arguments(trial);
  machine_run_workgroup(vm, *(const Words *)chosen);
  vm->step = NULL;
  observe_ends(trial);
}

HaltKind trial_run(Trial *trial, Words chosen) {
  trial->observations.count = trial->sightings.count = trial->effect_counts.count = 0;
  trial->reading_step = UINT64_MAX;
  trial->vm.noise = mix(trial->inputs->seed, trial->role == TRIAL_NOISY ? trial->vm.noise : 0);
  return machine_try(&trial->vm, run_job, &chosen);
}
