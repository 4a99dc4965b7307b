// Stable names: a value's tag is a hash of the line that defines it, so the tag stays the same when
// other lines come and go.
//
// If an earlier value already has that hash, more context is mixed in, step by step: the lines that
// it uses and follows, then the region that it stands in, and finally a counter. Each step makes
// the name depend on more of its surroundings. But a plain counter would let one edit rename equal
// lines all over the function. The declaration of a variable says little about it, so a variable is
// named after the line that first uses it.
#include "print/text/outline.h"

typedef struct {
  Module *m;
  const Outline *outline;
  uint32_t *tags;
  uint64_t *regions; // by line: tells the region that it opens from all others in the function
  PairMap counts;
  uint64_t scope;     // 0 for globals, else tells the function from others
  uint64_t recent[2]; // the shapes of the last lines
} Namer;

// The things that are counted.
enum { REGIONS, KEYS, NAMES, TAGS };

static uint32_t count_next(Namer *n, uint32_t what, uint64_t key) {
  key = hash_pair(n->scope << 2 | what, key);
  return (*pairmap_at(n->m, &n->counts, (uint32_t)key, (uint32_t)(key >> 32)))++;
}

// Tags get longer only where they collide again and again.
static uint32_t free_tag(Namer *n, uint64_t key) {
  for (uint64_t range = 9;; range += range < 1000 ? range / 4 : 0) {
    key = hash_pair(key, 0);
    uint32_t tag = (uint32_t)(key % (range << HASH_TAG_BITS)) + (1U << HASH_TAG_BITS);
    if (!count_next(n, TAGS, tag)) return tag;
  }
}

static void name_value(Namer *n, uint32_t value, uint64_t key, uint32_t line) {
  const LineFacts *facts = &n->outline->lines[line];
  const uint64_t steps[] = {facts->operands + hash_pair(n->recent[0], n->recent[1]),
                            n->regions[facts->parent]};
  uint32_t occurrence = count_next(n, KEYS, key);
  for (size_t i = 0; occurrence && i < LENGTH(steps); i++) {
    key = hash_pair(key, steps[i]);
    occurrence = count_next(n, KEYS, key);
  }
  uint64_t name = name_hash(n->outline->listing->module, (Value){value});
  bool is_plain = name && !count_next(n, NAMES, name);
  n->tags[value] = is_plain ? 1 : free_tag(n, hash_pair(key, occurrence));
}

static void name_line(Namer *n, uint32_t line) {
  const Outline *o = n->outline;
  const Line *lines = o->listing->lines.at;
  uint64_t shape = o->lines[line].shape;
  uint32_t position = 0;
  FOR_EACH (const Span, span, line_spans(o->listing, line)) {
    if (span->style != STYLE_LOCAL) continue;
    position++;
    if (n->tags[span->id]) continue;
    uint64_t key = span->defines ? shape : hash_pair(shape, def_facts(o, span->id)->shape);
    name_value(n, span->id, hash_pair(key, position), line);
  }
  n->recent[1] = n->recent[0];
  n->recent[0] = shape;
  if (lines[line + 1].depth <= lines[line].depth) return;
  uint64_t region = hash_pair(n->regions[o->lines[line].parent], o->lines[line].kind);
  n->regions[line] = hash_pair(region, count_next(n, REGIONS, region));
}

static void name_locals(Namer *n, const Item *function) {
  const Outline *o = n->outline;
  n->scope++;
  n->recent[0] = n->recent[1] = 0;
  for (uint32_t line = function->head; line < function->end; line++) {
    if (o->listing->lines.at[line].kind == LINE_CODE && !o->lines[line].is_variable)
      name_line(n, line);
  }
  for (uint32_t line = function->head; line < function->end; line++) {
    if (o->lines[line].is_variable) name_line(n, line);
  }
}

// A function keeps its name when its body changes.
static uint64_t global_key(const Outline *o, const Item *item) {
  uint64_t key = 0;
  for (uint32_t line = item->head; line < (item->is_function ? item->head + 1 : item->end); line++)
    key = hash_pair(key, o->lines[line].shape);
  return key;
}

uint32_t *stable_tags(Module *m, const Outline *outline) {
  Namer n = {.m = m,
             .outline = outline,
             .tags = TEMP(m, uint32_t, m->values.count),
             .regions = TEMP(m, uint64_t, listing_line_count(outline->listing))};
  FOR_EACH (const Item, item, outline->items) {
    if (item->value.id) name_value(&n, item->value.id, global_key(outline, item), item->head);
  }
  FOR_EACH (const Item, item, outline->items) {
    if (item->is_function) name_locals(&n, item);
  }
  pairmap_free(&n.counts);
  temp_free(n.regions);
  return n.tags;
}
