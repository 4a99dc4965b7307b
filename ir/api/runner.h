// What the public API keeps in a runner.
#pragma once

#include "ir/eval/compare/comparison.h"

struct spvt_runner {
  Module *m;
  RunSettings settings;
  SeedSettings seeds;
  TextSink trace;
  // A trace is in the text form, which a later folder knows. That sets this, along with the sink.
  Tracer *(*make_tracer)(Module *m, TextSink sink);
};
