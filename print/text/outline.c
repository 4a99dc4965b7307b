#include "print/text/outline.h"

#include "ir/core/attrs.h"

uint64_t name_hash(const Module *m, Value value) {
  Str name = shown_name(m, value);
  if (!name.id) return 0;
  Words words = str_words(m, name);
  return hash_bytes(words.at, words.count * sizeof *words.at, 0);
}

static uint64_t line_shape(Module *m, const Listing *listing, uint32_t line, CharVec *scratch) {
  const char *text = listing->text.at;
  Range rest = line_content(listing, line);
  scratch->count = 0;
  FOR_EACH (const Span, span, line_spans(listing, line)) {
    if (!span_is_value(span)) continue;
    APPEND(m, *scratch, text + rest.start, span->start + 1 - rest.start);
    const char *name = str_text(listing->module, shown_name(listing->module, (Value){span->id}));
    APPEND(m, *scratch, name, strlen(name));
    rest.start = span->end;
  }
  APPEND(m, *scratch, text + rest.start, rest.end - rest.start);
  return hash_bytes(scratch->at, scratch->count, 0);
}

static uint64_t line_kind(const Listing *listing, uint32_t index) {
  const Line *line = &listing->lines.at[index];
  const Node *node = node_at(listing->module, line->node);
  if (!node) return index;
  if (line->kind == LINE_PLACE) return UINT64_MAX;
  bool closes = listing->text.at[line_content(listing, index).start] == '}';
  uint64_t number = spv_is_ext_inst(node->opcode) ? node_literal(node, 0) : closes;
  return number << 32 | (uint64_t)node->opcode << 8 | (node->kind + 1U);
}

// The parts of a long source text belong together, since their order matters.
static bool starts_item(const Outline *o, uint32_t index) {
  const Listing *listing = o->listing;
  const Line *line = &listing->lines.at[index];
  const Node *node = node_at(listing->module, line->node);
  if (!node) return true;
  if (line->depth || SAME(line->node, listing->lines.at[LAST(o->items).first].node)) return false;
  return node->opcode != SpvOpSourceContinued || line[-1].kind == LINE_FILLER;
}

static void add_to_item(Module *m, Outline *o, uint32_t index) {
  const Line *line = &o->listing->lines.at[index];
  const Node *node = node_at(o->listing->module, line->node);
  if (starts_item(o, index))
    PUSH(m, o->items, (Item){index, index, index, NO_VALUE, node && node->kind == NODE_FUNCTION});
  Item *item = &LAST(o->items);
  item->end = index + 1;
  if (line->kind == LINE_PLACE && item->head == index) item->head++;
  FOR_EACH (const Span, span, line_spans(o->listing, index)) {
    if (!span->defines || !span_is_value(span)) continue;
    o->def_line[span->id] = index;
    if (span->style == STYLE_GLOBAL) item->value = (Value){span->id};
  }
  o->lines[index].item = o->items.count - 1;
  o->lines[index].is_variable =
      item->is_function && line->kind == LINE_CODE && spv_is_variable(node->opcode);
}

static void link_uses(Outline *o, uint32_t index) {
  LineFacts *user = &o->lines[index];
  uint32_t position = 0;
  FOR_EACH (const Span, span, line_spans(o->listing, index)) {
    if (span->defines || !span_is_value(span)) continue;
    LineFacts *def = &o->lines[o->def_line[span->id]];
    user->operands = hash_pair(user->operands, def->shape);
    def->users += hash_pair(user->shape, position++);
  }
}

Outline outline_make(Module *m, const Listing *listing) {
  uint32_t count = listing_line_count(listing);
  Outline o = {.listing = listing,
               .lines = TEMP(m, LineFacts, count),
               .def_line = TEMP(m, uint32_t, listing->module->values.count)};
  CharVec scratch = {0};
  WordVec open = {0}; // the last line at each depth
  for (uint32_t i = 0; i < count; i++) {
    const Line *line = &listing->lines.at[i];
    if (line->kind == LINE_FILLER) continue;
    add_to_item(m, &o, i);
    o.lines[i].kind = line_kind(listing, i);
    o.lines[i].shape = line_shape(m, listing, i, &scratch);
    open.count = MIN(open.count, line->depth);
    o.lines[i].parent = open.count ? LAST(open) : 0;
    PUSH(m, open, i);
  }
  for (uint32_t i = 0; i < count; i++) link_uses(&o, i);
  VEC_FREE(scratch);
  VEC_FREE(open);
  return o;
}

void outline_free(Outline *outline) {
  temp_free(outline->lines);
  temp_free(outline->def_line);
  VEC_FREE(outline->items);
}

void outline_keep(Module *m, const Outline *outline) {
  temp_keep(m, outline->lines);
  temp_keep(m, outline->def_line);
  temp_keep(m, outline->items.at);
}
