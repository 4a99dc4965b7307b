// Runs passes by name, the two of this folder among them. The output has the form of the input.
//
//   loop_passes promote hoist peel < in.spv > out.spv
#include "loop_passes.h"

#include <stdio.h>

static bool write_module(spvt_module *m, bool is_binary) {
  const uint32_t *words = NULL;
  const char *text = NULL;
  size_t count = 0;
  if (is_binary ? spvt_lift(m, &words, &count) : spvt_print(m, 0, &text, &count)) return false;
  size_t written =
      is_binary ? fwrite(words, sizeof *words, count, stdout) : fwrite(text, 1, count, stdout);
  return written == count && fflush(stdout) == 0;
}

int main(int argc, char **argv) {
  static char input[64 << 20];
  size_t size = fread(input, 1, sizeof input, stdin);
  bool is_binary = spvt_is_binary(input, size);

  spvt_module *m = spvt_module_create();
  is_binary ? spvt_lower(m, input, size, "<stdin>") : spvt_parse(m, input, size, "<stdin>");
  spvt_register_pass(m, "hoist", hoist_invariants, NULL);
  spvt_register_pass(m, "peel", peel_loops, NULL);
  for (int i = 1; i < argc; i++) spvt_run_pass(m, argv[i]);
  bool succeeded = write_module(m, is_binary);

  const spvt_diagnostic *diagnostic = NULL;
  for (size_t i = 0; (diagnostic = spvt_diagnostic_at(m, i)); i++)
    fprintf(stderr, "%s\n", spvt_diagnostic_text(diagnostic));
  // If a pass has left IR that does not verify, this shows it.
  const char *draft = NULL;
  if (!succeeded && spvt_print_draft(m, &draft, &size) == SPVT_OK) fputs(draft, stderr);
  spvt_module_destroy(m);
  return succeeded ? 0 : 1;
}
