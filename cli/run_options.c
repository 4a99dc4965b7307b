#include "run_options.h"

static const char *option_name(const Arguments *arguments) {
  return arguments->command->options[arguments->option].name;
}

void option_sizes(const Arguments *arguments, uint32_t sizes[3]) {
  const char *text = arguments->value;
  sizes[1] = sizes[2] = 1;
  for (int i = 0; i < 3; i++) {
    uint64_t size = 0;
    if (!take_number(&text, UINT32_MAX, &size) || !size) break;
    sizes[i] = (uint32_t)size;
    if (!*text) return;
    if (*text++ != ',') break;
  }
  misuse(arguments, "--%s takes one to three numbers above 0, as in 8,8, not '%s'",
         option_name(arguments), arguments->value);
}

uint64_t option_count(const Arguments *arguments) {
  const char *text = arguments->value;
  uint64_t count = 0;
  if (!take_number(&text, INT64_MAX, &count) || *text || !count)
    misuse(arguments, "--%s takes a number above 0, not '%s'", option_name(arguments),
           arguments->value);
  return count;
}

Status document_start_runner(Document *document, const RunOptions *options, spvt_runner **runner) {
  const uint32_t *local = options->local_size;
  spvt_status status = SPVT_OK;
  for (size_t i = 0; i < options->specs.count && !status; i++)
    status = spvt_specialize(document->module, options->specs.at[i].id, options->specs.at[i].value);
  *runner = spvt_runner_create(document->module);
  if (!status) status = spvt_runner_set_step_limit(*runner, options->max_steps);
  if (!status && local[0])
    status = spvt_runner_set_local_size(*runner, local[0], local[1], local[2]);
  if (!status && options->subgroup_size)
    status = spvt_runner_set_subgroup_size(*runner, options->subgroup_size);
  return document_report(document, status);
}
