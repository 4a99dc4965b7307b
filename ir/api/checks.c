// The public functions that check a module. spvt_check() quotes the text form, and so is in print/.
#include "ir/api/jobs.h"
#include "ir/core/diagnostic.h"
#include "ir/verify/validate.h"
#include "ir/verify/verify.h"

static void verify_job(Module *m, void *form) {
  if (*(spvt_form *)form > SPVT_FORM_SINGLE_EXIT)
    fail_misuse(m, "spvt_verify: there is no such form");
  module_verify(m, *(spvt_form *)form);
}

spvt_status spvt_verify(spvt_module *module, spvt_form form) {
  return module_read(module, verify_job, &form);
}

const char *spvt_target_name(size_t index) {
  return environment_at(index) ? environment_at(index)->name : NULL;
}

typedef struct {
  const char *environment;
  uint32_t flags;
} TargetRequest;

static void set_target_job(Module *m, void *context) {
  const TargetRequest *request = context;
  const char *name = request->environment;
  if (name && !environment_named(name))
    fail_misuse(m, "spvt_set_target: there is no environment '%s'", name);
  if (request->flags >= 2 * SPVT_TARGET_ANY_BLOCK_LAYOUT)
    fail_misuse(m, "spvt_set_target: unknown flags");
  m->target = (Target){name ? environment_named(name) : NULL, request->flags};
}

// A module that is half built may get its target, so this does not verify the user's edits.
spvt_status spvt_set_target(spvt_module *module, const char *environment, uint32_t flags) {
  if (!module) return SPVT_NO_MEMORY;
  return module_guard(module, set_target_job, &(TargetRequest){environment, flags});
}

static void count_job(Module *m, void *count) {
  if (!count) fail_misuse(m, "spvt_count_type_faults: there is no place for the result");
  *(size_t *)count = module_validate(m, &(Validation){.types_only = true});
}

spvt_status spvt_count_type_faults(spvt_module *module, size_t *count) {
  return module_read(module, count_job, count);
}
