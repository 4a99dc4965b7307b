// Stable names: a value's tag is a hash of the line that defines it, so that it stays when other
// lines come and go.
//
// Equal lines are told apart by counting them. Counting through a whole function would let an
// insertion rename all later ones, so they count from a landmark shortly before them where there is
// one: a line that is the first of its shape. Variables stand far from their meaning, so they are
// named after the line that first uses them.
#include "print/outline.h"

enum { LANDMARK_REACH = 12 }; // lines

typedef struct {
  Module *m;
  const Outline *outline;
  uint32_t *tags;
  PairMap counts;
  uint64_t scope; // 0 for globals, else tells the function from others
  uint64_t landmark;
  uint32_t reach; // how many more lines may count from it
} Namer;

// The things that are counted.
enum { SHAPES, KEYS, NAMES, TAGS };

static uint32_t count_next(Namer *n, uint32_t what, uint64_t key) {
  key = hash_pair(n->scope << 2 | what, key);
  return (*pairmap_at(n->m, &n->counts, (uint32_t)key, (uint32_t)(key >> 32)))++;
}

static void name_value(Namer *n, uint32_t value, uint64_t key) {
  uint32_t occurrence = count_next(n, KEYS, key);
  if (occurrence && n->reach) {
    key = hash_pair(key, n->landmark);
    occurrence = count_next(n, KEYS, key);
  }
  uint64_t name = name_hash(n->outline->listing->module, (Value){value});
  uint32_t tag = 1;
  if (!name || count_next(n, NAMES, name)) {
    // Tags get longer only where they collide again and again.
    for (uint64_t range = 9;; range += range < 1000 ? range / 4 : 0) {
      key = hash_pair(key, occurrence);
      tag = (uint32_t)(key % (range << HASH_TAG_BITS)) + (1U << HASH_TAG_BITS);
      if (!count_next(n, TAGS, tag)) break;
    }
  }
  n->tags[value] = tag;
}

static void name_line(Namer *n, uint32_t line) {
  const Outline *o = n->outline;
  uint64_t shape = o->lines[line].shape;
  uint32_t position = 0;
  FOR_EACH (const Span, span, line_spans(o->listing, line)) {
    if (span->style != STYLE_LOCAL) continue;
    position++;
    if (n->tags[span->id]) continue;
    uint64_t key = span->defines ? shape : hash_pair(shape, def_facts(o, span->id)->shape);
    name_value(n, span->id, hash_pair(key, position));
  }
  n->reach -= n->reach > 0;
  if (count_next(n, SHAPES, shape)) return;
  n->landmark = shape;
  n->reach = LANDMARK_REACH;
}

static void name_locals(Namer *n, const Item *function) {
  const Outline *o = n->outline;
  n->scope++;
  n->reach = 0;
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
  Namer n = {.m = m, .outline = outline, .tags = TEMP(m, uint32_t, m->values.count)};
  FOR_EACH (const Item, item, outline->items) {
    if (item->value.id) name_value(&n, item->value.id, global_key(outline, item));
  }
  FOR_EACH (const Item, item, outline->items) {
    if (item->is_function) name_locals(&n, item);
  }
  pairmap_free(&n.counts);
  return n.tags;
}
