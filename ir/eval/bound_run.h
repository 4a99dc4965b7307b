// Runs a module on buffers and arguments that the user gives.
#pragma once

#include "ir/core/text_sink.h"
#include "ir/eval/machine/machine.h"

typedef struct {
  ResourceKey key;
  uint8_t *bytes;
  size_t size;
} BoundBuffer;

static inline bool buffers_are_one(const BoundBuffer *a, const BoundBuffer *b) {
  return a->bytes == b->bytes && a->size == b->size;
}

typedef struct {
  uint32_t groups[3];
  uint32_t local_size[3]; // zeros if none is given
  uint32_t subgroup_size;
  uint64_t step_limit; // 0 for the default
  VEC(BoundBuffer) buffers;
  VEC(char *) arguments;
  TextSink output;
} RunSettings;

// These fail where the machine halts. The tracer may be null.
void run_entry_point(Module *m, const RunSettings *settings, Tracer *tracer, const char *name);
void run_function(Module *m, const RunSettings *settings, Tracer *tracer, const Node *function,
                  CharVec *text);
