// spvt opt: runs passes.
#include "batch.h"
#include "target_options.h"
#include "watch.h"

#include <ctype.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum {
  OPTIMIZE,
  FAST_MATH,
  LEGALIZE,
  PASSES,
  SPEC,
  TARGET_ENV,
  SCALAR_LAYOUT,
  OUTPUT,
  OUT_DIR,
  JOBS,
  EMIT,
  COLOR,
  LIST_PASSES,
  VERIFY_EACH,
  PRINT_AFTER,
  HTML_REPORT,
  TIME_REPORT
};

static const Option options[] = {
    [OPTIMIZE] = {"optimize", 'O', NULL, "run all the simplifications"},
    [FAST_MATH] = {"fast-math", 0, NULL, "allow the float rewrites that the module's rules do"},
    [LEGALIZE] = {"legalize", 0, NULL, "make logical addressing legal, before other passes"},
    [PASSES] = {"passes", 'p', "A,B", "run these passes; with -O, in the order given"},
    [SPEC] = {"spec", 0, "ID=VALUE", "fix a specialization constant, before any pass"},
    [TARGET_ENV] = OUTPUT_TARGET_OPTION,
    [SCALAR_LAYOUT] = SCALAR_LAYOUT_OPTION,
    [OUTPUT] = OUTPUT_OPTION,
    [OUT_DIR] = {"out-dir", 0, "DIR", "take many files and folders, and write into DIR"},
    [JOBS] = {"jobs", 'j', "N", "threads for --out-dir (default: one a core)"},
    [EMIT] = {"emit", 0, "spv|text", "the form to write (default: that of the input)"},
    [COLOR] = COLOR_OPTION,
    [LIST_PASSES] = {"list-passes", 0, NULL, "list the passes"},
    [VERIFY_EACH] = {"verify-each", 0, NULL, "verify the IR and its types after each pass"},
    [PRINT_AFTER] = {"print-after", 0, "PASS", "print the IR after PASS, or 'all', to stderr"},
    [HTML_REPORT] = {"html-report", 0, "PATH", "write a page with the changes of each pass"},
    [TIME_REPORT] = {"time-report", 0, NULL, "print the time of each pass to stderr"},
};

enum { MAX_JOBS = 1024 };

typedef struct {
  uint32_t id;
  const char *value;
} Spec;

typedef struct {
  Names passes;
  Spec *specs;
  size_t spec_count;
  const char *output, *out_dir;
  unsigned jobs;
  Emit emit;
  Color color;
  bool fast_math, legalize, list_passes;
  TargetSettings target;
  WatchSettings watch;
} OptSettings;

static void add_name(Names *names, const char *name) {
  names->at = reallocate(names->at, names->count + 1, sizeof *names->at);
  names->at[names->count++] = name;
}

static bool is_pass(const char *name) {
  for (size_t i = 0; spvt_pass_name(i); i++) {
    if (strcmp(spvt_pass_name(i), name) == 0) return true;
  }
  return false;
}

// Splits the current option's value in place. `wildcard` is one more name to take, or null.
static void add_passes(const Arguments *arguments, Names *names, const char *wildcard) {
  char *rest = NULL;
  char *name = strtok_r(arguments->value, ", ", &rest);
  if (!name) misuse(arguments, "--%s names no pass", options[arguments->option].name);
  for (; name; name = strtok_r(NULL, ", ", &rest)) {
    if (!is_pass(name) && !(wildcard && strcmp(name, wildcard) == 0))
      misuse(arguments, "there is no pass '%s'; --list-passes names them", name);
    add_name(names, name);
  }
}

static void add_spec(const Arguments *arguments, OptSettings *settings) {
  char *end;
  unsigned long long id = strtoull(arguments->value, &end, 10);
  if (!isdigit((unsigned char)arguments->value[0]) || *end != '=' || id > UINT32_MAX)
    misuse(arguments, "--spec takes ID=VALUE, where ID is a SpecId, not '%s'", arguments->value);
  for (size_t i = 0; i < settings->spec_count; i++) {
    if (settings->specs[i].id == id) misuse(arguments, "--spec sets %llu twice", id);
  }
  settings->specs = reallocate(settings->specs, settings->spec_count + 1, sizeof(Spec));
  settings->specs[settings->spec_count++] = (Spec){(uint32_t)id, end + 1};
}

// Each optimizing pipeline becomes the one with fast math. Without any, that pass runs last.
static void add_fast_math(Names *passes) {
  bool has_pipeline = false;
  for (size_t i = 0; i < passes->count; i++) {
    const char **name = &passes->at[i];
    if (strcmp(*name, "optimize") == 0) *name = "optimize-fast-math";
    if (strcmp(*name, "optimize-size") == 0) *name = "optimize-size-fast-math";
    has_pipeline |= strstr(*name, "fast-math") != NULL;
  }
  if (!has_pipeline) add_name(passes, "fast-math");
}

static bool is_spirv_opt_flag(const char *word) {
  return strcmp(word, "-Os") == 0;
}

