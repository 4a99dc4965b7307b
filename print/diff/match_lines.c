// Pairs the lines of two items by their hashes, and matches the locals that they define.
//
// A hash covers only a line's neighbours in the data flow, so it confuses the lookalike lines of
// unrolled code. Wiring, which is exactly which values a line uses, is more reliable. So it is used
// before the hashes, to pair the equal lines at both ends of the items. It is used again
// afterwards, to correct the pairs that contradict it.
#include "print/diff/matcher.h"

// ---- Aligning ----

enum { SHAPE_KEY = 2 };

static Entry line_entry(const Outline *o, uint32_t line) {
  const LineFacts *facts = &o->lines[line];
  uint64_t near = hash_pair(facts->shape, facts->operands);
  uint64_t far = near + facts->users;
  uint32_t defined = 0;
  FOR_EACH (const Span, span, line_spans(o->listing, line)) {
    if (span->style != STYLE_LOCAL) continue;
    defined += span->defines;
    if (!span->defines) far = hash_pair(far, def_facts(o, span->id)->operands);
  }
  return (Entry){line,
                 {entry_key(far), entry_key(near), [SHAPE_KEY] = entry_key(facts->shape),
                  facts->users ? entry_key(facts->users) : 0, entry_key(hash_pair(0, facts->kind)),
                  defined}};
}

static Entries list_entries(Module *m, const Outline *o, const Item *item, EntryVec *entries) {
  entries->count = 0;
  for (uint32_t line = item->first; line < item->end; line++) {
    if (!o->lines[line].is_variable) PUSH(m, *entries, line_entry(o, line));
  }
  return ENTRIES_OF(*entries);
}

// Whether two lines are equal if their values are, given the values that were taken as equal so
// far.
static bool lines_agree(const Matcher *s, uint32_t a, uint32_t b, IdMap *forth, IdMap *back) {
  Spans in_a = line_spans(s->a->outline.listing, a);
  Spans in_b = line_spans(s->b->outline.listing, b);
  if (s->a->outline.lines[a].shape != s->b->outline.lines[b].shape || in_a.count != in_b.count)
    return false;
  for (uint32_t i = 0; i < in_a.count; i++) {
    uint32_t from = in_a.at[i].id;
    uint32_t to = in_b.at[i].id;
    if (!span_is_value(&in_a.at[i]) || idmap_get(forth, from) == to) continue;
    if (idmap_get(forth, from) || idmap_get(back, to)) return false;
    idmap_set(forth, from, to);
    idmap_set(back, to, from);
  }
  return true;
}

static void take_equal_end(Matcher *s, Entries *a, Entries *b, bool is_last) {
  IdMap *forth = idmap_take(s->m);
  IdMap *back = idmap_take(s->m);
  for (; a->count && b->count; a->count--, b->count--) {
    Pair lines = {a->at[is_last ? a->count - 1 : 0].line, b->at[is_last ? b->count - 1 : 0].line};
    if (!lines_agree(s, lines.a, lines.b, forth, back)) break;
    PUSH(s->m, s->lines, lines);
    a->at += !is_last;
    b->at += !is_last;
  }
  idmap_return(forth);
  idmap_return(back);
}

// The end goes first: its uses tell an inserted twin from the original. Returns whether any lines
// were left to the hashes.
static bool align_items(Matcher *s, const Item *in_a, const Item *in_b) {
  Entries a = list_entries(s->m, &s->a->outline, in_a, &s->entries[0]);
  Entries b = list_entries(s->m, &s->b->outline, in_b, &s->entries[1]);
  s->lines.count = 0;
  take_equal_end(s, &a, &b, true);
  take_equal_end(s, &a, &b, false);
  align(s->m, a, b, SHAPE_KEY, &s->lines);
  return a.count && b.count;
}

// ---- Definitions ----

static uint32_t count_definitions(Spans spans) {
  uint32_t count = 0;
  while (next_value(&spans, true)) count++;
  return count;
}

