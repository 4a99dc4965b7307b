// Makes a Vulkan compute shader of an OpenCL kernel, and prints where its arguments go as JSON.
// docs/kernels.md shows how to compile words.cl for it.
//
//   kernel_to_shader KERNEL.spv SHADER.spv
#include <spvt/spvt.h>
#include <stdio.h>

static bool write_file(const char *path, const uint32_t *words, size_t count) {
  FILE *file = fopen(path, "wb");
  bool is_written = file && fwrite(words, sizeof *words, count, file) == count;
  if (file && fclose(file) != 0) is_written = false;
  if (!is_written) perror(path);
  return is_written;
}

static bool convert(spvt_module *m, const char *output) {
  // The map comes first, while the module still has its kernels.
  const char *map = NULL;
  size_t size = 0;
  if (spvt_print_kernel_map(m, &map, &size) != SPVT_OK) return false;
  fwrite(map, 1, size, stdout);

  spvt_set_target(m, "vulkan1.1", 0);
  spvt_run_pass(m, "legalize");
  spvt_run_pass(m, "optimize");
  const uint32_t *words = NULL;
  size_t count = 0;
  return spvt_check(m, 0) == SPVT_OK && spvt_lift(m, &words, &count) == SPVT_OK &&
         write_file(output, words, count);
}

int main(int argc, char **argv) {
  static char input[16 << 20];
  if (argc != 3) {
    fputs("usage: kernel_to_shader KERNEL.spv SHADER.spv\n", stderr);
    return 2;
  }
  FILE *file = fopen(argv[1], "rb");
  if (!file) {
    perror(argv[1]);
    return 2;
  }
  size_t size = fread(input, 1, sizeof input, file);
  fclose(file);

  spvt_module *m = spvt_module_create();
  bool succeeded = spvt_lower(m, input, size, argv[1]) == SPVT_OK && convert(m, argv[2]);
  for (size_t i = 0; i < spvt_diagnostic_count(m); i++)
    fprintf(stderr, "%s\n", spvt_diagnostic_text(spvt_diagnostic_at(m, i)));
  spvt_module_destroy(m);
  return succeeded ? 0 : 1;
}
