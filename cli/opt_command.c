// spvt opt: reads the options, and converts one file or many.
#include "batch.h"
#include "opt_settings.h"
#include "target_options.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum {
  OPTIMIZE,
  FAST_MATH,
  LEGALIZE,
  KERNEL_MAP,
  PASSES,
  SPEC,
  ENTRY,
  RENAME_ENTRY,
  NEXT_STAGE,
  NEXT_ENTRY,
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
    [KERNEL_MAP] = {"kernel-map", 0, "PATH", "write where kernel arguments go, as JSON"},
    [PASSES] = {"passes", 'p', "A,B", "run these passes; with -O, in the order given"},
    [SPEC] = {"spec", 0, "ID=VALUE", "fix a specialization constant, before any pass"},
    [ENTRY] = KEEP_ENTRY_OPTION,
    [RENAME_ENTRY] = RENAME_ENTRY_OPTION,
    [NEXT_STAGE] = {"next-stage", 0, "FILE", "remove the outputs that this shader never reads"},
    [NEXT_ENTRY] = {"next-entry", 0, "NAME", "the entry point of --next-stage (default: all)"},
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

// ---- Options ----

void names_add(Names *names, const char *name) {
  if (!(names->count & (names->count - 1))) // the room doubles at each power of two
    names->at = reallocate(names->at, names->count ? 2 * names->count : 1, sizeof *names->at);
  names->at[names->count++] = name;
}

bool names_have(const Names *names, const char *name) {
  for (size_t i = 0; i < names->count; i++) {
    if (strcmp(names->at[i], name) == 0) return true;
  }
  return false;
}

static bool is_pass(const char *name) {
  for (size_t i = 0; spvt_pass_name(i); i++) {
    if (strcmp(spvt_pass_name(i), name) == 0) return true;
  }
  return false;
}

// Splits the current option's value in place. `wildcard` is one more name to take, or null.
static void add_passes(const Arguments *arguments, Names *names, const char *wildcard) {
  char *rest = arguments->value + strspn(arguments->value, ", ");
  if (!*rest) misuse(arguments, "--%s names no pass", options[arguments->option].name);
  while (*rest) {
    char *name = rest, *end = name + strcspn(name, ", ");
    rest = end + strspn(end, ", ");
    *end = '\0';
    if (!is_pass(name) && !(wildcard && strcmp(name, wildcard) == 0))
      misuse(arguments, "there is no pass '%s'; --list-passes names them", name);
    names_add(names, name);
  }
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
  if (!has_pipeline) names_add(passes, "fast-math");
}

static const char *any_environment(const Arguments *arguments) {
  const char *stand_in = spirv_opt_environment(arguments->value);
  return stand_in ? stand_in : option_environment(arguments);
}

static void take_option(Arguments *arguments, OptSettings *settings);

static void read_config(const char *path, OptSettings *settings) {
  ConfigFile config = config_file_read(path);
  names_add(&settings->config_texts, config.text);
  Arguments arguments;
  arguments_begin(&arguments, &opt_command, config.count, config.words);
  while (arguments.letters || arguments.next < config.count) {
    int index = arguments.next - (arguments.letters != NULL);
    const char *word = config.words[index];
    char *place = format_string("%s:%u", path, config.lines[index]);
    arguments.place = place;
    if (word[0] != '-' || !word[strspn(word, "-")])
      misuse(&arguments, "'%s' is no flag; a flag starts with '-', and a comment with '#'", word);
    if (next_option(&arguments)) take_option(&arguments, settings);
    free(place);
  }
  free(config.words);
  free(config.lines);
}

static void take_foreign_option(Arguments *arguments, OptSettings *settings) {
  const char *config = take_spirv_opt_flag(arguments, settings);
  if (config && arguments->place) misuse(arguments, "-Oconfig cannot stand in a file of flags");
  if (config) read_config(config, settings);
}

