#include "ir/support/hash.h"

#define XXH_INLINE_ALL
#include <xxhash.h>

enum { MIN_SLOTS = 32 };

uint64_t hash_bytes(const void *bytes, size_t size, uint64_t seed) {
  return XXH3_64bits_withSeed(bytes, size, seed);
}

void hash_grow(Module *m, HashIndex *index) {
  uint32_t count = 0;
  for (uint32_t i = 0; i < index->capacity; i++) count += index->slots[i].id != 0;
  index->count = count;
  if (count < index->capacity / 4) return;

  uint32_t capacity = MAX(2 * index->capacity, (uint32_t)MIN_SLOTS);
  HashSlot *slots = TEMP(m, HashSlot, capacity);
  if (index->lasting) temp_keep(m, slots);
  for (uint32_t i = 0; i < index->capacity; i++) {
    if (!index->slots[i].id) continue;
    uint32_t place = index->slots[i].hash;
    while (slots[place & (capacity - 1)].id) place++;
    slots[place & (capacity - 1)] = index->slots[i];
  }
  temp_free(index->slots);
  index->slots = slots;
  index->capacity = capacity;
}

void hash_free(HashIndex *index) {
  temp_free(index->slots);
  *index = (HashIndex){.lasting = index->lasting};
}

typedef struct {
  const PairMap *map;
  uint32_t words[2];
} PairKey;

static bool matches_pair(const void *key, uint32_t id) {
  const PairKey *pair = key;
  const PairEntry *entry = &pair->map->entries.at[id - 1];
  return entry->first == pair->words[0] && entry->second == pair->words[1];
}

uint32_t *pairmap_at(Module *m, PairMap *map, uint32_t first, uint32_t second) {
  PairKey key = {map, {first, second}};
  uint64_t hash = XXH3_64bits(key.words, sizeof key.words);
  uint32_t *id = hash_find(m, &map->index, hash, matches_pair, &key);
  if (!*id) {
    PUSH(m, map->entries, (PairEntry){first, second, 0});
    *id = map->entries.count;
  }
  return &map->entries.at[*id - 1].value;
}

uint32_t pairmap_get(const PairMap *map, uint32_t first, uint32_t second) {
  PairKey key = {map, {first, second}};
  if (!map->index.capacity) return 0;
  uint64_t hash = XXH3_64bits(key.words, sizeof key.words);
  uint32_t id = hash_slot(&map->index, (uint32_t)hash, matches_pair, &key)->id;
  return id ? map->entries.at[id - 1].value : 0;
}

void pairmap_free(PairMap *map) {
  hash_free(&map->index);
  VEC_FREE(map->entries);
}
