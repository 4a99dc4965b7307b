// A caller's function that takes text as it is made.
#pragma once

#include "ir/core/diagnostic.h"

typedef struct {
  spvt_text_sink write; // may be null
  void *context;
} TextSink;

// Ends the public call if the sink asks for that.
static inline void sink_write(Module *m, TextSink sink, const char *text, size_t size) {
  spvt_status status = sink.write && size ? sink.write(text, size, sink.context) : SPVT_OK;
  if (status == SPVT_OK) return;
  report(m, SPVT_ERROR, (Spot){0}, "stopped, since the text could not be written");
  give_up(m, status);
}
