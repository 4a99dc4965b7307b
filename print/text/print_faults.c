// spvt_check() and spvt_lint(). They run the validator and the linter, and supply the text form of
// the types and lines that messages quote. The module is not printed until a message needs it.
#include "ir/api/jobs.h"
#include "ir/core/diagnostic.h"
#include "ir/verify/hazards.h"
#include "ir/verify/validate.h"
#include "ir/verify/verify.h"
#include "print/text/printer.h"

enum { MAX_QUOTED = 240, FIRST_LINE_LIMIT = 1 << 10, LINE_LIMIT_GROWTH = 8 };

typedef struct {
  Printer printer; // spells globals as a listing does
  Listing listing;
  uint32_t line_limit; // of the listing; 0 until one is made
  IdMap *lines;        // node -> 1 + its line
} FaultPrinter;

static bool is_listing_whole(const FaultPrinter *f) {
  return f->line_limit && listing_line_count(&f->listing) < f->line_limit;
}

// A value's number depends on all the text before it, but not on what follows. So the listing
// grows only as far as the messages need.
static void extend_listing(FaultPrinter *f) {
  Module *m = f->printer.m;
  if (!f->lines) f->lines = idmap_take(m);
  listing_free(&f->listing);
  f->line_limit =
      (uint32_t)MIN(MAX((uint64_t)f->line_limit * LINE_LIMIT_GROWTH, FIRST_LINE_LIMIT), UINT32_MAX);
  f->listing = listing_make(m, (ListingOptions){.with_spans = true, .line_limit = f->line_limit});
  for (uint32_t i = 0; i < MIN(listing_line_count(&f->listing), f->line_limit - 1); i++) {
    const Line *line = &f->listing.lines.at[i];
    if (line->kind == LINE_CODE && line->node.id && !idmap_get(f->lines, line->node.id))
      idmap_set(f->lines, line->node.id, i + 1);
  }
}

static void prepare_printer(Printer *p) {
  if (p->values) return;
  p->out.tags = TEMP(p->m, uint32_t, p->m->values.count);
  p->globals.name_counts = idmap_take(p->m);
  plan_values(p);
}

// Long text is cut short, between characters.
static const char *quote(Module *m, const char *text, Range range) {
  uint32_t length = MIN(range.end - range.start, (uint32_t)MAX_QUOTED);
  while (range.start + length < range.end && (text[range.start + length] & 0xC0) == 0x80) length--;
  return format_text(m, "%.*s%s", (int)length, text + range.start,
                     range.start + length < range.end ? " ..." : "");
}

static const char *spell_value(void *context, Value global) {
  FaultPrinter *f = context;
  Printer *p = &f->printer;
  prepare_printer(p);
  uint32_t start = here(p);
  print_value(p, global);
  return quote(p->m, p->out.text.at, (Range){start, here(p)});
}

static const char *spell_line(void *context, const Node *node) {
  FaultPrinter *f = context;
  while (!f->lines || (!idmap_get(f->lines, node->self.id) && !is_listing_whole(f)))
    extend_listing(f);
  uint32_t line = idmap_get(f->lines, node->self.id);
  if (line) return quote(f->printer.m, f->listing.text.at, line_content(&f->listing, line - 1));
  // Most types and constants are written where they are used, and have no line.
  return node_is_global(node) && node->result.id ? spell_value(f, node->result) : "";
}

static void check_job(Module *m, void *context) {
  uint32_t flags = *(uint32_t *)context;
  if (flags & ~(uint32_t)(SPVT_CHECK_TYPES_ONLY | SPVT_CHECK_WARN | SPVT_CHECK_LIST_UNCHECKED))
    fail_misuse(m, "spvt_check: unknown flags");
  if (!m->target.environment && !(flags & SPVT_CHECK_TYPES_ONLY))
    fail_misuse(m, "spvt_check: the module has no target");
  if (!(flags & (SPVT_CHECK_TYPES_ONLY | SPVT_CHECK_WARN))) refuse_odd_references(m);
  FaultPrinter printer = {.printer = {.m = m, .out.module = m}};
  Validation validation = {flags & SPVT_CHECK_TYPES_ONLY, flags & SPVT_CHECK_LIST_UNCHECKED,
                           &(Speller){spell_value, spell_line, &printer},
                           .severity = flags & SPVT_CHECK_WARN ? SPVT_WARNING : SPVT_ERROR};
  uint32_t faults = module_validate(m, &validation);
  if (faults > SPVT_MAX_FAULTS)
    report(m, validation.severity, (Spot){0}, "%u more faults are not shown",
           faults - SPVT_MAX_FAULTS);
  if (faults && validation.severity == SPVT_ERROR) give_up(m, SPVT_BAD_INPUT);
}

spvt_status spvt_check(spvt_module *module, uint32_t flags) {
  return module_read(module, check_job, &flags);
}

static void lint_job(Module *m, void *flags) {
  if (*(uint32_t *)flags) fail_misuse(m, "spvt_lint: unknown flags");
  FaultPrinter printer = {.printer = {.m = m, .out.module = m}};
  module_lint(m, &(Speller){spell_value, spell_line, &printer});
}

spvt_status spvt_lint(spvt_module *module, uint32_t flags) {
  return module_read(module, lint_job, &flags);
}
