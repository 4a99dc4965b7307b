// Notes what a run shows to the world, in terms that do not depend on the module's ids.
#include "ir/eval/compare/trial.h"
#include "ir/eval/ops/handlers.h"

static uint64_t hash_text(const char *text) {
  return text ? hash_bytes(text, strlen(text), 0) : 0;
}

uint64_t step_kind(Machine *vm, const Step *step) {
  const Module *m = vm->m;
  switch (step->opcode) {
  case SpvOpTerminateInvocation:
  case SpvOpDemoteToHelperInvocation: return SpvOpKill;
  case SpvOpFunctionCall: return hash_text(linkage_name(m, step->args.at[0]));
  default: break;
  }
  if (!spv_is_ext_inst(step->opcode)) return step->opcode;
  return mix(hash_text(node_string(def_of(m, step->node->args[0]))), step->number);
}

void observe(Trial *trial, const Step *step) {
  Machine *vm = &trial->vm;
  uint32_t invocation = vm->invocation->index;
  while (trial->effect_counts.count <= invocation) PUSH(vm->m, trial->effect_counts, 0);
  uint32_t order = trial->effect_counts.at[invocation]++;
  PUSH(vm->m, trial->observations,
       (Observation){invocation, order, step, step ? step_kind(vm, step) : 0,
                     trial->sightings.count, 0});
}

// A pointer is seen as its resource and the offset in that. The address of the module's own memory
// is the compiler's choice.
static Cell locate(Trial *trial, Cell pointer) {
  const Allocation *origin = pointer_origin(&trial->vm, pointer);
  if (!origin) return pointer;
  if (!origin->resource.kind) return (Cell){.undefined = UINT64_MAX};
  uint64_t resource = inputs_resource(trial->inputs, origin->resource);
  return (Cell){resource << 32 | (uint32_t)(pointer.bits - origin->address), pointer.undefined,
                .tag = pointer.tag};
}

static void add_sighting(Trial *trial, ResourceKey key, Cell cell, const CellFormat *format) {
  machine_spend(&trial->vm, 1);
  if (format->kind == KIND_POINTER) cell = locate(trial, cell);
  PUSH(trial->vm.m, trial->sightings, (Sighting){key, cell, format});
  LAST(trial->observations).count++;
}

void observe_value(Trial *trial, ResourceKey key, Cells value) {
  for (uint32_t i = 0; i < value.format->cells; i++) {
    key.numbers[1] = i;
    add_sighting(trial, key, value.at[i], format_of_cell(value.format, i));
  }
}

Cells load_pointee(Machine *vm, Cells pointer) {
  const CellFormat *format = machine_format(vm, type_pointee(vm->m, pointer.format->type));
  bool is_null = !pointer.at->bits && !pointer.at->undefined;
  Cells value = machine_scratch(vm, format->is_held && !is_null ? format : &no_format);
  machine_spend(vm, value.format->cells / 16);
  memory_load(vm, *pointer.at, value);
  return value;
}

void observe_outputs(Trial *trial, bool clears_them) {
  Machine *vm = &trial->vm;
  FOR_EACH (const Step, step, vm->code.globals.steps) {
    Value variable = step->node->result;
    if (!spv_is_variable(step->opcode) || node_literal(step->node, 0) != SpvStorageClassOutput ||
        !idmap_get(vm->launch.reached, variable.id))
      continue;
    const ResourceKey *ports = variable_ports(trial, variable);
    Cells pointer = slot_cells(vm, step->result), value = load_pointee(vm, pointer);
    for (uint32_t i = 0; i < value.format->cells; i++)
      add_sighting(trial, ports[i], value.at[i], format_of_cell(value.format, i));
    Allocation *output = pointer_origin(vm, *pointer.at);
    if (clears_them && output) {
      allocation_clear(vm, output);
      output->fill = FILL_UNDEFINED;
    }
  }
}

static bool is_string(Machine *vm, uint32_t index) {
  const CellFormat *format = step_operand(vm, index).format;
  if (format->kind == KIND_POINTER)
    return step_is_printf(vm->m, vm->step) &&
           type_storage_class(vm->m, format->type) == SpvStorageClassUniformConstant;
  return opcode_of(vm->m, vm->step->args.at[index]) == SpvOpString;
}

void observe_step(Trial *trial, bool with_pointees) {
  Machine *vm = &trial->vm;
  if (vm->invocation->is_helper) return;
  observe(trial, vm->step);
  for (uint32_t i = 0; i < vm->step->args.count; i++) {
    Cells operand = step_operand(vm, i);
    ResourceKey key = {RESOURCE_NONE, {i}};
    if (is_string(vm, i)) {
      add_sighting(trial, key, cell_of(hash_text(operand_string(vm, i))), format_of_bytes(8));
      continue;
    }
    observe_value(trial, key, operand);
    key.numbers[2] = true;
    if (with_pointees && operand.format->kind == KIND_POINTER)
      observe_value(trial, key, load_pointee(vm, operand));
  }
}
