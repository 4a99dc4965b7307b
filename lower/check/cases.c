// The rules for the cases of a switch: where they may branch, and the order of fallthroughs.
#include "lower/check/structure.h"

static void note_fallthrough(Structure *s, uint32_t target, uint32_t from, uint32_t to) {
  const Body *body = s->body;
  uint32_t *falls_into = &s->facts[target].falls_into;
  uint32_t *fallen_from = &s->facts[to].fallen_from;
  if (*falls_into != NO_BLOCK && *falls_into != to)
    refuse(body, s->blocks[from].terminator,
           "%s is a second fallthrough: the case at %s also falls into %s, and may fall into one",
           describe_edge(body, from, to), describe_block(body, target),
           describe_block(body, *falls_into));
  if (*fallen_from != NO_BLOCK && *fallen_from != target)
    refuse(body, s->blocks[from].terminator,
           "%s is a second fallthrough: the cases at %s and %s both fall into it, and only one may",
           describe_edge(body, from, to), describe_block(body, *fallen_from),
           describe_block(body, target));
  *falls_into = to;
  *fallen_from = target;
}

static void leave_case(Structure *s, uint32_t header, uint32_t target, uint32_t from, uint32_t to) {
  const Body *body = s->body;
  if (s->facts[to].case_of == header)
    note_fallthrough(s, target, from, to);
  else if (!is_selection_exit(s, header, to))
    refuse(body, s->blocks[from].terminator,
           "%s leaves the case at %s of the switch at %s, but not by a structured exit\n"
           "  it may be left for the start of another case, or for:%s",
           describe_edge(body, from, to), describe_block(body, target),
           describe_block(body, header), describe_selection_exits(s, header));
}

// A case is what its target dominates. Only the part that branches lead to counts, so the walk ends
// at a nested construct that never gets to its merge block.
static void walk_case(Structure *s, uint32_t header, uint32_t target) {
  for (walk_begin(s, target); s->pending.count;) {
    uint32_t block = POP(s->pending);
    if (encloses_its_blocks(s, block)) {
      uint32_t merge = s->blocks[block].merge;
      if (s->facts[merge].first_source <= s->dominators.vertices[target].rank) walk_add(s, merge);
      continue;
    }
    FOR_EACH (const uint32_t, to, graph_neighbours(&s->body->successors, block)) {
      if (dominates(&s->dominators, target, *to))
        walk_add(s, *to);
      else
        leave_case(s, header, target, block, *to);
    }
  }
}

// The default has no place in the list, unless it is a case too: falling into it is falling into
// whatever it falls into.
static void check_case_order(const Structure *s, uint32_t header, Words targets) {
  const Body *body = s->body;
  uint32_t unlisted = targets.at[0];
  for (uint32_t i = 1; i < targets.count; i++) {
    if (targets.at[i] == unlisted) unlisted = NO_BLOCK;
  }
  for (uint32_t i = 1; i < targets.count; i++) {
    uint32_t target = targets.at[i];
    uint32_t next = i + 1 < targets.count ? targets.at[i + 1] : NO_BLOCK;
    if (target == s->blocks[header].merge || target == next) continue;
    uint32_t into = s->facts[target].falls_into;
    if (into != NO_BLOCK && into == unlisted) into = s->facts[unlisted].falls_into;
    if (into != NO_BLOCK && into != next)
      refuse(
          body, s->blocks[header].terminator,
          "the case at %s falls into that at %s, so the switch at %s must list it directly before",
          describe_block(body, target), describe_block(body, into), describe_block(body, header));
  }
}

void check_cases(Structure *s, uint32_t header) {
  const Body *body = s->body;
  Words targets = graph_neighbours(&body->successors, header);
  WordVec cases = {0};
  FOR_EACH (const uint32_t, target, targets) {
    BlockFacts *facts = &s->facts[*target];
    if (*target == s->blocks[header].merge || facts->case_of == header) continue;
    if (!dominates(&s->dominators, header, *target))
      refuse(
          body, s->blocks[header].terminator,
          "%s makes a case of a block that the switch does not dominate; a switch may only go to "
          "its own cases and its merge block %s",
          describe_edge(body, header, *target), describe_block(body, s->blocks[header].merge));
    facts->case_of = header;
    facts->falls_into = facts->fallen_from = NO_BLOCK;
    PUSH(body->m, cases, *target);
  }
  FOR_EACH (const uint32_t, target, cases) walk_case(s, header, *target);
  VEC_FREE(cases);
  check_case_order(s, header, targets);
}
