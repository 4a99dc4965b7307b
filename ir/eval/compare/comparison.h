// Compares two modules by what they do on seeded inputs.
#pragma once

#include "ir/eval/bound_run.h"

typedef struct {
  uint64_t first;
  uint32_t count; // 0 to go by how much code they reach
  double tolerance;
} SeedSettings;

// Whether the kernels of one module are to be compared with the compute shaders made of them.
bool is_kernel_made_shader(Module *before, Module *after);

// Either module may fail. The text is temporary memory of `after`. `push_offsets` is null unless
// kernels were made shaders: it has 1 + the offset for each parameter that became a push constant.
spvt_verdict compare_behaviour(Module *before, Module *after, const RunSettings *settings,
                               SeedSettings seeds, const IdMap *push_offsets, const char *name,
                               CharVec *text);
