// This is the only part of the library that is specific to a system.
#define _DEFAULT_SOURCE // NOLINT(bugprone-reserved-identifier): for madvise()
#include "ir/support/huge_pages.h"

#include <stdlib.h>

#ifdef __linux__
#include <sys/mman.h>

void *huge_page_allocate(void) {
  void *page = NULL;
  if (posix_memalign(&page, HUGE_PAGE_SIZE, HUGE_BLOCK_SIZE)) return NULL;
  (void)madvise(page, HUGE_PAGE_SIZE, MADV_HUGEPAGE);
  return page;
}
#else
void *huge_page_allocate(void) {
  return malloc(HUGE_BLOCK_SIZE);
}
#endif
