// Sets the process up for one short run on a large input.
//
// Page faults would take a third of that run. So the heap keeps what is freed, and the part that
// the input is likely to fill is backed by huge pages where the system offers them.
#define _GNU_SOURCE // NOLINT(bugprone-reserved-identifier): for madvise() and F_SETPIPE_SZ
#include "cli.h"

#include <stdatomic.h>
#include <stdlib.h>

#ifdef __GLIBC__
#include <fcntl.h>
#include <malloc.h>
#include <sys/mman.h>

enum {
  HUGE_PAGE = 2 << 20,
  WIDE_PIPE = 1 << 20,
  MOST_PREPARED = 256 << 20,
  MOST_FROM_HEAP = 32 << 20, // the largest threshold that mallopt() takes
  USUAL_MMAP_MAX = 65536,
};

// Only pages that are touched take memory, but the last one does so whole. That counts for a small
// input, whose share is therefore what it is sure to fill.
static size_t huge_share(size_t input_size) {
  size_t factor = input_size < HUGE_PAGE / 2 ? 8 : 32;
  if (input_size >= MOST_PREPARED / factor) return MOST_PREPARED;
  size_t size = input_size * factor;
  return size < HUGE_PAGE ? 0 : (size + HUGE_PAGE - 1) / HUGE_PAGE * HUGE_PAGE;
}

void heap_prepare(size_t input_size) {
  static atomic_flag is_prepared = ATOMIC_FLAG_INIT;
  size_t size = huge_share(input_size);
  if (!size || atomic_flag_test_and_set(&is_prepared)) return;
  mallopt(M_MMAP_THRESHOLD, MOST_FROM_HEAP);
  mallopt(M_TRIM_THRESHOLD, INT32_MAX);
  // What lies before the first huge page stays taken, and is never touched. The rest returns to the
  // top of the heap, from where later blocks are cut.
  static void *volatile padding;
  mallopt(M_MMAP_MAX, 0);
  char *block = malloc(size + HUGE_PAGE);
  mallopt(M_MMAP_MAX, USUAL_MMAP_MAX);
  if (!block) return;
  size_t lead = HUGE_PAGE - (uintptr_t)block % HUGE_PAGE;
  (void)madvise(block + lead, size, MADV_HUGEPAGE);
  padding = realloc(block, lead);
  (void)padding;
}

void expect_large_stream(int descriptor) {
  (void)fcntl(descriptor, F_SETPIPE_SZ, WIDE_PIPE);
  heap_prepare(HUGE_PAGE / 2);
}
#else
void expect_large_stream(int descriptor) {
  (void)descriptor;
}
void heap_prepare(size_t input_size) {
  (void)input_size;
}
#endif
