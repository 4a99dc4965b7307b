// The data of a module's page, which assets/module.js shows.
#include "print/html/page.h"
#include "print/text/source.h"

static IdMap *find_divergent_values(Module *m, const Listing *listing) {
  IdMap *values = idmap_take(m);
  FOR_EACH (const Span, span, listing->spans) {
    if (span->style == STYLE_DIVERGENT) idmap_set(values, span->id, true);
  }
  return values;
}

static void add_lines(Output *out, const char *key, Selection selection, const IdMap *divergent) {
  json_key(out, key);
  add(out, "[");
  FOR_EACH (const Range, lines, selection.lines) {
    for (uint32_t line = lines->start; line < lines->end; line++)
      page_add_line(out, selection.listing, line, (LineMarks){.divergent = divergent});
  }
  add(out, "]");
}

// ---- What a page of some functions refers to ----

// All of a declaration, but only the first line of a function.
static Range summary_lines(const Item *item) {
  return (Range){item->head, item->is_function ? item->head + 1 : item->end};
}

// The lines that the selection's links lead to, and those that their links lead to in turn.
static Selection find_references(Module *m, Selection selection) {
  enum { UNSEEN, SELECTED, REFERENCED };
  const Listing *listing = selection.listing;
  Selection found = {.listing = listing};
  if (selection.lines.at->start == 0) return found; // the whole module
  Outline outline = outline_make(m, listing);
  uint8_t *states = TEMP(m, uint8_t, outline.items.count);
  RangeVec waiting = {0};
  FOR_EACH (const Range, lines, selection.lines) {
    states[outline.lines[lines->start].item] = SELECTED;
    PUSH(m, waiting, *lines);
  }
  while (waiting.count) {
    Range lines = POP(waiting);
    const Span *end = line_spans(listing, lines.end).at;
    for (const Span *span = line_spans(listing, lines.start).at; span < end; span++) {
      if (span->style != STYLE_GLOBAL) continue;
      uint32_t item = def_facts(&outline, span->id)->item;
      if (states[item] != UNSEEN) continue;
      states[item] = REFERENCED;
      PUSH(m, waiting, summary_lines(&outline.items.at[item]));
    }
  }
  for (uint32_t item = 0; item < outline.items.count; item++) {
    if (states[item] == REFERENCED) PUSH(m, found.lines, summary_lines(&outline.items.at[item]));
  }
  return found;
}

// ---- Source lines ----

// A list of strings in which each stands once, however many lines of code refer to it.
typedef struct {
  Output strings;
  IdMap *numbers; // id -> index in the list, plus 1
} StringTable;

static uint32_t table_index(StringTable *table, uint32_t id, const char *text) {
  if (!idmap_get(table->numbers, id)) {
    idmap_set(table->numbers, id, table->numbers->keys.count + 1);
    json_outside_text(&table->strings, text);
  }
  return idmap_get(table->numbers, id) - 1;
}

static void add_table(Output *out, const char *key, StringTable *table) {
  json_key(out, key);
  add(out, "[");
  json_take_raw(out, &table->strings);
  add(out, "]");
  idmap_return(table->numbers);
}

typedef struct {
  Sources sources;
  StringTable files, texts;
  SourceLine last;
} SourceColumn;

// For the first of the lines that come from one line of source, adds its number, the file, the
// line in that file, and the text if it is known.
static void add_location(Output *out, SourceColumn *column, const Listing *listing, uint32_t line) {
  const Node *node = node_at(out->m, listing->lines.at[line].node);
  bool is_code = listing->lines.at[line].kind == LINE_CODE && node;
  if (!is_code || listing->text.at[line_content(listing, line).start] == '}') return;
  SourceLine where = place_source_line(out->m, node->place);
  bool is_repeated = where.line == column->last.line && where.file == column->last.file;
  if (!where.line || (is_repeated && node->kind != NODE_FUNCTION)) return;
  column->last = where;
  uint32_t found = sources_find(&column->sources, where);
  json_raw(out, "[");
  json_number(out, line + 1);
  json_number(out,
              table_index(&column->files, sources_file(&column->sources, where.file), where.file));
  json_number(out, where.line);
  if (found)
    json_number(out, table_index(&column->texts, found, sources_text(&column->sources, found)));
  add(out, "]");
}

static void add_source_column(Output *out, Selection selection) {
  Module *m = out->m;
  SourceColumn column = {.sources = sources_collect(m),
                         .files = {{.m = m}, idmap_take(m)},
                         .texts = {{.m = m}, idmap_take(m)}};
  json_key(out, "locations");
  add(out, "[");
  FOR_EACH (const Range, lines, selection.lines) {
    for (uint32_t line = lines->start; line < lines->end; line++)
      add_location(out, &column, selection.listing, line);
  }
  add(out, "]");
  add_table(out, "files", &column.files);
  add_table(out, "texts", &column.texts);
}

void render_html(Output *out, Selection selection) {
  IdMap *divergent = find_divergent_values(out->m, selection.listing);
  page_begin(out, "module");
  json_key(out, "name");
  json_outside_text(out, out->m->input.name);
  json_key(out, "entryPoints");
  page_add_entry_points(out, selection.listing);
  add_lines(out, "lines", selection, divergent);
  add_lines(out, "references", find_references(out->m, selection), divergent);
  add_source_column(out, selection);
  page_end(out);
  idmap_return(divergent);
}
