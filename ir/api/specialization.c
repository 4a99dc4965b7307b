// The public functions for specialization constants.
//
// Users call these once for each constant. To keep the total time linear, consecutive calls share
// one index and the analyses, and the work on the whole module is put off until the series ends.
#include "ir/api/accept.h"
#include "ir/api/jobs.h"
#include "ir/passes/specialize/specialize.h"

void finish_specializing(Module *m) {
  if (!m->editor->spec_index) return;
  bool has_fixed = m->editor->spec_index->has_fixed;
  m->editor->spec_index = NULL;
  m->editor->knows_what_is_gone = false;
  m->heap.holds_temporary = false;
  if (has_fixed) module_finish_specializing(m);
}

static SpecIndex *shared_index(Module *m) {
  return m->editor->spec_index ? m->editor->spec_index : spec_index_create(m);
}

static void hold_index(Module *m, SpecIndex *index) {
  m->editor->spec_index = index;
  m->heap.holds_temporary = true;
}

static void check_job(Module *m, void *request) {
  SpecIndex *index = shared_index(m);
  specialization_check(index, request);
  hold_index(m, index);
}

static void set_default_job(Module *m, void *request) {
  module_set_spec_default(m->editor->spec_index, request);
}

static void specialize_job(Module *m, void *request) {
  module_specialize(m->editor->spec_index, request);
}

static spvt_status change_constant(Module *module, Job *job, Specialization request) {
  if (!module) return spvt_module_status(module);
  module->editor->is_specializing = true;
  spvt_status status = module_read(module, check_job, &request);
  if (status == SPVT_OK) status = module_change(module, job, &request);
  module->editor->is_specializing = false;
  return status;
}

spvt_status spvt_specialize(spvt_module *module, uint32_t spec_id, const char *value) {
  return change_constant(module, specialize_job, (Specialization){spec_id, value});
}

spvt_status spvt_set_spec_default(spvt_module *module, uint32_t spec_id, const char *value) {
  return change_constant(module, set_default_job, (Specialization){spec_id, value});
}

typedef struct {
  uint32_t spec_id;
  bool is_found;
} SpecSearch;

static void search_job(Module *m, void *context) {
  SpecSearch *search = context;
  SpecIndex *index = shared_index(m);
  search->is_found = pairmap_get(&index->with_id, search->spec_id, 0);
  hold_index(m, index);
}

bool spvt_has_spec_id(spvt_module *module, uint32_t spec_id) {
  if (!module) return false;
  SpecSearch search = {spec_id, false};
  module->editor->is_specializing = true;
  module_read(module, search_job, &search);
  module->editor->is_specializing = false;
  return search.is_found;
}
