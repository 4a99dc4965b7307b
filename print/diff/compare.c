// Compares two modules line by line, once their values are matched.
//
// The old module is printed again. Each matched value gets the name of its partner in the new
// module, and every other value a name that the new module does not use. Two lines are then equal
// exactly when their texts are. Indentation is ignored, since the braces say the same.
#include "print/diff/compare.h"

#include "ir/core/attrs.h"
#include "print/diff/align.h"

// ---- Names ----

static bool have_same_name(const Module *m, Value a, const Module *other, Value b) {
  Str names[] = {shown_name(m, a), shown_name(other, b)};
  return !names[0].id == !names[1].id &&
         strcmp(str_text(m, names[0]), str_text(other, names[1])) == 0;
}

// The highest tag so far for a value's name, among the globals or in the given function.
static uint32_t *last_tag(Module *m, PairMap *tags, const Listing *listing, const Span *span,
                          uint32_t function) {
  uint32_t name = (uint32_t)name_hash(listing->module, (Value){span->id});
  return pairmap_at(m, tags, name, span->style == STYLE_GLOBAL ? 0 : function);
}

// The `part` of a row.
static uint32_t part_of(const Comparison *c, int side, uint32_t item) {
  if (!c->sides[side].outline.items.at[item].is_function) return 0;
  if (side == NEW) return item + 1;
  uint32_t partner = c->sides[OLD].item_partner[item];
  return partner ? partner : c->sides[NEW].outline.items.count + item + 1;
}

static uint32_t *shared_tags(Comparison *c) {
  Module *m = c->m;
  const Listing *new = side_listing(c, NEW);
  uint32_t *tags = TEMP(m, uint32_t, m->values.count);
  PairMap last_tags = {0};
  for (int side = NEW; side >= OLD; side--) {
    const Outline *o = &c->sides[side].outline;
    FOR_EACH (const Span, span, o->listing->spans) {
      if (!span->defines || !span_is_value(span)) continue;
      uint32_t part = part_of(c, side, def_facts(o, span->id)->item);
      uint32_t *last = last_tag(m, &last_tags, o->listing, span, part);
      Value partner = {c->sides[side].value_partner[span->id]};
      if (side == NEW)
        *last = MAX(*last, new->tags[span->id]);
      else if (partner.id && have_same_name(m, (Value){span->id}, new->module, partner))
        tags[span->id] = new->tags[partner.id];
      else
        tags[span->id] = ++*last;
    }
  }
  pairmap_free(&last_tags);
  return tags;
}

// ---- Rows ----

typedef struct {
  Comparison *c;
  EntryVec entries[2];
  PairVec pairs;
  uint32_t *partners[2]; // by line, plus 1
} Pairer;

bool lines_differ(const Comparison *c, uint32_t old, uint32_t new) {
  const Listing *listing = side_listing(c, NEW);
  Range before = line_content(&c->old, old);
  Range after = line_content(listing, new);
  uint32_t length = before.end - before.start;
  return length != after.end - after.start ||
         memcmp(c->old.text.at + before.start, listing->text.at + after.start, length) != 0;
}

static void add_row(Comparison *c, uint32_t old, uint32_t new, uint32_t part) {
  bool differs = !new || (old ? lines_differ(c, old - 1, new - 1)
                              : side_listing(c, NEW)->lines.at[new - 1].kind != LINE_FILLER);
  PUSH(c->m, c->rows, (Row){{old, new}, part, differs});
  c->changed[OLD] += differs && old;
  c->changed[NEW] += differs && new;
}

static uint64_t hash_range(const Listing *listing, Range range) {
  return hash_bytes(listing->text.at + range.start, range.end - range.start, 0);
}

enum { TEXT_KEY = 2 };

// Lines with names go first: braces and the like are equal all over. Between versions of one
// module, the node tells for certain which line is which.
static Entry line_entry(const Comparison *c, const Outline *o, uint32_t line) {
  const Listing *listing = o->listing;
  const Line *at = &listing->lines.at[line];
  uint64_t text = hash_range(listing, line_content(listing, line));
  const Span *defined = line_definition(listing, line);
  bool has_names = false;
  FOR_EACH (const Span, span, line_spans(listing, line)) has_names |= span_is_value(span);
  uint32_t identity = has_names ? entry_key(text) : 0;
  if (c->shares_ids)
    identity = entry_key(hash_pair(at->node.id, o->lines[line].kind));
  else if (defined)
    identity = entry_key(hash_range(listing, (Range){defined->start, defined->end}));
  return (Entry){line,
                 {identity, entry_key(hash_pair(text, at->depth)), [TEXT_KEY] = entry_key(text),
                  entry_key(o->lines[line].shape), entry_key(hash_pair(0, o->lines[line].kind))}};
}

