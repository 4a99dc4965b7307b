// spvt lift: writes SPIR-V.
#include "target_options.h"

enum { OUTPUT, TARGET_ENV, SCALAR_LAYOUT };

static const Option options[] = {
    [OUTPUT] = OUTPUT_OPTION,
    [TARGET_ENV] = OUTPUT_TARGET_OPTION,
    [SCALAR_LAYOUT] = SCALAR_LAYOUT_OPTION,
};

static Status run(Arguments *arguments) {
  const char *output = NULL;
  TargetSettings target = {0};
  while (next_option(arguments)) {
    switch (arguments->option) {
    case OUTPUT: output = arguments->value; break;
    case TARGET_ENV: target.environment = option_environment(arguments); break;
    case SCALAR_LAYOUT: target.flags |= SPVT_TARGET_SCALAR_BLOCK_LAYOUT; break;
    default: break;
    }
  }
  require_environment(arguments, target);
  Document document;
  Status status = document_open(&document, single_input(arguments));
  if (!status) status = document_set_target(&document, target);
  if (!status && !document.is_binary) status = document_warn_of_types(&document);
  if (!status) status = document_write(&document, output, EMIT_SPV, COLOR_NEVER);
  document_close(&document);
  return status;
}

const Command lift_command = {
    .name = "lift",
    .operands = "[INPUT]",
    .summary = "write a module as SPIR-V",
    .examples = "  spvt lift shader.spvt -o shader.spv\n"
                "  spvt lower shader.spv | spvt lift | spirv-val -\n",
    .options = options,
    .option_count = LENGTH(options),
    .run = run,
};
