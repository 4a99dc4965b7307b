// Reads modules from files and writes them to files, as SPIR-V or as text.
#include "cli.h"

#include <stdlib.h>
#include <string.h>

bool is_capable_terminal(int descriptor) {
  const char *terminal = getenv("TERM");
  return descriptor >= 0 && !(terminal && strcmp(terminal, "dumb") == 0) &&
         system_enable_escapes(descriptor);
}

bool color_wanted(Color color, int descriptor) {
  if (color != COLOR_AUTO) return color == COLOR_ALWAYS;
  const char *no_color = getenv("NO_COLOR");
  return !(no_color && *no_color) && is_capable_terminal(descriptor);
}

bool color_wanted_in(Color color, const char *path) {
  return color_wanted(color, is_standard_stream(path) ? STANDARD_OUTPUT : -1);
}

Status document_report(Document *document, spvt_status status) {
  document->shown = show_diagnostics(document->module, document->shown);
  if (status == SPVT_OK) return STATUS_OK;
  return status == SPVT_BAD_INPUT ? STATUS_BAD_INPUT : STATUS_TROUBLE;
}

Status document_create(Document *document) {
  *document = (Document){.module = spvt_module_create()};
  return document->module ? STATUS_OK : complain("out of memory");
}

Status document_load(Document *document, const File *file) {
  heap_prepare(file->size);
  if (document_create(document)) return STATUS_TROUBLE;
  spvt_module *module = document->module;
  document->is_binary = spvt_is_binary(file->bytes, file->size);
  return document_report(document, document->is_binary
                                       ? spvt_lower(module, file->bytes, file->size, file->name)
                                       : spvt_parse(module, file->bytes, file->size, file->name));
}

typedef struct {
  const File *start;
  size_t taken; // of the start
  int error;
} TextPipe;

static size_t read_pipe(char *buffer, size_t capacity, void *context) {
  TextPipe *pipe = context;
  size_t count = pipe->start->size - pipe->taken;
  if (count > capacity) count = capacity;
  memcpy(buffer, pipe->start->bytes + pipe->taken, count);
  pipe->taken += count;
  if (!count && !pipe->error) pipe->error = system_read(STANDARD_INPUT, buffer, capacity, &count);
  return pipe->error ? 0 : count;
}

// Parses while the program before it in a pipeline still prints. After an error the rest is read
// anyway, or that program would fail too.
static Status parse_pipe(Document *document, File *start) {
  if (document_create(document)) return STATUS_TROUBLE;
  TextPipe pipe = {.start = start};
  spvt_status parsed = spvt_parse_stream(document->module, read_pipe, &pipe, start->name);
  if (pipe.error) return file_report_read(start, pipe.error);
  Status status = parsed ? file_read_rest(start) : STATUS_OK;
  return status ? status : document_report(document, parsed);
}

Status document_open(Document *document, const char *path) {
  static const char text_start[] = "spvt ";
  *document = (Document){0};
  File file;
  Status status = file_read_start(&file, path);
  if (!status && file.has_more && memcmp(file.bytes, text_start, strlen(text_start)) == 0) {
    status = parse_pipe(document, &file);
  } else {
    if (!status) status = file_read_rest(&file);
    if (!status) status = document_load(document, &file);
  }
  file_close(&file);
  return status;
}

void document_close(Document *document) {
  spvt_module_destroy(document->module);
  document->module = NULL;
}

Status document_set_target(Document *document, TargetSettings target) {
  document->target = target;
  return document_report(document,
                         spvt_set_target(document->module, target.environment, target.flags));
}

Status document_warn_of_types(Document *document) {
  if (document->target.environment) return STATUS_OK;
  return document_report(document,
                         spvt_check(document->module, SPVT_CHECK_TYPES_ONLY | SPVT_CHECK_WARN));
}

static Status check_for_target(Document *document) {
  if (!document->target.environment) return STATUS_OK;
  return document_report(document, spvt_check(document->module, 0));
}

// The words are what counts, since lifting makes blocks and phis, which have rules of their own.
// The IR is checked only if there is something to say, because its messages point into the input.
static Status check_output(Document *document, const uint32_t *words, size_t count) {
  Document output;
  Status status = document_create(&output);
  if (!status) status = document_set_target(&output, document->target);
  if (!status) {
    spvt_status checked =
        spvt_check_whole_binary(output.module, words, count * sizeof *words, "the output", 0);
    if (spvt_diagnostic_count(output.module)) status = check_for_target(document);
    if (!status && checked) status = document_report(&output, checked);
  }
  document_close(&output);
  return status;
}

static Status write_binary(Document *document, const char *path) {
  const uint32_t *words = NULL;
  size_t count = 0;
  Status status = document_report(document, spvt_lift(document->module, &words, &count));
  if (!status && document->target.environment) status = check_output(document, words, count);
  return status ? status : file_write(path, words, count * sizeof *words, true);
}

static Status write_text(Document *document, const char *path, Color color) {
  uint32_t flags = color_wanted_in(color, path) ? SPVT_PRINT_COLOR : 0;
  const char *text = NULL;
  size_t size = 0;
  Status status = check_for_target(document);
  if (!status)
    status = document_report(document, spvt_print(document->module, flags, &text, &size));
  return status ? status : file_write(path, text, size, false);
}

Status document_write(Document *document, const char *path, Emit emit, Color color) {
  bool is_binary = emit == EMIT_AS_INPUT ? document->is_binary : emit == EMIT_SPV;
  return is_binary ? write_binary(document, path) : write_text(document, path, color);
}
