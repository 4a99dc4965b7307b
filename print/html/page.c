// The frame, the style sheet and the highlighting of all pages. A page loads nothing.
#include "print/html/render.h"

static const char head[] = "<!DOCTYPE html>\n<html lang=en>\n<meta charset=utf-8>\n"
                           "<meta name=viewport content='width=device-width,initial-scale=1'>\n"
                           "<meta name=color-scheme content='light dark'>\n<title>";

static const char colors[] =
    ":root{--back:#fff;--text:#1f2328;--dim:#656d76;--bar:#f3f5f7;--rule:#d0d7de;--key:#a626a4;"
    "--type:#0b7285;--number:#b3400c;--string:#2b7a2b;--local:#7a5600;--global:#0550ae;"
    "--same:#ffe9a3;--old:#ffebe9;--new:#e2fbe8;--old-word:#ffbfba;--new-word:#a3ebb5}\n"
    "@media(prefers-color-scheme:dark){:root{--back:#0d1117;--text:#e6edf3;--dim:#8d96a0;"
    "--bar:#161b22;--rule:#30363d;--key:#d2a8ff;--type:#56d4dd;--number:#ffa47a;--string:#8ddb8c;"
    "--local:#e8c66a;--global:#79c0ff;--same:#4d4218;--old:#2f171b;--new:#12291e;"
    "--old-word:#70292b;--new-word:#1d5a2e}}\n";

static const char layout[] =
    "html{scroll-padding-top:30vh}\n"
    "body{margin:0;background:var(--back);color:var(--text);"
    "font:13px/18px ui-monospace,Menlo,Consolas,'DejaVu Sans Mono',monospace}\n"
    "header{position:sticky;top:0;z-index:1;display:flex;flex-wrap:wrap;gap:6px 14px;"
    "align-items:center;padding:8px 12px;background:var(--bar);"
    "border-bottom:1px solid var(--rule)}\n"
    "h1{margin:0 auto 0 0;font-size:inherit;overflow-wrap:anywhere}\n"
    "button,select{font:inherit;max-width:40ch}\n"
    "p,summary,h2{margin:0;padding:6px 12px;font:inherit;overflow-wrap:anywhere}\n"
    "summary{cursor:pointer;border-top:1px solid var(--rule);font-weight:bold}\n"
    "h2{background:var(--bar);color:var(--dim)}\n"
    "section{content-visibility:auto;contain-intrinsic-height:auto calc(var(--lines)*18px)}\n"
    "section>div{display:flex;min-height:18px}\n"
    "code,q{flex:3;min-width:0;font:inherit;white-space:pre-wrap;overflow-wrap:anywhere}\n"
    "i,b{font-style:normal}a{text-decoration:none}\n"
    "s{flex:none;width:6ch;padding-right:1ch;text-align:right;text-decoration:none;"
    "color:var(--dim);user-select:none}\n"
    ".k,.j{color:var(--key);font-weight:bold}.o{font-weight:bold}.t{color:var(--type)}"
    ".n{color:var(--number)}.s,.e{color:var(--string)}.l{color:var(--local)}"
    ".g{color:var(--global)}.p,.place *{color:var(--dim)}\n"
    // A module's page.
    "q{flex:2;padding-left:1ch;border-left:1px solid var(--rule);quotes:none;white-space:pre;"
    "overflow:hidden;text-overflow:ellipsis}\n"
    "u{flex:none;width:2ch;text-decoration:none;color:var(--dim);user-select:none}\n"
    ".opens>u{cursor:pointer}.opens>u:after{content:'\\25be'}.folded>u:after{content:'\\25b8'}\n"
    ".folded>code:after{content:' \\2026';color:var(--dim)}\n"
    "section>div[hidden],body:not(.places) section>.place{display:none}\n"
    ".d{color:var(--number)}code:has(.d){background:var(--old)}\n"
    ":target{outline:2px solid var(--local)}\n"
    // Diffs.
    ".old{background:var(--old)}.new{background:var(--new)}.none{background:var(--bar)}\n"
    "mark{color:inherit}.old mark{background:var(--old-word)}.new "
    "mark{background:var(--new-word)}\n";

