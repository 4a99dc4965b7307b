// spvt run: interprets an entry point on buffers from files, or calls one function.
#include "run_options.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum {
  GROUPS,
  BIND,
  ALIAS,
  SAVE,
  PUSH,
  SPEC,
  ENTRY,
  CALL,
  ARG,
  TRACE,
  LOCAL_SIZE,
  SUBGROUP_SIZE,
  MAX_STEPS
};

static const Option options[] = {
    [GROUPS] = {"groups", 0, "X[,Y,Z]", "how many workgroups run (default: 1)"},
    [BIND] = {"bind", 0, "PLACE=FILE", "a buffer's bytes, for SET.BINDING or for @ADDRESS"},
    [ALIAS] = {"alias", 0, "PLACE=PLACE", "put the buffer of the second place at the first too"},
    [SAVE] = {"save", 0, "PLACE=FILE", "write that buffer's bytes after the run"},
    [PUSH] = {"push", 0, "FILE", "the bytes of the push constants"},
    [SPEC] = RUN_SPEC_OPTION,
    [ENTRY] = ENTRY_OPTION("the entry point, if there are several"),
    [CALL] = {"call", 0, "FUNCTION", "run just this function, and print its result"},
    [ARG] = {"arg", 0, "VALUE", "the next argument of the function or kernel, as in 1,2.5"},
    [TRACE] = {"trace", 0, NULL, "print each value as it is computed"},
    [LOCAL_SIZE] = LOCAL_SIZE_OPTION,
    [SUBGROUP_SIZE] = SUBGROUP_SIZE_OPTION,
    [MAX_STEPS] = MAX_STEPS_OPTION("stop if a workgroup takes over N steps (default: 100000000)"),
};

// A buffer at SET.BINDING[ELEMENT], or else at an address, and its file. For an alias, the path is
// the place of the original.
typedef struct {
  uint64_t set, binding, element, address;
  const char *spelling, *path;
  char *bytes;
  size_t size;
} BufferFile;

typedef struct {
  BufferFile *at;
  size_t count;
} BufferFiles;

typedef struct {
  RunOptions run;
  uint32_t groups[3];
  BufferFiles binds, aliases, saves;
  BufferFile push;
  const char *function;
  const char **arguments;
  size_t argument_count;
  bool has_groups, traces;
} RunCommandSettings;

// ---- Options ----

static bool take_letter(const char **text, char letter) {
  bool is_there = **text == letter;
  *text += is_there;
  return is_there;
}

static bool take_place(const char **text, BufferFile *buffer) {
  if (take_letter(text, '@'))
    return take_number(text, UINT64_MAX, &buffer->address) && buffer->address;
  if (!take_number(text, UINT32_MAX, &buffer->set) || !take_letter(text, '.') ||
      !take_number(text, UINT32_MAX, &buffer->binding))
    return false;
  return !take_letter(text, '[') ||
         (take_number(text, UINT32_MAX, &buffer->element) && take_letter(text, ']'));
}

static BufferFile *find_place(BufferFiles files, const BufferFile *place) {
  for (BufferFile *file = files.at; files.count--; file++) {
    if (file->set == place->set && file->binding == place->binding &&
        file->element == place->element && file->address == place->address)
      return file;
  }
  return NULL;
}

static void add_buffer(const Arguments *arguments, BufferFiles *files) {
  const char *name = options[arguments->option].name, *text = arguments->value;
  BufferFile buffer = {.spelling = text};
  if (!take_place(&text, &buffer) || !take_letter(&text, '=') || !*text)
    misuse(arguments, "--%s takes %s, where a place is SET.BINDING or @ADDRESS, not '%s'", name,
           options[arguments->option].value, buffer.spelling);
  if (find_place(*files, &buffer))
    misuse(arguments, "--%s names a buffer twice: '%s'", name, buffer.spelling);
  buffer.path = text;
  files->at = reallocate(files->at, files->count + 1, sizeof buffer);
  files->at[files->count++] = buffer;
}

