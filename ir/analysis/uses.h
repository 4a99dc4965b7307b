// The uses of each value that a function defines. Debug instructions do not count as uses, so that
// passes produce the same code with and without them.
#pragma once

#include "ir/core/ir.h"

typedef struct {
  NodeId user;
  uint32_t arg; // which of its args
} Use;

typedef struct {
  Use *at;
  uint32_t count;
} UseList;

typedef struct {
  VEC(Use) all;
  VEC(UseList) lists; // parts of `all`; the first is empty
  IdMap *list_of;     // by value
} Uses;

// The function may have no unresolved replacements.
const Uses *function_uses(Module *m, const Node *function);

// In the order of the text.
static inline UseList uses_of(const Uses *uses, Value value) {
  return uses->lists.at[idmap_get(uses->list_of, value.id)];
}
