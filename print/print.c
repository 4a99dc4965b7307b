// The public printing functions, and colour for terminals.
#include "ir/diagnostic.h"
#include "print/listing.h"

static const char *const colors[STYLE_COUNT] = {
    [STYLE_KEYWORD] = "\033[1;35m", [STYLE_JUMP] = "\033[1;35m", [STYLE_OPCODE] = "\033[1m",
    [STYLE_TYPE] = "\033[36m",      [STYLE_NUMBER] = "\033[31m", [STYLE_STRING] = "\033[32m",
    [STYLE_ENUMERANT] = "\033[32m", [STYLE_LOCAL] = "\033[33m",  [STYLE_GLOBAL] = "\033[34m",
    [STYLE_PLACE] = "\033[2m",
};

void listing_add_colored(Module *m, CharVec *out, const Listing *listing) {
  const char *text = listing->text.at;
  uint32_t done = 0;
  FOR_EACH (const Span, span, listing->spans) {
    APPEND(m, *out, text + done, span->start - done);
    chars_add(m, out, colors[span->style]);
    APPEND(m, *out, text + span->start, span->end - span->start);
    chars_add(m, out, "\033[0m");
    done = span->end;
  }
  APPEND(m, *out, text + done, listing->text.count - done);
}

void output_text(Module *m, CharVec *out, const char **text, size_t *size) {
  PUSH(m, *out, '\0');
  module_set_output(m, out->at);
  *text = out->at;
  *size = out->count - 1;
}

typedef struct {
  uint32_t flags;
  const char **text;
  size_t *size;
} PrintJob;

static void print_job(Module *m, void *context) {
  const PrintJob *job = context;
  bool is_colored = job->flags & SPVT_PRINT_COLOR;
  Listing listing = listing_make(m, (ListingOptions){.with_spans = is_colored});
  CharVec out = {0};
  if (is_colored) listing_add_colored(m, &out, &listing);
  output_text(m, is_colored ? &out : &listing.text, job->text, job->size);
}

spvt_status spvt_print(spvt_module *module, uint32_t flags, const char **text, size_t *size) {
  return module_read(module, print_job, &(PrintJob){flags, text, size});
}
