// Giving specialization constants their values.
//
//   spec_index.c  finds the constants, and what depends on each
//   specialize.c  fixes one, and evaluates those that then depend on no other
//   spec_sizes.c  checks the lengths and workgroup sizes that have become known
#pragma once

#include "ir/passes/specialize/spec_index.h"

typedef struct {
  uint32_t spec_id;
  const char *text;
} Specialization;

// Fails with SPVT_MISUSE unless the module has such a constant and the value fits it.
void specialization_check(SpecIndex *index, const Specialization *request);

// Visits only what depends on the constant, and leaves the module for module_finish_specializing().
void module_specialize(SpecIndex *index, const Specialization *request);

// Gives the constant a new default, and nothing else.
void module_set_spec_default(SpecIndex *index, const Specialization *request);

// Does the work on the whole module, which is needed only once for any number of constants. It
// sorts the declarations, merges equal ones, and repairs the ops that the new values made invalid.
void module_finish_specializing(Module *m);
