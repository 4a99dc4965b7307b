// spvt check: checks a binary against SPIR-V's control-flow rules, or text with the IR's verifier.
// On request it also checks either form against an environment's rules, and runs the lint.
#include "target_options.h"

enum { TARGET_ENV, SCALAR_LAYOUT, LIST_UNCHECKED, LINT, FORM };

static const Option options[] = {
    [TARGET_ENV] = TARGET_ENV_OPTION("check all the rules of ENV, such as vulkan1.3"),
    [SCALAR_LAYOUT] = SCALAR_LAYOUT_OPTION,
    [LIST_UNCHECKED] = {"list-unchecked", 0, NULL, "name the ops whose types were passed over"},
    [LINT] = {"lint", 0, NULL, "warn of derivatives and barriers under divergent control flow"},
    // The choices are in the order of spvt_form.
    [FORM] = {"form", 0, "open|closed|single-exit", "also demand that the IR is in this form"},
};

typedef struct {
  TargetSettings target;
  uint32_t flags;
  spvt_form form;
  bool is_form_given, lints;
} CheckSettings;

static Status check_binary(const File *file, const CheckSettings *settings) {
  Document document;
  heap_prepare(file->size);
  Status status = document_create(&document);
  if (!status) status = document_set_target(&document, settings->target);
  if (!status && settings->target.environment)
    status =
        document_report(&document, spvt_check_whole_binary(document.module, file->bytes, file->size,
                                                           file->name, settings->flags));
  else if (!status)
    status = document_report(
        &document, spvt_check_binary(document.module, file->bytes, file->size, file->name));
  document_close(&document);
  return status;
}

static Status check_text(Document *document, const CheckSettings *settings) {
  if (!settings->target.environment) return document_warn_of_types(document);
  Status status = document_set_target(document, settings->target);
  return status ? status : document_report(document, spvt_check(document->module, settings->flags));
}

static Status check_ir(const File *file, const CheckSettings *settings) {
  Document document;
  Status status = document_load(&document, file);
  if (!status && !document.is_binary) status = check_text(&document, settings);
  if (!status) status = document_report(&document, spvt_verify(document.module, settings->form));
  if (!status && settings->lints)
    status = document_report(&document, spvt_lint(document.module, 0));
  document_close(&document);
  return status;
}

// The form and the lint are about IR, so a binary is lowered for them.
static Status check(const File *file, const CheckSettings *settings) {
  if (!spvt_is_binary(file->bytes, file->size)) return check_ir(file, settings);
  Status status = check_binary(file, settings);
  bool needs_ir = settings->is_form_given || settings->lints;
  return !status && needs_ir ? check_ir(file, settings) : status;
}

static void read_options(Arguments *arguments, CheckSettings *settings) {
  while (next_option(arguments)) {
    switch (arguments->option) {
    case TARGET_ENV: settings->target.environment = option_environment(arguments); break;
    case SCALAR_LAYOUT: settings->target.flags |= SPVT_TARGET_SCALAR_BLOCK_LAYOUT; break;
    case LIST_UNCHECKED: settings->flags |= SPVT_CHECK_LIST_UNCHECKED; break;
    case LINT: settings->lints = true; break;
    case FORM:
      settings->form = (spvt_form)arguments->choice;
      settings->is_form_given = true;
      break;
    default: break;
    }
  }
  require_environment(arguments, settings->target);
  if (settings->flags && !settings->target.environment)
    misuse(arguments, "--list-unchecked needs --target-env");
}

static Status run(Arguments *arguments) {
  CheckSettings settings = {.form = SPVT_FORM_OPEN};
  read_options(arguments, &settings);
  File file;
  Status status = file_read(&file, single_input(arguments));
  if (!status) status = check(&file, &settings);
  file_close(&file);
  return status;
}

const Command check_command = {
    .name = "check",
    .operands = "[INPUT]",
    .summary = "check a module's control flow, or all the rules of an environment",
    .examples =
        "  spvt check shader.spv\n"
        "  spvt check --target-env vulkan1.3 shader.spv\n"
        "  spvt check --lint shader.spv\n"
        "  spvt opt -p single-exit --emit text shader.spv | spvt check --form single-exit\n",
    .options = options,
    .option_count = LENGTH(options),
    .run = run,
};
