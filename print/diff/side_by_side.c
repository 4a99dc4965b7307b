// The data of a diff's page, which assets/diff.js shows.
#include "print/diff/compare.h"
#include "print/html/page.h"

// A row is its old and its new line, either of which may be null. Where the two are equal, the old
// one is only its number.
static void add_row(Output *out, const Comparison *c, const Row *row) {
  RangeVec changed[2];
  find_changed_words(c, row, changed);
  json_raw(out, "[");
  for (int side = OLD; side <= NEW; side++) {
    uint32_t line = row->lines[side];
    if (side == OLD && !row->differs)
      json_number(out, line);
    else if (line)
      page_add_line(out, side_listing(c, side), line - 1, (LineMarks){.changed = changed[side]});
    else
      json_raw(out, "null");
    VEC_FREE(changed[side]);
  }
  add(out, "]");
}

static void add_hunk(Output *out, const Comparison *c, Range hunk) {
  Output text = {.m = out->m};
  json_raw(out, "{");
  if (c->rows.at[hunk.start].part) {
    json_key(out, "functionName");
    add_hunk_subject(&text, c, hunk);
    json_take_string(out, &text);
  }
  json_key(out, "title");
  add_hunk_title(&text, c, hunk);
  json_take_string(out, &text);
  json_key(out, "rows");
  add(out, "[");
  for (uint32_t row = hunk.start; row < hunk.end; row++) add_row(out, c, &c->rows.at[row]);
  add(out, "]}");
}

void page_add_hunks(Output *out, const Comparison *c, uint32_t context) {
  json_key(out, "hunks");
  add(out, "[");
  for (Range hunk = {0}; next_hunk(c, context, &hunk);) add_hunk(out, c, hunk);
  add(out, "]");
}

void render_side_by_side(Output *out, const Comparison *c, DiffStyle style) {
  page_begin(out, "diff");
  json_key(out, "names");
  add(out, "[");
  for (int side = OLD; side <= NEW; side++) json_outside_text(out, style.names[side]);
  add(out, "]");
  json_key(out, "entryPoints");
  add(out, "[");
  for (int side = OLD; side <= NEW; side++) page_add_entry_points(out, side_listing(c, side));
  add(out, "]");
  page_add_hunks(out, c, style.context);
  page_end(out);
}
