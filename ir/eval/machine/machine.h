// The interpreter. docs/run.md says what it runs, and what it takes for undefined behaviour.
//
// A machine runs one module, any number of times. It knows nothing of the world around the module:
// a MachineHost gives it the buffers, and stands in for the ops that it cannot compute.
#pragma once

#include "ir/core/attrs.h"
#include "ir/core/diagnostic.h"
#include "ir/eval/machine/allocations.h"

enum { MAX_WORKGROUP_SIZE = 1 << 16, MAX_SUBGROUP_SIZE = 128, ROUNDING_NOISE = 2 };

// What the code does with one of the host's inputs, and the number that comes with that.
typedef enum {
  INPUT_AS_FLOAT,
  INPUT_AS_ADDRESS,
  INPUT_AS_DIVISOR,
  INPUT_AS_DIVIDEND, // the divisor, also that of a shift to the right
  INPUT_AS_INDEX,    // how many members there are, or 0 if only the buffer's size says so
  INPUT_COMPARED,    // the bits of the other side
} InputUse;

// Each function may halt the machine. The last two may be null.
typedef struct {
  // Gives a resource its size. To leave it unbound, makes its fill other than FILL_HOST.
  void (*open)(Machine *vm, Allocation *allocation, Value type);
  // What a scalar of an allocation with FILL_HOST holds at the start.
  Cell (*read)(Machine *vm, Allocation *allocation, Leaf leaf);
  // The host's memory at an address, or null.
  Allocation *(*find_address)(Machine *vm, uint64_t address);
  // Runs a step that the machine has no handler for.
  StepHandler *stand_in;
  // Is told of a step that counts though it may change no memory: an atomic, a volatile access, a
  // barrier, or the end of an invocation's work.
  StepHandler *note_effect;
  void (*note_use)(Machine *vm, InputUse use, Cell input, uint64_t number);
} MachineHost;

// Is told of each op that has run, with its result if it has one, and of each input of a region,
// for which there is no node.
typedef struct Tracer {
  void (*trace)(struct Tracer *tracer, Machine *vm, const Node *node, Value value, Cells cells);
} Tracer;

// What becomes of values that SPIR-V leaves open. Poison is the same in all three.
typedef enum {
  UNDEFINED_HALTS,     // to act on an undefined value is undefined behaviour
  UNDEFINED_SPREADS,   // the same, and whatever else a compiler may change counts as undefined
  UNDEFINED_IS_CHOSEN, // each has arbitrary bits, and the run goes on with those
} UndefinedPolicy;

typedef enum {
  HALT_NONE,
  HALT_UNDEFINED,
  HALT_STEP_LIMIT,
  HALT_UNABLE, // the interpreter cannot run the code
  HALT_MISUSE, // the host lacks something that the code needs
} HaltKind;

// The frame of a call.
typedef struct Activation {
  Routine *routine;
  Step *next;
  struct Activation *caller; // whose last step was the call
  uint32_t depth;
  Cell cells[];
} Activation;

typedef enum {
  INVOCATION_READY,
  INVOCATION_YIELDED, // ready, but it may be waiting for what another one will write
  INVOCATION_WAITING, // for others to reach the same step
  INVOCATION_ENDED,
} InvocationState;

typedef struct {
  InvocationState state;
  uint32_t index; // in its workgroup
  Activation *frame;
  Cell *globals;
  bool has_started, has_aborted;
  bool waits_for_workgroup;
  bool is_helper;   // it was demoted or killed, so its outputs count for nothing
  WordVec progress; // while it waits: see dispatch.c
} Invocation;

typedef VEC(Invocation *) InvocationVec;

// What a run does.
typedef struct {
  const Node *function;
  uint32_t model; // SpvExecutionModelMax for a function that is only called
  uint32_t local_size[3], group_counts[3];
  bool has_local_size; // in the module
  bool is_cooperative; // its invocations share memory or wait for each other
  uint32_t subgroup_size;
  uint32_t flushed_widths, truncated_widths; // of floats, as in FloatModes
  uint32_t preserved_widths;                 // those whose infinities and NaNs count
  IdMap *reached;                            // the functions and global variables that it may use
} Launch;

struct Machine {
  // The host sets these.
  Module *m;
  const MachineHost *host;
  void *host_context;
  Tracer *tracer;
  UndefinedPolicy policy;
  uint64_t noise; // what UNDEFINED_IS_CHOSEN and those errors go by
  uint64_t step_limit;
  // Floats of these widths get an error of up to ROUNDING_NOISE last places wherever they round,
  // and poison in place of an infinity or NaN that a compiler need not keep.
  uint32_t noisy_widths;
  Launch launch;
  // Null, or changes the value of the current step, which is a specialization constant.
  StepHandler *specialize;

  bool has_begun;
  StepCode code;
  VEC(Cell) constants, scratch;
  Layouts layouts;
  LayoutRules rules;
  MachineMemory memory;
  VEC(Step *) first_runs; // the steps that have run for the first time

  // Of one run.
  Arena arena;
  uint64_t steps;
  Cell *arguments, *returned; // of the launch's function
  IdMap *shared_variables;    // variable -> the tag of its allocation
  AllocationVec workgroup_memory;
  uint32_t group[3];
  VEC(Invocation) invocations;
  InvocationVec party; // those that run a step together