static void add_outside_text(Output *out, const char *text) {
  page_add_printable(out, text, strlen(text));
}

static void add_title(Output *out, const char *title, const char *other_title) {
  add_outside_text(out, *title ? title : "module");
  if (!other_title) return;
  add(out, " &rarr; ");
  add_outside_text(out, *other_title ? other_title : "module");
}

void page_begin(Output *out, const char *title, const char *other_title) {
  add(out, head);
  add_title(out, title, other_title);
  add(out, "</title>\n<style>\n");
  add(out, colors);
  add(out, layout);
  add(out, "</style>\n<body>\n<header><h1>");
  add_title(out, title, other_title);
  add(out, "</h1>");
}

void page_end(Output *out) {
  add(out, "</body>\n</html>\n");
}

void page_add_text(Output *out, const char *text, size_t length) {
  size_t done = 0;
  for (size_t i = 0; i < length; i++) {
    const char *entity = text[i] == '<' ? "&lt;" : text[i] == '&' ? "&amp;" : NULL;
    if (!entity) continue;
    add_chars(out, text + done, i - done);
    add(out, entity);
    done = i + 1;
  }
  add_chars(out, text + done, length - done);
}

void page_add_printable(Output *out, const char *text, size_t length) {
  Output printable = {.m = out->m};
  add_printable(&printable, text, length);
  if (length) page_add_text(out, printable.text.at, printable.text.count);
  VEC_FREE(printable.text);
}

// Takes the marks that end within the range off the list.
static void add_marked(Output *out, const char *text, Range range, RangeVec *marks) {
  while (marks->count && marks->at->start < range.end) {
    Range mark = {MAX(marks->at->start, range.start), MIN(marks->at->end, range.end)};
    page_add_text(out, text + range.start, mark.start - range.start);
    add(out, "<mark>");
    page_add_text(out, text + mark.start, mark.end - mark.start);
    add(out, "</mark>");
    range.start = mark.end;
    if (marks->at->end > range.end) break;
    marks->at++;
    marks->count--;
  }
  page_add_text(out, text + range.start, range.end - range.start);
}

void page_add_anchor(Output *out, const Span *span) {
  add(out, span->style == STYLE_JUMP ? "n" : "v");
  add_decimal(out, span->id);
}

static void open_span(Output *out, const Span *span, bool is_link) {
  static const char classes[STYLE_COUNT] = {
      [STYLE_KEYWORD] = 'k', [STYLE_OPCODE] = 'o',    [STYLE_TYPE] = 't',   [STYLE_NUMBER] = 'n',
      [STYLE_STRING] = 's',  [STYLE_ENUMERANT] = 'e', [STYLE_LOCAL] = 'l',  [STYLE_GLOBAL] = 'g',
      [STYLE_JUMP] = 'j',    [STYLE_PLACE] = 'p',     [STYLE_REMARK] = 'p', [STYLE_DIVERGENT] = 'd',
  };
  add(out, is_link ? "<a class=" : "<i class=");
  add_chars(out, &classes[span->style], 1);
  if (is_link) {
    add(out, " href=#");
    page_add_anchor(out, span);
  }
  if (is_link && span->defines) {
    add(out, " id=");
    page_add_anchor(out, span);
  }
  add(out, ">");
}

void page_add_line(Output *out, const Listing *listing, uint32_t line, RangeVec marks,
                   bool with_links) {
  const char *text = listing->text.at;
  Range rest = line_range(listing, line);
  FOR_EACH (const Span, span, line_spans(listing, line)) {
    bool is_link = with_links && span->id;
    add_marked(out, text, (Range){rest.start, span->start}, &marks);
    open_span(out, span, is_link);
    add_marked(out, text, (Range){span->start, span->end}, &marks);
    add(out, is_link ? "</a>" : "</i>");
    rest.start = span->end;
  }
  add_marked(out, text, rest, &marks);
}

void page_open_chunk(Output *out, uint32_t line_count) {
  add(out, "<section style=--lines:");
  add_decimal(out, line_count);
  add(out, ">\n");
}
