// spvt lift: writes SPIR-V.
#include "command.h"

static const Option options[] = {OUTPUT_OPTION};

static Status run(Arguments *arguments) {
  const char *output = NULL;
  while (next_option(arguments)) output = arguments->value;
  Document document;
  Status status = document_open(&document, single_input(arguments));
  if (!status) status = document_write_binary(&document, output);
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
