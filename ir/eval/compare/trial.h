// One side of a comparison: a machine that runs on seeded inputs, and notes all that it shows to
// the world but memory, which stays in the machine.
#pragma once

#include "ir/eval/compare/seeded_inputs.h"

// A texel of a storage image is an allocation of its own.
enum { TEXEL_LANE_BYTES = 8, TEXEL_LANES = 4 };

// What lies behind a kernel's pointer to workgroup memory.
enum { LOCAL_ARGUMENT_BYTES = 1 << 14 };

// A scalar that the world sees. The key is that of an output or of the result. For an operand of an
// effect, it has no kind, and the numbers of the operand and of the scalar in it.
typedef struct {
  ResourceKey key;
  Cell cell;
  const CellFormat *format;
} Sighting;

// An effect, or the outputs at the end of an invocation.
typedef struct {
  uint32_t invocation, order;
  const Step *step;      // null at the end
  uint64_t kind;         // equal for the same op in both modules
  uint32_t first, count; // of its sightings
} Observation;

// What a PairMap says of each SpecId, by the second number of its key.
typedef enum {
  SPEC_IS_FIXED, // seeds must not change it
  SPEC_IS_IN_OLD,
  SPEC_HAS_NEW_DEFAULT, // the next one, in place of what the modules say
  SPEC_DEFAULT,
} SpecFact;

typedef enum {
  TRIAL_OLD,
  TRIAL_NEW,
  TRIAL_NOISY, // the old module again, with other rounding errors
} TrialRole;

typedef struct {
  Machine vm;
  SeededInputs *inputs;
  TrialRole role;
  const PairMap *specs;      // see SpecFact
  const IdMap *push_offsets; // see compare_behaviour()

  // The keys of the scalars in the entry point's inputs and outputs.
  VEC(ResourceKey) ports;
  IdMap *first_port;  // variable -> 1 + its place in `ports`
  PairMap port_index; // variable and offset -> the same

  // Of one run.
  VEC(Observation) observations;
  VEC(Sighting) sightings;
  WordVec effect_counts; // by invocation
  uint64_t reading_step; // which step has read how many scalars
  uint32_t scalars_read;
} Trial;

static inline Trial *trial_of(const Machine *vm) {
  return vm->host_context;
}

// ---- trial.c ----

// Fills in the host's part of the machine.
void trial_create(Trial *trial, Module *m, SeededInputs *inputs, TrialRole role);

// For a module with specialization constants. Call before the machine begins.
void trial_vary_constants(Trial *trial, const PairMap *specs);

// Runs one workgroup on the current seed: those invocations, or all if there are none.
HaltKind trial_run(Trial *trial, Words chosen);

// ---- ports.c ----

// Forgets the keys, for another entry point.
void ports_forget(Trial *trial);

// The keys of the scalars in an Input or Output variable.
const ResourceKey *variable_ports(Trial *trial, Value variable);

// Null if no scalar starts at this offset.
const ResourceKey *port_at(Trial *trial, Value variable, uint64_t offset);

// ---- observations.c ----

// Starts an observation of the current invocation, to which the next calls add.
void observe(Trial *trial, const Step *step);
void observe_value(Trial *trial, ResourceKey key, Cells value);
void observe_outputs(Trial *trial, bool clears_them);

// Observes the current step with all its operands. Of a pointer that is where it points, and with
// `with_pointees` also what is there.
void observe_step(Trial *trial, bool with_pointees);

// The same for the same op in both modules.
uint64_t step_kind(Machine *vm, const Step *step);

// The value behind a pointer operand, in the machine's scratch memory. It may have no cells.
Cells load_pointee(Machine *vm, Cells pointer);

// ---- stand_ins.c ----

StepHandler run_stand_in;

// ---- differences.c ----

typedef struct {
  const char *place; // null if there is no difference
  const char *old_value, *new_value;
  uint64_t compared, poisoned; // how many scalars of the old run had a value, and were poison
} Difference;

const char *input_place_text(const SeededInputs *inputs, uint32_t resource, uint64_t offset);

// Compares two runs that have ended, but for the scalars whose places are in `unstable`. The texts
// are temporary memory of either module.
Difference find_difference(Trial *old, Trial *new, double tolerance, PairMap *unstable);

// Adds the places in which two runs differ. False if they do not even have the same effects.
bool collect_differences(Trial *old, Trial *noisy, double tolerance, PairMap *unstable);
