// Pairs the entries of two sequences, in order, in O(n log n).
#pragma once

#include "ir/core/ir.h"

enum { KEY_COUNT = 6 };

// An entry has keys from the strictest to the loosest. Entries that share none are never paired.
// A key of 0 equals nothing.
typedef struct {
  uint32_t line;
  uint32_t keys[KEY_COUNT];
} Entry;

typedef VEC(Entry) EntryVec;

// clang-format off
typedef struct { const Entry *at; uint32_t count; } Entries;
typedef struct { uint32_t a, b; } Pair;
// clang-format on
typedef VEC(Pair) PairVec;

#define ENTRIES_OF(vec) ((Entries){(vec).at, (vec).count})

// Appends the pairs of lines to `pairs`, in no particular order. A match on a key up to
// `last_equal` means that two entries are as good as equal. A match on a later key means that one
// may have been edited into the other.
void align(Module *m, Entries a, Entries b, uint32_t last_equal, PairVec *pairs);

static inline uint32_t entry_key(uint64_t hash) {
  return (uint32_t)hash | 1;
}
