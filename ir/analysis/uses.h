// The uses of each value that a function defines. Debug instructions do not count as uses, so that
// they change no code.
#pragma once

#include "ir/core/ir.h"

typedef struct {
  NodeId user;
  uint32_t arg; // which of its args
} Use;

typedef struct {
  const Use *at;
  uint32_t count;
} UseList;

typedef struct {
  VEC(Use) all;       // by value
  IdMap *count, *end; // value -> its part of `all`
} Uses;

// The function may have no unresolved replacements.
const Uses *function_uses(Module *m, const Node *function);

static inline uint32_t use_count(const Uses *uses, Value value) {
  return idmap_get(uses->count, value.id);
}

// In the order of the text.
static inline UseList uses_of(const Uses *uses, Value value) {
  uint32_t count = use_count(uses, value);
  return (UseList){count ? uses->all.at + idmap_get(uses->end, value.id) - count : NULL, count};
}
