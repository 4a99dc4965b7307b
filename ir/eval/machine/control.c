// Runs an invocation step by step: jumps, calls and returns.
#include "ir/eval/machine/control.h"

#include "ir/eval/ops/handlers.h"

enum { MAX_CALL_DEPTH = 1024 };

void trace_step(Machine *vm) {
  const Node *node = vm->step->node;
  if (vm->tracer) vm->tracer->trace(vm->tracer, vm, node, node->result, step_result(vm));
}

static void trace_inputs(Machine *vm, const Landing *landing) {
  Cell *next = slot_cells(vm, landing->inputs).at;
  FOR_EACH (const Value, input, region_inputs(landing->region)) {
    const CellSlot *slot = slot_of(vm, *input);
    if (!slot) continue;
    vm->tracer->trace(vm->tracer, vm, NULL, *input, (Cells){next, slot->format});
    next += slot->format->cells;
  }
}

// ---- Jumps ----

// Copies operands aside, since a jump may give an input the old value of another one.
static const Cell *gather_operands(Machine *vm, uint32_t first, const Landing *landing) {
  vm->scratch.count = 0;
  for (uint32_t i = 0; i < landing->region->input_count; i++) {
    Cells operand = step_operand(vm, first + i);
    APPEND(vm->m, vm->scratch, operand.at, operand.format->cells);
  }
  require_types(vm, vm->scratch.count == landing->cells);
  vm->scratch.count = 0;
  return vm->scratch.at;
}

static void arrive(Machine *vm, const Landing *landing, const Cell *inputs) {
  Activation *frame = vm->invocation->frame;
  copy_array(frame->cells, landing->inputs.offset, inputs, landing->cells, sizeof(Cell));
  frame->next = &frame->routine->steps.at[landing->step];
  if (vm->tracer) trace_inputs(vm, landing);
}

static void go_to(Machine *vm, RegionId region, uint32_t first_operand) {
  const Landing *landing = landing_of(vm, region);
  arrive(vm, landing, gather_operands(vm, first_operand, landing));
}

static bool take_condition(Machine *vm) {
  return machine_decide(vm, step_scalar(vm, 0, KIND_BOOL), "a branch on");
}

static void run_if(Machine *vm) {
  const Region *then = first_region(vm->m, vm->step->node);
  go_to(vm, take_condition(vm) ? then->self : then->next, 1);
}

static void run_switch(Machine *vm) {
  Cell selector = step_scalar(vm, 0, KIND_INT);
  FOR_REGIONS (vm->m, arm, vm->step->node) {
    for (uint32_t i = 0; i < arm->label_count; i++)
      machine_note_use(vm, INPUT_COMPARED, selector, arm->labels[i]);
  }
  uint64_t bits = machine_decide(vm, selector, "a branch on");
  RegionId arm = switch_case_for(vm->m, vm->step->node, bits)->self;
  go_to(vm, arm, landing_of(vm, arm)->first_arg);
}

// Enters a loop or a scope.
static void run_entry(Machine *vm) {
  if (vm->step->result.format->cells) *step_result(vm).at = cell_of(0);
  go_to(vm, vm->step->node->regions, 0);
}

static void run_jump(Machine *vm) {
  const Node *jump = vm->step->node;
  if (jump_target(vm->m, jump)->kind == REGION_BODY) {
    const Step *loop = &vm->invocation->frame->routine->steps.at[vm->step->loop - 1];
    slot_cells(vm, loop->result).at->bits++;
  }
  go_to(vm, jump->target, 0);
}

static void run_jump_if(Machine *vm) {
  if (take_condition(vm) != jump_is_negated(vm->step->node)) go_to(vm, vm->step->node->target, 1);
}

static void run_unreachable(Machine *vm) {
  halt(vm, HALT_UNDEFINED, "code that is marked unreachable was reached");
}

// ---- Calls ----

static void enter_frame(Machine *vm, Activation *frame) {
  vm->invocation->frame = frame;
  vm->banks[BANK_FRAME] = frame ? frame->cells : NULL;
}

// A frame that is used again still has the pointers to its variables, which are used again too.
static void push_frame(Machine *vm, Routine *routine, const Cell *arguments) {
  Activation *caller = vm->invocation->frame, *frame = routine->spare;
  if (caller && caller->depth == MAX_CALL_DEPTH)
    halt(vm, HALT_UNABLE, "calls are nested over %u deep", MAX_CALL_DEPTH);
  if (frame)
    routine->spare = frame->caller;
  else
    frame = machine_allocate(vm, 1, sizeof *frame + (routine->cells + 1) * sizeof(Cell));
  frame->routine = routine;
  frame->caller = caller;
  frame->depth = caller ? caller->depth + 1 : 0;
  enter_frame(vm, frame);
  arrive(vm, &routine->entry, arguments);
}

static void pop_frame(Machine *vm) {
  Activation *frame = vm->invocation->frame;
  vm->steps += frame->routine->variables.count / 16;
  FOR_EACH (const CellSlot, slot, frame->routine->variables) {
    Allocation *variable = pointer_origin(vm, *slot_cells(vm, *slot).at);
    if (variable) variable->is_dead = true;
  }
  enter_frame(vm, frame->caller);
  frame->caller = frame->routine->spare;
  frame->routine->spare = frame;
}

