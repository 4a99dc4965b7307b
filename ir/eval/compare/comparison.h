// Compares two modules by what they do on seeded inputs.
#pragma once

#include "ir/eval/bound_run.h"

typedef struct {
  uint64_t first;
  uint32_t count; // 0 to go by how much code they reach
  double tolerance;
} SeedSettings;

// Either module may fail. The text is temporary memory of `after`.
spvt_verdict compare_behaviour(Module *before, Module *after, const RunSettings *settings,
                               SeedSettings seeds, const char *name, CharVec *text);
