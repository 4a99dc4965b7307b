// The public functions for entry points and pairs of stages. Each checks its request first, in a
// job that cannot leave the module broken.
#include "ir/api/jobs.h"
#include "ir/api/run_passes.h"
#include "ir/core/diagnostic.h"
#include "ir/passes/next_stage/next_stage.h"
#include "ir/passes/pick_entry_point.h"

typedef struct {
  const char *selector, *name;
  Node *entry_point;
  uint32_t count;
} EntryRequest;

static void count_job(Module *m, void *context) {
  EntryRequest *request = context;
  request->count = module_count_entry_points(m, request->selector);
}

size_t spvt_count_entry_points(spvt_module *module, const char *selector) {
  EntryRequest request = {.selector = selector};
  module_read(module, count_job, &request);
  return request.count;
}

static void find_job(Module *m, void *context) {
  EntryRequest *request = context;
  request->entry_point = module_find_entry_point(m, request->selector);
}

static bool keep_pass(PassManager *pm, void *entry_point) {
  return module_keep_entry_point(pm->m, entry_point);
}

spvt_status spvt_keep_entry_point(spvt_module *module, const char *selector) {
  EntryRequest request = {.selector = selector};
  spvt_status status = module_read(module, find_job, &request);
  if (status != SPVT_OK) return status;
  return module_run_pass_with(module, "keep-entry-point", keep_pass, request.entry_point);
}

spvt_status spvt_remove_entry_points(spvt_module *module) {
  return module_run_pass_with(module, "remove-entry-points", keep_pass, NULL);
}

static void check_name_job(Module *m, void *context) {
  EntryRequest *request = context;
  find_job(m, request);
  entry_point_check_name(m, request->entry_point, request->name);
}

static bool rename_pass(PassManager *pm, void *context) {
  const EntryRequest *request = context;
  return entry_point_rename(pm->m, request->entry_point, request->name);
}

spvt_status spvt_rename_entry_point(spvt_module *module, const char *selector, const char *name) {
  EntryRequest request = {.selector = selector, .name = name};
  spvt_status status = module_read(module, check_name_job, &request);
  if (status != SPVT_OK) return status;
  return module_run_pass_with(module, "rename-entry-point", rename_pass, &request);
}

typedef struct {
  Module *next;
  NextStages survey;
  StagePair pair;
} PairRequest;

static void survey_job(Module *next, void *survey) {
  next_stages_survey(next, survey);
}

static void pair_job(Module *m, void *context) {
  PairRequest *request = context;
  if (!request->next) fail_misuse(m, "spvt_remove_unread_outputs: the next stage is null");
  module_need_input(m, request->next, "the next stage cannot be used");
  if (module_read(request->next, survey_job, &request->survey) != SPVT_OK) fail_no_memory(m);
  request->pair = stages_pair(m, &request->survey);
}

static bool unread_outputs_pass(PassManager *pm, void *pair) {
  return module_remove_unread_outputs(pm, pair);
}

spvt_status spvt_remove_unread_outputs(spvt_module *module, spvt_module *next_stage) {
  PairRequest request = {.next = next_stage};
  spvt_status status = module_read(module, pair_job, &request);
  if (status != SPVT_OK) return status;
  return module_run_pass_with(module, "next-stage", unread_outputs_pass, &request.pair);
}
