// Giving specialization constants their values.
#pragma once

#include "ir/core/ir.h"

typedef struct {
  uint32_t spec_id;
  const char *text;
} Specialization;

// Fails with SPVT_MISUSE unless the module has such a constant and the value fits it.
void specialization_check(Module *m, const Specialization *request);

void module_specialize(Module *m, const Specialization *request);
