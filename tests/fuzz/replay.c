// Runs files through exercise() as the fuzz targets do, on a thread with the least stack that the
// library promises to work in. Prints for each whether it was taken, and its allocations.
//
// With --no-memory, it then does so again for each allocation, and makes that one fail. The
// linker's --wrap sends the library's allocations here. With --reduce or --run, which come first,
// it runs exercise_reducer() or exercise_interpreter() instead.
#include "exercise.h"

#include <errno.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#if defined(__SANITIZE_ADDRESS__) || defined(__SANITIZE_THREAD__)
#define IS_SANITIZED
#elif defined(__has_feature)
#if __has_feature(address_sanitizer) || __has_feature(thread_sanitizer)
#define IS_SANITIZED
#endif
#endif

#ifdef IS_SANITIZED
enum { STACK_SIZE = 8 << 20 }; // sanitizers pad every frame
#else
enum { STACK_SIZE = 512 << 10 };
#endif

// ---- Allocation ----

static struct {
  size_t count;   // of the allocations so far
  size_t failing; // which one fails, from 1; 0 for none
  bool for_good;  // all after it fail too
  size_t live;
} heap;

static bool next_fails(void) {
  heap.count++;
  return heap.failing && (heap.for_good ? heap.count >= heap.failing : heap.count == heap.failing);
}

static void *counted(void *memory) {
  heap.live += memory != NULL;
  return memory;
}

// NOLINTBEGIN(bugprone-reserved-identifier): the linker chooses these names
void *__real_malloc(size_t size), *__wrap_malloc(size_t size);
void *__real_calloc(size_t count, size_t size), *__wrap_calloc(size_t count, size_t size);
void *__real_realloc(void *memory, size_t size), *__wrap_realloc(void *memory, size_t size);
int __real_posix_memalign(void **memory, size_t alignment, size_t size);
int __wrap_posix_memalign(void **memory, size_t alignment, size_t size);
void __real_free(void *memory), __wrap_free(void *memory);

void *__wrap_malloc(size_t size) {
  return next_fails() ? NULL : counted(__real_malloc(size));
}

void *__wrap_calloc(size_t count, size_t size) {
  return next_fails() ? NULL : counted(__real_calloc(count, size));
}

void *__wrap_realloc(void *memory, size_t size) {
  if (!memory) return __wrap_malloc(size);
  return next_fails() ? NULL : __real_realloc(memory, size);
}

int __wrap_posix_memalign(void **memory, size_t alignment, size_t size) {
  int error = next_fails() ? ENOMEM : __real_posix_memalign(memory, alignment, size);
  heap.live += !error;
  return error;
}

void __wrap_free(void *memory) {
  heap.live -= memory != NULL;
  __real_free(memory);
}
// NOLINTEND(bugprone-reserved-identifier)

// ---- Running ----

typedef spvt_status Exercise(const void *bytes, size_t size);

typedef struct {
  const char *path;
  char *bytes;
  size_t size;
  Exercise *exercise;
} Input;

static void require(bool holds, const Input *input, const char *fault) {
  if (holds) return;
  (void)fprintf(stderr, "%s: %s (failing allocation: %zu)\n", input->path, fault, heap.failing);
  _Exit(EXIT_FAILURE);
}

static Input read_input(const char *path) {
  Input input = {.path = path};
  FILE *file = fopen(path, "rb");
  require(file && fseek(file, 0, SEEK_END) == 0, &input, "cannot be opened");
  input.size = (size_t)ftell(file);
  input.bytes = malloc(input.size);
  require(input.bytes && fseek(file, 0, SEEK_SET) == 0 &&
              fread(input.bytes, 1, input.size, file) == input.size && fclose(file) == 0,
          &input, "cannot be read");
  return input;
}

static spvt_status attempt(const Input *input, size_t failing, bool for_good) {
  size_t live = heap.live;
  heap.count = 0;
  heap.failing = failing;
  heap.for_good = for_good;
  spvt_status status = input->exercise(input->bytes, input->size);
  require(heap.live == live, input, "memory leaked");
  require(!failing || status == SPVT_NO_MEMORY, input, "a failed allocation was not reported");
  heap.failing = 0;
  return status;
}

static bool take_flag(char ***words, const char *flag) {
  bool is_next = **words && strcmp(**words, flag) == 0;
  *words += is_next;
  return is_next;
}

static void *replay(void *context) {
  char **words = context;
  Exercise *chosen = take_flag(&words, "--reduce") ? exercise_reducer
                     : take_flag(&words, "--run")  ? exercise_interpreter
                                                   : exercise;
  bool fails_each = take_flag(&words, "--no-memory");
  for (char **path = words; *path; path++) {
    Input input = read_input(*path);
    input.exercise = chosen;
    spvt_status status = attempt(&input, 0, false);
    size_t allocations = heap.count;
    for (size_t failing = 1; fails_each && failing <= allocations; failing++)
      attempt(&input, failing, failing % 2);
    printf("%s %zu\n", status == SPVT_OK ? "taken" : "refused", allocations);
    free(input.bytes);
  }
  return NULL;
}

int main(int argc, char **argv) {
  (void)argc;
  pthread_attr_t attributes;
  pthread_t thread;
  return pthread_attr_init(&attributes) || pthread_attr_setstacksize(&attributes, STACK_SIZE) ||
         pthread_create(&thread, &attributes, replay, argv + 1) || pthread_join(thread, NULL);
}
