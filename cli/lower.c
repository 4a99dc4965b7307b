// spvt lower: prints the IR.
#include "command.h"

enum { OUTPUT, COLOR };

static const Option options[] = {
    [OUTPUT] = OUTPUT_OPTION,
    [COLOR] = COLOR_OPTION,
};

static Status run(Arguments *arguments) {
  const char *output = NULL;
  Color color = COLOR_AUTO;
  while (next_option(arguments)) {
    if (arguments->option == OUTPUT) output = arguments->value;
    if (arguments->option == COLOR) color = (Color)arguments->choice;
  }
  Document document;
  Status status = document_open(&document, single_input(arguments));
  if (!status) status = document_write_text(&document, output, 0, color);
  document_close(&document);
  return status;
}

const Command lower_command = {
    .name = "lower",
    .operands = "[INPUT]",
    .summary = "print a module as structured IR",
    .examples = "  spvt lower shader.spv\n"
                "  spvt lower shader.spv -o shader.spvt\n"
                "  spvt lower --color always shader.spv | less -R\n",
    .options = options,
    .option_count = LENGTH(options),
    .run = run,
};
