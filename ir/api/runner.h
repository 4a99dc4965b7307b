// What the public API keeps in a runner.
#pragma once

#include "ir/eval/compare/comparison.h"

struct spvt_runner {
  Module *m;
  RunSettings settings;
  SeedSettings seeds;
  TextSink trace;
  // A trace uses the text form, which this layer cannot call. So print/ sets this, along with the
  // sink.
  Tracer *(*make_tracer)(Module *m, TextSink sink);
};

// The work of spvt_runner_call(). Functions go by their names in the text form, so print/ passes in
// the function that finds them.
typedef const Node *FunctionFinder(Module *m, const char *name);
spvt_status runner_call(spvt_runner *runner, FunctionFinder *find, const char *name,
                        const char **text, size_t *size);
