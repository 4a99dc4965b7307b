// What `spvt opt` does to one module: reads it, applies the options and passes, and writes it.
#include "opt_settings.h"

#include <stdlib.h>
#include <string.h>

static Status run_pass(Document *document, const char *name) {
  return document_report(document, spvt_run_pass(document->module, name));
}

// A build gives one line of spirv-opt's flags to all its shaders, so there an id may be missing.
static Status set_spec_defaults(Document *document, const OptSettings *settings,
                                const char *input) {
  Status status = STATUS_OK;
  for (size_t i = 0; i < settings->spec_defaults.count && !status; i++) {
    SpecValue spec = settings->spec_defaults.at[i];
    if (spvt_has_spec_id(document->module, spec.id))
      status =
          document_report(document, spvt_set_spec_default(document->module, spec.id, spec.value));
    else if (!settings->out_dir)
      tell("warning: no specialization constant of '%s' has the id %u",
           is_standard_stream(input) ? "<stdin>" : input, (unsigned)spec.id);
  }
  return status;
}

static Status specialize(Document *document, const OptSettings *settings) {
  Status status = STATUS_OK;
  for (size_t i = 0; i < settings->specs.count && !status; i++) {
    SpecValue spec = settings->specs.at[i];
    if (!settings->out_dir || spvt_has_spec_id(document->module, spec.id))
      status = document_report(document, spvt_specialize(document->module, spec.id, spec.value));
  }
  return status;
}

// The next stage is optimized in memory, so that its dead code does not count as reading.
static Status remove_unread_outputs(Document *document, const OptRun *run) {
  Document next;
  Status status = document_load(&next, &run->next_stage);
  if (!status)
    status =
        document_settle_entry_points(&next, &(EntryOptions){.kept = run->settings->next_entry});
  if (!status) status = run_pass(&next, "optimize");
  if (!status)
    status = document_report(document, spvt_remove_unread_outputs(document->module, next.module));
  document_close(&next);
  return status;
}

// The passes still aim at the target of a document that is not checked.
static Status configure(Document *document, const OptSettings *settings) {
  Status status = document_set_target(document, settings->target);
  if (settings->skips_checks) document->target = (TargetSettings){0};
  if (status) return status;
  return document_report(document, spvt_preserve(document->module, settings->preserved));
}

// ---- -Os ----

static size_t count_instructions(const uint32_t *words, size_t count) {
  enum { HEADER_WORDS = 5 };
  size_t instructions = 0;
  for (size_t i = HEADER_WORDS; i < count; i += words[i] >> 16) instructions++;
  return instructions;
}

static Status reload(Document *document, const File *file, const OptSettings *settings,
                     Watch *watch) {
  bool was_binary = document->is_binary;
  document_close(document);
  Status status = document_load(document, file);
  document->is_binary = was_binary;
  if (!status) status = configure(document, settings);
  if (!status) watch_passes(watch, document);
  return status;
}

// In a small module, the types and constants that shorter code needs can cost more than it saves.
// That shows only in the words, so the pass is taken back if they have grown.
static Status run_unless_larger(Document *document, const char *pass, const OptSettings *settings,
                                Watch *watch) {
  const uint32_t *words = NULL;
  size_t old_count = 0, count = 0;
  Status status = document_report(document, spvt_lift(document->module, &words, &old_count));
  if (status) return status;
  size_t old_instructions = count_instructions(words, old_count);
  File old = {"the input of -Os", allocate(old_count, sizeof *words),
              .size = old_count * sizeof *words};
  memcpy(old.bytes, words, old.size);
  status = run_pass(document, pass);
  if (!status) status = document_report(document, spvt_lift(document->module, &words, &count));
  if (!status && (count > old_count || count_instructions(words, count) > old_instructions))
    status = reload(document, &old, settings, watch);
  free(old.bytes);
  return status;
}

// ---- The whole ----

static Status run_passes(Document *document, const OptSettings *settings, Watch *watch) {
  static const char for_size[] = "optimize-size";
  bool writes_binary =
      settings->emit == EMIT_AS_INPUT ? document->is_binary : settings->emit == EMIT_SPV;
  Status status = STATUS_OK;
  for (size_t i = 0; i < settings->passes.count && !status; i++) {
    const char *pass = settings->passes.at[i];
    status = writes_binary && strncmp(pass, for_size, strlen(for_size)) == 0
                 ? run_unless_larger(document, pass, settings, watch)
                 : run_pass(document, pass);
  }
  return status;
}

// The map is made while the module still has its kernels, and written once all has gone well.
static Status copy_kernel_map(Document *document, char **copy) {
  const char *text = NULL;
  size_t size = 0;
  Status status = document_report(document, spvt_print_kernel_map(document->module, &text, &size));
  if (!status) *copy = memcpy(allocate(size + 1, 1), text, size + 1);
  return status;
}

static Status prepare(Document *document, const OptRun *run, char **kernel_map) {
  const OptSettings *settings = run->settings;
  Status status = specialize(document, settings);
  if (!status) status = document_settle_entry_points(document, &settings->entries);
  if (!status && settings->kernel_map) status = copy_kernel_map(document, kernel_map);
  if (!status && settings->legalize) status = run_pass(document, "legalize");
  if (!status && settings->next_stage) status = remove_unread_outputs(document, run);
  return status;
}

Status opt_convert(const char *input, const char *output, const void *run) {
  const OptSettings *settings = ((const OptRun *)run)->settings;
  // What is to be legalized may have faults that the pass mends, so its result is looked at
  // instead.
  bool legalizes = settings->legalize || names_have(&settings->passes, "legalize");
  bool warns = !settings->skips_checks;
  Watch *watch = watch_create(&settings->watch);
  Document document;
  char *kernel_map = NULL;
  watch_enter(watch, "(read)");
  Status status = document_open(&document, input);
  watch_leave(watch, false);
  if (!status) status = configure(&document, settings);
  if (!status && warns && !legalizes && !document.is_binary)
    status = document_warn_of_types(&document);
  if (!status) status = set_spec_defaults(&document, settings, input);
  if (!status) {
    watch_passes(watch, &document);
    status = prepare(&document, run, &kernel_map);
  }
  if (!status) status = run_passes(&document, settings, watch);
  if (!status && warns && legalizes) status = document_warn_of_types(&document);
  if (!status) status = watch_write_report(watch);
  if (!status) {
    watch_enter(watch, "(write)");
    status = document_write(&document, output, settings->emit, settings->color);
    watch_leave(watch, false);
  }
  if (!status && kernel_map)
    status = file_write(settings->kernel_map, kernel_map, strlen(kernel_map), false);
  free(kernel_map);
  watch_finish(watch);
  document_close(&document);
  return status;
}
