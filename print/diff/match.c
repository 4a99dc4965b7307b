// Matches the items of two modules by ever weaker keys. Each match is followed up: the lines of the
// two items are paired, which matches the values that those lines define and use, and that in turn
// matches further items.
#include "print/diff/matcher.h"

void match_items(Matcher *s, uint32_t a, uint32_t b) {
  Value defined[] = {s->a->outline.items.at[a].value, s->b->outline.items.at[b].value};
  s->a->item_partner[a] = b + 1;
  s->b->item_partner[b] = a + 1;
  if (defined[0].id && defined[1].id) match_values(s, defined[0].id, defined[1].id);
  PUSH(s->m, s->waiting, (Pair){a, b});
}

static void follow_up(Matcher *s) {
  for (uint32_t i = 0; i < s->waiting.count; i++) {
    const Item *a = &s->a->outline.items.at[s->waiting.at[i].a];
    const Item *b = &s->b->outline.items.at[s->waiting.at[i].b];
    match_lines(s, a, b);
    match_uses(s, a, b);
  }
  s->waiting.count = 0;
}

// ---- Keys of items; 0 for an item that has none ----

typedef uint64_t ItemKey(const Side *side, uint32_t item);

static const LineFacts *head_of(const Side *side, uint32_t item) {
  return &side->outline.lines[side->outline.items.at[item].head];
}

static uint64_t by_context(const Side *side, uint32_t item) {
  return side->prints[item].context;
}

static uint64_t by_content(const Side *side, uint32_t item) {
  return side->prints[item].deep;
}

static uint64_t by_shape(const Side *side, uint32_t item) {
  return side->prints[item].shape;
}

static uint64_t by_head(const Side *side, uint32_t item) {
  return head_of(side, item)->shape;
}

static uint64_t by_name(const Side *side, uint32_t item) {
  uint64_t name = name_hash(side->outline.listing->module, side->outline.items.at[item].value);
  return name ? hash_pair(name, head_of(side, item)->kind) : 0;
}

// Tells equal items that nothing uses apart by the matches of what they use.
static uint64_t by_links(const Side *side, uint32_t item) {
  const Fingerprint *print = &side->prints[item];
  uint64_t key = print->deep;
  for (uint32_t i = print->references.start; i < print->references.end; i++) {
    LineReference to = side->references.at[i];
    uint64_t partner = side->item_partner[to.item];
    uint64_t match = partner * (to.item + 1) << 32 | (partner + to.item); // the same on both sides
    key += hash_pair(partner ? match : side->prints[to.item].context, to.position);
  }
  return print->is_referenced ? 0 : key;
}

// The least hash among an item's lines: two items share it as often as they share lines.
static uint64_t least_line(const Side *side, uint32_t index, uint64_t seed) {
  const Item *item = &side->outline.items.at[index];
  uint64_t least = UINT64_MAX;
  for (uint32_t line = item->head + 1; line + 1 < item->end; line++) {
    const LineFacts *facts = &side->outline.lines[line];
    uint64_t hash = hash_pair(facts->shape + seed, facts->operands);
    least = MIN(least, hash);
  }
  return least == UINT64_MAX ? 0 : hash_pair(least, head_of(side, index)->kind);
}

static uint64_t by_one_line(const Side *side, uint32_t item) {
  return least_line(side, item, 1);
}

static uint64_t by_another_line(const Side *side, uint32_t item) {
  return least_line(side, item, 2);
}

static uint64_t by_opcode(const Side *side, uint32_t item) {
  return side->outline.items.at[item].value.id ? 0 : head_of(side, item)->kind;
}

// ---- Rounds ----

typedef struct {
  ItemKey *key;
  bool takes_ties; // in their order; otherwise a key must be unique among the unmatched
} Round;

static const Round rounds[] = {
    {by_name, false},     {by_context, false},      {by_content, false}, {by_shape, false},
    {by_links, true},     {by_context, true},       {by_content, true},  {by_head, false},
    {by_one_line, false}, {by_another_line, false}, {by_opcode, true},   {by_name, true},
    {by_shape, true},     {by_head, true},
};

typedef struct {
  uint32_t counts[2];
  uint32_t first_b; // plus 1
} Group;

// Gives each unmatched item with a key its group, counted from 1.
static uint32_t *group_items(Module *m, const Side *side, ItemKey *key_of, PairMap *index) {
  uint32_t *groups = TEMP(m, uint32_t, side->outline.items.count);
  for (uint32_t item = 0; item < side->outline.items.count; item++) {
    uint64_t key = side->item_partner[item] ? 0 : key_of(side, item);
    if (!key) continue;
    uint32_t *group = pairmap_at(m, index, (uint32_t)key, (uint32_t)(key >> 32));
    if (!*group) *group = index->entries.count;
    groups[item] = *group;
  }
  return groups;
}

static void play_round(Matcher *s, Round round) {
  Module *m = s->m;
  PairMap index = {0};
  uint32_t *in_a = group_items(m, s->a, round.key, &index);
  uint32_t *in_b = group_items(m, s->b, round.key, &index);
  Group *groups = TEMP(m, Group, index.entries.count + 1);
  uint32_t *later = TEMP(m, uint32_t, s->b->outline.items.count);
  for (uint32_t a = 0; a < s->a->outline.items.count; a++) groups[in_a[a]].counts[0]++;
  for (uint32_t b = s->b->outline.items.count; b--;) {
    groups[in_b[b]].counts[1]++;
    later[b] = groups[in_b[b]].first_b;
    groups[in_b[b]].first_b = b + 1;
  }
  for (uint32_t a = 0; a < s->a->outline.items.count; a++) {
    Group *group = &groups[in_a[a]];
    bool is_unique = group->counts[0] == 1 && group->counts[1] == 1;
    if (!in_a[a] || s->a->item_partner[a] || !(is_unique || round.takes_ties)) continue;
    while (group->first_b && s->b->item_partner[group->first_b - 1])
      group->first_b = later[group->first_b - 1];
    if (group->first_b) match_items(s, a, group->first_b - 1);
    // A choice among equals decides others.
    if (round.takes_ties) follow_up(s);
  }
  pairmap_free(&index);
  void *tables[] = {in_a, in_b, groups, later};
  for (size_t i = 0; i < LENGTH(tables); i++) temp_free(tables[i]);
}

void match_sides(Module *m, Side *a, Side *b) {
  Matcher s = {.m = m, .a = a, .b = b};
  for (size_t i = 0; i < LENGTH(rounds); i++) {
    // Uses say less than a key that is unique.
    if (rounds[i].key != by_context && rounds[i].key != by_content) follow_up(&s);
    play_round(&s, rounds[i]);
  }
  follow_up(&s);
}

// ---- Versions of one module ----

static uint64_t by_node(const Side *side, uint32_t item) {
  return side->outline.listing->lines.at[side->outline.items.at[item].head].node.id;
}

void match_versions(Module *m, Side *a, Side *b) {
  uint32_t value_count = b->outline.listing->module->values.count;
  Side *sides[] = {a, b};
  for (size_t i = 0; i < LENGTH(sides); i++) {
    sides[i]->item_partner = TEMP(m, uint32_t, sides[i]->outline.items.count);
    sides[i]->value_partner = TEMP(m, uint32_t, value_count);
    for (uint32_t value = 0; value < value_count; value++) sides[i]->value_partner[value] = value;
  }
  Matcher s = {.m = m, .a = a, .b = b};
  ItemKey *keys[] = {by_node, by_head, by_opcode};
  for (size_t i = 0; i < LENGTH(keys); i++) play_round(&s, (Round){keys[i], false});
}
