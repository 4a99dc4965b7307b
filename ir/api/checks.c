// The public functions that check a module.
#include "ir/api/jobs.h"
#include "ir/core/diagnostic.h"
#include "ir/verify/verify.h"

static void verify_job(Module *m, void *form) {
  if (*(spvt_form *)form > SPVT_FORM_SINGLE_EXIT)
    fail_misuse(m, "spvt_verify: there is no such form");
  module_verify(m, *(spvt_form *)form);
}

spvt_status spvt_verify(spvt_module *module, spvt_form form) {
  return module_read(module, verify_job, &form);
}
