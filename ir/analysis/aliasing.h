// Alias analysis: what pointers point to, and what may be assumed about that memory.
#pragma once

#include "ir/core/ir.h"

// At most this many access chains are followed, so that each query takes constant time.
enum { MAX_POINTER_STEPS = 16 };

// An access chain whose indices all select members: it stays within what its base points to.
static inline bool is_access_chain(const Node *node) {
  return spv_instruction(node->opcode)->properties & OP_ACCESS_CHAIN;
}

// Follows access chains and copies back to the variable, parameter or other pointer that they start
// at.
Value pointer_root(const Module *m, Value pointer);

// The type that an access chain's last index selects from, or none.
Value chain_parent_type(const Module *m, const Node *chain);

// Whether a variable or parameter is Volatile or Coherent. For a global variable, any part of it
// counts. So does an unknown decoration, which might mean the same.
bool is_declared_volatile(Module *m, Value declaration);

// Whether each load or store through this pointer must happen.
bool pointer_is_volatile(Module *m, Value pointer);

// Whether a load or store has no part in synchronisation, and is not volatile.
bool access_is_plain(Module *m, const Node *access);

// Whether loads through this pointer give the same value for as long as the invocation runs.
bool pointer_is_read_only(Module *m, Value pointer);

Space pointer_space(Module *m, Value pointer);

// Sets of spaces, with the bit 1 << space for each.
enum {
  OWN_SPACES = 1 << SPACE_FUNCTION | 1 << SPACE_PRIVATE, // no other invocation reaches these
  WRITABLE_SPACES = (1 << SPACE_READ_ONLY) - (1 << SPACE_FUNCTION),
};

typedef struct {
  uint32_t reads, writes;
} MemoryUse;

// The writable spaces that an op may read and write. Making the writes of other invocations
// visible counts as writing, and publishing the invocation's own as reading.
MemoryUse op_memory(Module *m, const Node *op);

// Whether an op writes where its first arg points, and matters only to those who read that place.
bool op_only_stores(Module *m, const Node *op);

// Whether an op may change any of the memory that a pointer leads to.
bool op_may_write_to(Module *m, const Node *op, Value pointer);

// Whether an op gives the same result wherever it runs, so that it can be rematerialized. That is
// how a pointer or an image reaches a use when it may not go through a phi.
bool op_can_run_again(const Module *m, const Node *op);

// Whether a pointer is a variable that aliases no other variable.
bool variable_is_distinct(Module *m, Value pointer);
