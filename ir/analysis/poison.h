// Whether a value may be poison, as the result of an oversized shift is. Most ops propagate poison.
// A select or a branch does not propagate it from the side that it does not take.
#pragma once

#include "ir/core/ir.h"

// In the order of growing risk.
typedef enum {
  POISON_NEVER,
  POISON_UNKNOWN, // the value comes from memory, a region's input or too far back
  POISON_SEEN,    // an op that leads to it gives poison for some operands
} PoisonRisk;

// Takes constant time.
PoisonRisk value_poison_risk(Module *m, Value value);
