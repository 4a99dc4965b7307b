// Numbers as the text spells them, whatever the locale. Every bit pattern has a spelling.
#pragma once

#include "ir/support/memory.h"

enum { NUMBER_SIZE = 40 }; // room for any spelling

typedef struct {
  char kind; // 'u', 'i' or 'f', as in the type's name; 0 for a type without spelled numbers
  uint32_t width;
} NumberType;

#define NUMBER_U32 ((NumberType){'u', 32})
#define NUMBER_U64 ((NumberType){'u', 64})
#define NUMBER_F32 ((NumberType){'f', 32})

// A type with no kind, unless numbers of this kind and width have a spelling.
NumberType number_type(char kind, uint64_t width);

// The type that a word such as "u32" names, if any.
NumberType number_type_named(const char *text, size_t length);

bool number_is_finite(NumberType type, uint64_t bits);

// These return the length, and write no NUL.
size_t format_decimal(char *out, uint64_t number);
size_t format_hex(char *out, uint64_t number);
size_t format_number(char *out, NumberType type, uint64_t bits);

// False unless the text is a number that fits the type. Hexadecimal gives the bits of any type.
bool read_number(const char *text, size_t length, NumberType type, uint64_t *bits);

static inline bool is_digit(char c) {
  return c >= '0' && c <= '9';
}

static inline char hex_digit(uint64_t number) {
  return "0123456789abcdef"[number];
}

// Returns 16 if the character is not a hexadecimal digit.
static inline uint32_t digit_value(char c) {
  if (is_digit(c)) return (uint32_t)(c - '0');
  c |= 0x20;
  return c >= 'a' && c <= 'f' ? (uint32_t)(c - 'a' + 10) : 16;
}