static void read_options(Arguments *arguments, OptSettings *settings) {
  while (next_option(arguments)) {
    switch (arguments->option) {
    case OPTIMIZE: add_name(&settings->passes, "optimize"); break;
    case FOREIGN_OPTION: add_name(&settings->passes, "optimize-size"); break;
    case FAST_MATH: settings->fast_math = true; break;
    case LEGALIZE: settings->legalize = true; break;
    case PASSES: add_passes(arguments, &settings->passes, NULL); break;
    case SPEC: add_spec(arguments, settings); break;
    case TARGET_ENV: settings->target.environment = option_environment(arguments); break;
    case SCALAR_LAYOUT: settings->target.flags |= SPVT_TARGET_SCALAR_BLOCK_LAYOUT; break;
    case OUTPUT: settings->output = arguments->value; break;
    case OUT_DIR: settings->out_dir = arguments->value; break;
    case JOBS: settings->jobs = option_number(arguments, 1, MAX_JOBS); break;
    case EMIT: settings->emit = (Emit)arguments->choice; break;
    case COLOR: settings->color = settings->watch.color = (Color)arguments->choice; break;
    case LIST_PASSES: settings->list_passes = true; break;
    case VERIFY_EACH: settings->watch.verify_each = true; break;
    case PRINT_AFTER: add_passes(arguments, &settings->watch.print_after, "all"); break;
    case HTML_REPORT: settings->watch.html_report = arguments->value; break;
    case TIME_REPORT: settings->watch.time_report = true; break;
    default: break;
    }
  }
  if (settings->fast_math) add_fast_math(&settings->passes);
  require_environment(arguments, settings->target);
}

static Status list_passes(void) {
  for (size_t i = 0; spvt_pass_name(i); i++)
    printf("%-24s%s\n", spvt_pass_name(i), spvt_pass_summary(i));
  return finish_printing();
}

static Status run_passes(Document *document, const OptSettings *settings) {
  Status status = STATUS_OK;
  for (size_t i = 0; i < settings->spec_count && !status; i++) {
    Spec spec = settings->specs[i];
    status = document_report(document, spvt_specialize(document->module, spec.id, spec.value));
  }
  if (settings->legalize && !status)
    status = document_report(document, spvt_run_pass(document->module, "legalize"));
  for (size_t i = 0; i < settings->passes.count && !status; i++)
    status = document_report(document, spvt_run_pass(document->module, settings->passes.at[i]));
  return status;
}

static Status convert(const char *input, const char *output, const void *context) {
  const OptSettings *settings = context;
  Watch *watch = watch_create(&settings->watch);
  Document document;
  watch_enter(watch, "(read)");
  Status status = document_open(&document, input);
  watch_leave(watch, false);
  if (!status) status = document_set_target(&document, settings->target);
  // What is to be legalized may have faults that the pass mends, so its result is looked at
  // instead.
  if (!status && !document.is_binary && !settings->legalize)
    status = document_warn_of_types(&document);
  if (!status) {
    watch_passes(watch, &document);
    status = run_passes(&document, settings);
  }
  if (!status && settings->legalize) status = document_warn_of_types(&document);
  if (!status) status = watch_write_report(watch);
  if (!status) {
    watch_enter(watch, "(write)");
    status = document_write(&document, output, settings->emit, settings->color);
    watch_leave(watch, false);
  }
  watch_finish(watch);
  document_close(&document);
  return status;
}

static Status convert_one(const Arguments *arguments, const OptSettings *settings) {
  if (settings->jobs) misuse(arguments, "--jobs needs --out-dir");
  if (arguments->operand_count > 1) misuse(arguments, "several inputs need --out-dir");
  const char *report = settings->watch.html_report;
  if (report && is_standard_stream(report) && is_standard_stream(settings->output))
    misuse(arguments, "the report and the module cannot both go to standard output");
  return convert(single_input(arguments), settings->output, settings);
}

static Status convert_many(const Arguments *arguments, const OptSettings *settings) {
  static const char *const extensions[] = {[EMIT_SPV] = ".spv", [EMIT_TEXT] = ".spvt", NULL};
  if (settings->output) misuse(arguments, "--output and --out-dir exclude each other");
  if (settings->watch.time_report || settings->watch.print_after.count ||
      settings->watch.html_report)
    misuse(arguments,
           "--time-report, --html-report and --print-after are for one input, not for --out-dir");
  if (!arguments->operand_count) misuse(arguments, "--out-dir needs files or folders to read");
  for (int i = 0; i < arguments->operand_count; i++) {
    if (is_standard_stream(arguments->operands[i]))
      misuse(arguments, "standard input has no name to give its result in --out-dir");
  }
  Batch batch;
  Status status = batch_plan(&batch, arguments->operands, (size_t)arguments->operand_count,
                             settings->out_dir, extensions[settings->emit]);
  if (!status) status = batch_run(&batch, settings->jobs, convert, settings);
  batch_free(&batch);
  return status;
}

static Status run(Arguments *arguments) {
  OptSettings settings = {.emit = EMIT_AS_INPUT};
  read_options(arguments, &settings);
  Status status = settings.list_passes ? list_passes()
                  : settings.out_dir   ? convert_many(arguments, &settings)
                                       : convert_one(arguments, &settings);
  free(settings.passes.at);
  free(settings.specs);
  free(settings.watch.print_after.at);
  return status;
}

const Command opt_command = {
    .name = "opt",
    .operands = "[INPUT...]",
    .summary = "run passes; with none, lower and lift in one step",
    .examples = "  spvt opt -O shader.spv -o small.spv\n"
                "  spvt opt -O --spec 0=true --spec 1=64 shader.spv -o fixed.spv\n"
                "  spvt opt --legalize -O from-hlsl.spv -o vulkan.spv\n"
                "  spvt opt -p single-exit --emit text shader.spv\n"
                "  spvt opt -O --time-report shader.spv -o /dev/null\n"
                "  spvt opt -O -j 8 --out-dir optimized shaders/\n",
    .options = options,
    .option_count = LENGTH(options),
    .run = run,
    .is_foreign = is_spirv_opt_flag,
};
