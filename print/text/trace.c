// The parts of running a module that need the names from its text form: the trace, which has a line
// for each computed value, and calling a function by name.
#include "ir/api/runner.h"
#include "print/text/function_names.h"

#include <inttypes.h>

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

// Frees the text, since a trace may be of any length.
static void add_formatted(Module *m, TextTracer *self, char *text) {
  APPEND(m, self->text, text, strlen(text));
  temp_free(text);
}

// False if the text never defines the value.
static bool add_name(Module *m, TextTracer *self, Value value) {
  uint32_t number = idmap_get(self->span_of, value.id);
  const Span *span = number ? &self->listing.spans.at[number - 1] : NULL;
  if (span) add_range(m, self, (Range){span->start, span->end});
  return span;
}

// A pointer is shown by what it points into, as in `%table + 12`.
static void add_value(Machine *vm, TextTracer *self, Cells value) {
  bool is_pointer = value.format->kind == KIND_POINTER && !value.at->undefined;
  const Allocation *origin = is_pointer ? pointer_origin(vm, *value.at) : NULL;
  if (!origin) {
    cells_print(vm->m, &self->text, value, MAX_TRACED_SCALARS);
    return;
  }
  if (!add_name(vm->m, self, origin->variable))
    add_formatted(vm->m, self, resource_name(vm->m, origin->resource));
  add_formatted(vm->m, self,
                format_text(vm->m, " + %" PRId64, (int64_t)(value.at->bits - origin->address)));
}

static void trace_value(Tracer *tracer, Machine *vm, const Node *node, Value value, Cells cells) {
  static const char arrow[] = " -> ";
  TextTracer *self = (TextTracer *)tracer;
  const uint32_t *group = vm->group;
  uint32_t line = node ? idmap_get(self->line_of, node->self.id) : 0;
  self->text.count = 0;
  if (vm->launch.model != SpvExecutionModelMax)
    add_formatted(
        vm->m, self,
        format_text(vm->m, "%u,%u,%u/%u: ", group[0], group[1], group[2], vm->invocation->index));
  if (line)
    add_range(vm->m, self, line_content(&self->listing, line - 1));
  else if (!add_name(vm->m, self, value))
    return;
  if (cells.format->cells) {
    APPEND(vm->m, self->text, arrow, sizeof arrow - 1);
    add_value(vm, self, cells);
  }
  PUSH(vm->m, self->text, '\n');
  sink_write(vm->m, self->sink, self->text.at, self->text.count);
}

static Tracer *make_tracer(Module *m, TextSink sink) {
  TextTracer *self = TEMP(m, TextTracer, 1);
  *self = (TextTracer){.tracer = {trace_value}, .sink = sink};
  self->listing = listing_make(m, (ListingOptions){.with_spans = true});
  self->line_of = idmap_take(m);
  self->span_of = idmap_take(m);
  for (uint32_t i = 0; i + 1 < self->listing.lines.count; i++) {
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

spvt_status spvt_runner_call(spvt_runner *runner, const char *function, const char **text,
                             size_t *size) {
  return runner_call(runner, find_function, function, text, size);
}
