// Whether a value may be poison, as the result of an oversized shift is. A select or a branch keeps
// the poison on the side that it does not take from spreading, and most other ops hand it on.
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