static void call(Machine *vm, Value function) {
  Routine *routine = routine_of(vm, function);
  if (routine) {
    push_frame(vm, routine, gather_operands(vm, 1, &routine->entry));
    return;
  }
  vm->host->stand_in(vm);
  trace_step(vm);
}

static void run_call(Machine *vm) {
  call(vm, vm->step->args.at[0]);
}

static void run_indirect_call(Machine *vm) {
  uint64_t id = machine_decide(vm, step_scalar(vm, 0, KIND_POINTER), "a call through");
  if (id >= vm->m->values.count || def_of(vm->m, (Value){(uint32_t)id})->kind != NODE_FUNCTION)
    halt(vm, HALT_UNDEFINED, "a call through a pointer to no function");
  call(vm, (Value){(uint32_t)id});
}

static void run_return(Machine *vm) {
  Activation *frame = vm->invocation->frame, *caller = frame->caller;
  Cells value = vm->step->args.count ? step_operand(vm, 0) : step_result(vm);
  const CellFormat *wanted =
      caller ? caller->next[-1].result.format
             : machine_format(vm, type_of(vm->m, frame->routine->function->result));
  require_types(vm, value.format->cells == wanted->cells);
  Cell *to = caller ? caller->cells + caller->next[-1].result.offset : vm->returned;
  copy_array(to, 0, value.at, wanted->cells, sizeof(Cell));
  pop_frame(vm);
  if (!caller) {
    vm->invocation->state = INVOCATION_ENDED;
    return;
  }
  vm->step = &caller->next[-1];
  trace_step(vm);
}

// ---- The end of an invocation's work ----

static void run_demote(Machine *vm) {
  if (!vm->invocation->is_helper) machine_note_effect(vm);
  vm->invocation->is_helper = true;
}

// A front end may panic with OpKill in any stage. Where there is no fragment, that only ends it.
static void run_abort(Machine *vm) {
  uint32_t opcode = vm->step->opcode;
  if (opcode != SpvOpKill && opcode != SpvOpTerminateInvocation)
    machine_note_effect(vm);
  else if (!launch_has_workgroups(&vm->launch))
    run_demote(vm);
  trace_step(vm);
  while (vm->invocation->frame) pop_frame(vm);
  vm->invocation->has_aborted = true;
  vm->invocation->state = INVOCATION_ENDED;
}

static void run_is_helper(Machine *vm) {
  require_types(vm, step_result(vm).format->cells == 1);
  *step_result(vm).at = cell_of(vm->invocation->is_helper);
}

static void run_assume(Machine *vm) {
  if (!machine_decide(vm, step_scalar(vm, 0, KIND_BOOL), "an assumption about"))
    halt(vm, HALT_UNDEFINED, "an assumption does not hold");
}

StepHandler *control_handler(Machine *vm, Step *step) {
  static StepHandler *const by_kind[NODE_FUNCTION + 1] = {
      [NODE_JUMP_IF] = run_jump_if, [NODE_IF] = run_if,       [NODE_SWITCH] = run_switch,
      [NODE_LOOP] = run_entry,      [NODE_SCOPE] = run_entry, [NODE_JUMP] = run_jump,
      [NODE_RETURN] = run_return,   [NODE_ABORT] = run_abort, [NODE_UNREACHABLE] = run_unreachable,
  };
  (void)vm;
  if (node_is_global(step->node)) return NULL;
  switch (step->node->opcode) {
  case SpvOpFunctionCall: return run_call;
  case SpvOpFunctionPointerCallINTEL: return run_indirect_call;
  case SpvOpDemoteToHelperInvocation: return run_demote;
  case SpvOpIsHelperInvocationEXT: return run_is_helper;
  case SpvOpAssumeTrueKHR: return run_assume;
  default: return by_kind[step->node->kind];
  }
}

// ---- The loop ----

void invocation_select(Machine *vm, Invocation *invocation) {
  vm->invocation = invocation;
  vm->banks[BANK_GLOBALS] = invocation->globals;
  enter_frame(vm, invocation->frame);
  if (invocation->frame) vm->step = &invocation->frame->next[-1];
}

static void start(Machine *vm, Invocation *invocation) {
  if (!invocation->globals)
    invocation->globals = machine_allocate(vm, vm->code.globals.cells + 1, sizeof(Cell));
  invocation_select(vm, invocation);
  machine_spend(vm, 1 + vm->code.globals.steps.count / 16);
  FOR_EACH (const Step, step, vm->code.globals.steps) {
    if (!idmap_get(vm->launch.reached, step->node->result.id)) continue;
    vm->step = step;
    machine_spend(vm, step->cost);
    step->run(vm);
  }
  invocation->has_started = true;
  push_frame(vm, routine_of(vm, vm->launch.function->result), vm->arguments);
}

// A call, and a step that waits for others, are traced once they have their result.
static bool is_done_at_once(const Step *step) {
  return step->node->kind == NODE_OP && !step->run_together && step->run != run_call &&
         step->run != run_indirect_call;
}

void invocation_run(Machine *vm, Invocation *invocation) {
  if (invocation->has_started)
    invocation_select(vm, invocation);
  else
    start(vm, invocation);
  while (invocation->state == INVOCATION_READY) {
    Step *step = invocation->frame->next++;
    vm->step = step;
    machine_spend(vm, step->cost);
    if (!step->has_run) {
      step->has_run = true;
      PUSH(vm->m, vm->first_runs, step);
    }
    step->run(vm);
    if (vm->tracer && is_done_at_once(step)) trace_step(vm);
  }
}
