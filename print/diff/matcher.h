// The state that the parts of match_sides() share.
#pragma once

#include "print/diff/align.h"
#include "print/diff/match.h"

typedef struct {
  Module *m;
  Side *a, *b;
  PairVec waiting; // matched items that are not followed up yet
  EntryVec entries[2];
  PairVec lines; // of the two items at hand
  PairMap votes;
} Matcher;

// The next value in a line that is defined there, or that is used. Null at the end.
static inline const Span *next_value(Spans *spans, bool defines) {
  while (spans->count) {
    const Span *span = spans->at++;
    spans->count--;
    if (span_is_value(span) && span->defines == defines) return span;
  }
  return NULL;
}

static inline bool are_free(const Matcher *s, const Span *a, const Span *b) {
  return a->style == b->style && !s->a->value_partner[a->id] && !s->b->value_partner[b->id];
}

static inline void match_values(Matcher *s, uint32_t a, uint32_t b) {
  s->a->value_partner[a] = b;
  s->b->value_partner[b] = a;
}

// match.c
void match_items(Matcher *s, uint32_t a, uint32_t b);

// match_lines.c: fills in `lines`, and matches the locals that they define.
void match_lines(Matcher *s, const Item *in_a, const Item *in_b);

// match_uses.c: matches the values that `lines` use.
void match_uses(Matcher *s, const Item *in_a, const Item *in_b);
