// A program that uses the library on Windows. It optimizes the file that it is given and prints the
// result, with odd float settings and on a stack of the least size that docs/limits.md allows.
#include <spvt/spvt.h>

#include <stdio.h>
#include <windows.h>
#include <xmmintrin.h>

enum { STACK_SIZE = 512 << 10, ODD_FLOATS = 0x1F80 | _MM_ROUND_UP | _MM_FLUSH_ZERO_ON | 0x40 };

int temp_alloc; // the library has an internal function of this name

static char input[1 << 22];
static size_t input_size;

static DWORD WINAPI optimize(void *module) {
  const char *text = NULL;
  const uint32_t *words = NULL;
  size_t size = 0;
  _mm_setcsr(ODD_FLOATS);
  if (spvt_parse(module, input, input_size, "input") || spvt_run_pass(module, "optimize") ||
      spvt_lift(module, &words, &size) || spvt_print(module, 0, &text, &size))
    return 1;
  if (_mm_getcsr() != ODD_FLOATS) return 2;
  DWORD written = 0;
  return WriteFile(GetStdHandle(STD_OUTPUT_HANDLE), text, (DWORD)size, &written, NULL) ? 0 : 3;
}

int main(int argc, char **argv) {
  FILE *file = argc == 2 ? fopen(argv[1], "rb") : NULL;
  if (!file) return 3;
  input_size = fread(input, 1, sizeof input, file);
  (void)fclose(file);
  spvt_module *module = spvt_module_create();
  HANDLE thread =
      CreateThread(NULL, STACK_SIZE, optimize, module, STACK_SIZE_PARAM_IS_A_RESERVATION, NULL);
  DWORD status = 3;
  WaitForSingleObject(thread, INFINITE);
  GetExitCodeThread(thread, &status);
  spvt_module_destroy(module);
  return (int)status;
}
