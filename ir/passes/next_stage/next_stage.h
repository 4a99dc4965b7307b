// Removing the outputs that the next stage never reads.
//
//   traffic.c         finds what a stage declares, reads and writes
//   pair_stages.c     finds which stage follows which, and what the second one needs
//   unread_outputs.c  removes the other outputs
#pragma once

#include "ir/passes/manager.h"
#include "ir/passes/next_stage/traffic.h"

enum { GRAPHICS_STAGES = 9 }; // the bits of SpvStage up to STAGE_MESH

// What the entry points of one stage ask of the stage before.
typedef struct {
  SlotSet declared, read;
} StageDemand;

// A summary of the next stage's module. It holds no handles into that module.
typedef struct {
  const char *name;
  bool has_imports;
  uint32_t stages;
  StageDemand demands[GRAPHICS_STAGES];
} NextStages;

void next_stages_survey(Module *next, NextStages *survey);

// A stage of the module that is being changed, and the combined demand of all that may follow it.
typedef struct {
  uint32_t stage, followers;
  StageDemand demand;
} StagePair;

// Fails unless just one stage of the module can come before one of the next.
StagePair stages_pair(Module *m, const NextStages *next);

bool module_remove_unread_outputs(PassManager *pm, const StagePair *pair);
