// What a libFuzzer target defines and uses, and what the two mutators share.
#pragma once

#include "exercise.h"

#include <string.h>

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);
size_t LLVMFuzzerCustomMutator(uint8_t *data, size_t size, size_t capacity, unsigned seed);
size_t LLVMFuzzerMutate(uint8_t *data, size_t size, size_t capacity);

enum { MAX_PIECE = 1024 };

// An input that is being changed.
typedef struct {
  uint8_t *data;
  size_t size, capacity;
  uint64_t random;
} Mutant;

// A stretch of its bytes: an instruction, an operand, a line or a word.
typedef struct {
  size_t start, size;
} Piece;

static inline size_t random_below(Mutant *mutant, size_t bound) {
  mutant->random = mutant->random * 6364136223846793005U + 1442695040888963407U;
  return bound ? (size_t)(mutant->random >> 33) % bound : 0;
}

// Puts a copy of `from` in the place of `to`, if there is room. Either may be empty.
static inline void copy_piece(Mutant *mutant, Piece to, Piece from) {
  uint8_t copy[MAX_PIECE];
  if (from.size > sizeof copy || mutant->size - to.size + from.size > mutant->capacity) return;
  memcpy(copy, mutant->data + from.start, from.size);
  uint8_t *place = mutant->data + to.start;
  memmove(place + from.size, place + to.size, mutant->size - to.start - to.size);
  memcpy(place, copy, from.size);
  mutant->size = mutant->size - to.size + from.size;
}

// Removes `a`, puts a copy of it before `b`, or moves it there.
static inline void rearrange(Mutant *mutant, Piece a, Piece b) {
  size_t choice = random_below(mutant, 3);
  size_t before = mutant->size;
  if (choice != 0) copy_piece(mutant, (Piece){b.start, 0}, a);
  if (b.start <= a.start) a.start += mutant->size - before;
  if (choice != 1) copy_piece(mutant, a, (Piece){0, 0});
}
