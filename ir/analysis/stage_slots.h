// Which locations and components an input or output takes between two stages.
//
// A location has four components of 32 bits. Each element of an array, column of a matrix and
// member of a struct starts a location of its own.
#pragma once

#include "ir/core/ir.h"
#include "ir/spv/signatures.h"

enum { COMPONENTS = 4, ALL_COMPONENTS = (1 << COMPONENTS) - 1, MAX_LOCATION_COUNT = 1 << 20 };

// One SpvStage, or 0 for an execution model that is not known here.
uint32_t stage_of_model(uint32_t execution_model);

// As in "vertex and mesh shaders", in temporary memory.
const char *stages_in_words(Module *m, uint32_t stages);

// Whether a variable has an outer array over vertices or primitives, which takes no locations.
bool variable_is_arrayed(const Module *m, Value variable, uint32_t stage, bool is_patch);

typedef struct {
  uint32_t count; // up to MAX_LOCATION_COUNT
  bool is_exact;  // otherwise it may be more, as when a specialization constant gives a length
} LocationCount;

// How many locations a type takes. `known` caches the answers, and starts empty.
LocationCount type_locations(const Module *m, IdMap *known, Value type);

// A mask of the components that a value takes in its location number `index`. `element` is the
// value's type without any arrays around it, and `first` is its Component decoration.
uint32_t components_taken(const Module *m, Value element, uint32_t first, uint32_t index);
