// The options that `run` and `diff --run` share.
#pragma once

#include "spec_options.h"

// clang-format off
#define ENTRY_OPTION(help) {"entry", 0, "NAME", help}
#define RUN_SPEC_OPTION {"spec", 0, "ID=VALUE", "fix a specialization constant"}
#define LOCAL_SIZE_OPTION {"local-size", 0, "X[,Y,Z]", "the workgroup of a kernel that leaves it open"}
#define SUBGROUP_SIZE_OPTION {"subgroup-size", 0, "N", "invocations in a subgroup (default: 32)"}
#define MAX_STEPS_OPTION(help) {"max-steps", 0, "N", help}
// clang-format on

// A zeroed one has all the defaults. Free `specs` at the end.
typedef struct {
  const char *entry;
  SpecList specs;
  uint32_t local_size[3];
  uint32_t subgroup_size;
  uint64_t max_steps;
} RunOptions;

// These read the current option's value, and end the program if it is wrong.
void option_sizes(const Arguments *arguments, uint32_t sizes[3]);
uint64_t option_count(const Arguments *arguments);

// Fixes the constants, and makes a runner with the other options.
Status document_start_runner(Document *document, const RunOptions *options, spvt_runner **runner);