static void take_option(Arguments *arguments, OptSettings *settings) {
  switch (arguments->option) {
  case OPTIMIZE: names_add(&settings->passes, "optimize"); break;
  case FOREIGN_OPTION: take_foreign_option(arguments, settings); break;
  case FAST_MATH: settings->fast_math = true; break;
  case LEGALIZE: settings->legalize = true; break;
  case KERNEL_MAP: settings->kernel_map = arguments->value; break;
  case PASSES: add_passes(arguments, &settings->passes, NULL); break;
  case SPEC: option_spec(arguments, &settings->specs); break;
  case ENTRY: option_keep_entry(arguments, &settings->entries); break;
  case RENAME_ENTRY: option_rename_entry(arguments, &settings->entries); break;
  case NEXT_STAGE: settings->next_stage = arguments->value; break;
  case NEXT_ENTRY: settings->next_entry = arguments->value; break;
  case TARGET_ENV: settings->target.environment = any_environment(arguments); break;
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

static void read_options(Arguments *arguments, OptSettings *settings) {
  while (next_option(arguments)) take_option(arguments, settings);
  if (settings->fast_math) add_fast_math(&settings->passes);
  if (settings->next_entry && !settings->next_stage)
    misuse(arguments, "--next-entry needs --next-stage");
  if (settings->kernel_map &&
      (!settings->legalize || !settings->target.environment || settings->out_dir))
    misuse(arguments, "--kernel-map needs --legalize and --target-env, and is for one input");
  if (settings->kernel_map && is_standard_stream(settings->kernel_map) &&
      is_standard_stream(settings->output))
    misuse(arguments, "the kernel map and the module cannot both go to standard output");
}

static void free_settings(OptSettings *settings) {
  free(settings->passes.at);
  free(settings->entries.renamings);
  free(settings->watch.print_after.at);
  spec_list_free(&settings->specs);
  spec_list_free(&settings->spec_defaults);
  for (size_t i = 0; i < settings->config_texts.count; i++)
    free((char *)settings->config_texts.at[i]);
  free(settings->config_texts.at);
}

// ---- Running ----

static Status list_passes(void) {
  for (size_t i = 0; spvt_pass_name(i); i++)
    printf("%-24s%s\n", spvt_pass_name(i), spvt_pass_summary(i));
  return finish_printing();
}

static Status convert_one(const Arguments *arguments, const OptRun *run) {
  const OptSettings *settings = run->settings;
  if (settings->jobs) misuse(arguments, "--jobs needs --out-dir");
  if (arguments->operand_count > 1) misuse(arguments, "several inputs need --out-dir");
  const char *report = settings->watch.html_report;
  if (report && is_standard_stream(report) && is_standard_stream(settings->output))
    misuse(arguments, "the report and the module cannot both go to standard output");
  return opt_convert(single_input(arguments), settings->output, run);
}

// Takes the ids that a module has off the list. Its faults are told when its turn comes.
static void cross_off_ids(const Task *task, uint32_t *ids, size_t *count) {
  File file;
  spvt_module *module = spvt_module_create();
  if (!file_read(&file, task->input)) {
    if (spvt_is_binary(file.bytes, file.size))
      spvt_lower(module, file.bytes, file.size, NULL);
    else
      spvt_parse(module, file.bytes, file.size, NULL);
    size_t left = 0;
    for (size_t i = 0; i < *count; i++) {
      if (!spvt_has_spec_id(module, ids[i])) ids[left++] = ids[i];
    }
    *count = left;
  }
  spvt_module_destroy(module);
  file_close(&file);
}

// Whether some module may have each id. If not, `missing` gets one that none has.
static bool batch_has_ids(const Batch *batch, const SpecList *specs, uint32_t *missing) {
  size_t count = specs->count;
  uint32_t *ids = allocate(count, sizeof *ids);
  for (size_t i = 0; i < count; i++) ids[i] = specs->at[i].id;
  bool has_stream = false; // such as a pipe, which can be read only once
  for (size_t i = 0; i < batch->count && count; i++) {
    has_stream |= !batch->tasks[i].size;
    if (batch->tasks[i].size) cross_off_ids(&batch->tasks[i], ids, &count);
  }
  *missing = ids[0];
  free(ids);
  return !count || has_stream;
}

// A mistyped id is found before anything is written.
static Status check_spec_ids(const Batch *batch, const OptSettings *settings) {
  uint32_t id = 0;
  if (!batch_has_ids(batch, &settings->spec_defaults, &id))
    tell("warning: no specialization constant of any module has the id %u", (unsigned)id);
  if (batch_has_ids(batch, &settings->specs, &id)) return STATUS_OK;
  return complain("no specialization constant of any module has the id %u", (unsigned)id);
}

static Status convert_many(const Arguments *arguments, const OptRun *run) {
  const OptSettings *settings = run->settings;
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
  if (!status) status = check_spec_ids(&batch, settings);
  if (!status) status = batch_run(&batch, settings->jobs, opt_convert, run);
  batch_free(&batch);
  return status;
}

static Status convert(const Arguments *arguments, const OptSettings *settings) {
  OptRun run = {.settings = settings};
  const char *next = settings->next_stage;
  if (next && is_standard_stream(next) && !settings->out_dir &&
      is_standard_stream(single_input(arguments)))
    misuse(arguments, "only one input can be standard input");
  Status status = next ? file_read(&run.next_stage, next) : STATUS_OK;
  if (!status)
    status = settings->out_dir ? convert_many(arguments, &run) : convert_one(arguments, &run);
  if (next) file_close(&run.next_stage);
  return status;
}

static Status run(Arguments *arguments) {
  OptSettings settings = {.emit = EMIT_AS_INPUT};
  read_options(arguments, &settings);
  Status status = settings.list_passes ? list_passes() : convert(arguments, &settings);
  free_settings(&settings);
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
                "  spvt opt -O -j 8 --out-dir optimized shaders/\n"
                "  spvt opt -O --next-stage sky.frag.spv sky.vert.spv -o lean.vert.spv\n"
                "  spvt opt --spirv-opt-help    lists the flags of spirv-opt that it takes too\n",
    .options = options,
    .option_count = LENGTH(options),
    .run = run,
    .is_foreign = is_spirv_opt_flag,
};
