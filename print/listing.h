// A module as plain text, and on request what each line and word of it is. Colour, HTML and diffs
// are made from a listing, so the syntax is printed in one place.
#pragma once

#include "ir/ir.h"

typedef enum {
  STYLE_PLAIN,
  STYLE_KEYWORD,
  STYLE_OPCODE,
  STYLE_TYPE,
  STYLE_NUMBER,
  STYLE_STRING,
  STYLE_ENUMERANT,
  STYLE_LOCAL,  // the span's id is a Value
  STYLE_GLOBAL, // likewise
  STYLE_JUMP,   // a label, or a keyword that opens or leaves a node: the id is that NodeId
  STYLE_PLACE,
  STYLE_COUNT,
} Style;

// A word of the text. Spans are in order and lie within a line; what is between them is plain.
typedef struct {
  uint32_t start, end;
  uint32_t id;
  uint8_t style;
  bool defines; // the id, as opposed to using it
} Span;

typedef struct {
  uint32_t start, first_span;
  uint32_t depth; // of indentation
  NodeId node;    // that the line belongs to, if any
  bool is_place;
} Line;

// All of it is temporary memory. A last, empty line marks the end of the text and the spans.
typedef struct {
  CharVec text;
  VEC(Span) spans;
  VEC(Line) lines;
} Listing;

typedef struct {
  bool with_spans;      // and lines
  const Node *function; // print only this
  // Null, or for each value what tells it from others of its name, or from other unnamed ones.
  // A named value shows no tag of 1.
  const uint32_t *tags;
  bool tags_are_hashes;
} ListingOptions;

// The text ends in a NUL, which its count leaves out.
Listing listing_make(Module *m, ListingOptions options);
void listing_free(Listing *listing);

static inline uint32_t listing_line_count(const Listing *listing) {
  return listing->lines.count - 1;
}

// The name by which the text refers to a value, if any. Very long ones are attributes instead.
Str shown_name(const Module *m, Value value);

// Appends the text with a terminal's escape sequences.
void listing_add_colored(Module *m, CharVec *out, const Listing *listing);

static inline void chars_add(Module *m, CharVec *out, const char *text) {
  size_t length = strlen(text);
  APPEND(m, *out, text, length);
}

// Makes the text what a public function returns.
void output_text(Module *m, CharVec *out, const char **text, size_t *size);