static void match_definitions(Matcher *s, Pair lines) {
  Spans in_a = line_spans(s->a->outline.listing, lines.a);
  Spans in_b = line_spans(s->b->outline.listing, lines.b);
  if (count_definitions(in_a) != count_definitions(in_b)) return;
  for (const Span *a, *b; (a = next_value(&in_a, true)) && (b = next_value(&in_b, true));) {
    if (a->style == STYLE_LOCAL && are_free(s, a, b)) match_values(s, a->id, b->id);
  }
}

// A hash of the locals that a line uses, or of their `partners`. 0 if it uses none but variables.
static uint64_t wiring(const Side *side, uint32_t line, const uint32_t *partners) {
  Spans spans = line_spans(side->outline.listing, line);
  uint64_t hash = 0;
  for (const Span *use; (use = next_value(&spans, false));) {
    if (use->style == STYLE_LOCAL && !def_facts(&side->outline, use->id)->is_variable)
      hash = hash_pair(hash, partners ? partners[use->id] : use->id);
  }
  return hash;
}

#define SEVERAL UINT32_MAX

// The one line with this wiring and shape, 0 for none, or SEVERAL. Shape 0 stands for any.
static uint32_t *wired_line(Module *m, PairMap *index, uint64_t wires, uint64_t shape) {
  uint64_t key = hash_pair(wires, shape);
  return pairmap_at(m, index, (uint32_t)key, (uint32_t)(key >> 32));
}

static PairMap index_wiring(Module *m, const Side *side, const Item *item) {
  PairMap index = {0};
  for (uint32_t line = item->head; line < item->end; line++) {
    uint64_t wires = wiring(side, line, NULL);
    for (int any = 0; wires && any <= 1; any++) {
      uint32_t *slot = wired_line(m, &index, wires, any ? 0 : side->outline.lines[line].shape);
      *slot = *slot ? SEVERAL : line;
    }
  }
  return index;
}

// The line of b that takes what a line of a does, if the aligned one does not and there is no
// doubt.
static uint32_t rewired_partner(Matcher *s, PairMap indices[2], uint32_t line, uint32_t aligned) {
  uint64_t own = wiring(s->a, line, NULL);
  uint64_t wanted = wiring(s->a, line, s->a->value_partner);
  if (!own || (aligned && wiring(s->b, aligned, NULL) == wanted)) return aligned;
  for (int any = 0; any <= 1; any++) {
    uint64_t shape = any ? 0 : s->a->outline.lines[line].shape;
    uint32_t found = *wired_line(s->m, &indices[1], wanted, shape);
    if (found && found != SEVERAL && *wired_line(s->m, &indices[0], own, shape) == line)
      return found;
  }
  return aligned;
}

static void rewire(Matcher *s, const Item *in_a, const Item *in_b) {
  Module *m = s->m;
  PairMap indices[] = {index_wiring(m, s->a, in_a), index_wiring(m, s->b, in_b)};
  uint32_t *aligned = TEMP(m, uint32_t, in_a->end - in_a->first);
  FOR_EACH (const Pair, lines, s->lines) aligned[lines->a - in_a->first] = lines->b;
  s->lines.count = 0;
  for (uint32_t line = in_a->first; line < in_a->end; line++) {
    Pair lines = {line, rewired_partner(s, indices, line, aligned[line - in_a->first])};
    if (!lines.b) continue;
    match_definitions(s, lines);
    PUSH(m, s->lines, lines);
  }
  temp_free(aligned);
  pairmap_free(&indices[0]);
  pairmap_free(&indices[1]);
}

void match_lines(Matcher *s, const Item *in_a, const Item *in_b) {
  if (align_items(s, in_a, in_b) && in_a->is_function)
    rewire(s, in_a, in_b);
  else
    FOR_EACH (const Pair, lines, s->lines) match_definitions(s, *lines);
}
