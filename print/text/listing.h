// A listing is a module as plain text, with optional tables that say what each line and word is.
// Coloured text, HTML and diffs are all made from a listing, so only one printer knows the syntax.
#pragma once

#include "ir/core/ir.h"
#include "ir/core/text_sink.h"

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
  STYLE_REMARK,    // a comment on how uniform something is
  STYLE_DIVERGENT, // the same where it is not at all: the id is that Value, if it is one
  STYLE_COUNT,
} Style;

// A span is a word of the text with its style, such as a keyword or a value's name. Spans are in
// order, and none crosses a line. The text between them is plain.
typedef struct {
  uint32_t start, end;
  uint32_t id;
  uint8_t style;
  bool defines; // the id, as opposed to using it
} Span;

// Deep levels of nesting indent by one column instead of two, so that code stays in view. The
// deepest do not indent at all, so that the text grows no faster than the module.
static inline uint32_t indent_width(uint32_t depth) {
  return MIN(depth, 12U) + MIN(depth, 100U);
}

typedef enum {
  LINE_CODE,
  LINE_PLACE,
  LINE_FILLER, // means nothing: a blank line, or the generator
} LineKind;

typedef struct {
  uint32_t start, first_span;
  uint32_t depth; // of indentation
  NodeId node;    // that the line belongs to, if any
  LineKind kind;
} Line;

// All of it is temporary memory. A last, empty line marks the end of the text and the spans.
typedef struct {
  const Module *module;
  CharVec text;
  VEC(Span) spans;
  VEC(Line) lines;
  // A value's tag tells it from others with the same name, or from other unnamed values. It is the
  // 2 in %x#2 and in %2. A named value does not show a tag of 1.
  uint32_t *tags;
} Listing;

typedef struct {
  bool with_spans; // and lines
  uint32_t *tags;  // tags to use instead of counting; may be null
  bool tags_are_hashes;
  bool without_unused; // types and constants
  bool marks_divergence;
  uint32_t line_limit; // with spans: no function gets further code after this many lines; 0 for all
  TextSink sink;       // is given the text as it grows
} ListingOptions;

enum { HASH_TAG_BITS = 20 }; // such a tag is written as a decimal digit and then these bits

// The text ends in a NUL, which its count leaves out.
Listing listing_make(Module *m, ListingOptions options);
void listing_free(Listing *listing);

// Makes its memory outlast the job. It can still be freed.
void listing_keep(Module *m, const Listing *listing);

// The name by which the text refers to a value, if any. Very long ones are attributes instead.
Str shown_name(const Module *m, Value value);

// clang-format off
typedef struct { uint32_t start, end; } Range; // of the text, or of lines
typedef struct { const Span *at; uint32_t count; } Spans;
// clang-format on
typedef VEC(Range) RangeVec;

static inline uint32_t listing_line_count(const Listing *listing) {
  return listing->lines.count - 1;
}

static inline Spans line_spans(const Listing *listing, uint32_t line) {
  uint32_t first = listing->lines.at[line].first_span;
  return (Spans){listing->spans.at + first, listing->lines.at[line + 1].first_span - first};
}

// Without the newline.
static inline Range line_range(const Listing *listing, uint32_t line) {
  return (Range){listing->lines.at[line].start, listing->lines.at[line + 1].start - 1};
}

// Without the indentation too.
static inline Range line_content(const Listing *listing, uint32_t line) {
  Range range = line_range(listing, line);
  range.start += indent_width(listing->lines.at[line].depth);
  return range;
}

static inline bool span_is_value(const Span *span) {
  return span->style == STYLE_LOCAL || span->style == STYLE_GLOBAL;
}

// The first value that a line defines. Null if there is none.
static inline const Span *line_definition(const Listing *listing, uint32_t line) {
  FOR_EACH (const Span, span, line_spans(listing, line)) {
    if (span->defines && span_is_value(span)) return span;
  }
  return NULL;
}

// What a line that opens a region is, in a few words: `if %3`, `else`, `loop`, `case 2`, `@main`.
Range line_title(const Listing *listing, uint32_t line);
