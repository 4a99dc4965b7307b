// The public printing functions: choosing what to print, and text for a terminal.
#include "ir/api/jobs.h"
#include "ir/core/diagnostic.h"
#include "ir/support/number_text.h"
#include "print/html/render.h"
#include "print/text/function_names.h"
#include "print/text/syntax.h"

enum {
  OTHER_FORMATS = SPVT_PRINT_HTML | SPVT_PRINT_DOT,
  KNOWN_FLAGS = SPVT_PRINT_COLOR | SPVT_PRINT_STABLE_NAMES | SPVT_PRINT_DIVERGENCE | OTHER_FORMATS,
};

// ---- Output ----

void add_decimal(Output *out, uint64_t number) {
  char digits[NUMBER_SIZE];
  add_chars(out, digits, format_decimal(digits, number));
}

void add_printable(Output *out, const char *text, size_t length) {
  for (size_t i = 0; i < length;) {
    unsigned char c = (unsigned char)text[i];
    size_t size = printable_length(text + i, length - i);
    if (size)
      add_chars(out, text + i, size);
    else
      add_chars(out, (char[]){'\\', 'x', hex_digit(c / 16), hex_digit(c % 16)}, 4);
    i += MAX(size, (size_t)1);
  }
}

void output_finish(Output *out, const char **text, size_t *size) {
  PUSH(out->m, out->text, '\0');
  module_set_output(out->m, out->text.at);
  *text = out->text.at;
  *size = out->text.count - 1;
}

static void add_colored_line(Output *out, const Listing *listing, uint32_t line) {
  static const char *const colors[STYLE_COUNT] = {
      [STYLE_KEYWORD] = "\033[1;35m", [STYLE_JUMP] = "\033[1;35m", [STYLE_OPCODE] = "\033[1m",
      [STYLE_TYPE] = "\033[36m",      [STYLE_NUMBER] = "\033[31m", [STYLE_STRING] = "\033[32m",
      [STYLE_ENUMERANT] = "\033[32m", [STYLE_LOCAL] = "\033[33m",  [STYLE_GLOBAL] = "\033[34m",
      [STYLE_PLACE] = "\033[2m",      [STYLE_REMARK] = "\033[2m",  [STYLE_DIVERGENT] = "\033[1;31m",
  };
  Range rest = line_range(listing, line);
  bool is_place = listing->lines.at[line].kind == LINE_PLACE;
  FOR_EACH (const Span, span, line_spans(listing, line)) {
    add_range(out, listing, (Range){rest.start, span->start});
    add(out, colors[is_place ? STYLE_PLACE : span->style]);
    add_range(out, listing, (Range){span->start, span->end});
    add(out, "\033[0m");
    rest.start = span->end;
  }
  add_range(out, listing, rest);
}

static void render_text(Output *out, Selection selection, bool is_colored) {
  FOR_EACH (const Range, lines, selection.lines) {
    if (out->text.count) add(out, "\n");
    for (uint32_t line = lines->start; line < lines->end; line++) {
      if (is_colored)
        add_colored_line(out, selection.listing, line);
      else
        add_range(out, selection.listing, line_range(selection.listing, line));
      add(out, "\n");
    }
  }
}

// ---- Public functions ----

typedef struct {
  const char *function; // null for the whole module
  uint32_t flags;
  const char **text;
  size_t *size;
  TextSink sink; // in place of those two
} PrintJob;

static uint32_t *find_stable_tags(Module *m) {
  Listing draft = listing_make(m, (ListingOptions){.with_spans = true});
  Outline outline = outline_make(m, &draft);
  uint32_t *tags = stable_tags(m, &outline);
  outline_free(&outline);
  listing_free(&draft);
  return tags;
}

static void render(Output *out, const Listing *listing, const PrintJob *job) {
  Selection selection = {.listing = listing};
  if (job->function)
    selection.lines = select_functions(out->m, listing, job->function);
  else
    PUSH(out->m, selection.lines, (Range){0, listing_line_count(listing)});
  if (job->flags & SPVT_PRINT_HTML)
    render_html(out, selection);
  else if (job->flags & SPVT_PRINT_DOT)
    render_dot(out, selection);
  else
    render_text(out, selection, job->flags & SPVT_PRINT_COLOR);
}

static void print_job(Module *m, void *context) {
  const PrintJob *job = context;
  if (!job->sink.write && (!job->text || !job->size))
    fail_misuse(m, "the place for the printed text is null");
  if (job->flags & ~(uint32_t)KNOWN_FLAGS) fail_misuse(m, "unknown flags for printing");
  if ((job->flags & OTHER_FORMATS) == OTHER_FORMATS)
    fail_misuse(m, "the output cannot be both a page and a graph");
  bool is_stable = job->flags & SPVT_PRINT_STABLE_NAMES;
  bool is_plain = !job->function && !(job->flags & (SPVT_PRINT_COLOR | OTHER_FORMATS));
  ListingOptions options = {.with_spans = !is_plain,
                            .tags = is_stable ? find_stable_tags(m) : NULL,
                            .tags_are_hashes = is_stable,
                            .marks_divergence = job->flags & SPVT_PRINT_DIVERGENCE,
                            .sink = is_plain ? job->sink : (TextSink){0}};
  Listing listing = listing_make(m, options);
  Output out = {m, is_plain ? listing.text : (CharVec){0}};
  if (!is_plain) render(&out, &listing, job);
  if (!job->sink.write) output_finish(&out, job->text, job->size);
  if (!is_plain) sink_write(m, job->sink, out.text.at, out.text.count);
  if (is_plain) listing.text = (CharVec){0};
  listing_free(&listing);
}

spvt_status spvt_print(spvt_module *module, uint32_t flags, const char **text, size_t *size) {
  return module_read(module, print_job, &(PrintJob){NULL, flags, .text = text, .size = size});
}

spvt_status spvt_print_stream(spvt_module *module, uint32_t flags, spvt_text_sink sink,
                              void *context) {
  return module_read(module, print_job, &(PrintJob){NULL, flags, .sink = {sink, context}});
}

spvt_status spvt_print_function(spvt_module *module, const char *name, uint32_t flags,
                                const char **text, size_t *size) {
  return module_read(module, print_job,
                     &(PrintJob){name ? name : "", flags, .text = text, .size = size});
}
