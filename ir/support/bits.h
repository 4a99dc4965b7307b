// Integers of any width up to 64 bits, held in the low bits of a word.
#pragma once

#include <stdint.h>

static inline uint64_t truncate_bits(uint64_t bits, uint32_t width) {
  return width < 64 ? bits & ((UINT64_C(1) << width) - 1) : bits;
}

static inline uint64_t sign_extend(uint64_t bits, uint32_t width) {
  if (width == 0 || width >= 64) return bits;
  uint64_t sign = UINT64_C(1) << (width - 1);
  return (truncate_bits(bits, width) ^ sign) - sign;
}
