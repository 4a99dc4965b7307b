// Matches items by ever weaker keys, and follows each match up: the lines of the two items are
// aligned, which matches the values that they define, and the values that aligned lines use vote
// for each other. So a call matches its callee and a load its variable, with or without names.
#include "print/diff/match.h"

#include "print/diff/align.h"

#include <stdlib.h>

typedef struct {
  Module *m;
  Side *a, *b;
  PairVec waiting; // matched items that are not followed up yet
  EntryVec entries[2];
  PairVec lines;
  PairMap votes;
} Matcher;

static void match_values(Matcher *s, uint32_t a, uint32_t b) {
  s->a->value_partner[a] = b;
  s->b->value_partner[b] = a;
}

static void match_items(Matcher *s, uint32_t a, uint32_t b) {
  Value defined[] = {s->a->outline.items.at[a].value, s->b->outline.items.at[b].value};
  s->a->item_partner[a] = b + 1;
  s->b->item_partner[b] = a + 1;
  if (defined[0].id && defined[1].id) match_values(s, defined[0].id, defined[1].id);
  PUSH(s->m, s->waiting, (Pair){a, b});
}

// ---- Within two items ----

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

static void list_entries(Module *m, const Outline *o, const Item *item, EntryVec *entries) {
  entries->count = 0;
  for (uint32_t line = item->first; line < item->end; line++) {
    if (!o->lines[line].is_variable) PUSH(m, *entries, line_entry(o, line));
  }
}

// The next value in a line that is defined there, or that is used. Null at the end.
static const Span *next_value(Spans *spans, bool defines) {
  while (spans->count) {
    const Span *span = spans->at++;
    spans->count--;
    if (span_is_value(span) && span->defines == defines) return span;
  }
  return NULL;
}

static uint32_t count_definitions(Spans spans) {
  uint32_t count = 0;
  while (next_value(&spans, true)) count++;
  return count;
}

static bool are_free(const Matcher *s, const Span *a, const Span *b) {
  return a->style == b->style && !s->a->value_partner[a->id] && !s->b->value_partner[b->id];
}

static void match_definitions(Matcher *s, Pair lines) {
  Spans in_a = line_spans(s->a->outline.listing, lines.a);
  Spans in_b = line_spans(s->b->outline.listing, lines.b);
  if (count_definitions(in_a) != count_definitions(in_b)) return;
  for (const Span *a, *b; (a = next_value(&in_a, true)) && (b = next_value(&in_b, true));) {
    if (a->style == STYLE_LOCAL && are_free(s, a, b)) match_values(s, a->id, b->id);
  }
}

// An entry point votes for its function only: the order of its interface is mere chance.
static void cast_votes(Matcher *s, Pair lines) {
  const Listing *listing = s->a->outline.listing;
  const Node *node = node_at(listing->module, listing->lines.at[lines.a].node);
  bool is_alike = s->a->outline.lines[lines.a].shape == s->b->outline.lines[lines.b].shape;
  Spans in_a = line_spans(listing, lines.a);
  Spans in_b = line_spans(s->b->outline.listing, lines.b);
  for (const Span *a, *b; (a = next_value(&in_a, false)) && (b = next_value(&in_b, false));) {
    if (are_free(s, a, b)) *pairmap_at(s->m, &s->votes, a->id, b->id) += is_alike ? 4 : 1;
    if (node->opcode == SpvOpEntryPoint) break;
  }
}

static int compare_votes(const void *first, const void *second) {
  const PairEntry *a = first;
  const PairEntry *b = second;
  if (a->value != b->value) return a->value > b->value ? -1 : 1;
  if (a->first != b->first) return a->first < b->first ? -1 : 1;
  return (a->second > b->second) - (a->second < b->second);
}

static void count_votes(Matcher *s) {
  if (!s->votes.entries.count) return;
  qsort(s->votes.entries.at, s->votes.entries.count, sizeof(PairEntry), compare_votes);
  FOR_EACH (const PairEntry, vote, s->votes.entries) {
    if (s->a->value_partner[vote->first] || s->b->value_partner[vote->second]) continue;
    const LineFacts *a = def_facts(&s->a->outline, vote->first);
    const LineFacts *b = def_facts(&s->b->outline, vote->second);
    if (a->kind != b->kind) continue;
    if (s->a->outline.items.at[a->item].value.id != vote->first)
      match_values(s, vote->first, vote->second);
    else if (!s->a->item_partner[a->item] && !s->b->item_partner[b->item])
      match_items(s, a->item, b->item);
  }
  pairmap_free(&s->votes);
  s->votes = (PairMap){0};
}

static uint32_t defined_value(const Side *side, uint32_t line) {
  Spans spans = line_spans(side->outline.listing, line);
  const Span *span = next_value(&spans, true);
  return span ? span->id : 0;
}

// Variables that no use has matched go by their shape. Then all vote for their types.
static void match_variables(Matcher *s, const Item *in_a, const Item *in_b) {
  const LineFacts *a = s->a->outline.lines;
  const LineFacts *b = s->b->outline.lines;
  PairMap spare = {0}; // shape -> how many; shape and a number -> that variable
  for (uint32_t line = in_b->end; line-- > in_b->first;) {
    uint32_t variable = b[line].is_variable ? defined_value(s->b, line) : 0;
    if (!variable || s->b->value_partner[variable]) continue;
    uint32_t key = (uint32_t)hash_pair(b[line].shape, b[line].operands);
    *pairmap_at(s->m, &spare, key, ++*pairmap_at(s->m, &spare, key, 0)) = variable;
  }
  for (uint32_t line = in_a->first; line < in_a->end; line++) {
    uint32_t variable = a[line].is_variable ? defined_value(s->a, line) : 0;
    if (!variable) continue;
    uint32_t key = (uint32_t)hash_pair(a[line].shape, a[line].operands);
    uint32_t *count = pairmap_at(s->m, &spare, key, 0);
    if (!s->a->value_partner[variable] && *count)
      match_values(s, variable, *pairmap_at(s->m, &spare, key, (*count)--));
    uint32_t partner = s->a->value_partner[variable];
    if (partner) cast_votes(s, (Pair){line, s->b->outline.def_line[partner]});
  }
  pairmap_free(&spare);
  count_votes(s);
}

static void follow_up(Matcher *s) {
  for (uint32_t i = 0; i < s->waiting.count; i++) {
    const Item *a = &s->a->outline.items.at[s->waiting.at[i].a];
    const Item *b = &s->b->outline.items.at[s->waiting.at[i].b];
    list_entries(s->m, &s->a->outline, a, &s->entries[0]);
    list_entries(s->m, &s->b->outline, b, &s->entries[1]);
    s->lines.count = 0;
    align(s->m, &s->entries[0], &s->entries[1], SHAPE_KEY, &s->lines);
    FOR_EACH (const Pair, lines, s->lines) match_definitions(s, *lines);
    FOR_EACH (const Pair, lines, s->lines) cast_votes(s, *lines);
    count_votes(s);
    if (a->is_function) match_variables(s, a, b);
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
    Reference to = side->references.at[i];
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
