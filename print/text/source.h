// The lines of the source files that a module holds, in OpSource or DebugSource.
#pragma once

#include "ir/core/diagnostic.h"
#include "print/text/listing.h"

typedef struct {
  Module *m;
  CharVec text;
  RangeVec lines; // of the text
  PairMap index;  // file and line number -> the line, counted from 1
} Sources;

Sources sources_collect(Module *m);

// A range of `sources->text`, empty if the module lacks that line.
Range sources_line(Sources *sources, SourceLine where);
