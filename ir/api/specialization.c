// The public function that fixes specialization constants.
#include "ir/api/jobs.h"
#include "ir/passes/specialize/specialize.h"

static void check_job(Module *m, void *request) {
  specialization_check(m, request);
}

static void specialize_job(Module *m, void *request) {
  module_specialize(m, request);
  module_finish_specializing(m);
}

spvt_status spvt_specialize(spvt_module *module, uint32_t spec_id, const char *value) {
  Specialization request = {spec_id, value};
  spvt_status status = module_read(module, check_job, &request);
  return status == SPVT_OK ? module_change(module, specialize_job, &request) : status;
}