// Null unless the alias names a place with a --bind.
static const BufferFile *original_of(const RunCommandSettings *settings, const BufferFile *alias) {
  BufferFile place = {0};
  const char *text = alias->path;
  return take_place(&text, &place) && !*text ? find_place(settings->binds, &place) : NULL;
}

static void add_argument(RunCommandSettings *settings, const char *text) {
  settings->arguments = reallocate(settings->arguments, settings->argument_count + 1, sizeof text);
  settings->arguments[settings->argument_count++] = text;
}

static void read_options(Arguments *arguments, RunCommandSettings *settings) {
  while (next_option(arguments)) {
    settings->has_groups |= arguments->option == GROUPS || arguments->option == LOCAL_SIZE;
    switch (arguments->option) {
    case GROUPS: option_sizes(arguments, settings->groups); break;
    case BIND: add_buffer(arguments, &settings->binds); break;
    case ALIAS: add_buffer(arguments, &settings->aliases); break;
    case SAVE: add_buffer(arguments, &settings->saves); break;
    case PUSH: settings->push.path = arguments->value; break;
    case SPEC: option_spec(arguments, &settings->run.specs); break;
    case ENTRY: settings->run.entry = arguments->value; break;
    case CALL: settings->function = arguments->value; break;
    case ARG: add_argument(settings, arguments->value); break;
    case TRACE: settings->traces = true; break;
    case LOCAL_SIZE: option_sizes(arguments, settings->run.local_size); break;
    case SUBGROUP_SIZE: settings->run.subgroup_size = option_number(arguments, 1, 128); break;
    case MAX_STEPS: settings->run.max_steps = option_count(arguments); break;
    default: break;
    }
  }
}

static void check_options(const Arguments *arguments, const RunCommandSettings *settings) {
  if (settings->function && (settings->run.entry || settings->has_groups))
    misuse(arguments, "--call excludes --entry, --groups and --local-size");
  for (size_t i = 0; i < settings->saves.count; i++) {
    const BufferFile *save = &settings->saves.at[i];
    if (!find_place(settings->binds, save))
      misuse(arguments, "--save '%s' needs a --bind, which gives the buffer its size",
             save->spelling);
  }
  for (size_t i = 0; i < settings->aliases.count; i++) {
    const BufferFile *alias = &settings->aliases.at[i];
    if (!original_of(settings, alias) || find_place(settings->binds, alias))
      misuse(arguments, "--alias '%s' needs a --bind for its second place, and none for its first",
             alias->spelling);
  }
  int streams = is_standard_stream(single_input(arguments));
  streams += settings->push.path && is_standard_stream(settings->push.path);
  for (size_t i = 0; i < settings->binds.count; i++)
    streams += is_standard_stream(settings->binds.at[i].path);
  if (streams > 1) misuse(arguments, "only one input can be standard input");
}

// ---- Buffers ----

static Status read_buffer(BufferFile *buffer) {
  File file;
  Status status = file_read(&file, buffer->path);
  if (!status) {
    buffer->size = file.size;
    buffer->bytes = allocate(file.size + 1, 1);
    if (file.size) memcpy(buffer->bytes, file.bytes, file.size);
  }
  file_close(&file);
  return status;
}

static spvt_status bind_buffer(spvt_runner *runner, const BufferFile *place,
                               const BufferFile *buffer) {
  if (place->address)
    return spvt_runner_bind_address(runner, place->address, buffer->bytes, buffer->size);
  return spvt_runner_bind(runner, (uint32_t)place->set, (uint32_t)place->binding,
                          (uint32_t)place->element, buffer->bytes, buffer->size);
}

static Status read_buffers(RunCommandSettings *settings) {
  Status status = settings->push.path ? read_buffer(&settings->push) : STATUS_OK;
  for (size_t i = 0; i < settings->binds.count && !status; i++)
    status = read_buffer(&settings->binds.at[i]);
  return status;
}

