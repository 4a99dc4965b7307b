// Hashing, and an index from hashes to the nonzero ids of things that are stored elsewhere.
#pragma once

#include "ir/support/memory.h"

// XXH3. Chain calls through the seed to hash several pieces.
uint64_t hash_bytes(const void *bytes, size_t size, uint64_t seed);

typedef struct {
  uint32_t hash, id;
} HashSlot;

// A zeroed HashIndex is empty, and uses temporary memory.
typedef struct {
  HashSlot *slots;
  uint32_t capacity, count;
  bool lasting;
} HashIndex;

typedef bool HashMatch(const void *key, uint32_t id);

void hash_grow(Module *m, HashIndex *index);
void hash_free(HashIndex *index);

// The slot of the entry that matches `key`, or else the empty one where that would go.
static inline HashSlot *hash_slot(const HashIndex *index, uint32_t hash, HashMatch *match,
                                  const void *key) {
  for (uint32_t i = hash;; i++) {
    HashSlot *slot = &index->slots[i & (index->capacity - 1)];
    if (!slot->id || (slot->hash == hash && match(key, slot->id))) return slot;
  }
}

// Returns where the id of the entry that matches `key` is stored. If that holds 0 there is none,
// and the caller may store one there before the next look-up.
static inline uint32_t *hash_find(Module *m, HashIndex *index, uint64_t full_hash, HashMatch *match,
                                  const void *key) {
  if (index->count >= index->capacity / 2) hash_grow(m, index);
  HashSlot *slot = hash_slot(index, (uint32_t)full_hash, match, key);
  if (!slot->id) {
    slot->hash = (uint32_t)full_hash;
    index->count++; // an upper bound, corrected by hash_grow
  }
  return &slot->id;
}

// A map from pairs of words to words, 0 where unset. A zeroed PairMap is empty.
typedef struct {
  uint32_t first, second, value;
} PairEntry;

typedef struct {
  HashIndex index;
  VEC(PairEntry) entries;
} PairMap;

// The pointer is valid until the next call.
uint32_t *pairmap_at(Module *m, PairMap *map, uint32_t first, uint32_t second);
uint32_t pairmap_get(const PairMap *map, uint32_t first, uint32_t second);
void pairmap_free(PairMap *map);
