// The uses of types, constants, global variables and functions. No built-in pass needs them, so
// they are not among the analyses.
#pragma once

#include "ir/analysis/uses.h"

// All of it is lasting memory. A zeroed one is empty.
typedef struct {
  VEC(Use) all;
  WordVec ends;               // by value: where its part of `all` ends, and the next one's starts
  uint64_t generation, edits; // the editor's, when it was computed
  uint32_t node_count;
} GlobalUses;

void global_uses_compute(Module *m, GlobalUses *uses);

static inline UseList global_uses_of(const GlobalUses *uses, Value global) {
  if (global.id >= uses->ends.count || !uses->all.count) return (UseList){0};
  uint32_t start = uses->ends.at[global.id - 1];
  return (UseList){uses->all.at + start, uses->ends.at[global.id] - start};
}
