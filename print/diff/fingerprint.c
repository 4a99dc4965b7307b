// Hashes the items of a listing by what they are, what they use and what uses them.
#include "print/diff/match.h"

// Locals are told by where they are defined. Variables have no order, so their lines are summed.
static void scan_item(Module *m, Side *side, uint32_t index, uint32_t *ordinals) {
  const Outline *o = &side->outline;
  const Item *item = &o->items.at[index];
  Fingerprint *print = &side->prints[index];
  uint64_t variables = 0;
  uint32_t positions = 0;
  uint32_t locals = 0;
  print->references.start = side->references.count;
  for (uint32_t line = item->first; line < item->end; line++) {
    bool is_variable = o->lines[line].is_variable;
    uint64_t hash = o->lines[line].shape;
    FOR_EACH (const Span, span, line_spans(o->listing, line)) {
      if (span->style == STYLE_GLOBAL && !span->defines) {
        PUSH(m, side->references,
             (LineReference){def_facts(o, span->id)->item, is_variable ? 0 : ++positions});
        side->prints[LAST(side->references).item].is_referenced = true;
      } else if (span->style == STYLE_LOCAL && !is_variable) {
        if (!ordinals[span->id]) ordinals[span->id] = ++locals;
        hash = hash_pair(hash, ordinals[span->id]);
      }
    }
    if (is_variable)
      variables += hash;
    else
      print->shape = hash_pair(print->shape, hash);
  }
  print->shape = hash_pair(print->shape, variables);
  print->references.end = side->references.count;
}

typedef enum { UNSEEN, REACHES_CYCLE, ACYCLIC } State; // an item on the stack counts as in a cycle

// What reaches a cycle counts by its shape alone: its deep hash would depend on where a walk began.
static void finish_item(Side *side, uint8_t *states, uint32_t index) {
  Fingerprint *print = &side->prints[index];
  bool is_acyclic = true;
  print->deep = print->shape;
  for (uint32_t i = print->references.start; i < print->references.end; i++) {
    LineReference to = side->references.at[i];
    const Fingerprint *used = &side->prints[to.item];
    is_acyclic &= states[to.item] == ACYCLIC;
    print->deep += hash_pair(states[to.item] == ACYCLIC ? used->deep : used->shape, to.position);
  }
  states[index] = is_acyclic ? ACYCLIC : REACHES_CYCLE;
}

static void hash_deeply(Module *m, Side *side) {
  typedef struct {
    uint32_t item, next;
  } Visit;
  uint8_t *states = TEMP(m, uint8_t, side->outline.items.count);
  VEC(Visit) stack = {0};
  for (uint32_t root = 0; root < side->outline.items.count || stack.count;) {
    Visit *top = stack.count ? &LAST(stack) : NULL;
    if (top && top->next == side->prints[top->item].references.end) {
      finish_item(side, states, POP(stack).item);
      continue;
    }
    uint32_t item = top ? side->references.at[top->next++].item : root++;
    if (states[item] != UNSEEN) continue;
    states[item] = REACHES_CYCLE;
    PUSH(m, stack, (Visit){item, side->prints[item].references.start});
  }
  VEC_FREE(stack);
  temp_free(states);
}

Side side_make(Module *m, const Listing *listing) {
  Side side = {.outline = outline_make(m, listing)};
  uint32_t count = side.outline.items.count;
  side.prints = TEMP(m, Fingerprint, count);
  side.item_partner = TEMP(m, uint32_t, count);
  side.value_partner = TEMP(m, uint32_t, listing->module->values.count);

  uint32_t *ordinals = TEMP(m, uint32_t, listing->module->values.count);
  for (uint32_t i = 0; i < count; i++) scan_item(m, &side, i, ordinals);
  temp_free(ordinals);
  hash_deeply(m, &side);
  for (uint32_t i = 0; i < count; i++) {
    Fingerprint *print = &side.prints[i];
    print->context += print->deep;
    for (uint32_t r = print->references.start; r < print->references.end; r++) {
      LineReference to = side.references.at[r];
      side.prints[to.item].context += hash_pair(print->deep, to.position);
    }
  }
  return side;
}
