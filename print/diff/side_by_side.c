// A comparison as two columns of a page.
#include "print/diff/compare.h"

static void add_cell(Output *out, const Comparison *c, const Row *row, int side, RangeVec marks) {
  uint32_t line = row->lines[side];
  add(out, "<s>");
  if (line) add_decimal(out, line);
  add(out, "</s><code");
  if (row->differs) add(out, !line ? " class=none" : side == OLD ? " class=old" : " class=new");
  add(out, ">");
  if (line) page_add_line(out, side_listing(c, side), line - 1, marks, false);
  add(out, "</code>");
}

static void add_row(Output *out, const Comparison *c, const Row *row) {
  RangeVec marks[2];
  find_changed_words(c, row, marks);
  add(out, "<div>");
  for (int side = OLD; side <= NEW; side++) {
    add_cell(out, c, row, side, marks[side]);
    VEC_FREE(marks[side]);
  }
  add(out, "</div>\n");
}

static void add_title(Output *out, const Comparison *c, Range hunk) {
  Output title = {.m = out->m};
  add_hunk_title(&title, c, hunk);
  if (!title.text.count) add(&title, "outside functions");
  add(out, "<h2>");
  page_add_text(out, title.text.at, title.text.count);
  add(out, "</h2>\n");
  VEC_FREE(title.text);
}

void render_side_by_side(Output *out, const Comparison *c, uint32_t context) {
  for (Range hunk = {0}; next_hunk(c, context, &hunk);) {
    add_title(out, c, hunk);
    for (uint32_t first = hunk.start; first < hunk.end; first += PAGE_CHUNK_LINES) {
      uint32_t end = MIN(first + PAGE_CHUNK_LINES, hunk.end);
      page_open_chunk(out, end - first);
      for (uint32_t row = first; row < end; row++) add_row(out, c, &c->rows.at[row]);
      add(out, "</section>\n");
    }
  }
}

void page_add_counts(Output *out, const Comparison *c) {
  if (!c->changed[OLD] && !c->changed[NEW]) {
    add(out, "<i class=p>no difference</i>");
    return;
  }
  add(out, "<i><i class=new>+");
  add_decimal(out, c->changed[NEW]);
  add(out, "</i> <i class=old>&minus;");
  add_decimal(out, c->changed[OLD]);
  add(out, "</i></i>");
}
