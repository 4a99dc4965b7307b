#include "ir/support/memory.h"

#include "ir/support/huge_pages.h"

#include <stdlib.h>

enum { MIN_CHUNK = 4 << 10, MAX_CHUNK = 1 << 20, MIN_VEC_BYTES = 64 };

// A huge page takes memory whole, which a module must be this large to justify.
enum { HUGE_FROM = 4 << 20 };

static Heap *heap_of(Module *m) {
  return (Heap *)m;
}

static _Noreturn void run_out(Module *m, const char *passed_limit) {
  heap_of(m)->passed_limit = passed_limit;
  longjmp(*heap_of(m)->on_failure, HEAP_EXHAUSTED);
}

static void ring_init(HeapBlock *ring) {
  ring->prev = ring->next = ring;
}

static void ring_free(HeapBlock *ring) {
  for (HeapBlock *block = ring->next, *next; block != ring; block = next) {
    next = block->next;
    free(block);
  }
  ring_init(ring);
}

void heap_init(Heap *heap) {
  *heap = (Heap){.arena.lasting = true};
  ring_init(&heap->lasting);
  ring_init(&heap->temporary);
}

void heap_free_temporary(Heap *heap) {
  ring_free(&heap->temporary);
  heap->free_maps = NULL;
}

void heap_free_all(Heap *heap) {
  heap_free_temporary(heap);
  ring_free(&heap->lasting);
}

static void *link_block(Module *m, HeapBlock *ring, HeapBlock *block) {
  if (!block) run_out(m, NULL);
  *block = (HeapBlock){ring, ring->next};
  ring->next->prev = block;
  ring->next = block;
  return block + 1;
}

static HeapBlock *unlink_block(void *memory) {
  HeapBlock *block = (HeapBlock *)memory - 1;
  block->prev->next = block->next;
  block->next->prev = block->prev;
  return block;
}

static size_t block_size(Module *m, size_t count, size_t size) {
  if (count > (SIZE_MAX - sizeof(HeapBlock)) / size) run_out(m, NULL);
  return sizeof(HeapBlock) + count * size;
}

void *temp_alloc(Module *m, size_t count, size_t size) {
  return link_block(m, &heap_of(m)->temporary, calloc(1, block_size(m, count, size)));
}

// A block stays in its ring; a new one is temporary.
static void *resize(Module *m, void *memory, size_t count, size_t size) {
  if (!memory) return link_block(m, &heap_of(m)->temporary, malloc(block_size(m, count, size)));
  HeapBlock *block = realloc((HeapBlock *)memory - 1, block_size(m, count, size));
  if (!block) run_out(m, NULL);
  block->prev->next = block->next->prev = block;
  return block + 1;
}

void temp_free(void *memory) {
  if (memory) free(unlink_block(memory));
}

void temp_keep(Module *m, void *memory) {
  if (memory) link_block(m, &heap_of(m)->lasting, unlink_block(memory));
}

void *arena_grow(Module *m, Arena *arena, size_t size) {
  const size_t huge_room = HUGE_BLOCK_SIZE - sizeof(HeapBlock) - sizeof(uint64_t);
  bool is_huge = arena->lasting && arena->total >= HUGE_FROM && size <= huge_room;
  size_t room =
      is_huge ? huge_room : MAX(size, MIN(MAX(arena->total, (size_t)MIN_CHUNK), (size_t)MAX_CHUNK));
  void **chunk = is_huge ? link_block(m, &heap_of(m)->temporary, huge_page_allocate())
                         : resize(m, NULL, sizeof(uint64_t) + room, 1);
  if (arena->lasting) temp_keep(m, chunk);
  *chunk = arena->chunk;
  char *start = (char *)chunk + sizeof(uint64_t);
  *arena = (Arena){start + size, start + room, chunk, arena->total + room, arena->lasting};
  return start;
}

void arena_free(Arena *arena) {
  for (void *chunk = arena->chunk, *before; chunk; chunk = before) {
    before = *(void **)chunk;
    temp_free(chunk);
  }
  *arena = (Arena){.lasting = arena->lasting};
}

void *vec_grow(Module *m, void *at, uint32_t *capacity, size_t needed, size_t element_size) {
  if (needed > UINT32_MAX) run_out(m, "the module needs a table of over 2^32 entries");
  size_t doubled = MAX(2 * (size_t)*capacity, MIN_VEC_BYTES / element_size);
  size_t count = MAX(needed, MIN(doubled, (size_t)UINT32_MAX));
  at = resize(m, at, count, element_size);
  *capacity = (uint32_t)count;
  return at;
}

IdMap *idmap_take(Module *m) {
  IdMap *map = heap_of(m)->free_maps;
  if (map) {
    heap_of(m)->free_maps = map->next_free;
    return map;
  }
  map = TEMP(m, IdMap, 1);
  map->module = m;
  return map;
}

void idmap_clear(IdMap *map) {
  FOR_EACH (uint32_t, key, map->keys) map->values[*key] = 0;
  map->keys.count = 0;
}

void idmap_return(IdMap *map) {
  idmap_clear(map);
  map->next_free = heap_of(map->module)->free_maps;
  heap_of(map->module)->free_maps = map;
}

void idmap_grow(IdMap *map, uint32_t key) {
  // Room for every handle there is, and for some to come. But many tables only have keys that are
  // far smaller, such as the types at the start of a module.
  Module *m = map->module;
  size_t handles = heap_of(m)->handle_bound;
  if (key < handles / 16) handles /= 16;
  size_t capacity = MIN(MAX((size_t)key + 1, handles) * 9 / 8, (size_t)UINT32_MAX);
  uint32_t *values = TEMP(m, uint32_t, capacity);
  FOR_EACH (uint32_t, old, map->keys) values[*old] = map->values[*old];
  temp_free(map->values);
  map->values = values;
  map->capacity = (uint32_t)capacity;
}

void pages_grow(Module *m, Pages *pages, size_t record_size) {
  if (pages->count >= MAX_RECORDS)
    run_out(m, "the module has over 67108864 nodes or values, which is the limit");
  Heap *heap = heap_of(m);
  heap->handle_bound = MAX(heap->handle_bound, pages->count + PAGE_RECORDS);
  uint32_t page = pages->count / PAGE_RECORDS;
  if (page == pages->page_capacity) {
    pages->pages = vec_grow(m, pages->pages, &pages->page_capacity, page + 1, sizeof(void *));
    temp_keep(m, pages->pages);
  }
  size_t size = PAGE_RECORDS * record_size;
  pages->pages[page] = memset(arena_alloc(m, &heap->arena, size), 0, size);
}
