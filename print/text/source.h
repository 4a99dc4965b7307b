// Finds the text of a source line, by file name and line number, in the sources that a module
// embeds in OpSource or DebugSource. `#line` directives can give two lines the same number, and
// then neither is found.
#pragma once

#include "ir/core/diagnostic.h"
#include "print/text/listing.h"

typedef struct {
  Module *m;
  CharVec text;       // of the lines that may hold code, trimmed, each with a NUL
  PairMap index;      // file and line number -> 1 + where the line starts in the text
  PairMap file_ids;   // by the address of a name, so that a long one is read only once
  bool is_unreliable; // a directive is not understood, so any line may have any number
} Sources;

Sources sources_collect(Module *m);

// A number that is the same for equal names.
uint32_t sources_file(Sources *sources, const char *name);

// 0 if the module lacks that line, or if it is not certain which one is meant.
uint32_t sources_find(Sources *sources, SourceLine where);

static inline const char *sources_text(const Sources *sources, uint32_t found) {
  return sources->text.at + found - 1;
}
