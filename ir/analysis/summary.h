// How large a region or function is, and how a function ends. Debug info counts for nothing.
// Each answer takes one walk, and is small enough for the caller to keep.
#pragma once

#include "ir/core/ir.h"

// How deep control nodes are nested within a region, and how many nodes it holds.
typedef struct {
  uint32_t height, nodes;
} Extent;

// A function with this many nodes gets fewer repeated walks, which would cost much and gain little.
enum { LARGE_FUNCTION = 4096 };

Extent region_extent(const Module *m, const Region *region);

typedef struct {
  Extent extent;
  uint32_t returns;
  uint32_t returns_from_loops; // each return, times the loops and switches that it leaves
  bool returns_early;          // elsewhere than at its end
  bool aborts;
} FunctionSummary;

FunctionSummary function_summary(const Module *m, const Node *function);

// Whether a function asks to be left as it is, with OptNoneEXT.
static inline bool function_is_opt_none(const Node *function) {
  return node_literal(function, 0) & FUNCTION_CONTROL_OPT_NONE;
}
