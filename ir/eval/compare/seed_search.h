// Tries seeds on one entry point or function of two modules, until they differ or enough has run.
#pragma once

#include "ir/eval/compare/comparison.h"
#include "ir/eval/compare/trial.h"

enum { MADE_UP_GROUP_SIZE = 8 }; // where a module says none

// How many of the ops that a launch can reach have run, on seeds that were compared.
typedef struct {
  uint32_t run, total;
} Coverage;

// Why a run has halted.
typedef struct {
  HaltKind kind;
  Module *m;
  Spot spot;
  const char *message;
} Hindrance;

typedef struct {
  Trial *old, *new, *noisy;
  const RunSettings *settings;
  SeedSettings seeds;

  // What was found.
  spvt_verdict verdict;
  uint64_t seed; // the last one
  Difference difference;
  Hindrance hindrance; // the reason for an unknown verdict, or how the new module went wrong
  bool has_wrong_end;
  uint32_t compared, undefined, too_long; // counts of seeds
  uint32_t excused; // of the compared ones: those that differ only in unstable floats
  Coverage old_coverage, new_coverage;
} SeedSearch;

// Each of the two is an OpEntryPoint or a function.
void search_seeds(SeedSearch *search, const Node *old, const Node *new);
