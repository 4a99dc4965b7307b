// Prints a module's items in order: header, declarations, functions.
#include "ir/core/globals.h"
#include "print/text/printer.h"

enum {
  USUAL_LINE = 80, // bytes for a node: enough that the text is seldom moved
  PIECE_SIZE = 64 << 10,
};

static void write_piece(Printer *p) {
  sink_write(p->m, p->options.sink, p->out.text.at + p->written, here(p) - p->written);
  p->written = here(p);
}

void put_decimal(Printer *p, uint64_t number) {
  RESERVE(p->m, p->out.text, NUMBER_SIZE);
  p->out.text.count += (uint32_t)format_decimal(p->out.text.at + here(p), number);
}

void begin_line(Printer *p, const Node *node) {
  uint32_t indent = indent_width(p->depth);
  if (p->remarks.count) print_remarks(p);
  if (here(p)) put(p, "\n");
  if (here(p) - p->written >= PIECE_SIZE) write_piece(p);
  if (p->options.with_spans) {
    NodeId id = node ? node->self : (NodeId){0};
    PUSH(p->m, p->out.lines, (Line){here(p), p->out.spans.count, p->depth, id, LINE_CODE});
  }
  RESERVE(p->m, p->out.text, indent + 1);
  memset(p->out.text.at + here(p), ' ', indent);
  p->out.text.count += indent;
}

void continue_line(Printer *p) {
  if (LAST(p->out.text) == ' ') p->out.text.count--;
  p->depth++;
  begin_line(p, p->options.with_spans ? node_at(p->m, LAST(p->out.lines).node) : NULL);
  p->depth--;
}

static void begin_filler(Printer *p) {
  begin_line(p, NULL);
  set_line_kind(p, LINE_FILLER);
}

static void print_versions(Printer *p) {
  begin_line(p, NULL);
  put_word(p, STYLE_KEYWORD, "spvt");
  put(p, " ");
  print_number(p, NUMBER_U32, TEXT_VERSION);

  begin_line(p, NULL);
  put_word(p, STYLE_KEYWORD, "spirv");
  put(p, " ");
  uint32_t start = here(p);
  put_decimal(p, p->m->version >> 16);
  put(p, ".");
  put_decimal(p, p->m->version >> 8 & 0xFF);
  mark(p, start, STYLE_NUMBER, 0, false);

  if (!p->m->generator) return;
  begin_filler(p);
  put_word(p, STYLE_KEYWORD, "generator");
  put(p, " ");
  print_number(p, NUMBER_U32, p->m->generator >> 16);
  put(p, ", ");
  print_number(p, NUMBER_U32, p->m->generator & 0xFFFF);
}

static void put_prefix(Printer *p, const char *keyword) {
  put_word(p, STYLE_KEYWORD, keyword);
  put(p, " ");
}

static void print_declaration(Printer *p, const Node *node) {
  const ValueData *data = value_at(p->m, node->result);
  bool is_marked = data->name.id || data->attrs.id || node->place.id;
  print_result(p, node);
  if (spv_opcode_is(node->opcode, OP_INTERNED) && !(node->flags & NODE_INTERNED) && !is_marked)
    put_prefix(p, "distinct");
  if (node->opcode == SpvOpTypeStruct) {
    print_struct(p, node);
  } else if (has_inline_spelling(p, node)) {
    print_spelled(p, node);
    print_attrs(p, node->result);
  } else {
    print_op(p, node);
  }
}

static bool is_unused(const Printer *p, const Node *global) {
  return is_anonymous(p->m, global) && !(p->values[global->result.id].flags & IS_LIVE);
}

// Each item starts with no place, so that it reads the same wherever it stands.
static void print_item(Printer *p, const Node *node) {
  p->place = (Attrs){0};
  memset(p->files, 0, sizeof p->files);
  print_place(p, node);
  begin_line(p, node);
  if (node->kind == NODE_FUNCTION) {
    print_function(p, node);
  } else if (SAME(node->parent, p->m->globals->self)) {
    if (is_unused(p, node)) put_prefix(p, "unused");
    print_declaration(p, node);
  } else {
    if (!p->in_header) put_prefix(p, "trailing");
    print_result(p, node);
    print_op(p, node);
  }
}

static void print_globals(Printer *p, bool unused) {
  bool is_first = true;
  FOR_NODES (p->m, node, p->m->globals) {
    if (is_unused(p, node) != unused || (!unused && is_inline(p, node->result))) continue;
    if (unused && (node->flags & NODE_ON_DEMAND)) continue;
    if (is_first) begin_filler(p);
    is_first = false;
    print_item(p, node);
  }
}

static void print_module(Printer *p) {
  Module *m = p->m;
  print_versions(p);
  if (m->header->first.id) begin_filler(p);
  p->in_header = true;
  FOR_NODES (m, node, m->header) print_item(p, node);
  p->in_header = false;
  print_globals(p, false);
  if (!p->options.without_unused) print_globals(p, true);
  FOR_NODES (m, node, m->functions) {
    begin_filler(p);
    print_item(p, node);
  }
}

Listing listing_make(Module *m, ListingOptions options) {
  Printer p = {.m = m, .options = options, .out.module = m};
  p.out.tags = options.tags ? options.tags : TEMP(m, uint32_t, m->values.count);
  IdMap **maps[] = {&p.globals.name_counts, &p.locals.name_counts, &p.labels, &p.continues};
  for (size_t i = 0; i < LENGTH(maps); i++) *maps[i] = idmap_take(m);
  RESERVE(m, p.out.text, MIN((size_t)m->nodes.count * USUAL_LINE, (size_t)MAX_INPUT_BYTES));
  if (options.marks_divergence) p.uniformity = uniformity_analyze(m);
  plan_values(&p);
  print_module(&p);
  begin_line(&p, NULL);
  write_piece(&p);
  p.out.text.at[here(&p)] = '\0';
  for (size_t i = 0; i < LENGTH(maps); i++) idmap_return(*maps[i]);
  if (p.uniformity) uniformity_free(p.uniformity);
  VEC_FREE(p.remarks);
  temp_free(p.values);
  return p.out;
}

void listing_free(Listing *listing) {
  VEC_FREE(listing->text);
  VEC_FREE(listing->spans);
  VEC_FREE(listing->lines);
  temp_free(listing->tags);
}

void listing_keep(Module *m, const Listing *listing) {
  void *parts[] = {listing->text.at, listing->spans.at, listing->lines.at, listing->tags};
  for (size_t i = 0; i < LENGTH(parts); i++) temp_keep(m, parts[i]);
}

Range line_title(const Listing *listing, uint32_t line) {
  enum { MAX_TITLE = 120 };
  const char *text = listing->text.at;
  Range title = line_content(listing, line);
  bool is_item = listing->lines.at[line].depth == 0;
  FOR_EACH (const Span, span, line_spans(listing, line)) {
    if (is_item && span->defines) return (Range){span->start, span->end};
    if (is_item || (span->style != STYLE_JUMP && span->style != STYLE_KEYWORD)) continue;
    title.start = span->start;
    break;
  }
  uint32_t end = title.start;
  while (end < title.end && !(text[end] == ' ' && (text[end + 1] == '(' || text[end + 1] == '{')) &&
         (end < title.start + MAX_TITLE || (text[end] & 0xC0) == 0x80))
    end++;
  return (Range){title.start, end};
}
