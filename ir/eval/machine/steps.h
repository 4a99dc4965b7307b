// The code that the interpreter runs. Each function becomes a row of steps in the order of its
// text, so that every jump but a repeat goes forward, and each value gets its place in a bank.
#pragma once

#include "ir/eval/machine/cells.h"
#include "ir/eval/scalars.h"

typedef struct Machine Machine;

// Runs the machine's current step.
typedef void StepHandler(Machine *vm);

typedef enum {
  BANK_FRAME,
  BANK_CONSTANTS,
  BANK_GLOBALS, // each invocation's pointers to global variables, and constants made from those
  BANK_COUNT,
} Bank;

typedef struct {
  const CellFormat *format;
  uint32_t offset;
  Bank bank;
} CellSlot;

// Where a jump arrives.
typedef struct {
  const Region *region;
  uint32_t step;
  CellSlot inputs;    // the first; the others follow it
  uint32_t cells;     // of all inputs
  uint32_t first_arg; // of a case: where the switch has the values for it
} Landing;

typedef Outcome ScalarEvaluator(const ScalarOp *op, uint64_t *result);

typedef struct Step {
  StepHandler *run;
  StepHandler *run_together; // for a step that waits for other invocations: what they then do
  const Node *node;
  uint32_t opcode;      // of OpSpecConstantOp, the one that it holds
  uint32_t set, number; // of an extended instruction
  Values args;          // without the set, and the same for the literals
  Words literals;
  const CellSlot *operands; // one for each arg
  CellSlot result;          // of a loop: how often it has repeated
  uint32_t loop;            // 1 + the step of the innermost loop around it, or 0
  uint32_t cost;            // how many steps it counts as: more than 1 for large values
  ScalarEvaluator *evaluate;
  const char *refusal; // why it cannot run
  bool has_run;
} Step;

typedef struct Routine {
  const Node *function;
  VEC(Step) steps;
  Landing entry;
  uint32_t cells;           // of a frame
  VEC(CellSlot) variables;  // the pointers to what dies with a frame
  struct Activation *spare; // frames to reuse
} Routine;

typedef struct {
  CellFormats formats;
  IdMap *slot_index, *landing_index, *routine_index; // value or region -> 1 + its place below
  VEC(CellSlot) slots;
  VEC(Landing) landings;
  VEC(Routine *) routines;
  Routine constants, globals; // their steps fill those two banks
} StepCode;

// Makes the steps for the module's declarations, and evaluates the constants.
void steps_declare(Machine *vm);

// Runs one of those again.
void evaluate_constant(Machine *vm, const Step *step);

// Made on first use. Null if the value is no function with a body.
Routine *routine_of(Machine *vm, Value function);

// Null if a value has no place, since it cannot be held.
const CellSlot *slot_of(const Machine *vm, Value value);

const Landing *landing_of(const Machine *vm, RegionId region);

// The name of a step's instruction, as in "OpLoad" or "Sin".
const char *step_name(Module *m, const Step *step);
