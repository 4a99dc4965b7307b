// The public function that lints.
#include "ir/api/jobs.h"
#include "ir/core/diagnostic.h"
#include "ir/verify/hazards.h"

static void lint_job(Module *m, void *flags) {
  if (*(uint32_t *)flags) fail_misuse(m, "spvt_lint: unknown flags");
  module_lint(m);
}

spvt_status spvt_lint(spvt_module *module, uint32_t flags) {
  return module_read(module, lint_job, &flags);
}
