// spvt link: resolves imports against exports.
#include "entry_options.h"
#include "target_options.h"

#include <stdlib.h>

enum { OUTPUT, LIBRARY, PARTIAL, ENTRY, RENAME_ENTRY, TARGET_ENV, SCALAR_LAYOUT, EMIT, COLOR };

static const Option options[] = {
    [OUTPUT] = OUTPUT_OPTION,
    [LIBRARY] = {"library", 0, NULL, "keep the exports, to link the result again"},
    [PARTIAL] = {"partial", 0, NULL, "keep the imports that no input exports"},
    [ENTRY] = KEEP_ENTRY_OPTION,
    [RENAME_ENTRY] = RENAME_ENTRY_OPTION,
    [TARGET_ENV] = OUTPUT_TARGET_OPTION,
    [SCALAR_LAYOUT] = SCALAR_LAYOUT_OPTION,
    [EMIT] = {"emit", 0, "spv|text", "the form to write (default: that of the first input)"},
    [COLOR] = COLOR_OPTION,
};

typedef struct {
  const char *output;
  uint32_t flags;
  EntryOptions entries;
  TargetSettings target;
  Emit emit;
  Color color;
} LinkSettings;

static void read_options(Arguments *arguments, LinkSettings *settings) {
  while (next_option(arguments)) {
    switch (arguments->option) {
    case OUTPUT: settings->output = arguments->value; break;
    case LIBRARY: settings->flags |= SPVT_LINK_LIBRARY; break;
    case PARTIAL: settings->flags |= SPVT_LINK_PARTIAL; break;
    case ENTRY: option_keep_entry(arguments, &settings->entries); break;
    case RENAME_ENTRY: option_rename_entry(arguments, &settings->entries); break;
    case TARGET_ENV: settings->target.environment = option_environment(arguments); break;
    case SCALAR_LAYOUT: settings->target.flags |= SPVT_TARGET_SCALAR_BLOCK_LAYOUT; break;
    case EMIT: settings->emit = (Emit)arguments->choice; break;
    case COLOR: settings->color = (Color)arguments->choice; break;
    default: break;
    }
  }
  if (!arguments->operand_count) misuse(arguments, "there are no inputs to link");
  require_environment(arguments, settings->target);
  allow_one_standard_input(arguments);
}

static Status link_documents(const Document *inputs, size_t count, const LinkSettings *settings) {
  spvt_module **modules = allocate(count, sizeof *modules);
  for (size_t i = 0; i < count; i++) modules[i] = inputs[i].module;
  Document linked;
  Status status = document_create(&linked);
  linked.is_binary = inputs[0].is_binary;
  if (!status)
    status = document_report(&linked, spvt_link(linked.module, modules, count, settings->flags));
  if (!status) status = document_set_target(&linked, settings->target);
  if (!status) status = document_write(&linked, settings->output, settings->emit, settings->color);
  document_close(&linked);
  free(modules);
  return status;
}

static Status run(Arguments *arguments) {
  LinkSettings settings = {.emit = EMIT_AS_INPUT};
  read_options(arguments, &settings);
  size_t count = (size_t)arguments->operand_count;
  Document *inputs = allocate(count, sizeof *inputs);
  Status status = STATUS_OK;
  for (size_t i = 0; i < count; i++) {
    Status opened = document_open(&inputs[i], arguments->operands[i]);
    if (!opened && !inputs[i].is_binary && !settings.target.environment)
      opened = document_warn_of_types(&inputs[i]);
    if (opened > status) status = opened;
  }
  if (!status) status = inputs_settle_entry_points(arguments, inputs, &settings.entries);
  if (!status) status = link_documents(inputs, count, &settings);
  for (size_t i = 0; i < count; i++) document_close(&inputs[i]);
  free(inputs);
  free(settings.entries.renamings);
  return status;
}

const Command link_command = {
    .name = "link",
    .operands = "INPUT...",
    .summary = "join modules, and resolve imports against exports",
    .examples = "  spvt link main.spv math.spv -o program.spv\n"
                "  spvt link --library noise.spv math.spv -o library.spv\n"
                "  spvt link a.spv b.spv --rename-entry b.spv:main=blur -o both.spv\n"
                "  spvt link main.spv library.spv | spvt opt --legalize -O -o shader.spv\n",
    .options = options,
    .option_count = LENGTH(options),
    .run = run,
};
