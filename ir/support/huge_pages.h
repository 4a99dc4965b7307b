// Memory in pages of 2 MiB, where the system offers them on request. A page fault costs about as
// much as filling a small page with IR, and a huge page takes one fault in place of 512.
#pragma once

#include <stddef.h>

// A block is a little smaller than a page. That leaves room for the allocator's header of the next
// block, which can then start on the next page.
enum { HUGE_PAGE_SIZE = 2 << 20, HUGE_BLOCK_SIZE = HUGE_PAGE_SIZE - 64 };

// As malloc(HUGE_BLOCK_SIZE).
void *huge_page_allocate(void);
