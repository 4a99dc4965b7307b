// The public function that fixes specialization constants.
//
// A user calls it once for each constant. So that all calls together take linear time, a series of
// them shares one index and the analyses, and the work on the whole module waits for its end.
#include "ir/api/accept.h"
#include "ir/api/jobs.h"
#include "ir/passes/specialize/specialize.h"

void finish_specializing(Module *m) {
  if (!m->editor->spec_index) return;
  m->editor->spec_index = NULL;
  m->editor->knows_what_is_gone = false;
  m->heap.holds_temporary = false;
  module_finish_specializing(m);
}

static void check_job(Module *m, void *request) {
  SpecIndex *index = m->editor->spec_index ? m->editor->spec_index : spec_index_create(m);
  specialization_check(index, request);
  m->editor->spec_index = index;
  m->heap.holds_temporary = true;
}

static void specialize_job(Module *m, void *request) {
  module_specialize(m->editor->spec_index, request);
}

spvt_status spvt_specialize(spvt_module *module, uint32_t spec_id, const char *value) {
  if (!module) return spvt_module_status(module);
  Specialization request = {spec_id, value};
  module->editor->is_specializing = true;
  spvt_status status = module_read(module, check_job, &request);
  if (status == SPVT_OK) status = module_change(module, specialize_job, &request);
  module->editor->is_specializing = false;
  return status;
}
