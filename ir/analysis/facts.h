// What passes need to know about the whole module while they look at one function: its
// capabilities, its float modes, and what its declarations say about each type and variable.
#pragma once

#include "ir/analysis/cache.h"
#include "ir/core/attrs.h"

// What holds for a type or global variable, or for any part of it.
typedef enum {
  TRAIT_VOLATILE = 1 << 0,     // Volatile or Coherent: each access counts
  TRAIT_STORAGE_ONLY = 1 << 1, // a number that may only be loaded, stored and converted
  TRAIT_BLOCK = 1 << 2,
  TRAIT_BUFFER_BLOCK = 1 << 3,
  TRAIT_ALIASED = 1 << 4,
  TRAIT_NON_WRITABLE = 1 << 5, // unlike the others, this one must hold for all parts
  TRAIT_WORKS_UNUSED = 1 << 6, // see DECORATION_WORKS_UNUSED
  TRAIT_UNKNOWN = 1 << 7,      // a type or decoration that the tables do not know
  TRAIT_CLASSIFIED = 1 << 8,   // set for all whose traits have been worked out
  TRAIT_RESTRICT = 1 << 9,     // like TRAIT_NON_WRITABLE, for all parts
  TRAIT_INVARIANT = 1 << 10,
} Trait;

// Each is a set of float widths: a sum of 16, 32 and 64.
typedef struct {
  uint32_t may_flush;           // denormals may become zero
  uint32_t may_round_otherwise; // than to the nearest number
} FloatModes;

typedef struct {
  SpvAddressingModel addressing;
  bool has_logical_pointers; // no Function or Private pointer can be made from a number
  // With either of these, the module is not the whole program. The fields below then allow for
  // anything that it might be linked with.
  bool has_imports, has_exports;
  FloatModes float_modes;
  bool has_fast_math_default; // float ops have flags that no decoration shows
  bool has_volatile;          // a pointer of unknown origin may lead to TRAIT_VOLATILE
  bool has_writable_buffers;  // or storage images, or physical pointers
  IdMap *capabilities;        // those that are declared, and all that they imply
  IdMap *traits;
} Facts;

void facts_compute(Module *m, const Node *none, void *answer);

static inline const Facts *module_facts(Module *m) {
  static const Analysis facts = {ANALYSIS_FACTS, sizeof(Facts), facts_compute};
  return analysis_ask(m, &facts, NULL, m->revisions.declarations);
}

static inline bool module_has_capability(Module *m, uint32_t capability) {
  return idmap_get(module_facts(m)->capabilities, capability);
}

// Adds a capability to a set, with all that it implies.
void capabilities_add(IdMap *capabilities, uint32_t capability);

uint32_t facts_classify(Module *m, const Facts *facts, Value global);

// Whether a type or global variable has any of these traits.
static inline bool has_trait(Module *m, Value global, uint32_t traits) {
  const Facts *facts = module_facts(m);
  uint32_t known = idmap_get(facts->traits, global.id);
  return (known ? known : facts_classify(m, facts, global)) & traits;
}

// Whether SPIR-V lets a phi have this type. An aggregate's members do not count.
bool type_allows_phi(Module *m, Value type);

// Whether a pass may make new constants, selects and composites of a type.
static inline bool type_is_computable(Module *m, Value type) {
  return !has_trait(m, type, TRAIT_STORAGE_ONLY | TRAIT_UNKNOWN);
}