  // What runs now.
  Invocation *invocation;
  const Step *step;
  Cell *banks[BANK_COUNT];

  jmp_buf *on_halt;
  const char *halt_message;
};

// ---- machine.c ----

typedef void MachineJob(Machine *vm, void *context);

// Whatever may halt runs within this.
HaltKind machine_try(Machine *vm, MachineJob *job, void *context);

PRINTF_LIKE(3) _Noreturn void halt(Machine *vm, HaltKind kind, const char *format, ...);

// Where the machine has halted, with the calls that lead there.
Spot machine_spot(Machine *vm);

// The halt's message, with the invocation if there are several.
const char *machine_halt_text(Machine *vm);

// Call once, with the host's fields set.
void machine_begin(Machine *vm);

// Forgets the last run. Halts if the function's parameters cannot be held.
void machine_reset(Machine *vm);

// Zeroed memory that lasts for the run.
void *machine_allocate(Machine *vm, uint64_t count, size_t size);

// Room for a value, until this is next called.
Cells machine_scratch(Machine *vm, const CellFormat *format);

_Noreturn void halt_at_step_limit(Machine *vm);

static inline void machine_spend(Machine *vm, uint64_t steps) {
  vm->steps += steps;
  if (vm->steps > vm->step_limit) halt_at_step_limit(vm);
}

// An undefined scalar. The same salt gives the same choice.
Cell machine_undefined(const Machine *vm, uint32_t width, uint64_t salt);

// Call where a float's bits come to be seen as something else.
static inline void machine_expose_bits(const Machine *vm, Cell *cell) {
  if ((cell->flags & CELL_ANY_NAN) && vm->policy == UNDEFINED_SPREADS) cell->undefined = UINT64_MAX;
  cell->flags &= (uint8_t)~CELL_ANY_NAN;
}

void machine_check_decision(Machine *vm, Cell cell, const char *use);

// The bits of a cell that decides what happens next. `use` starts the message if there are none to
// go by, as in "a branch on".
static inline uint64_t machine_decide(Machine *vm, Cell cell, const char *use) {
  if (cell.undefined) machine_check_decision(vm, cell, use);
  return cell.bits;
}

static inline const CellFormat *machine_format(const Machine *vm, Value type) {
  return format_of(&vm->code.formats, type);
}

static inline void machine_note_use(Machine *vm, InputUse use, Cell input, uint64_t number) {
  if (input.tag && vm->host->note_use) vm->host->note_use(vm, use, input, number);
}

static inline void machine_note_effect(Machine *vm) {
  if (vm->host->note_effect) vm->host->note_effect(vm);
}

// ---- The current step ----

_Noreturn void halt_on_types(Machine *vm);

// The verifier does not check types, so each handler checks what its memory accesses rely on.
static inline void require_types(Machine *vm, bool are_right) {
  if (!are_right) halt_on_types(vm);
}

static inline Cells slot_cells(const Machine *vm, CellSlot slot) {
  return (Cells){vm->banks[slot.bank] + slot.offset, slot.format};
}

static inline Cells step_result(const Machine *vm) {
  return slot_cells(vm, vm->step->result);
}

static inline Cells step_operand(Machine *vm, uint32_t index) {
  require_types(vm, index < vm->step->args.count);
  return slot_cells(vm, vm->step->operands[index]);
}

// An operand that must be one scalar of a kind.
static inline Cell step_scalar(Machine *vm, uint32_t index, CellKind kind) {
  Cells operand = step_operand(vm, index);
  require_types(vm, operand.format->kind == kind && operand.format->cells == 1);
  return *operand.at;
}

static inline uint32_t step_literal(const Machine *vm, uint32_t index) {
  return index < vm->step->literals.count ? vm->step->literals.at[index] : 0;
}

// ---- launches.c ----

// Fills in the launch for an OpEntryPoint, or for a function with a body.
void launch_prepare(Machine *vm, const Node *entry_or_function);

static inline const char *entry_point_name(const Node *entry) {
  return entry->literal_count > 1 ? (const char *)(node_literals(entry).at + 1) : "";
}

// Null if a value has none.
const char *linkage_name(const Module *m, Value value);

bool launch_has_workgroups(const Launch *launch);

// Whether all the invocations write to the same outputs.
bool launch_shares_outputs(const Launch *launch);

// Where the host puts an argument of the launch's function.
Cells launch_argument(Machine *vm, uint32_t index);

// The number of invocations in a workgroup. Halts if there are none, or too many.
uint32_t launch_group_size(Machine *vm);

// ---- dispatch.c ----

// Runs the workgroup `vm->group`: the invocations with these indices, or all if there are none.
void machine_run_workgroup(Machine *vm, Words chosen);

// ---- variables.c ----

// Memory that each workgroup has for itself.
Allocation *workgroup_allocation(Machine *vm, uint64_t size, Fill fill);

// The lane of a built-in that follows from the launch. False for any other.
bool built_in_lane(const Machine *vm, uint32_t built_in, uint32_t lane, uint64_t *bits);
