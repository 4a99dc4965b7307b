// The public functions that print unverified IR as it stands, whole or in part.
//
// The module is printed once, with the placeholder nodes of draft_props.h, and that listing is
// rewritten into a text that lasts until the next edit. The text of each node is a range within it.
// The spelling of each value is stored after it.
#include "ir/api/accept.h"
#include "ir/api/handles.h"
#include "print/html/render.h"
#include "print/text/draft_props.h"
#include "print/text/printer.h"

typedef struct DraftText {
  uint64_t generation, edits; // the editor's, when it was made
  uint32_t value_count;
  CharVec text, spellings;
  Range *nodes;  // by id: its lines in `text`, without the last newline
  Range *values; // by id, in `spellings`
  CharVec part;  // what was last returned
} DraftText;

// ---- From the listing to the text ----

// A block is named by its id, which is what its builder knows it by.
static void add_block_word(Output *out, const Span *span) {
  const Node *scope = node_at(out->m, (NodeId){span->id});
  add(out, span->defines ? "block " : "goto block ");
  add_decimal(out, scope->regions.id);
}

static void add_line(Output *out, const Listing *listing, const Props *props, uint32_t line) {
  Range rest = line_range(listing, line);
  FOR_EACH (const Span, span, line_spans(listing, line)) {
    if (span->style != STYLE_JUMP || !is_prop(props, (NodeId){span->id})) continue;
    add_range(out, listing, (Range){rest.start, span->start});
    add_block_word(out, span);
    rest.start = span->end;
  }
  add_range(out, listing, rest);
}

// False if the line is to be left out.
static bool add_line_or_remark(Output *out, const Listing *listing, const Props *props,
                               uint32_t line) {
  const Line *source = &listing->lines.at[line];
  if (source->kind != LINE_CODE || !is_prop(props, source->node) ||
      node_is_control(node_at(out->m, source->node))) {
    add_line(out, listing, props, line);
    return true;
  }
  const char *remark = props->remarks.at[source->node.id - props->first_node];
  if (!remark) return false;
  add_range(out, listing, (Range){source->start, line_content(listing, line).start});
  add(out, remark);
  return true;
}

static void write_lines(Module *m, DraftText *draft, const Listing *listing, const Props *props) {
  Output out = {.m = m};
  draft->nodes = TEMP(m, Range, m->nodes.count);
  for (uint32_t line = 0; line < listing_line_count(listing); line++) {
    uint32_t start = out.text.count;
    if (!add_line_or_remark(&out, listing, props, line)) continue;
    if (listing->lines.at[line].kind == LINE_CODE) {
      Range *range = &draft->nodes[listing->lines.at[line].node.id];
      *range = (Range){range->end ? range->start : start, out.text.count};
    }
    add(&out, "\n");
  }
  draft->text = out.text;
}

// A value that the listing does not name gets a number that no other has.
static void write_spellings(Module *m, DraftText *draft, const Listing *listing) {
  Printer p = {.m = m, .out = {.module = m, .tags = listing->tags}};
  p.globals = p.locals = (Namespace){idmap_take(m), m->values.count};
  plan_values(&p);
  draft->values = TEMP(m, Range, m->values.count);
  for (Value value = {1}; value.id < m->values.count; value.id++) {
    uint32_t start = here(&p);
    if (!value_is_gone(m, value)) print_value(&p, value);
    draft->values[value.id] = (Range){start, here(&p)};
  }
  draft->spellings = p.out.text;
  temp_free(p.values);
  idmap_return(p.globals.name_counts);
}

static const DraftText *current_draft(Module *m) {
  Editor *editor = m->editor;
  if (!editor->draft_text) editor->draft_text = LASTING(m, DraftText);
  DraftText *draft = editor->draft_text;
  if (draft->generation == editor->generation && draft->edits == editor->edits &&
      draft->value_count == m->values.count)
    return draft;
  finish_annotating(m);
  Props props = props_put_in(m);
  void *old[] = {draft->text.at, draft->spellings.at, draft->nodes, draft->values};
  for (size_t i = 0; i < LENGTH(old); i++) temp_free(old[i]);
  Listing listing = listing_make(m, (ListingOptions){.with_spans = true});
  write_lines(m, draft, &listing, &props);
  write_spellings(m, draft, &listing);
  listing_free(&listing);
  props_take_out(&props);
  void *made[] = {draft->text.at, draft->spellings.at, draft->nodes, draft->values};
  for (size_t i = 0; i < LENGTH(made); i++) temp_keep(m, made[i]);
  draft->generation = editor->generation;
  draft->edits = editor->edits;
  draft->value_count = m->values.count;
  return draft;
}

// ---- Parts ----

