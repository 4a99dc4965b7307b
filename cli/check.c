// spvt check: SPIR-V's control-flow rules on a binary, the verifier on text.
#include "command.h"

// The choices are in the order of spvt_form.
static const Option options[] = {
    {"form", 0, "open|closed|single-exit", "also demand that the IR is in this form"},
};

static Status check_form(const File *file, spvt_form form) {
  Document document;
  Status status = document_load(&document, file);
  if (!status) status = document_report(&document, spvt_verify(document.module, form));
  document_close(&document);
  return status;
}

static Status run(Arguments *arguments) {
  spvt_form form = SPVT_FORM_OPEN;
  while (next_option(arguments)) form = (spvt_form)arguments->choice;
  File file;
  Status status = file_read(&file, single_input(arguments));
  if (!status) status = check_form(&file, form);
  file_close(&file);
  return status;
}

const Command check_command = {
    .name = "check",
    .operands = "[INPUT]",
    .summary = "check the control flow of SPIR-V, or verify IR text",
    .examples =
        "  spvt check shader.spv\n"
        "  spvt opt -p single-exit --emit text shader.spv | spvt check --form single-exit\n",
    .options = options,
    .option_count = LENGTH(options),
    .run = run,
};
