// Turns declarations and functions into steps. Nothing is refused here: what cannot be run becomes
// a step that says so when it is reached.
#include "ir/eval/machine/control.h"
#include "ir/eval/ops/handlers.h"

enum { MAX_BANK_CELLS = 1 << 22, CELLS_IN_A_STEP = 16 };

const CellSlot *slot_of(const Machine *vm, Value value) {
  uint32_t number = idmap_get(vm->code.slot_index, value.id);
  return number ? &vm->code.slots.at[number - 1] : NULL;
}

const Landing *landing_of(const Machine *vm, RegionId region) {
  return &vm->code.landings.at[idmap_get(vm->code.landing_index, region.id) - 1];
}

const char *step_name(Module *m, const Step *step) {
  if (!spv_is_ext_inst(step->opcode))
    return format_text(m, "Op%s", spv_instruction(step->opcode)->name);
  if (step->set && spv_is_ext_inst(step->node->opcode)) {
    const SpvEntry *entry = spv_find_number(&spv_sets[step->set].instructions, step->number);
    if (entry) return entry->name;
  }
  return format_text(m, "instruction %u of '%s'", step->number,
                     node_string(def_of(m, node_arg(step->node, 0))));
}

// ---- Slots ----

static Bank bank_of(const Machine *vm, const Routine *routine) {
  return routine == &vm->code.constants ? BANK_CONSTANTS
         : routine == &vm->code.globals ? BANK_GLOBALS
                                        : BANK_FRAME;
}

// False if there is no room, or the format cannot be held.
static bool reserve_slot(Machine *vm, Routine *routine, const CellFormat *format, CellSlot *slot) {
  *slot = (CellSlot){&no_format, routine->cells, bank_of(vm, routine)};
  if (!format->is_held || format->cells > MAX_BANK_CELLS - routine->cells) return false;
  slot->format = format;
  routine->cells += format->cells;
  return true;
}

static bool define_value(Machine *vm, Routine *routine, Value value, CellSlot *slot) {
  if (!reserve_slot(vm, routine, machine_format(vm, type_of(vm->m, value)), slot)) return false;
  PUSH(vm->m, vm->code.slots, *slot);
  if (value.id) idmap_set(vm->code.slot_index, value.id, vm->code.slots.count);
  return true;
}

// Whether an arg is only named, as a type, a string or a function is.
static bool is_no_value(const Module *m, Value arg) {
  return !type_of(m, arg).id || def_of(m, arg)->kind == NODE_FUNCTION;
}

// The content of a variable that starts as zero or undefined needs no cells, however large it is.
static bool is_blank_initializer(const Module *m, const Step *step, Value arg) {
  return spv_is_variable(step->opcode) &&
         (opcode_of(m, arg) == SpvOpConstantNull || opcode_of(m, arg) == SpvOpUndef);
}

static void find_operands(Machine *vm, Step *step) {
  CellSlot *operands = ARENA(vm->m, &vm->code.formats.arena, CellSlot, step->args.count);
  uint64_t cells = step->result.format->cells;
  for (uint32_t i = 0; i < step->args.count; i++) {
    Value arg = step->args.at[i];
    const CellSlot *slot = slot_of(vm, arg);
    operands[i] = slot ? *slot : (CellSlot){&no_format, 0, BANK_CONSTANTS};
    cells += operands[i].format->cells;
    if (!slot && !is_no_value(vm->m, arg) && !is_blank_initializer(vm->m, step, arg))
      step->refusal = "it has an operand that the interpreter cannot hold";
  }
  step->operands = operands;
  step->cost = (uint32_t)MIN(1 + (cells + step->args.count) / CELLS_IN_A_STEP, UINT32_MAX);
}

// ---- Ops ----

static void refuse_step(Machine *vm) {
  const Step *step = vm->step;
  halt(vm, HALT_UNABLE, "cannot run %s: %s", step->opcode ? step_name(vm->m, step) : "this",
       step->refusal);
}

static void ask_host(Machine *vm) {
  vm->host->stand_in(vm);
}

