// A pass of one's own, which turns `x * 8` into `x << 3`. docs/writing-a-pass.md explains it.
//
//   custom_pass < in.spv > out.spv
#include <spvt/spvt.h>
#include <stdio.h>

// Replaces a product if its arg `side` is a power of two.
static bool shift_instead(spvt_module *m, spvt_node product, size_t side) {
  uint64_t factor = 0, distance = 0;
  if (!spvt_value_constant(m, spvt_node_arg(m, product, side), &factor)) return false;
  if (factor == 0 || (factor & (factor - 1)) != 0) return false;
  while (factor >>= 1) distance++;

  spvt_value result = spvt_node_result(m, product), type = spvt_value_type(m, result);
  spvt_cursor_before(m, product);
  spvt_value shift =
      spvt_build_binary(m, spvt_opcode_named("ShiftLeftLogical"), type,
                        spvt_node_arg(m, product, 1 - side), spvt_const_bits(m, type, distance));
  spvt_value_replace(m, result, shift);
  spvt_node_erase(m, product);
  return true;
}

static spvt_status multiply_to_shift(spvt_module *m, void *context) {
  unsigned *count = context;
  uint32_t multiply = spvt_opcode_named("IMul");
  spvt_region code = spvt_module_functions(m);
  for (spvt_node node = spvt_region_first(m, code); node.id; node = spvt_node_walk(m, node, code)) {
    if (spvt_node_opcode(m, node) == multiply)
      *count += shift_instead(m, node, 1) || shift_instead(m, node, 0);
  }
  return SPVT_OK;
}

int main(void) {
  static char input[16 << 20];
  size_t size = fread(input, 1, sizeof input, stdin), length = 0;
  const uint32_t *words = NULL;
  unsigned count = 0;

  // After a call has failed, the later ones do nothing, so only the last needs a check.
  spvt_module *m = spvt_module_create();
  spvt_lower(m, input, size, "<stdin>");
  spvt_register_pass(m, "multiply-to-shift", multiply_to_shift, &count);
  spvt_run_pass(m, "multiply-to-shift");
  bool succeeded = spvt_lift(m, &words, &length) == SPVT_OK &&
                   fwrite(words, sizeof *words, length, stdout) == length && fflush(stdout) == 0;

  for (size_t i = 0; i < spvt_diagnostic_count(m); i++)
    fprintf(stderr, "%s\n", spvt_diagnostic_text(spvt_diagnostic_at(m, i)));
  if (succeeded) fprintf(stderr, "%u products became shifts\n", count);
  spvt_module_destroy(m);
  return succeeded ? 0 : 1;
}
