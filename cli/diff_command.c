// spvt diff: compares two modules. As with diff(1), the status is 1 for a difference and 2 for any
// trouble, bad input too.
#include "run_options.h"

#include <limits.h>
#include <stdlib.h>

// The options before COLOR are for a diff by structure, and those behind RUN for one by behaviour.
enum {
  UNIFIED,
  STAT,
  IGNORE_DEBUG,
  HTML,
  COLOR,
  OUTPUT,
  RUN,
  TOLERANCE,
  SEED,
  SEEDS,
  ENTRY,
  SPEC,
  LOCAL_SIZE,
  SUBGROUP_SIZE,
  MAX_STEPS
};

static const Option options[] = {
    [UNIFIED] = {"unified", 'U', "N", "show N equal lines around a change (default: 3)"},
    [STAT] = {"stat", 0, NULL, "only count the changed lines of each function"},
    [IGNORE_DEBUG] = {"ignore-debug", 0, NULL, "leave out names, lines, sources and debug info"},
    [HTML] = {"html", 0, NULL, "write a page with both sides"},
    [COLOR] = COLOR_OPTION,
    [OUTPUT] = OUTPUT_OPTION,
    [RUN] = {"run", 0, NULL, "compare what they do on seeded inputs; the rest are for this"},
    [TOLERANCE] = {"tolerance", 0, "T", "let floats differ by T, or by that share, as in 1e-5"},
    [SEED] = {"seed", 0, "N", "the first seed (default: 1)"},
    [SEEDS] = {"seeds", 0, "N", "try N seeds (default: until they find no more code)"},
    [ENTRY] = ENTRY_OPTION("compare only this entry point or export"),
    [SPEC] = RUN_SPEC_OPTION,
    [LOCAL_SIZE] = LOCAL_SIZE_OPTION,
    [SUBGROUP_SIZE] = SUBGROUP_SIZE_OPTION,
    [MAX_STEPS] = MAX_STEPS_OPTION("pass over a seed on which OLD takes over N steps"),
};

enum { DEFAULT_CONTEXT = 3, STATUS_DIFFERENT = 1 };

typedef struct {
  uint32_t flags, context;
  const char *output;
  bool runs;
  RunOptions run;
  double tolerance;
  uint64_t first_seed;
  uint32_t seed_count;
} DiffSettings;

static double option_tolerance(const Arguments *arguments) {
  char *end = NULL;
  double tolerance = strtod(arguments->value, &end);
  if (*end || !(tolerance >= 0 && tolerance < 1))
    misuse(arguments, "--tolerance takes a number from 0 to below 1, not '%s'", arguments->value);
  return tolerance;
}

static void read_run_option(const Arguments *arguments, DiffSettings *settings) {
  switch (arguments->option) {
  case RUN: settings->runs = true; break;
  case TOLERANCE: settings->tolerance = option_tolerance(arguments); break;
  case SEED: settings->first_seed = option_number(arguments, 0, INT_MAX); break;
  case SEEDS: settings->seed_count = option_number(arguments, 1, INT_MAX); break;
  case ENTRY: settings->run.entry = arguments->value; break;
  case SPEC: option_spec(arguments, &settings->run.specs); break;
  case LOCAL_SIZE: option_sizes(arguments, settings->run.local_size); break;
  case SUBGROUP_SIZE: settings->run.subgroup_size = option_number(arguments, 1, 128); break;
  case MAX_STEPS: settings->run.max_steps = option_count(arguments); break;
  default: break;
  }
}

