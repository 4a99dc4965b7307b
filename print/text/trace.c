// Writes a line for each value of a run, with the names that the module's text has.
#include "ir/api/runner.h"
#include "print/text/listing.h"

enum { MAX_TRACED_SCALARS = 64 };

typedef struct {
  Tracer tracer;
  TextSink sink;
  Listing listing;
  IdMap *line_of, *span_of; // node -> 1 + its line, and value -> 1 + the span that defines it
  CharVec text;
} TextTracer;

static void add_range(Module *m, TextTracer *self, Range range) {
  APPEND(m, self->text, self->listing.text.at + range.start, range.end - range.start);
}

static void add_invocation(Machine *vm, CharVec *text) {
  const uint32_t *group = vm->group;
  if (vm->launch.model == SpvExecutionModelMax) return;
  char *start =
      format_text(vm->m, "%u,%u,%u/%u: ", group[0], group[1], group[2], vm->invocation->index);
  APPEND(vm->m, *text, start, strlen(start));
  temp_free(start);
}

static void trace_value(Tracer *tracer, Machine *vm, const Node *node, Value value, Cells cells) {
  static const char arrow[] = " -> ";
  TextTracer *self = (TextTracer *)tracer;
  uint32_t line = node ? idmap_get(self->line_of, node->self.id) : 0;
  uint32_t span = idmap_get(self->span_of, value.id);
  if (!line && !span) return;
  self->text.count = 0;
  add_invocation(vm, &self->text);
  const Span *name = line ? NULL : &self->listing.spans.at[span - 1];
  add_range(vm->m, self,
            name ? (Range){name->start, name->end} : line_content(&self->listing, line - 1));
  if (cells.format->cells) {
    APPEND(vm->m, self->text, arrow, sizeof arrow - 1);
    cells_print(vm->m, &self->text, cells, MAX_TRACED_SCALARS);
  }
  PUSH(vm->m, self->text, '\n');
  sink_write(vm->m, self->sink, &self->text);
}

static Tracer *make_tracer(Module *m, TextSink sink) {
  TextTracer *self = TEMP(m, TextTracer, 1);
  *self = (TextTracer){.tracer = {trace_value}, .sink = sink};
  self->listing = listing_make(m, (ListingOptions){.with_spans = true});
  self->line_of = idmap_take(m);
  self->span_of = idmap_take(m);
  for (uint32_t i = 0; i < listing_line_count(&self->listing); i++) {
    const Line *line = &self->listing.lines.at[i];
    if (line->kind == LINE_CODE) idmap_set(self->line_of, line->node.id, i + 1);
  }
  for (uint32_t i = 0; i < self->listing.spans.count; i++) {
    const Span *span = &self->listing.spans.at[i];
    if (span_is_value(span) && span->defines) idmap_set(self->span_of, span->id, i + 1);
  }
  return &self->tracer;
}

spvt_status spvt_runner_set_trace(spvt_runner *runner, spvt_text_sink sink, void *context) {
  if (!runner) return SPVT_NO_MEMORY;
  runner->trace = (TextSink){sink, context};
  runner->make_tracer = make_tracer;
  return SPVT_OK;
}
