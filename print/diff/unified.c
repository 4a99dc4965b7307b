// Prints a comparison as a unified diff, or as counts of changed lines.
#include "print/diff/compare.h"

static const char *const signs[] = {[OLD] = "-", [NEW] = "+"};
static const char *const colors[] = {[OLD] = "\033[31m", [NEW] = "\033[32m"};

static void add_color(Output *out, DiffStyle style, const char *color) {
  if (style.is_colored) add(out, color);
}

static void end_line(Output *out, DiffStyle style) {
  add_color(out, style, "\033[0m");
  add(out, "\n");
}

static void add_changed_line(Output *out, const Comparison *c, const Row *row, int side,
                             DiffStyle style) {
  const Listing *listing = side_listing(c, side);
  Range rest = line_range(listing, row->lines[side] - 1);
  RangeVec marks[2] = {0};
  if (style.is_colored) find_changed_words(c, row, marks);
  add_color(out, style, colors[side]);
  add(out, signs[side]);
  FOR_EACH (const Range, mark, marks[side]) {
    add_range(out, listing, (Range){rest.start, mark->start});
    add(out, "\033[7m");
    add_range(out, listing, *mark);
    add(out, "\033[27m");
    rest.start = mark->end;
  }
  add_range(out, listing, rest);
  end_line(out, style);
  VEC_FREE(marks[OLD]);
  VEC_FREE(marks[NEW]);
}

// `last` is the last line of that side before the hunk.
static void add_hunk_lines(Output *out, const Comparison *c, Range hunk, int side, uint32_t last) {
  uint32_t first = 0;
  uint32_t count = 0;
  for (const Row *row = &c->rows.at[hunk.start]; row < &c->rows.at[hunk.end]; row++) {
    if (!first && row->lines[side]) first = MAX(row->lines[side], count + 1) - count;
    count += row->lines[side] || !row->differs;
  }
  add(out, signs[side]);
  add_decimal(out, first ? first : last + (count > 0));
  add(out, ",");
  add_decimal(out, count);
  add(out, " ");
}

static void add_hunk_header(Output *out, const Comparison *c, Range hunk, const uint32_t last[2],
                            DiffStyle style) {
  add_color(out, style, "\033[36m");
  add(out, "@@ ");
  for (int side = OLD; side <= NEW; side++) add_hunk_lines(out, c, hunk, side, last[side]);
  add(out, "@@ ");
  uint32_t untitled = out->text.count;
  add_hunk_title(out, c, hunk);
  out->text.count -= out->text.count == untitled;
  end_line(out, style);
}

static void add_hunk_body(Output *out, const Comparison *c, Range hunk, DiffStyle style) {
  const Row *end = &c->rows.at[hunk.end];
  for (const Row *row = &c->rows.at[hunk.start]; row < end;) {
    const Row *first = row;
    while (row < end && row->differs) row++;
    for (int side = OLD; side <= NEW; side++) {
      for (const Row *changed = first; changed < row; changed++) {
        if (changed->lines[side]) add_changed_line(out, c, changed, side, style);
      }
    }
    if (row == end) break;
    add(out, " ");
    add_range(out, side_listing(c, NEW), line_range(side_listing(c, NEW), row++->lines[NEW] - 1));
    add(out, "\n");
  }
}

void render_unified(Output *out, const Comparison *c, DiffStyle style) {
  if (!c->changed[OLD] && !c->changed[NEW]) return;
  for (int side = OLD; side <= NEW; side++) {
    add_color(out, style, "\033[1m");
    add(out, side == OLD ? "--- " : "+++ ");
    add_printable(out, style.names[side], strlen(style.names[side]));
    end_line(out, style);
  }
  uint32_t last[2] = {0};
  uint32_t passed = 0;
  for (Range hunk = {0}; next_hunk(c, style.context, &hunk);) {
    for (; passed < hunk.start; passed++) {
      for (int side = OLD; side <= NEW; side++) {
        if (c->rows.at[passed].lines[side]) last[side] = c->rows.at[passed].lines[side];
      }
    }
    add_hunk_header(out, c, hunk, last, style);
    add_hunk_body(out, c, hunk, style);
  }
}

// ---- Counts ----

static void add_counts(Output *out, const uint32_t counts[2], DiffStyle style) {
  enum { COLUMN = 8 };
  for (int side = NEW; side >= OLD; side--) {
    uint32_t width = 2;
    for (uint32_t rest = counts[side]; rest >= 10; rest /= 10) width++;
    add_color(out, style, colors[side]);
    add(out, signs[side]);
    add_decimal(out, counts[side]);
    add_color(out, style, "\033[0m");
    do add(out, " ");
    while (++width < COLUMN);
  }
}

static void add_function_counts(Output *out, const Comparison *c, const Row *row,
                                const uint32_t counts[2], DiffStyle style) {
  int side = row->lines[NEW] ? NEW : OLD;
  const Outline *o = &c->sides[side].outline;
  uint32_t item = o->lines[row->lines[side] - 1].item;
  add_counts(out, counts, style);
  add_range(out, o->listing, line_title(o->listing, o->items.at[item].head));
  if (!c->sides[side].item_partner[item]) add(out, side == NEW ? " (new)" : " (removed)");
  add(out, "\n");
}

void render_stat(Output *out, const Comparison *c, DiffStyle style) {
  if (!c->changed[OLD] && !c->changed[NEW]) return;
  uint32_t outside[2] = {0};
  uint32_t inside[2] = {0};
  for (uint32_t i = 0; i < c->rows.count; i++) {
    const Row *row = &c->rows.at[i];
    for (int side = OLD; side <= NEW; side++)
      (row->part ? inside : outside)[side] += row->differs && row->lines[side];
    if ((i + 1 < c->rows.count && row[1].part == row->part) || !(inside[OLD] || inside[NEW]))
      continue;
    add_function_counts(out, c, row, inside, style);
    inside[OLD] = inside[NEW] = 0;
  }
  if (outside[OLD] || outside[NEW]) {
    add_counts(out, outside, style);
    add(out, "outside functions\n");
  }
  add_counts(out, c->changed, style);
  add(out, "in all\n");
}
