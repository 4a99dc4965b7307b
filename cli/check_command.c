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

static Status check_binary(const File *file) {
  Document document;
  Status status = document_create(&document);
  if (!status)
    status = document_report(
        &document, spvt_check_binary(document.module, file->bytes, file->size, file->name));
  document_close(&document);
  return status;
}

// A binary has a form only once it is lowered.
static Status check(const File *file, spvt_form form, bool is_form_given) {
  if (!spvt_is_binary(file->bytes, file->size)) return check_form(file, form);
  Status status = check_binary(file);
  return status || !is_form_given ? status : check_form(file, form);
}

static Status run(Arguments *arguments) {
  spvt_form form = SPVT_FORM_OPEN;
  bool is_form_given = false;
  while (next_option(arguments)) {
    form = (spvt_form)arguments->choice;
    is_form_given = true;
  }
  File file;
  Status status = file_read(&file, single_input(arguments));
  if (!status) status = check(&file, form, is_form_given);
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