static StepHandler *find_handler(Machine *vm, Step *step) {
  static HandlerFinder *const finders[] = {
      control_handler, pointer_handler, composite_handler,   geometry_handler, packing_handler,
      atomic_handler,  group_handler,   cooperative_handler, opencl_handler,   lane_handler,
  };
  for (size_t i = 0; i < LENGTH(finders); i++) {
    StepHandler *handler = finders[i](vm, step);
    if (handler) return handler;
  }
  return ask_host;
}

static Step step_for(const Node *node) {
  Step step = {.node = node, .opcode = node->opcode, .args = node_args(node)};
  step.literals = node_literals(node);
  if (node->opcode == SpvOpSpecConstantOp && spv_find_opcode(node_literal(node, 0))) {
    step.opcode = node_literal(node, 0);
    step.literals = words_from(step.literals, 1);
  }
  if (spv_is_ext_inst(step.opcode) && step.literals.count) {
    step.set = node->ext_set;
    step.number = step.literals.at[0];
    step.args = values_from(step.args, 1);
    step.literals = words_from(step.literals, 1);
  }
  return step;
}

static Step *add_step(Machine *vm, Routine *routine, const Node *node, uint32_t loop) {
  Step step = step_for(node);
  step.loop = loop;
  if (!define_value(vm, routine, node->result, &step.result))
    step.refusal = "the interpreter cannot hold its result";
  find_operands(vm, &step);
  step.run = step.refusal ? refuse_step : find_handler(vm, &step);
  if (spv_is_variable(step.opcode) && !step.refusal) PUSH(vm->m, routine->variables, step.result);
  PUSH(vm->m, routine->steps, step);
  return &LAST(routine->steps);
}

// Debug info, and the instructions of any other set that changes no meaning, but printf.
static bool is_comment(const Module *m, const Node *node) {
  static const char prefix[] = "NonSemantic.";
  if (op_is_debug(node)) return true;
  if (!spv_is_ext_inst(node->opcode)) return false;
  const char *set = node_string(def_of(m, node->args[0]));
  return !strncmp(set, prefix, sizeof prefix - 1) && !is_debug_printf(m, node);
}

// ---- Functions ----

// A value that cannot be held gets no cells here. The jump that gives it is refused.
static Landing open_landing(Machine *vm, Routine *routine, const Region *region) {
  Landing landing = {region, routine->steps.count, {&no_format, routine->cells, BANK_FRAME}, 0, 0};
  CellSlot slot;
  FOR_EACH (const Value, input, region_inputs(region)) define_value(vm, routine, *input, &slot);
  landing.cells = routine->cells - landing.inputs.offset;
  return landing;
}

static void add_landing(Machine *vm, Routine *routine, const Region *region, uint32_t first_arg) {
  Landing landing = open_landing(vm, routine, region);
  landing.first_arg = first_arg;
  PUSH(vm->m, vm->code.landings, landing);
  idmap_set(vm->code.landing_index, region->self.id, vm->code.landings.count);
}

static void add_region(Machine *vm, Routine *routine, const Region *region, uint32_t loop) {
  static const CellFormat counter = {.kind = KIND_INT, .width = 64, .is_held = true, .cells = 1};
  const Module *m = vm->m;
  FOR_NODES (m, node, region) {
    if (is_comment(m, node)) continue;
    Step *step = add_step(vm, routine, node, loop);
    if (!node_is_control(node)) continue;
    uint32_t inner_loop = loop, first_arg = 1;
    if (node->kind == NODE_LOOP) {
      reserve_slot(vm, routine, &counter, &step->result);
      inner_loop = routine->steps.count;
    }
    uint32_t labels = 0; // a switch searches them all
    FOR_REGIONS (m, inner, node) labels += inner->label_count;
    step->cost += labels / CELLS_IN_A_STEP;
    FOR_REGIONS (m, inner, node) {
      add_landing(vm, routine, inner, first_arg);
      first_arg += inner->input_count;
      add_region(vm, routine, inner, inner_loop);
    }
    add_landing(vm, routine, node_merge(m, node), 0);
  }
}

