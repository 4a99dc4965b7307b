#include "entry_options.h"

#include <string.h>

void option_keep_entry(const Arguments *arguments, EntryOptions *options) {
  if (options->kept) misuse(arguments, "--entry keeps one entry point, and can be given only once");
  options->kept = arguments->value;
}

void option_rename_entry(const Arguments *arguments, EntryOptions *options) {
  char *value = arguments->value, *sign = strrchr(value, '=');
  if (sign && (sign == value || !sign[1]))
    misuse(arguments, "--rename-entry takes NEW or OLD=NEW, not '%s'", value);
  if (sign) *sign = '\0';
  options->renamings =
      reallocate(options->renamings, options->renaming_count + 1, sizeof(Renaming));
  options->renamings[options->renaming_count++] =
      sign ? (Renaming){value, sign + 1} : (Renaming){NULL, value};
}

static Status keep(Document *document, const char *selector) {
  return document_report(document, spvt_keep_entry_point(document->module, selector));
}

static Status rename_entry(Document *document, Renaming renaming) {
  return document_report(
      document, spvt_rename_entry_point(document->module, renaming.selector, renaming.name));
}

Status document_settle_entry_points(Document *document, const EntryOptions *options) {
  Status status = options->kept ? keep(document, options->kept) : STATUS_OK;
  for (size_t i = 0; i < options->renaming_count && !status; i++)
    status = rename_entry(document, options->renamings[i]);
  return status;
}

// Finds the input that a selector is for, and takes its name off the selector. Null after a
// message.
static Document *find_input(const Arguments *arguments, Document *inputs, const char **selector) {
  const char *text = *selector ? *selector : "";
  for (int i = 0; i < arguments->operand_count; i++) {
    size_t length = strlen(arguments->operands[i]);
    if (strncmp(text, arguments->operands[i], length) != 0 || text[length] != ':') continue;
    *selector = text[length + 1] ? text + length + 1 : NULL;
    return &inputs[i];
  }
  Document *found = NULL;
  for (int i = 0; i < arguments->operand_count; i++) {
    if (!spvt_count_entry_points(inputs[i].module, *selector)) continue;
    if (found) {
      complain("both '%s' and '%s' have such an entry point; say which, as in '%s:%s'",
               arguments->operands[found - inputs], arguments->operands[i], arguments->operands[i],
               *text ? text : "OLD=NEW");
      return NULL;
    }
    found = &inputs[i];
  }
  if (!found && *text) complain("no input has the entry point '%s'", text);
  if (!found && !*text) complain("no input has an entry point");
  return found;
}

static Status keep_among(const Arguments *arguments, Document *inputs, const char *selector) {
  Document *holder = find_input(arguments, inputs, &selector);
  Status status = holder ? keep(holder, selector) : STATUS_TROUBLE;
  for (Document *input = inputs; input < inputs + arguments->operand_count && !status; input++) {
    if (input != holder) status = document_report(input, spvt_remove_entry_points(input->module));
  }
  return status;
}

Status inputs_settle_entry_points(const Arguments *arguments, Document *inputs,
                                  const EntryOptions *options) {
  Status status = options->kept ? keep_among(arguments, inputs, options->kept) : STATUS_OK;
  for (size_t i = 0; i < options->renaming_count && !status; i++) {
    Renaming renaming = options->renamings[i];
    Document *holder = find_input(arguments, inputs, &renaming.selector);
    status = holder ? rename_entry(holder, renaming) : STATUS_TROUBLE;
  }
  return status;
}
