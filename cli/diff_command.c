// spvt diff: compares two modules. As with diff(1), the status is 1 for a difference and 2 for any
// trouble, bad input too.
#include "command.h"

#include <limits.h>

enum { UNIFIED, STAT, IGNORE_DEBUG, HTML, OUTPUT, COLOR };

static const Option options[] = {
    [UNIFIED] = {"unified", 'U', "N", "show N equal lines around a change (default: 3)"},
    [STAT] = {"stat", 0, NULL, "only count the changed lines of each function"},
    [IGNORE_DEBUG] = {"ignore-debug", 0, NULL, "leave out names, lines, sources and debug info"},
    [HTML] = {"html", 0, NULL, "write a page with both sides"},
    [OUTPUT] = OUTPUT_OPTION,
    [COLOR] = COLOR_OPTION,
};

enum { DEFAULT_CONTEXT = 3, STATUS_DIFFERENT = 1 };

typedef struct {
  uint32_t flags, context;
  const char *output;
} DiffSettings;

static DiffSettings read_options(Arguments *arguments) {
  DiffSettings settings = {.context = DEFAULT_CONTEXT};
  Color color = COLOR_AUTO;
  while (next_option(arguments)) {
    switch (arguments->option) {
    case UNIFIED: settings.context = option_number(arguments, 0, INT_MAX); break;
    case STAT: settings.flags |= SPVT_DIFF_STAT; break;
    case IGNORE_DEBUG: settings.flags |= SPVT_DIFF_IGNORE_DEBUG; break;
    case HTML: settings.flags |= SPVT_DIFF_HTML; break;
    case OUTPUT: settings.output = arguments->value; break;
    case COLOR: color = (Color)arguments->choice; break;
    default: break;
    }
  }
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

static Status run(Arguments *arguments) {
  DiffSettings settings = read_options(arguments);
  char *const *paths = arguments->operands;
  if (arguments->operand_count != 2) misuse(arguments, "diff takes two inputs");
  allow_one_standard_input(arguments);
  Document before = {0};
  Document after = {0};
  bool are_open = !document_open(&before, paths[0]) && !document_open(&after, paths[1]);
  Status status = are_open ? write_diff(&before, &after, settings) : STATUS_TROUBLE;
  document_close(&before);
  document_close(&after);
  return status;
}

const Command diff_command = {
    .name = "diff",
    .operands = "OLD NEW",
    .summary = "compare two modules by structure; the status is 1 if they differ",
    .examples = "  spvt diff old.spv new.spv\n"
                "  spvt diff --stat --ignore-debug debug.spv release.spv\n"
                "  spvt opt -O shader.spv | spvt diff --html -o changes.html shader.spv -\n",
    .options = options,
    .option_count = LENGTH(options),
    .run = run,
};
