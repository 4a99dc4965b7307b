// Names each scalar of an input or output by its location and component, or by its built-in. Two
// modules then agree on it however they group such scalars into variables.
#include "ir/eval/compare/trial.h"

enum { LOCATION_COMPONENTS = 4 };

// The decorations that place a variable or a member, or go on from the one before.
static void apply_decoration(ResourceKey *key, Words decoration) {
  uint32_t number = decoration.count > 1 ? decoration.at[1] : 0;
  switch (decoration.at[0]) {
  case SpvDecorationBuiltIn:
    *key = (ResourceKey){RESOURCE_BUILT_IN, {key->numbers[0], number, 0, key->numbers[3]}};
    break;
  case SpvDecorationLocation:
    key->numbers[1] = key->kind == RESOURCE_LOCATION ? number : key->numbers[1];
    break;
  case SpvDecorationComponent: key->numbers[2] = number; break;
  case SpvDecorationIndex: key->numbers[4] = number; break;
  default: break;
  }
}

// A scalar of 64 bits takes two components, and the next vector starts in a new location.
static void add_vector(Trial *trial, const CellFormat *format, ResourceKey *next) {
  bool is_built_in = next->kind == RESOURCE_BUILT_IN;
  uint32_t component = next->numbers[2], step = format->width > 32 && !is_built_in ? 2 : 1;
  for (uint32_t lane = 0; lane < format->cells; lane++, component += step) {
    ResourceKey key = *next;
    key.numbers[1] += is_built_in ? 0 : component / LOCATION_COMPONENTS;
    key.numbers[2] = is_built_in ? component : component % LOCATION_COMPONENTS;
    PUSH(trial->vm.m, trial->ports, key);
  }
  if (is_built_in)
    next->numbers[2] = component;
  else
    next->numbers[1] += (uint32_t)align_up(component, LOCATION_COMPONENTS) / LOCATION_COMPONENTS;
}

static void start_member(Trial *trial, const CellFormat *block, uint32_t member,
                         ResourceKey *next) {
  Module *m = trial->vm.m;
  if (next->kind == RESOURCE_LOCATION) next->numbers[2] = 0;
  FOR_ATTRS (m, attr, value_at(m, block->type)->attrs) {
    machine_spend(&trial->vm, 1);
    if (attr.opcode == SpvOpMemberDecorate && attr.literals.at[0] == member)
      apply_decoration(next, words_from(attr.literals, 1));
  }
}

static void add_ports(Trial *trial, const CellFormat *format, ResourceKey *next) {
  if (!format->cells) return;
  if (format->kind && format->depth < 2) {
    add_vector(trial, format, next);
    return;
  }
  for (uint32_t i = 0; i < format->count; i++) {
    if (format->fields) start_member(trial, format, i, next);
    add_ports(trial, format->fields ? format->fields[i].format : format->element, next);
  }
}

// Whether the variable is an array with an element for each vertex or primitive.
static bool is_arrayed(const Machine *vm, const Node *variable) {
  const Module *m = vm->m;
  bool is_input = node_literal(variable, 0) == SpvStorageClassInput;
  if (opcode_of(m, variable_type(m, variable)) != SpvOpTypeArray ||
      value_decoration(m, variable->result, SpvDecorationPatch, NULL))
    return false;
  switch (vm->launch.model) {
  case SpvExecutionModelTessellationControl: return true;
  case SpvExecutionModelTessellationEvaluation:
  case SpvExecutionModelGeometry: return is_input;
  case SpvExecutionModelMeshNV:
  case SpvExecutionModelMeshEXT: return !is_input;
  default: return value_decoration(m, variable->result, SpvDecorationPerVertexKHR, NULL);
  }
}

static void add_variable(Trial *trial, const Node *variable, const CellFormat *format) {
  Module *m = trial->vm.m;
  ResourceKey first = {RESOURCE_LOCATION, {node_literal(variable, 0)}};
  FOR_ATTRS (m, attr, attrs_digest(m, value_at(m, variable->result)->attrs)) {
    if (attr.opcode == SpvOpDecorate) apply_decoration(&first, attr.literals);
  }
  bool has_vertices = is_arrayed(&trial->vm, variable) && format->cells;
  for (uint32_t vertex = 0; vertex < (has_vertices ? format->count : 1); vertex++) {
    ResourceKey next = first;
    next.numbers[3] = has_vertices ? vertex + 1 : 0;
    add_ports(trial, has_vertices ? format->element : format, &next);
  }
}

const ResourceKey *variable_ports(Trial *trial, Value variable) {
  Machine *vm = &trial->vm;
  uint32_t first = idmap_get(trial->first_port, variable.id);
  if (first) return trial->ports.at + first - 1;
  const CellFormat *format = machine_format(vm, variable_type(vm->m, def_of(vm->m, variable)));
  if (!format->is_held)
    halt(vm, HALT_UNABLE, "the interpreter cannot hold %s", describe_value(vm->m, variable));
  Leaves leaves = pointee_leaves(vm, cell_of(0), format);
  first = trial->ports.count + 1;
  RESERVE(vm->m, trial->ports, 1);
  add_variable(trial, def_of(vm->m, variable), format);
  for (uint32_t i = 0; i < leaves.count; i++)
    *pairmap_at(vm->m, &trial->port_index, variable.id, (uint32_t)leaves.at[i].offset) = first + i;
  idmap_set(trial->first_port, variable.id, first);
  return trial->ports.at + first - 1;
}

const ResourceKey *port_at(Trial *trial, Value variable, uint64_t offset) {
  if (!variable.id) return NULL;
  variable_ports(trial, variable);
  uint32_t number = *pairmap_at(trial->vm.m, &trial->port_index, variable.id, (uint32_t)offset);
  return number ? &trial->ports.at[number - 1] : NULL;
}

void ports_forget(Trial *trial) {
  trial->ports.count = 0;
  idmap_clear(trial->first_port);
  pairmap_free(&trial->port_index);
}
