// Copying nodes with all that is in them.
#pragma once

#include "ir/core/builder.h"

// Maps original values and jump targets to those that the copy uses. Anything else is used
// unchanged.
typedef struct {
  IdMap *values, *regions;
} Cloner;

Cloner cloner_begin(Module *m);
void cloner_end(Cloner *cloner);

static inline Value cloned_value(const Module *m, const Cloner *cloner, Value value) {
  value = value_resolve(m, value);
  uint32_t copy = idmap_get(cloner->values, value.id);
  return copy ? (Value){copy} : value;
}

// Builds a copy of a node, and adds the values that it defines to the map.
Node *clone_node(Cloner *cloner, Builder *b, const Node *node);

// The same for a function with a body. The copy goes last in the module, and has no linkage.
Node *clone_function(Module *m, Cloner *cloner, const Node *function);
