// A machine's life, and how it halts.
#include "ir/eval/machine/machine.h"

#include "ir/core/trail.h"

#include <inttypes.h>

#define MAX_RUN_BYTES (UINT64_C(1) << 30)

// ---- Halting ----

HaltKind machine_try(Machine *vm, MachineJob *job, void *context) {
  jmp_buf on_halt;
  vm->on_halt = &on_halt;
  switch (setjmp(on_halt)) {
  case HALT_NONE: job(vm, context); return HALT_NONE;
  case HALT_UNDEFINED: return HALT_UNDEFINED;
  case HALT_STEP_LIMIT: return HALT_STEP_LIMIT;
  case HALT_MISUSE: return HALT_MISUSE;
  default: return HALT_UNABLE;
  }
}

void halt(Machine *vm, HaltKind kind, const char *format, ...) {
  va_list args;
  va_start(args, format);
  vm->halt_message = format_list(vm->m, format, args);
  va_end(args);
  longjmp(*vm->on_halt, (int)kind);
}

void halt_at_step_limit(Machine *vm) {
  halt(vm, HALT_STEP_LIMIT, "the step limit of %" PRIu64 " is reached", vm->step_limit);
}

void halt_on_types(Machine *vm) {
  const Step *step = vm->step;
  halt(vm, HALT_UNABLE, "cannot run %s on operands and a result of these types",
       step && step->opcode ? step_name(vm->m, step) : "this");
}

void machine_check_decision(Machine *vm, Cell cell, const char *use) {
  if (cell.flags & CELL_POISON) halt(vm, HALT_UNDEFINED, "%s poison", use);
  if (vm->policy != UNDEFINED_IS_CHOSEN) halt(vm, HALT_UNDEFINED, "%s an uninitialised value", use);
}

Spot machine_spot(Machine *vm) {
  if (!vm->step) return (Spot){0};
  Spot spot = node_spot(vm->step->node);
  if (!vm->invocation || node_is_global(vm->step->node)) return spot;
  for (const Activation *frame = vm->invocation->frame; frame; frame = frame->caller) {
    const Node *call = frame->caller ? frame->caller->next[-1].node : NULL;
    spot.origin = origin_via_call(vm->m, spot.origin, frame->routine->function->result, call);
  }
  return spot;
}

const char *machine_halt_text(Machine *vm) {
  const uint32_t *counts = vm->launch.group_counts, *group = vm->group;
  bool is_alone = vm->invocations.count == 1 && counts[0] == 1 && counts[1] == 1 && counts[2] == 1;
  if (!vm->invocation || is_alone) return vm->halt_message;
  return format_text(vm->m, "%s (invocation %u of workgroup %u,%u,%u)", vm->halt_message,
                     vm->invocation->index, group[0], group[1], group[2]);
}

// ---- Starting ----

void machine_begin(Machine *vm) {
  Module *m = vm->m;
  vm->code.formats = (CellFormats){.m = m,
                                   .index = idmap_take(m),
                                   .lengths = idmap_take(m),
                                   .subgroup_size = vm->launch.subgroup_size};
  vm->code.slot_index = idmap_take(m);
  vm->code.landing_index = idmap_take(m);
  vm->code.routine_index = idmap_take(m);
  vm->shared_variables = idmap_take(m);
  vm->layouts = (Layouts){.m = m, .lengths = vm->code.formats.lengths};
  vm->rules = module_layout_rules(m);
  steps_declare(vm);
  vm->has_begun = true;
}

static void evaluate_constants(Machine *vm) {
  FOR_EACH (const Step, step, vm->code.constants.steps) evaluate_constant(vm, step);
  vm->step = NULL;
}

void machine_reset(Machine *vm) {
  FOR_EACH (Invocation, invocation, vm->invocations) VEC_FREE(invocation->progress);
  FOR_EACH (Routine *, routine, vm->code.routines) (*routine)->spare = NULL;
  vm->invocations.count = vm->workgroup_memory.count = 0;
  vm->invocation = NULL;
  vm->steps = 0;
  arena_free(&vm->arena);
  idmap_clear(vm->shared_variables);
  memory_reset(vm);
  if (vm->specialize) evaluate_constants(vm);
  Value function = vm->launch.function->result;
  uint32_t result_cells = machine_format(vm, type_of(vm->m, function))->cells;
  vm->arguments = machine_allocate(vm, routine_of(vm, function)->entry.cells + 1, sizeof(Cell));
  vm->returned = machine_allocate(vm, result_cells + 1, sizeof(Cell));
}

// ---- Memory and values ----

void *machine_allocate(Machine *vm, uint64_t count, size_t size) {
  if (vm->arena.total > MAX_RUN_BYTES || count > (MAX_RUN_BYTES - vm->arena.total) / size)
    halt(vm, HALT_UNABLE, "the run needs over %" PRIu64 " MiB of memory", MAX_RUN_BYTES >> 20);
  size_t bytes = (size_t)count * size;
  machine_spend(vm, bytes / (4 * PAGE_BYTES));
  return memset(arena_alloc(vm->m, &vm->arena, bytes), 0, bytes);
}

Cells machine_scratch(Machine *vm, const CellFormat *format) {
  require_types(vm, format->is_held);
  RESERVE(vm->m, vm->scratch, format->cells + 1);
  return (Cells){vm->scratch.at, format};
}

Cell machine_undefined(const Machine *vm, uint32_t width, uint64_t salt) {
  uint64_t bits = vm->policy == UNDEFINED_IS_CHOSEN ? hash_bytes(&salt, sizeof salt, vm->noise) : 0;
  return (Cell){.bits = truncate_bits(bits, width), .undefined = UINT64_MAX};
}
