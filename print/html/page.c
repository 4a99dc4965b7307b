#include "print/html/page.h"

// ---- JSON ----

static void separate(Output *out) {
  if (out->text.count && !strchr("[{:", LAST(out->text))) add(out, ",");
}

void json_raw(Output *out, const char *text) {
  separate(out);
  add(out, text);
}

void json_key(Output *out, const char *key) {
  json_string(out, key, strlen(key));
  add(out, ":");
}

void json_number(Output *out, uint64_t number) {
  separate(out);
  add_decimal(out, number);
}

// Within a script element, only "</" and "<!" mean anything to the browser.
static const char *escape_at(const char *text, size_t index) {
  switch (text[index]) {
  case '"': return "\\\"";
  case '\\': return "\\\\";
  case '/': return index && text[index - 1] == '<' ? "\\/" : NULL;
  case '!': return index && text[index - 1] == '<' ? "\\u0021" : NULL;
  default: return NULL;
  }
}

void json_string(Output *out, const char *text, size_t length) {
  json_raw(out, "\"");
  size_t done = 0;
  for (size_t i = 0; i < length; i++) {
    const char *escape = escape_at(text, i);
    if (!escape) continue;
    add_chars(out, text + done, i - done);
    add(out, escape);
    done = i + 1;
  }
  if (done < length) add_chars(out, text + done, length - done);
  add(out, "\"");
}

void json_take_string(Output *out, Output *part) {
  json_string(out, part->text.at, part->text.count);
  VEC_FREE(part->text);
}

void json_take_raw(Output *out, Output *part) {
  if (part->text.count) separate(out);
  add_chars(out, part->text.at, part->text.count);
  VEC_FREE(part->text);
}

void json_outside_text(Output *out, const char *text) {
  Output printable = {.m = out->m};
  add_printable(&printable, text, strlen(text));
  json_take_string(out, &printable);
}

// ---- The frame ----

void page_begin(Output *out, const char *kind) {
  static const char *const styles[STYLE_COUNT] = {
      [STYLE_PLAIN] = "plain",         [STYLE_KEYWORD] = "keyword", [STYLE_OPCODE] = "opcode",
      [STYLE_TYPE] = "type",           [STYLE_NUMBER] = "number",   [STYLE_STRING] = "string",
      [STYLE_ENUMERANT] = "enumerant", [STYLE_LOCAL] = "local",     [STYLE_GLOBAL] = "global",
      [STYLE_JUMP] = "jump",           [STYLE_PLACE] = "place",     [STYLE_REMARK] = "remark",
      [STYLE_DIVERGENT] = "warning",
  };
  add(out, (const char *)page_frame_start);
  add(out, "{");
  json_key(out, "kind");
  json_outside_text(out, kind);
  json_key(out, "styles");
  add(out, "[");
  for (size_t i = 0; i < LENGTH(styles); i++) json_outside_text(out, styles[i]);
  add(out, "]");
}

void page_end(Output *out) {
  add(out, "}");
  add(out, (const char *)page_frame_end);
}

// ---- Listings ----

enum { SPAN_DEFINES = 1, SPAN_IS_DIVERGENT = 2, SPAN_NODE_SHIFT = 2 };

// A script counts the length of a text in UTF-16 units.
static uint32_t utf16_length(const Listing *listing, Range range) {
  uint32_t length = 0;
  for (uint32_t i = range.start; i < range.end; i++) {
    unsigned char c = (unsigned char)listing->text.at[i];
    length += c >= 0xF0 ? 2U : (c & 0xC0) != 0x80;
  }
  return length;
}

// Adds the distance from `*position` to a range, and its length. Moves `*position` to its end.
static void add_extent(Output *out, const Listing *listing, Range range, uint32_t *position) {
  json_number(out, utf16_length(listing, (Range){*position, range.start}));
  json_number(out, utf16_length(listing, range));
  *position = range.end;
}

static uint64_t span_details(const Span *span, const IdMap *divergent) {
  uint64_t details = span->defines ? SPAN_DEFINES : 0;
  if (span->style == STYLE_JUMP) details |= (uint64_t)span->id << SPAN_NODE_SHIFT;
  if (divergent && span_is_value(span) && idmap_get(divergent, span->id))
    details |= SPAN_IS_DIVERGENT;
  return details;
}

void page_add_line(Output *out, const Listing *listing, uint32_t line, LineMarks marks) {
  Range content = line_content(listing, line);
  uint32_t depth = listing->lines.at[line].depth;
  json_raw(out, "[");
  json_number(out, line + 1);
  json_number(out, depth);
  json_number(out, indent_width(depth));
  json_string(out, listing->text.at + content.start, content.end - content.start);

  json_raw(out, "[");
  uint32_t position = content.start;
  FOR_EACH (const Span, span, line_spans(listing, line)) {
    add_extent(out, listing, (Range){span->start, span->end}, &position);
    json_number(out, span->style);
    json_number(out, span_details(span, marks.divergent));
  }
  add(out, "]");

  if (marks.changed.count) {
    json_raw(out, "[");
    position = content.start;
    FOR_EACH (const Range, word, marks.changed) add_extent(out, listing, *word, &position);
    add(out, "]");
  }
  add(out, "]\n");
}

static void add_first_span(Output *out, const Listing *listing, uint32_t line, Style style) {
  FOR_EACH (const Span, span, line_spans(listing, line)) {
    if (span->style != style) continue;
    json_string(out, listing->text.at + span->start, span->end - span->start);
    return;
  }
  json_raw(out, "null");
}

void page_add_entry_points(Output *out, const Listing *listing) {
  json_raw(out, "[");
  for (uint32_t line = 0; line < listing_line_count(listing); line++) {
    const Node *node = node_at(listing->module, listing->lines.at[line].node);
    if (!node || node->opcode != SpvOpEntryPoint || listing->lines.at[line].depth) continue;
    json_raw(out, "[");
    add_first_span(out, listing, line, STYLE_GLOBAL);
    add_first_span(out, listing, line, STYLE_STRING);
    add(out, "]");
  }
  add(out, "]");
}