static DiffSettings read_options(Arguments *arguments) {
  DiffSettings settings = {.context = DEFAULT_CONTEXT, .first_seed = 1};
  Color color = COLOR_AUTO;
  const char *for_structure = NULL, *for_behaviour = NULL;
  while (next_option(arguments)) {
    if (arguments->option < COLOR) for_structure = options[arguments->option].name;
    if (arguments->option > RUN) for_behaviour = options[arguments->option].name;
    switch (arguments->option) {
    case UNIFIED: settings.context = option_number(arguments, 0, INT_MAX); break;
    case STAT: settings.flags |= SPVT_DIFF_STAT; break;
    case IGNORE_DEBUG: settings.flags |= SPVT_DIFF_IGNORE_DEBUG; break;
    case HTML: settings.flags |= SPVT_DIFF_HTML; break;
    case OUTPUT: settings.output = arguments->value; break;
    case COLOR: color = (Color)arguments->choice; break;
    default: read_run_option(arguments, &settings); break;
    }
  }
  if (settings.runs && for_structure)
    misuse(arguments, "--run and --%s exclude each other", for_structure);
  if (!settings.runs && for_behaviour) misuse(arguments, "--%s needs --run", for_behaviour);
  if ((settings.flags & SPVT_DIFF_STAT) && (settings.flags & SPVT_DIFF_HTML))
    misuse(arguments, "--stat and --html exclude each other");
  if (color_wanted_in(color, settings.output)) settings.flags |= SPVT_DIFF_COLOR;
  return settings;
}

static Status write_diff(Document *before, Document *after, DiffSettings settings) {
  bool differ = false;
  const char *text = NULL;
  size_t size = 0;
  spvt_status status = spvt_diff(before->module, after->module, settings.flags, settings.context,
                                 &differ, &text, &size);
  document_report(before, status);
  if (document_report(after, status) || file_write(settings.output, text, size, false))
    return STATUS_TROUBLE;
  return differ ? (Status)STATUS_DIFFERENT : STATUS_OK;
}

// NEW may have lost a constant, as it does in `opt --spec`. OLD has vouched for each value.
static Status specialize_where_present(Document *after, const SpecList *specs) {
  for (size_t i = 0; i < specs->count; i++) {
    spvt_status status = spvt_specialize(after->module, specs->at[i].id, specs->at[i].value);
    if (status == SPVT_MISUSE)
      after->shown = spvt_diagnostic_count(after->module);
    else if (document_report(after, status))
      return STATUS_TROUBLE;
  }
  return STATUS_OK;
}

// The verdicts are numbered as the exit statuses.
static Status write_verdict(Document *before, Document *after, DiffSettings settings) {
  spvt_runner *runner = NULL;
  if (document_start_runner(before, &settings.run, &runner) ||
      specialize_where_present(after, &settings.run.specs))
    return STATUS_TROUBLE;
  spvt_verdict verdict = SPVT_VERDICT_UNKNOWN;
  const char *text = NULL;
  size_t size = 0;
  spvt_status status = spvt_runner_set_seeds(runner, settings.first_seed, settings.seed_count);
  if (!status) status = spvt_runner_set_tolerance(runner, settings.tolerance);
  if (!status)
    status = spvt_runner_compare(runner, after->module, settings.run.entry, &verdict, &text, &size);
  spvt_runner_destroy(runner);
  document_report(before, status);
  if (document_report(after, status) || file_write(settings.output, text, size, false))
    return STATUS_TROUBLE;
  return (Status)verdict;
}

static Status run(Arguments *arguments) {
  DiffSettings settings = read_options(arguments);
  char *const *paths = arguments->operands;
  if (arguments->operand_count != 2) misuse(arguments, "diff takes two inputs");
  allow_one_standard_input(arguments);
  Document before = {0};
  Document after = {0};
  bool are_open = !document_open(&before, paths[0]) && !document_open(&after, paths[1]);
  Status status = !are_open       ? STATUS_TROUBLE
                  : settings.runs ? write_verdict(&before, &after, settings)
                                  : write_diff(&before, &after, settings);
  document_close(&before);
  document_close(&after);
  spec_list_free(&settings.run.specs);
  return status;
}

const Command diff_command = {
    .name = "diff",
    .operands = "OLD NEW",
    .summary = "compare two modules by structure or behaviour; the status is 1 if they differ",
    .examples = "  spvt diff old.spv new.spv\n"
                "  spvt diff --stat --ignore-debug debug.spv release.spv\n"
                "  spvt opt -O shader.spv | spvt diff --html -o changes.html shader.spv -\n"
                "  spvt opt -O shader.spv | spvt diff --run shader.spv -\n",
    .options = options,
    .option_count = LENGTH(options),
    .run = run,
};
