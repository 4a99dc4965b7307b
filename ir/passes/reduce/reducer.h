// The reducer: shrinks a module for as long as a test holds. docs/reduce.md describes it.
//
// A "step" is one way to make a module smaller, such as emptying a region. Its "places" are where
// it could act, such as each region, numbered in order. A "cut" applies a step to a range of its
// places. search.c chooses the cuts. Its caller makes each cut on a copy of the best module so far,
// and tests the result.
#pragma once

#include "ir/core/ir.h"

typedef struct ReduceStep ReduceStep;

typedef struct {
  const ReduceStep *step;
  uint32_t first, count; // the places to act on
  uint32_t places;       // how many there are, once the cut is made
} Cut;

typedef enum {
  CUT_DROPPED,
  CUT_KEPT, // its result is the best module from now on
  CUT_ENDS_SEARCH,
} CutOutcome;

// Must call cut_make(), also for an empty range, which is how the search counts places.
typedef CutOutcome CutTrial(Cut *cut, void *context);

// Tries cuts until no more are kept. `is_checked` says that the trial refuses modules which break
// SPIR-V's rules. Only then are the steps used that might break them.
void reduce_search(CutTrial *trial, void *context, bool is_checked);

// Makes a cut in a verified module, and verifies the result. It may fail; the module is then lost.
void cut_make(Module *m, Cut *cut);

// What a cut takes away, for a line of progress.
const char *cut_name(const Cut *cut);

// ---- measure.c ----

// The size of a module. Only a cut that lowers it is tested, which is why the search terminates.
uint64_t module_bulk(const Module *m);

// A hash of the whole module, handles included. Fresh copies of equal modules have equal ones.
uint64_t module_digest(const Module *m);