static void add_value(Output *out, const DraftText *draft, Value value) {
  Range range = draft->values[value.id];
  if (range.start == range.end) add(out, "<erased>");
  if (range.start < range.end)
    add_chars(out, draft->spellings.at + range.start, range.end - range.start);
}

static void add_values(Output *out, const DraftText *draft, const char *lead, Values values) {
  for (uint32_t i = 0; i < values.count; i++) {
    add(out, i ? ", " : lead);
    add_value(out, draft, values.at[i]);
  }
  if (values.count) add(out, ")");
}

// For the jumps that the module's text implies, or joins with another.
static void add_bare_jump(Output *out, const DraftText *draft, const Node *jump) {
  RegionKind target = jump_target(out->m, jump)->kind;
  add(out, target == REGION_BODY         ? "repeat"
           : target == REGION_CONTINUING ? "continue"
           : jump->kind == NODE_JUMP     ? "yield"
                                         : "break");
  add_values(out, draft, " (", jump_values(jump));
  if (jump->kind == NODE_JUMP) return;
  add(out, jump_is_negated(jump) ? " unless " : " if ");
  add_value(out, draft, jump->args[0]);
}

// Takes the first line's indentation off all of them.
static void add_lines(Output *out, const char *text, size_t size) {
  size_t indent = strspn(text, " ");
  for (size_t i = 0, column = 0; i < size; i++) {
    if (column >= indent || text[i] != ' ') PUSH(out->m, out->text, text[i]);
    column = text[i] == '\n' ? 0 : column + 1;
  }
}

static void add_node(Output *out, const DraftText *draft, const Node *node) {
  Range range = draft->nodes[node->self.id];
  if (node_is_jump(node) && (!range.end || jump_target(out->m, node)->kind == REGION_BODY))
    add_bare_jump(out, draft, node);
  else if (range.end)
    add_lines(out, draft->text.at + range.start, range.end - range.start);
  else // a type or constant that is spelled out where it is used
    add_value(out, draft, node->result);
}

static void add_region(Output *out, const DraftText *draft, const Region *region) {
  add_values(out, draft, "(", region_inputs(region));
  FOR_NODES (out->m, node, region) {
    if (out->text.count) add(out, "\n");
    add_node(out, draft, node);
  }
}

// ---- Public functions ----

typedef enum { PART_MODULE, PART_NODE, PART_REGION, PART_VALUE } DraftPart;

typedef struct {
  const char *caller;
  DraftPart part;
  uint32_t id;
  const char **text;
  size_t *size;
} DraftJob;

static bool part_exists(Module *m, const DraftJob *job) {
  switch (job->part) {
  case PART_NODE: return spvt_node_exists(m, (NodeId){job->id});
  case PART_REGION: return spvt_region_exists(m, (RegionId){job->id});
  case PART_VALUE: return spvt_value_exists(m, (Value){job->id});
  default: return true;
  }
}

static void draft_job(Module *m, void *context) {
  const DraftJob *job = context;
  m->editor->caller = job->caller;
  if (!job->text || !job->size) fail_call(m, "the place for the printed text is null");
  if (!part_exists(m, job)) fail_call(m, "the handle is none, or has been erased");
  const DraftText *draft = current_draft(m);
  CharVec *part = &m->editor->draft_text->part;
  Output out = {m, {part->at, 0, part->capacity}};
  switch (job->part) {
  case PART_MODULE: add_chars(&out, draft->text.at, draft->text.count); break;
  case PART_NODE: add_node(&out, draft, node_at(m, (NodeId){job->id})); break;
  case PART_REGION: add_region(&out, draft, region_at(m, (RegionId){job->id})); break;
  case PART_VALUE: add_value(&out, draft, (Value){job->id}); break;
  }
  PUSH(m, out.text, '\0');
  temp_keep(m, out.text.at);
  *part = out.text;
  *job->text = part->at;
  *job->size = part->count - 1;
}

spvt_status spvt_print_draft(spvt_module *module, const char **text, size_t *size) {
  return module_inspect(module, draft_job, &(DraftJob){__func__, PART_MODULE, 0, text, size});
}

spvt_status spvt_print_node(spvt_module *module, spvt_node node, const char **text, size_t *size) {
  return module_inspect(module, draft_job, &(DraftJob){__func__, PART_NODE, node.id, text, size});
}

spvt_status spvt_print_region(spvt_module *module, spvt_region region, const char **text,
                              size_t *size) {
  return module_inspect(module, draft_job,
                        &(DraftJob){__func__, PART_REGION, region.id, text, size});
}

spvt_status spvt_print_value(spvt_module *module, spvt_value value, const char **text,
                             size_t *size) {
  return module_inspect(module, draft_job, &(DraftJob){__func__, PART_VALUE, value.id, text, size});
}
