// spvt lower: prints the IR.
#include "command.h"

enum { OUTPUT, COLOR, FUNCTION, STABLE_NAMES, DIVERGENCE, HTML, DOT };

static const Option options[] = {
    [OUTPUT] = OUTPUT_OPTION,
    [COLOR] = COLOR_OPTION,
    [FUNCTION] = {"function", 0, "NAME", "print only this function or entry point, for reading"},
    [STABLE_NAMES] = {"stable-names", 0, NULL, "use names that an edit elsewhere does not change"},
    [DIVERGENCE] = {"divergence", 0, NULL, "mark the values and branches that are not uniform"},
    [HTML] = {"html", 0, NULL, "write a page with links and folding"},
    [DOT] = {"dot", 0, NULL, "write the region tree for Graphviz"},
};

typedef struct {
  const char *output, *function;
  uint32_t flags;
} LowerSettings;

static LowerSettings read_options(Arguments *arguments) {
  LowerSettings settings = {0};
  Color color = COLOR_AUTO;
  while (next_option(arguments)) {
    switch (arguments->option) {
    case OUTPUT: settings.output = arguments->value; break;
    case COLOR: color = (Color)arguments->choice; break;
    case FUNCTION: settings.function = arguments->value; break;
    case STABLE_NAMES: settings.flags |= SPVT_PRINT_STABLE_NAMES; break;
    case DIVERGENCE: settings.flags |= SPVT_PRINT_DIVERGENCE; break;
    case HTML: settings.flags |= SPVT_PRINT_HTML; break;
    case DOT: settings.flags |= SPVT_PRINT_DOT; break;
    default: break;
    }
  }
  if ((settings.flags & SPVT_PRINT_HTML) && (settings.flags & SPVT_PRINT_DOT))
    misuse(arguments, "--html and --dot exclude each other");
  if (color_wanted_in(color, settings.output)) settings.flags |= SPVT_PRINT_COLOR;
  return settings;
}

static spvt_status write_piece(const char *text, size_t size, void *context) {
  Status *written = context;
  *written = file_write(NULL, text, size, false);
  return *written ? SPVT_MISUSE : SPVT_OK;
}

// The next program in a pipeline can then start on the text at once.
static Status stream_text(Document *document, uint32_t flags) {
  Status written = STATUS_OK;
  spvt_status status = spvt_print_stream(document->module, flags, write_piece, &written);
  return written ? written : document_report(document, status);
}

static Status write_text(Document *document, LowerSettings settings) {
  if (!settings.function && is_standard_stream(settings.output))
    return stream_text(document, settings.flags);
  const char *text = NULL;
  size_t size = 0;
  spvt_module *module = document->module;
  Status status = document_report(
      document, settings.function
                    ? spvt_print_function(module, settings.function, settings.flags, &text, &size)
                    : spvt_print(module, settings.flags, &text, &size));
  return status ? status : file_write(settings.output, text, size, false);
}

static Status run(Arguments *arguments) {
  LowerSettings settings = read_options(arguments);
  Document document;
  Status status = document_open(&document, single_input(arguments));
  if (!status) status = write_text(&document, settings);
  document_close(&document);
  return status;
}

const Command lower_command = {
    .name = "lower",
    .operands = "[INPUT]",
    .summary = "print a module as structured IR",
    .examples = "  spvt lower shader.spv\n"
                "  spvt lower shader.spv -o shader.spvt\n"
                "  spvt lower --color always shader.spv | less -R\n"
                "  spvt lower --divergence shader.spv\n"
                "  spvt lower --html shader.spv -o shader.html\n"
                "  spvt lower --dot --function main shader.spv | dot -Tsvg > main.svg\n",
    .options = options,
    .option_count = LENGTH(options),
    .run = run,
};