// From this step on, the parameter is a pointer to the callee's own copy.
static void add_copy_of_parameter(Machine *vm, Routine *routine, const Value *parameter) {
  Step step = {.run = copy_parameter, .node = routine->function, .args = {parameter, 1}};
  step.result.format = &no_format;
  find_operands(vm, &step);
  if (step.refusal || !define_value(vm, routine, *parameter, &step.result)) return;
  PUSH(vm->m, routine->variables, step.result);
  PUSH(vm->m, routine->steps, step);
}

Routine *routine_of(Machine *vm, Value function) {
  Module *m = vm->m;
  uint32_t number = idmap_get(vm->code.routine_index, function.id);
  if (number) return vm->code.routines.at[number - 1];
  const Node *node = def_of(m, function);
  if (node->kind != NODE_FUNCTION || !node_is_global(node) || function_is_imported(m, node))
    return NULL;
  Routine *routine = TEMP(m, Routine, 1);
  routine->function = node;
  routine->entry = open_landing(vm, routine, first_region(m, node));
  FOR_EACH (const Value, parameter, region_inputs(first_region(m, node))) {
    if (parameter_has_attribute(m, *parameter, SpvFunctionParameterAttributeByVal))
      add_copy_of_parameter(vm, routine, parameter);
  }
  add_region(vm, routine, first_region(m, node), 0);
  PUSH(m, vm->code.routines, routine);
  idmap_set(vm->code.routine_index, function.id, vm->code.routines.count);
  return routine;
}

// ---- Declarations ----

static void add_format(Machine *vm, Value type) {
  bool is_pointer = type_is_pointer(vm->m, type);
  uint64_t size = is_pointer ? layout_footprint(&vm->layouts, (LaidType){.type = type}).size : 0;
  formats_add(&vm->code.formats, type, (uint32_t)size * 8);
}

static bool depends_on_variables(const Machine *vm, const Node *node) {
  FOR_EACH (const Value, arg, node_args(node)) {
    const CellSlot *slot = slot_of(vm, *arg);
    if (slot && slot->bank == BANK_GLOBALS) return true;
  }
  return spv_is_variable(node->opcode);
}

void evaluate_constant(Machine *vm, const Step *step) {
  vm->step = step;
  step->run(vm);
  if (vm->specialize && value_at(vm->m, step->node->result)->attrs.id) vm->specialize(vm);
}

// The types that follow may need its value as a length, so it is evaluated at once.
static void add_constant(Machine *vm, const Node *node) {
  Routine *constants = &vm->code.constants;
  Step *step = add_step(vm, constants, node, 0);
  if (step->run == refuse_step || step->run == ask_host) {
    idmap_set(vm->code.slot_index, node->result.id, 0);
    constants->steps.count--;
    return;
  }
  while (vm->constants.count <= constants->cells) PUSH(vm->m, vm->constants, cell_of(0));
  vm->banks[BANK_CONSTANTS] = vm->constants.at;
  evaluate_constant(vm, step);
  Cells value = step_result(vm);
  if (value.format->kind == KIND_INT && value.at->bits <= UINT32_MAX && !value.at->undefined)
    idmap_set(vm->code.formats.lengths, node->result.id, (uint32_t)value.at->bits);
}

void steps_declare(Machine *vm) {
  Module *m = vm->m;
  PUSH(m, vm->constants, cell_of(0));
  vm->banks[BANK_CONSTANTS] = vm->constants.at;
  FOR_NODES (m, node, m->globals) { // first, since a struct may hold one that is declared later
    if (op_is(node, OP_POINTER)) add_format(vm, node->result);
  }
  FOR_NODES (m, node, m->globals) {
    if (value_is_type(m, node->result)) {
      if (!op_is(node, OP_POINTER)) add_format(vm, node->result);
    } else if (spv_is_ext_inst(node->opcode) || !type_of(m, node->result).id) {
      continue;
    } else if (depends_on_variables(vm, node)) {
      add_step(vm, &vm->code.globals, node, 0);
    } else {
      add_constant(vm, node);
    }
  }
  vm->step = NULL;
}
