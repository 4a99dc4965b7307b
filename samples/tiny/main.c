// A compiler with spvt as its back end. docs/backend.md explains it, and compiler.h the language.
#include "compiler.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { MAX_FILE_SIZE = 1 << 24, MAX_OBJECTS = 64 };

// The contents end in a NUL, and last until the next call.
static const char *read_file(const char *path, size_t *size) {
  static char bytes[MAX_FILE_SIZE + 1];
  FILE *file = fopen(path, "rb");
  *size = file ? fread(bytes, 1, MAX_FILE_SIZE, file) : 0;
  if (!file || !feof(file) || fclose(file) != 0) {
    fprintf(stderr, "tiny: cannot read %s, or it is over 16 MB\n", path);
    exit(2);
  }
  bytes[*size] = '\0';
  return bytes;
}

// Prints the diagnostics and destroys the module. Returns whether all went well with it.
static bool finish(spvt_module *m) {
  for (size_t i = 0; i < spvt_diagnostic_count(m); i++)
    fprintf(stderr, "%s\n", spvt_diagnostic_text(spvt_diagnostic_at(m, i)));
  bool succeeded = spvt_module_status(m) == SPVT_OK;
  spvt_module_destroy(m);
  return succeeded;
}

// A failure sticks to its module, so this is the one place that checks. Returns the exit status.
static int write_module(spvt_module *m, const char *path) {
  const uint32_t *words = NULL;
  size_t count = 0;
  bool is_written = false;
  if (spvt_lift(m, &words, &count) == SPVT_OK) {
    FILE *file = fopen(path, "wb");
    is_written = file && fwrite(words, sizeof *words, count, file) == count;
    if (!file || fclose(file) != 0) is_written = false;
    if (!is_written) perror(path);
  }
  return !finish(m) ? 1 : is_written ? 0 : 2;
}

static int compile_file(const char *source, const char *output) {
  size_t size = 0;
  spvt_module *m = spvt_module_create();
  compile(m, source, read_file(source, &size));
  return write_module(m, output);
}

static int link_files(char **paths, size_t count, const char *output) {
  spvt_module *objects[MAX_OBJECTS], *program = spvt_module_create();
  for (size_t i = 0; i < count; i++) {
    size_t size = 0;
    const char *bytes = read_file(paths[i], &size);
    objects[i] = spvt_module_create();
    spvt_lower(objects[i], bytes, size, paths[i]);
  }
  spvt_link(program, objects, count, 0);
  for (size_t i = 0; i < count; i++) finish(objects[i]);
  spvt_run_pass(program, "legalize");
  spvt_run_pass(program, "optimize");
  return write_module(program, output);
}

int main(int argc, char **argv) {
  if (argc == 4 && strcmp(argv[1], "compile") == 0) return compile_file(argv[2], argv[3]);
  if (argc >= 4 && argc - 3 <= MAX_OBJECTS && strcmp(argv[1], "link") == 0)
    return link_files(argv + 2, (size_t)argc - 3, argv[argc - 1]);
  fputs("Usage: tiny compile SOURCE.tiny OBJECT.spv\n"
        "       tiny link OBJECT.spv... PROGRAM.spv\n",
        stderr);
  return 2;
}
