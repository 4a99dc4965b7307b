// Copying nodes with all that is in them.
#pragma once

#include "ir/core/builder.h"

// What stands for each value and jump target in the copy. Whatever has no entry stands for itself.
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

// Builds a copy of a node, and enters what it defines.
Node *clone_node(Cloner *cloner, Builder *b, const Node *node);

// The same for a function with a body. The copy goes last in the module, and has no linkage.
Node *clone_function(Module *m, Cloner *cloner, const Node *function);
