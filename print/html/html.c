// A module as a page. Lines are flat, each with its depth, since browsers limit how deep elements
// nest; the script folds by that depth.
#include "print/html/render.h"
#include "print/text/source.h"

enum { MAX_SOURCE_SHOWN = 200 };

static const char script[] =
    "<style id=uses></style>\n<script>\n"
    "const lines = [...document.querySelectorAll('section>div')];\n"
    "const depth = line => +line.dataset.d || 0;\n"
    "function refold() {\n"
    "  let limit = Infinity;\n"
    "  for (const line of lines) {\n"
    "    const hidden = depth(line) > limit;\n"
    "    if (!hidden) limit = line.classList.contains('folded') ? depth(line) : Infinity;\n"
    "    if (line.hidden != hidden) line.hidden = hidden;\n"
    "  }\n"
    "  for (const chunk of document.querySelectorAll('section'))\n"
    "    chunk.hidden = !chunk.querySelector('div:not([hidden])');\n"
    "}\n"
    "function reveal(anchor) {\n"
    "  const line = document.getElementById(anchor.slice(1))?.closest('div');\n"
    "  if (!line?.hidden) return;\n"
    "  for (let i = lines.indexOf(line), limit = depth(line); limit > 0; i--) {\n"
    "    if (depth(lines[i]) >= limit) continue;\n"
    "    limit = depth(lines[i]);\n"
    "    lines[i].classList.remove('folded');\n"
    "  }\n"
    "  refold();\n"
    "}\n"
    "function foldAll(folded) {\n"
    "  for (const line of lines)\n"
    "    if (line.classList.contains('opens'))\n"
    "      line.classList.toggle('folded', folded && !depth(line));\n"
    "  refold();\n"
    "}\n"
    "addEventListener('click', ({target}) => {\n"
    "  if (target.matches('a')) reveal(target.hash);\n"
    "  if (target.matches('#fold,#unfold')) foldAll(target.id == 'fold');\n"
    "  if (!target.matches('.opens>u')) return;\n"
    "  target.parentNode.classList.toggle('folded');\n"
    "  refold();\n"
    "});\n"
    "addEventListener('change', ({target}) => {\n"
    "  if (target.id == 'places') document.body.classList.toggle('places', target.checked);\n"
    "  else location.hash = target.value;\n"
    "});\n"
    "addEventListener('mouseover', ({target}) => {\n"
    "  const rule = target.hash ? `a[href=\"${target.hash}\"]{background:var(--same)}` : '';\n"
    "  const sheet = document.getElementById('uses');\n"
    "  if (sheet.textContent != rule) sheet.textContent = rule;\n"
    "});\n"
    "</script>\n";

typedef struct {
  Output *out;
  const Listing *listing;
  Sources sources;
  bool has_places;
  SourceLine shown; // the last one
} Page;

static void add_function_option(Page *page, uint32_t line) {
  FOR_EACH (const Span, span, line_spans(page->listing, line)) {
    if (span->style != STYLE_GLOBAL || !span->defines) continue;
    add(page->out, "<option value=");
    page_add_anchor(page->out, span);
    add(page->out, ">");
    page_add_text(page->out, page->listing->text.at + span->start, span->end - span->start);
  }
}

static void add_controls(Page *page, RangeVec selected) {
  add(page->out, "<select aria-label=function><option value=top>go to function");
  FOR_EACH (const Range, lines, selected) {
    for (uint32_t i = lines->start; i < lines->end; i++) {
      const Line *line = &page->listing->lines.at[i];
      const Node *node = node_at(page->out->m, line->node);
      page->has_places |= line->kind == LINE_PLACE;
      if (node && node->kind == NODE_FUNCTION) add_function_option(page, i);
    }
  }
  add(page->out, "</select><button id=fold>fold all</button><button id=unfold>unfold all</button>");
  if (page->has_places)
    add(page->out, "<label><input type=checkbox id=places autocomplete=off>#line</label>");
  add(page->out, "</header>\n");
}

// Cuts a text to a length that is shown, at the end of a character. Tabs become spaces.
static void add_shortened(Output *out, const char *text, size_t length) {
  char shown[MAX_SOURCE_SHOWN] = {0};
  size_t count = MIN(length, sizeof shown);
  while (count && count < length && (text[count] & 0xC0) == 0x80) count--;
  for (size_t i = 0; i < count; i++) shown[i] = (char)(text[i] == '\t' ? ' ' : text[i]);
  page_add_printable(out, shown, count);
  if (count < length) add(out, "&hellip;");
}

// Beside the first line of code that comes from a line of source: its text, or else its file.
static void add_source(Page *page, uint32_t line) {
  Output *out = page->out;
  const Listing *listing = page->listing;
  const Node *node = node_at(out->m, listing->lines.at[line].node);
  bool is_code = listing->lines.at[line].kind == LINE_CODE && node;
  if (!is_code || listing->text.at[line_content(listing, line).start] == '}') return;
  SourceLine where = place_source_line(out->m, node->place);
  if (!where.line || (where.line == page->shown.line && where.file == page->shown.file)) return;
  page->shown = where;
  Range text = sources_line(&page->sources, where);
  add(out, "<i class=p>");
  if (text.start == text.end) {
    const char *end = memchr(where.file, 0, MAX_SOURCE_SHOWN + 1);
    add_shortened(out, where.file, end ? (size_t)(end - where.file) : MAX_SOURCE_SHOWN + 1);
    add(out, ":");
  }
  add_decimal(out, where.line);
  add(out, "</i> ");
  if (text.start < text.end)
    add_shortened(out, page->sources.text.at + text.start, text.end - text.start);
}

static void add_line(Page *page, uint32_t index) {
  Output *out = page->out;
  const Line *line = &page->listing->lines.at[index];
  add(out, "<div");
  if (line->kind == LINE_PLACE)
    add(out, " class=place");
  else if (line[1].depth > line->depth)
    add(out, " class=opens");
  if (line->depth) {
    add(out, " data-d=");
    add_decimal(out, line->depth);
  }
  add(out, "><s>");
  add_decimal(out, index + 1);
  add(out, "</s><u></u><code>");
  page_add_line(out, page->listing, index, (RangeVec){0}, true);
  add(out, "</code>");
  if (page->has_places) {
    add(out, "<q>");
    add_source(page, index);
    add(out, "</q>");
  }
  add(out, "</div>\n");
}

void render_html(Output *out, Selection selection) {
  Page page = {.out = out, .listing = selection.listing, .sources = sources_collect(out->m)};
  page_begin(out, out->m->input.name, NULL);
  add_controls(&page, selection.lines);
  FOR_EACH (const Range, lines, selection.lines) {
    for (uint32_t first = lines->start; first < lines->end; first += PAGE_CHUNK_LINES) {
      uint32_t end = MIN(first + PAGE_CHUNK_LINES, lines->end);
      page_open_chunk(out, end - first);
      for (uint32_t line = first; line < end; line++) add_line(&page, line);
      add(out, "</section>\n");
    }
  }
  add(out, script);
  page_end(out);
}