static Status save_buffers(const RunCommandSettings *settings) {
  Status status = STATUS_OK;
  for (size_t i = 0; i < settings->saves.count && !status; i++) {
    const BufferFile *save = &settings->saves.at[i], *buffer = find_place(settings->binds, save);
    status = file_write(save->path, buffer->bytes, buffer->size, true);
  }
  return status;
}

// ---- The run ----

static spvt_status write_text(const char *text, size_t size, void *stream) {
  return fwrite(text, 1, size, stream) == size ? SPVT_OK : SPVT_MISUSE;
}

// Text gives way to a buffer that is saved to standard output.
static FILE *text_stream(const RunCommandSettings *settings) {
  for (size_t i = 0; i < settings->saves.count; i++) {
    if (is_standard_stream(settings->saves.at[i].path)) return stderr;
  }
  return stdout;
}

static spvt_status configure(spvt_runner *runner, const RunCommandSettings *settings) {
  const uint32_t *groups = settings->groups;
  spvt_status status = spvt_runner_set_groups(runner, groups[0], groups[1], groups[2]);
  for (size_t i = 0; i < settings->binds.count && !status; i++)
    status = bind_buffer(runner, &settings->binds.at[i], &settings->binds.at[i]);
  for (size_t i = 0; i < settings->aliases.count && !status; i++) {
    const BufferFile *alias = &settings->aliases.at[i];
    status = bind_buffer(runner, alias, original_of(settings, alias));
  }
  for (size_t i = 0; i < settings->argument_count && !status; i++)
    status = spvt_runner_add_argument(runner, settings->arguments[i]);
  if (!status && settings->push.path)
    status = spvt_runner_push_constants(runner, settings->push.bytes, settings->push.size);
  if (!status && settings->traces)
    status = spvt_runner_set_trace(runner, write_text, text_stream(settings));
  return status ? status : spvt_runner_set_output(runner, write_text, text_stream(settings));
}

static spvt_status start(spvt_runner *runner, const RunCommandSettings *settings) {
  spvt_status status = configure(runner, settings);
  if (status) return status;
  if (!settings->function) return spvt_runner_dispatch(runner, settings->run.entry);
  const char *text = NULL;
  size_t size = 0;
  status = spvt_runner_call(runner, settings->function, &text, &size);
  return status ? status : write_text(text, size, text_stream(settings));
}

static Status run_document(Document *document, RunCommandSettings *settings) {
  spvt_runner *runner = NULL;
  Status status = read_buffers(settings);
  if (!status) status = document_start_runner(document, &settings->run, &runner);
  if (!status) {
    spvt_status ending = start(runner, settings);
    status = finish_printing(); // first, so that an error follows the trace that led to it
    if (!status) status = document_report(document, ending);
  }
  spvt_runner_destroy(runner);
  return status ? status : save_buffers(settings);
}

static void free_settings(RunCommandSettings *settings) {
  for (size_t i = 0; i < settings->binds.count; i++) free(settings->binds.at[i].bytes);
  free(settings->binds.at);
  free(settings->aliases.at);
  free(settings->saves.at);
  free(settings->push.bytes);
  free(settings->arguments);
  spec_list_free(&settings->run.specs);
}

static Status run(Arguments *arguments) {
  RunCommandSettings settings = {.groups = {1, 1, 1}};
  read_options(arguments, &settings);
  check_options(arguments, &settings);
  Document document;
  Status status = document_open(&document, single_input(arguments));
  if (!status) status = run_document(&document, &settings);
  document_close(&document);
  free_settings(&settings);
  return status;
}

const Command run_command = {
    .name = "run",
    .operands = "[INPUT]",
    .summary = "interpret a compute shader, a kernel or one function",
    .examples = "  spvt run --groups 64 --bind 0.0=in.bin --save 0.0=out.bin shader.spv\n"
                "  spvt run --groups 4 --local-size 64 --bind 0.0=x.bin --arg 2.5 kernel.spv\n"
                "  spvt run --call sum --arg 10 --trace shader.spvt\n",
    .options = options,
    .option_count = LENGTH(options),
    .run = run,
};
