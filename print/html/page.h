// What all pages share. A page is the fixed frame in assets/ around one JSON object, from which
// the frame's script draws the lines that are in view. Nothing from a module is written as markup.
#pragma once

#include "print/html/render.h"

// The frame before and after the data. assets/embed.py defines them.
extern const unsigned char page_frame_start[], page_frame_end[];

// Leaves the data's object open. `kind` tells the script which page to build.
void page_begin(Output *out, const char *kind);
void page_end(Output *out);

// ---- JSON. Each of these adds the comma before it, where one is needed. ----

void json_key(Output *out, const char *key);
void json_raw(Output *out, const char *text); // such as "null", or an opening bracket
void json_number(Output *out, uint64_t number);
void json_string(Output *out, const char *text, size_t length); // of printable UTF-8
void json_outside_text(Output *out, const char *text);          // of any bytes, such as a file name

// Adds as a string, or as JSON, what has been written to another output, and frees that.
void json_take_string(Output *out, Output *part);
void json_take_raw(Output *out, Output *part);

// ---- Listings ----

typedef struct {
  RangeVec changed;       // words of the line, in order
  const IdMap *divergent; // values; may be null
} LineMarks;

// Adds a line as assets/lines.js reads it.
void page_add_line(Output *out, const Listing *listing, uint32_t line, LineMarks marks);

// Adds a list that has for each entry point the name of its function, and its own in quotes.
// That is null if it takes several lines.
void page_add_entry_points(Output *out, const Listing *listing);
