// The public function that links.
#include "ir/api/jobs.h"
#include "ir/core/attrs.h"
#include "ir/link/linker.h"

static void do_nothing(Module *m, void *context) {
  (void)m, (void)context;
}

static void check_request(const Linker *l) {
  Module *m = l->m;
  if (l->flags & ~(uint32_t)(SPVT_LINK_LIBRARY | SPVT_LINK_PARTIAL))
    fail_misuse(m, "spvt_link: 0x%x holds an unknown flag", l->flags);
  if (!l->inputs || !l->input_count) fail_misuse(m, "spvt_link: there are no inputs");
  for (uint32_t i = 0; i < l->input_count; i++) {
    Module *input = l->inputs[i];
    if (!input || input == m) fail_misuse(m, "spvt_link: input %u is null or the output", i + 1);
    spvt_status status = module_read(input, do_nothing, NULL); // verifies what was edited
    if (status == SPVT_OK) continue;
    const spvt_diagnostic *last = spvt_diagnostic_at(input, spvt_diagnostic_count(input) - 1);
    report(m, SPVT_ERROR, (Spot){0}, "%s cannot be linked: %s", input_name(l, i),
           spvt_diagnostic_message(last));
    give_up(m, status);
  }
}

// See note_odd_reference().
static void check_references(const Linker *linker) {
  for (uint32_t i = 0; i < linker->input_count; i++) {
    const Module *input = linker->inputs[i];
    if (input->input.odd_reference)
      fail(linker->m, "%s cannot be linked: %s", input_name(linker, i),
           str_text(input, input->input.odd_reason));
  }
}

static void link_job(Module *m, void *linker) {
  module_begin_input(m, NULL, false);
  check_request(linker);
  check_references(linker);
  link_modules(linker);
}

spvt_status spvt_link(spvt_module *output, spvt_module *const *inputs, size_t count,
                      uint32_t flags) {
  Linker linker = {output, inputs, count <= UINT32_MAX ? (uint32_t)count : 0, flags, NULL, 0};
  return module_change(output, link_job, &linker);
}
