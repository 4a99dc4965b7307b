// Computes in 32 bits what only passes through integers of 8, 16 or 64.
//
// A byte out of a word, an index of type size_t and an address in a u64 would each demand a
// capability, though the code does no arithmetic of that width. So each such value gets a *shadow*:
// a u32 with its low bits. Users that need no more than that take the shadow, and if all do, the
// value itself is dead.
//
// `i + 1 < n` on a size_t needs the high words too. A function that would otherwise have no 64-bit
// integer computes those as well, and most of them are dead.
#pragma once

#include "ir/passes/legalize/expressions.h"
#include "ir/passes/legalize/widths/word_pairs.h"

// How a value and its shadow agree in the bits that only one of them has.
enum { ZERO_EXTENDED = 1, SIGN_EXTENDED = 2 };

typedef struct {
  Value low;
  Value high; // of a 64-bit value; may be none
  uint32_t extensions;
} Shadow;

typedef struct {
  Module *m;
  Node *function;
  VEC(Shadow) shadows;
  IdMap *shadow_of;   // value -> index + 1
  IdMap *variable_of; // phi -> the variable in which its shadow travels
  IdMap *high_variable_of;
  IdMap *extensions_of; // of 64-bit values, by their ranges
  IdMap *operands_fit;  // an op's result -> the same for all its operands, where the op stands
  bool has_high_words;
  bool changed;
} Narrower;

// 0 for what is no scalar integer.
uint32_t integer_width_of(const Module *m, Value value);

// 8, 16 or 64 bits.
bool has_odd_width(const Module *m, Value value);
void shadow_set(Narrower *n, Value value, Shadow shadow);
Shadow shadow_of(Narrower *n, Builder *b, Value value);

// The whole value as a word, extended that way. None if a 64-bit value may not fit.
Value shadow_exact_word(Narrower *n, Builder *b, Value value, uint32_t extension);

// Both words of a 64-bit value. One that is not known otherwise comes from the value itself.
WordPair shadow_words(Narrower *n, Builder *b, Value value);

// Whether a high word is to be computed for the value.
bool gets_high_word(const Narrower *n, Value value);

// How an op takes its operands if it depends on all their bits, and else 0.
uint32_t extension_for(uint32_t opcode);

// The op on exact words, or none.
Value build_on_exact_words(Narrower *n, Builder *b, const Node *op, Value type, uint32_t extension);

// Its `low` is none for an op that cannot be done on words.
Shadow shadow_make(Narrower *n, Builder *b, const Node *op);
