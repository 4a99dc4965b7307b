// Cuts a comparison into hunks, and finds the words that changed.
#include "print/diff/align.h"
#include "print/diff/compare.h"
#include "print/text/syntax.h"

enum { MAX_TITLE_NODES = 4 };

// A hunk stays within one function, so that its title holds for all of it.
bool next_hunk(const Comparison *c, uint32_t context, Range *hunk) {
  const Row *rows = c->rows.at;
  uint32_t first = hunk->end;
  while (first < c->rows.count && !rows[first].differs) first++;
  if (first == c->rows.count) return false;
  uint32_t part = rows[first].part;
  uint32_t start = first;
  while (start > hunk->end && first - start < context && rows[start - 1].part == part) start--;
  uint32_t last = first;
  uint32_t end = first + 1;
  for (; end < c->rows.count && rows[end].part == part && end - last <= 2 * (uint64_t)context + 1;
       end++) {
    if (rows[end].differs) last = end;
  }
  *hunk = (Range){start, (uint32_t)MIN((uint64_t)last + 1 + context, end)};
  return true;
}

typedef struct {
  const Outline *outline; // of the side that has the line
  const LineFacts *line;
  const Item *item;
} FirstChange;

static FirstChange first_change(const Comparison *c, Range hunk) {
  const Row *row = &c->rows.at[hunk.start];
  while (!row->differs) row++;
  int side = row->lines[NEW] ? NEW : OLD;
  const Outline *o = &c->sides[side].outline;
  const LineFacts *line = &o->lines[row->lines[side] - 1];
  return (FirstChange){o, line, &o->items.at[line->item]};
}

void add_hunk_subject(Output *out, const Comparison *c, Range hunk) {
  FirstChange change = first_change(c, hunk);
  const Listing *listing = change.outline->listing;
  if (change.item->value.id) add_range(out, listing, line_title(listing, change.item->head));
}

void add_hunk_title(Output *out, const Comparison *c, Range hunk) {
  FirstChange change = first_change(c, hunk);
  const Outline *o = change.outline;
  const Item *item = change.item;
  if (!item->value.id) return;
  add_hunk_subject(out, c, hunk);

  uint32_t around[MAX_TITLE_NODES];
  uint32_t count = 0;
  uint32_t line = change.line->parent;
  for (; line > item->head && count < MAX_TITLE_NODES; line = o->lines[line].parent)
    around[count++] = line;
  if (line > item->head) add(out, " > ...");
  while (count) {
    add(out, " > ");
    add_range(out, o->listing, line_title(o->listing, around[--count]));
  }
}

// The words of a line are its spans, the names between them, and each other character.
static RangeVec split_words(Module *m, const Listing *listing, uint32_t line) {
  const char *text = listing->text.at;
  Range rest = line_content(listing, line);
  Spans spans = line_spans(listing, line);
  RangeVec words = {0};
  while (rest.start < rest.end) {
    Range word = {rest.start, rest.start + 1};
    if (spans.count && spans.at->start == word.start) {
      word.end = spans.at++->end;
      spans.count--;
    } else if (is_word_char(text[word.start]) || text[word.start] & 0x80) {
      uint32_t limit = spans.count ? spans.at->start : rest.end;
      while (word.end < limit && (is_word_char(text[word.end]) || text[word.end] & 0x80))
        word.end++;
    }
    if (text[word.start] != ' ') PUSH(m, words, word);
    rest.start = word.end;
  }
  return words;
}

static EntryVec word_entries(Module *m, const Listing *listing, RangeVec words) {
  EntryVec entries = {0};
  FOR_EACH (const Range, word, words) {
    uint64_t hash = hash_bytes(listing->text.at + word->start, word->end - word->start, 0);
    PUSH(m, entries, (Entry){entries.count, {entry_key(hash)}});
  }
  return entries;
}

// Keeps the words that are not emptied, and joins neighbours.
static void keep_changed(RangeVec *words) {
  uint32_t count = 0;
  bool joins = false;
  for (uint32_t i = 0; i < words->count; i++) {
    Range word = words->at[i];
    if (word.end && joins) words->at[count - 1].end = word.end;
    if (word.end && !joins) words->at[count++] = word;
    joins = word.end;
  }
  words->count = count;
}

void find_changed_words(const Comparison *c, const Row *row, RangeVec marks[2]) {
  marks[OLD] = marks[NEW] = (RangeVec){0};
  if (!row->differs || !row->lines[OLD] || !row->lines[NEW]) return;
  EntryVec entries[2];
  for (int side = OLD; side <= NEW; side++) {
    marks[side] = split_words(c->m, side_listing(c, side), row->lines[side] - 1);
    entries[side] = word_entries(c->m, side_listing(c, side), marks[side]);
  }
  PairVec pairs = {0};
  align(c->m, ENTRIES_OF(entries[OLD]), ENTRIES_OF(entries[NEW]), 0, &pairs);
  FOR_EACH (const Pair, pair, pairs) marks[OLD].at[pair->a] = marks[NEW].at[pair->b] = (Range){0};
  VEC_FREE(pairs);
  for (int side = OLD; side <= NEW; side++) {
    keep_changed(&marks[side]);
    VEC_FREE(entries[side]);
  }
}
