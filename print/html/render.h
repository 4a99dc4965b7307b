// Turning listings into what a user gets: text for a terminal, a page, a graph.
#pragma once

#include "print/text/outline.h"

typedef struct {
  Module *m;
  CharVec text;
} Output;

static inline void add_chars(Output *out, const char *text, size_t length) {
  APPEND(out->m, out->text, text, length);
}

static inline void add(Output *out, const char *text) {
  add_chars(out, text, strlen(text));
}

static inline void add_range(Output *out, const Listing *listing, Range range) {
  add_chars(out, listing->text.at + range.start, range.end - range.start);
}

void add_decimal(Output *out, uint64_t number);

// For text from outside a listing, such as a file's name: escapes what is not printable.
void add_printable(Output *out, const char *text, size_t length);

// Makes the text what a public function returns.
void output_finish(Output *out, const char **text, size_t *size);

// What to render: all of a listing, or some of its functions.
typedef struct {
  const Listing *listing;
  RangeVec lines;
} Selection;

// ---- page.c: what all pages share ----

// Leaves the header open, for controls. The second title may be null.
void page_begin(Output *out, const char *title, const char *other_title);
void page_end(Output *out);

// For an element's content only: nothing from a module goes into an attribute or a script.
void page_add_text(Output *out, const char *text, size_t length); // from a listing
void page_add_printable(Output *out, const char *text, size_t length);
void page_add_anchor(Output *out, const Span *span);

// Adds a line with its highlighting. `marks` are ranges to stand out, in order.
void page_add_line(Output *out, const Listing *listing, uint32_t line, RangeVec marks,
                   bool with_links);

// Lines go in chunks, which a browser lays out only when they come into view.
enum { PAGE_CHUNK_LINES = 100 };
void page_open_chunk(Output *out, uint32_t line_count);

// ---- html.c, dot.c ----

void render_html(Output *out, Selection selection);
void render_dot(Output *out, Selection selection);
