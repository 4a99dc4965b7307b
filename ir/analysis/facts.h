// What passes need to know about the whole module while they look at one function.
//
// The facts are gathered once in a public call. They follow from capabilities, execution modes and
// the decorations of declarations, none of which a pass adds.
#pragma once

#include "ir/core/attrs.h"

// What holds for a type or global variable, or for any part of it.
typedef enum {
  TRAIT_VOLATILE = 1,     // Volatile or Coherent: each access counts
  TRAIT_STORAGE_ONLY = 2, // an 8- or 16-bit type that may only be loaded, stored and converted
  TRAIT_BLOCK = 4,
  TRAIT_BUFFER_BLOCK = 8,
  TRAIT_ALIASED = 16,
  TRAIT_NON_WRITABLE = 32, // unlike the others, this one must hold for all parts
  TRAIT_SAMPLE = 64,       // interpolated for each sample
} Trait;

typedef struct Facts {
  // Sets of float widths, each the sum of 16, 32 and 64, for which some entry point has the mode.
  uint32_t flushes_denormals, rounds_to_zero;
  bool has_volatile;         // some declaration has TRAIT_VOLATILE
  bool has_writable_buffers; // or storage images, or physical pointers
  bool has_logical_pointers; // no Function or Private pointer can be made from a number
  IdMap *traits;
} Facts;

const Facts *facts_gather(Module *m);

static inline const Facts *module_facts(Module *m) {
  return m->facts ? m->facts : facts_gather(m);
}

static inline bool has_trait(Module *m, Value global, Trait trait) {
  return idmap_get(module_facts(m)->traits, global.id) & trait;
}