// A variable's line goes with that of its partner, wherever in the function that stands.
static void pair_variable(Pairer *p, uint32_t line, const Item *in_new) {
  const Side *sides = p->c->sides;
  uint32_t partner = sides[OLD].value_partner[line_definition(&p->c->old, line)->id];
  uint32_t other = sides[NEW].outline.def_line[partner];
  if (other >= in_new->first && other < in_new->end && sides[NEW].outline.lines[other].is_variable)
    PUSH(p->c->m, p->pairs, (Pair){line, other});
}

static void pair_lines(Pairer *p, const Item *items[2]) {
  Module *m = p->c->m;
  p->pairs.count = 0;
  for (int side = OLD; side <= NEW; side++) {
    const Outline *o = &p->c->sides[side].outline;
    p->entries[side].count = 0;
    for (uint32_t line = items[side]->first; line < items[side]->end; line++) {
      if (!o->lines[line].is_variable)
        PUSH(m, p->entries[side], line_entry(p->c, o, line));
      else if (side == OLD)
        pair_variable(p, line, items[NEW]);
    }
  }
  align(m, ENTRIES_OF(p->entries[OLD]), ENTRIES_OF(p->entries[NEW]), TEXT_KEY, &p->pairs);
  FOR_EACH (const Pair, pair, p->pairs) {
    p->partners[OLD][pair->a] = pair->b + 1;
    p->partners[NEW][pair->b] = pair->a + 1;
  }
}

// Adds the lines of an old item from `line` on, up to the next that has a partner.
static void add_removed(Pairer *p, uint32_t item, uint32_t line) {
  uint32_t end = p->c->sides[OLD].outline.items.at[item].end;
  for (; line < end && !p->partners[OLD][line]; line++)
    add_row(p->c, line + 1, 0, part_of(p->c, OLD, item));
}

// Rows follow the new module. What was removed follows what it followed in the old one.
static void add_item(Pairer *p, uint32_t index) {
  Comparison *c = p->c;
  const Side *old = &c->sides[OLD];
  const Item *item = &c->sides[NEW].outline.items.at[index];
  uint32_t partner = c->sides[NEW].item_partner[index];
  if (partner) {
    pair_lines(p, (const Item *[]){&old->outline.items.at[partner - 1], item});
    add_removed(p, partner - 1, old->outline.items.at[partner - 1].first);
  }
  for (uint32_t line = item->first; line < item->end; line++) {
    add_row(c, p->partners[NEW][line], line + 1, part_of(c, NEW, index));
    if (p->partners[NEW][line]) add_removed(p, partner - 1, p->partners[NEW][line]);
  }
  for (; partner && partner < old->outline.items.count && !old->item_partner[partner]; partner++)
    add_removed(p, partner, old->outline.items.at[partner].first);
}

static void make_rows(Comparison *c) {
  Pairer p = {.c = c};
  for (int side = OLD; side <= NEW; side++)
    p.partners[side] = TEMP(c->m, uint32_t, listing_line_count(side_listing(c, side)));
  // The first item is the version line, which always has a partner.
  const Outline *o = &c->sides[NEW].outline;
  for (uint32_t item = 0, line = 0; item < o->items.count; line = o->items.at[item++].end) {
    for (; line < o->items.at[item].first; line++) add_row(c, 0, line + 1, 0);
    add_item(&p, item);
  }
}

void compare(Comparison *c, const Snapshot *old, const Snapshot *new) {
  Module *m = old->copy;
  *c = (Comparison){.m = m, .sides = {side_make(m, &old->listing), side_make(m, &new->listing)}};
  match_sides(m, &c->sides[OLD], &c->sides[NEW]);
  ListingOptions options = old->options;
  options.tags = shared_tags(c);
  c->old = listing_make(m, options);
  c->sides[OLD].outline.listing = &c->old;
  make_rows(c);
}

void compare_versions(Comparison *c, Module *m, const Outline *old, const Outline *new) {
  *c = (Comparison){.m = m,
                    .old = *old->listing,
                    .shares_ids = true,
                    .sides = {{.outline = *old}, {.outline = *new}}};
  match_versions(m, &c->sides[OLD], &c->sides[NEW]);
  make_rows(c);
}
