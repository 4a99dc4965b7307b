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

// ---- module_page.c, dot.c ----

void render_html(Output *out, Selection selection);
void render_dot(Output *out, Selection selection);
