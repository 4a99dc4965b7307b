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

// spvt_runner_call(). Functions have the names of the text form, so that later folder finds them.
typedef const Node *FunctionFinder(Module *m, const char *name);
spvt_status runner_call(spvt_runner *runner, FunctionFinder *find, const char *name,
                        const char **text, size_t *size);
