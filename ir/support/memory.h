// Memory and containers.
//
// No allocation returns null. One that fails ends the public call, with a jump to Heap.on_failure.
// That leaks nothing, since the module owns every block, in one of two ways:
// - "lasting" memory is freed with the module;
// - "temporary" memory is freed by temp_free(), or else when the outermost public call returns.
#pragma once

#include <setjmp.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <string.h>

typedef struct spvt_module Module;

#define LENGTH(array) (sizeof(array) / sizeof *(array))
#define MIN(a, b) ((a) < (b) ? (a) : (b))
#define MAX(a, b) ((a) > (b) ? (a) : (b))

// The header of a heap block, and the head of a ring of them.
typedef struct HeapBlock {
  struct HeapBlock *prev, *next;
} HeapBlock;

// Many small allocations that are freed together. A zeroed Arena is empty and temporary.
typedef struct {
  char *next, *end;
  void *chunk; // the newest; each starts with a pointer to the one before
  size_t total;
  bool lasting;
} Arena;

// What setjmp() gives when an allocation has failed.
enum { HEAP_EXHAUSTED = 2 };

// All that a module has allocated. It is a module's first field, and the only one that this folder
// knows of.
typedef struct {
  HeapBlock lasting, temporary;
  struct IdMap *free_maps;
  Arena arena;           // lasting
  uint32_t handle_bound; // above every index of every Pages
  bool holds_temporary;  // temporary memory is kept for the next public call
  jmp_buf *on_failure;
  const char *passed_limit; // why the last allocation failed; null if memory ran out
} Heap;

void heap_init(Heap *heap);
void heap_free_temporary(Heap *heap);
void heap_free_all(Heap *heap);

// Zeroed temporary memory.
void *temp_alloc(Module *m, size_t count, size_t size);
#define TEMP(m, Type, count) ((Type *)temp_alloc(m, count, sizeof(Type)))
void temp_free(void *memory);

// Turns a temporary block, such as a vector's storage, into a lasting one. It can still be freed.
void temp_keep(Module *m, void *memory);

void *arena_grow(Module *m, Arena *arena, size_t size);
void arena_free(Arena *arena);

// Uninitialised memory, aligned to 8 bytes.
static inline void *arena_alloc(Module *m, Arena *arena, size_t size) {
  size = (size + 7) & ~(size_t)7;
  if (!arena->next || size > (size_t)(arena->end - arena->next)) return arena_grow(m, arena, size);
  void *memory = arena->next;
  arena->next += size;
  return memory;
}

#define ARENA(m, arena, Type, count) ((Type *)arena_alloc(m, arena, sizeof(Type) * (size_t)(count)))

// A growable array in temporary memory. A zeroed one is empty. Growing moves the elements.
#define VEC(Type)                                                                                  \
  struct {                                                                                         \
    Type *at;                                                                                      \
    uint32_t count, capacity;                                                                      \
  }

typedef VEC(uint32_t) WordVec;
typedef VEC(char) CharVec;

void *vec_grow(Module *m, void *at, uint32_t *capacity, size_t needed, size_t element_size);

// Makes room for `extra` more elements.
#define RESERVE(m, vec, extra)                                                                     \
  ((size_t)(vec).count + (extra) > (vec).capacity                                                  \
       ? (void)((vec).at = vec_grow(m, (vec).at, &(vec).capacity, (size_t)(vec).count + (extra),   \
                                    sizeof *(vec).at))                                             \
       : (void)0)

// The item must not itself change the vector.
#define PUSH(m, vec, ...)                                                                          \
  (RESERVE(m, vec, 1), (vec).at[(vec).count] = (__VA_ARGS__), (void)(vec).count++)
#define APPEND(m, vec, items, n)                                                                   \
  (RESERVE(m, vec, n), copy_array((vec).at, (vec).count, items, n, sizeof *(vec).at),              \
   (void)((vec).count += (uint32_t)(n)))
#define POP(vec) ((vec).at[--(vec).count])
#define LAST(vec) ((vec).at[(vec).count - 1])
#define VEC_FREE(vec)                                                                              \
  (temp_free((vec).at), (vec).at = NULL, (void)((vec).count = (vec).capacity = 0))

// Visits a pointer to each element of anything with `at` and `count`, which must not grow
// meanwhile.
#define FOR_EACH(Type, item, list)                                                                 \
  for (size_t item##_left = (list).count; item##_left; item##_left = 0)                            \
    for (Type *item = (list).at; item##_left; item##_left--, item++)

// memcpy() to an element offset. Unlike memcpy(), it accepts null pointers if `count` is 0.
static inline void copy_array(void *to, size_t offset, const void *from, size_t count,
                              size_t size) {
  if (count) memcpy((char *)to + offset * size, from, count * size);
}

// A side table from handles to words, 0 where unset. Tables come from a pool, and clearing one
// costs only as much as the entries that were set. So a pass can afford fresh tables for each
// function.
typedef struct IdMap {
  uint32_t *values;
  uint32_t capacity;
  WordVec keys; // those that were set, in order; a key set back to 0 may come again
  Module *module;
  struct IdMap *next_free;
} IdMap;

IdMap *idmap_take(Module *m);
void idmap_clear(IdMap *map);
void idmap_return(IdMap *map);
void idmap_grow(IdMap *map, uint32_t key);

// Empties a table, or takes one if there is none yet.
static inline void idmap_renew(Module *m, IdMap **map) {
  if (*map)
    idmap_clear(*map);
  else
    *map = idmap_take(m);
}

static inline uint32_t idmap_get(const IdMap *map, uint32_t key) {
  return key < map->capacity ? map->values[key] : 0;
}

static inline void idmap_set(IdMap *map, uint32_t key, uint32_t value) {
  if (key >= map->capacity) idmap_grow(map, key);
  if (!map->values[key]) PUSH(map->module, map->keys, key);
  map->values[key] = value;
}

// Zeroed records addressed by index, in pages, so that pointers to them stay valid.
typedef struct {
  void **pages;
  uint32_t count, page_capacity;
} Pages;

enum { PAGE_BITS = 8, PAGE_RECORDS = 1 << PAGE_BITS, MAX_RECORDS = 1 << 26 };

void pages_grow(Module *m, Pages *pages, size_t record_size);

static inline uint32_t pages_add(Module *m, Pages *pages, size_t record_size) {
  if (pages->count % PAGE_RECORDS == 0) pages_grow(m, pages, record_size);
  return pages->count++;
}

#define PAGES_AT(Type, table, index)                                                               \
  ((Type *)(table).pages[(index) >> PAGE_BITS] + ((index) & (PAGE_RECORDS - 1)))
