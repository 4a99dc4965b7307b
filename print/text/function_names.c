#include "print/text/function_names.h"

#include "ir/core/attrs.h"
#include "ir/core/diagnostic.h"
#include "print/html/render.h"
#include "print/text/outline.h"

enum { MAX_SUGGESTIONS = 8 };

static bool range_is(const Listing *listing, Range range, const char *text) {
  return strlen(text) == range.end - range.start &&
         memcmp(listing->text.at + range.start, text, range.end - range.start) == 0;
}

static IdMap *entry_points_named(Module *m, const char *name) {
  IdMap *functions = idmap_take(m);
  FOR_NODES (m, node, m->header) {
    if (node->opcode == SpvOpEntryPoint &&
        !strcmp((const char *)(node_literals(node).at + 1), name))
      idmap_set(functions, node->args[0].id, true);
  }
  return functions;
}

// This name is the function's alone.
static bool is_printed_as(const Listing *listing, const Item *function, const char *name) {
  Range printed = line_title(listing, function->head);
  return range_is(listing, printed, name) ||
         range_is(listing, (Range){printed.start + 1, printed.end}, name);
}

// glslang appends the parameters to a function's name, as in "shade(vf3;".
static bool has_name(const Module *m, Value function, const char *name) {
  const char *own = str_text(m, value_at(m, function)->name);
  size_t length = strlen(name);
  Words linkage;
  return (length && strncmp(own, name, length) == 0 && (!own[length] || own[length] == '(')) ||
         (value_decoration(m, function, SpvDecorationLinkageAttributes, &linkage) &&
          !strcmp((const char *)linkage.at, name));
}

static _Noreturn void fail_no_function(Module *m, const Outline *outline, const char *name) {
  Output known = {.m = m};
  uint32_t count = 0;
  FOR_EACH (const Item, item, outline->items) {
    if (!item->is_function || count++ >= MAX_SUGGESTIONS) continue;
    add(&known, count > 1 ? ", " : "");
    add_range(&known, outline->listing, line_title(outline->listing, item->head));
  }
  if (count > MAX_SUGGESTIONS) add(&known, format_text(m, " and %u more", count - MAX_SUGGESTIONS));
  PUSH(m, known.text, '\0');
  fail_misuse(m, "there is no function '%s'; the module has %s", name,
              count ? known.text.at : "none");
}

typedef VEC(Item) NamedFunctions;

static NamedFunctions functions_named(Module *m, const Listing *listing, const char *name) {
  Outline outline = outline_make(m, listing);
  IdMap *entry_points = entry_points_named(m, name);
  NamedFunctions found = {0};
  FOR_EACH (const Item, item, outline.items) {
    if (item->is_function && (idmap_get(entry_points, item->value.id) ||
                              has_name(m, item->value, name) || is_printed_as(listing, item, name)))
      PUSH(m, found, *item);
  }
  idmap_return(entry_points);
  if (!found.count) fail_no_function(m, &outline, name);
  return found;
}

RangeVec select_functions(Module *m, const Listing *listing, const char *name) {
  NamedFunctions found = functions_named(m, listing, name);
  RangeVec lines = {0};
  FOR_EACH (const Item, item, found) PUSH(m, lines, (Range){item->first, item->end});
  return lines;
}

const Node *find_function(Module *m, const char *name) {
  Listing listing = listing_make(m, (ListingOptions){.with_spans = true});
  NamedFunctions found = functions_named(m, &listing, name);
  Output titles = {.m = m};
  FOR_EACH (const Item, item, found) {
    if (found.count == 1 || is_printed_as(&listing, item, name)) return def_of(m, item->value);
    if (item - found.at >= MAX_SUGGESTIONS) continue;
    add(&titles, titles.text.count ? ", " : "");
    add_range(&titles, &listing, line_title(&listing, item->head));
  }
  PUSH(m, titles.text, '\0');
  fail_misuse(m, "several functions are called '%s'; name one, such as %s", name, titles.text.at);
}
