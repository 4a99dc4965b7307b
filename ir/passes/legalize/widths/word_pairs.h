// Arithmetic on 64-bit integers, done on their two words.
#pragma once

#include "ir/core/builder.h"

typedef struct {
  Value low, high;
} WordPair;

// The high word of a sum, difference, product, negation or bitwise op. An op with one operand has
// it as both.
Value pair_high_word(Builder *b, uint32_t opcode, WordPair x, WordPair y);

// By less than 64 bits.
WordPair pair_shift(Builder *b, uint32_t opcode, WordPair x, uint32_t by);

// None if the op is no comparison of integers.
Value pair_compare(Builder *b, uint32_t opcode, WordPair x, WordPair y);
