// Matches values by their uses. Each pair of lines is a vote that the values which they use are
// partners. So a call matches its callee and a load its variable, with or without names.
#include "print/diff/matcher.h"

#include <stdlib.h>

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

void match_uses(Matcher *s, const Item *in_a, const Item *in_b) {
  FOR_EACH (const Pair, lines, s->lines) cast_votes(s, *lines);
  count_votes(s);
  if (in_a->is_function) match_variables(s, in_a, in_b);
}
