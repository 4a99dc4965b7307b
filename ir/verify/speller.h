// Messages quote the text form, which a later folder prints. This is how they ask for it.
#pragma once

#include "ir/core/diagnostic.h"

// Both functions give temporary memory.
typedef struct {
  const char *(*value)(void *context, Value global);    // as it is written where it is used
  const char *(*line)(void *context, const Node *node); // empty if the text has none for the node
  void *context;
} Speller;

// A node's line of text as a further line of a message, or nothing.
static inline const char *quote_node(Module *m, const Speller *speller, const Node *node) {
  const char *line = speller->line(speller->context, node);
  return *line ? format_text(m, "\n    %s", line) : "";
}
