// The fuzz target for IR text. Beside bytes, the mutator changes whole words and lines, which more
// often gets past the parser.
#include "target.h"

#include <ctype.h>

enum { NEARBY = 400, TRIES = 32 };

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
  if (!spvt_is_binary(data, size)) exercise_for_fuzzer(data, size);
  return 0;
}

static bool is_in_word(uint8_t c) {
  return isalnum(c) || c == '_' || c == '%' || c == '@' || c == '.';
}

static bool is_in_line(uint8_t c) {
  return c != '\n';
}

static Piece piece_around(const Mutant *mutant, size_t place, bool (*belongs)(uint8_t)) {
  size_t start = place;
  size_t end = place;
  while (start && belongs(mutant->data[start - 1])) start--;
  while (end < mutant->size && belongs(mutant->data[end])) end++;
  return (Piece){start, end - start};
}

static Piece line_around(const Mutant *mutant, size_t place) {
  Piece line = piece_around(mutant, place, is_in_line);
  line.size += line.start + line.size < mutant->size;
  return line;
}

static size_t other_place(Mutant *mutant, size_t place) {
  size_t size = mutant->size;
  return (place + size - random_below(mutant, random_below(mutant, 2) ? size : NEARBY) % size) %
         size;
}

// Values, globals, numbers, opcodes and types each start in their own way.
static int class_of(const Mutant *mutant, Piece word) {
  uint8_t c = word.size ? mutant->data[word.start] : 0;
  return isdigit(c) ? '0' : isupper(c) ? 'A' : islower(c) ? 'a' : c;
}

static void replace_word(Mutant *mutant, size_t place) {
  Piece word = piece_around(mutant, place, is_in_word);
  Piece other = word;
  for (int tries = 0; tries < TRIES; tries++) {
    other = piece_around(mutant, other_place(mutant, place), is_in_word);
    if (other.start != word.start && class_of(mutant, other) == class_of(mutant, word)) break;
  }
  copy_piece(mutant, word, other);
}

size_t LLVMFuzzerCustomMutator(uint8_t *data, size_t size, size_t capacity, unsigned seed) {
  Mutant mutant = {data, size, capacity, seed};
  size_t choice = random_below(&mutant, 4);
  if (!size || choice == 0) return LLVMFuzzerMutate(data, size, capacity);
  size_t place = random_below(&mutant, size);
  if (choice == 1)
    rearrange(&mutant, line_around(&mutant, place),
              line_around(&mutant, other_place(&mutant, place)));
  else
    replace_word(&mutant, place);
  return mutant.size;
}
