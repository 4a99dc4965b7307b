// The fuzz target for binaries. Most changes of bytes only break the framing of instructions, so
// the mutator mostly changes whole operands and instructions.
#include "target.h"

enum { WORD = sizeof(uint32_t), HEADER_SIZE = 5 * WORD, MAX_INSTRUCTIONS = 1 << 14, NEARBY = 12 };

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
  if (spvt_is_binary(data, size)) exercise_for_fuzzer(data, size);
  return 0;
}

static uint32_t word_at(const Mutant *mutant, size_t offset) {
  uint32_t word = 0;
  memcpy(&word, mutant->data + offset, WORD);
  return word;
}

static void set_word(Mutant *mutant, size_t offset, size_t value) {
  uint32_t word = (uint32_t)value;
  memcpy(mutant->data + offset, &word, WORD);
}

static size_t split(const Mutant *mutant, Piece *instructions) {
  size_t count = 0;
  for (size_t start = HEADER_SIZE; start + WORD <= mutant->size && count < MAX_INSTRUCTIONS;) {
    size_t size = (size_t)(word_at(mutant, start) >> 16) * WORD;
    if (!size || size > mutant->size - start) break;
    instructions[count++] = (Piece){start, size};
    start += size;
  }
  return count;
}

// The first word only if there is no other.
static Piece some_operand(Mutant *mutant, Piece instruction) {
  size_t operands = instruction.size / WORD - 1;
  size_t index = operands ? 1 + random_below(mutant, operands) : 0;
  return (Piece){instruction.start + index * WORD, WORD};
}

// Drops the last operand, or adds one.
static void resize(Mutant *mutant, Piece instruction, Piece operand) {
  size_t before = mutant->size;
  size_t end = instruction.start + instruction.size;
  if (instruction.size > WORD && random_below(mutant, 2))
    copy_piece(mutant, (Piece){end - WORD, WORD}, (Piece){0, 0});
  else
    copy_piece(mutant, (Piece){end, 0}, operand);
  size_t words = (instruction.size + mutant->size - before) / WORD;
  set_word(mutant, instruction.start, words << 16 | (word_at(mutant, instruction.start) & 0xFFFF));
}

static void mutate(Mutant *mutant, Piece a, Piece b) {
  Piece operand = some_operand(mutant, a);
  switch (random_below(mutant, 8)) {
  case 0: rearrange(mutant, a, b); break;
  case 1: resize(mutant, a, some_operand(mutant, b)); break;
  case 2: copy_piece(mutant, (Piece){a.start, 2}, (Piece){b.start, 2}); break; // the opcode
  case 3: set_word(mutant, a.start, word_at(mutant, a.start) + random_below(mutant, 17) - 8); break;
  case 4: set_word(mutant, operand.start, random_below(mutant, word_at(mutant, 3 * WORD))); break;
  case 5: LLVMFuzzerMutate(mutant->data + operand.start, WORD, WORD); break;
  default: copy_piece(mutant, operand, some_operand(mutant, b)); break;
  }
}

size_t LLVMFuzzerCustomMutator(uint8_t *data, size_t size, size_t capacity, unsigned seed) {
  static Piece instructions[MAX_INSTRUCTIONS];
  Mutant mutant = {data, size, capacity, seed};
  size_t count = split(&mutant, instructions);
  if (!count || !random_below(&mutant, 8)) return LLVMFuzzerMutate(data, size, capacity);
  size_t first = random_below(&mutant, count);
  size_t distance = random_below(&mutant, random_below(&mutant, 2) ? count : NEARBY) % count;
  mutate(&mutant, instructions[first], instructions[(first + count - distance) % count]);
  return mutant.size;
}
