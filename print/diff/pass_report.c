// The public functions for a page of what each pass changes, which assets/report.js shows. Its data
// is a list of steps: an input, and then a diff for each run of a pass.
#include "ir/api/jobs.h"
#include "ir/core/attrs.h"
#include "print/diff/history.h"
#include "print/html/page.h"

#include <stdlib.h>

enum { REPORT_CONTEXT = 3 };

struct spvt_pass_report {
  Module *owner; // of the memory
  Output steps;
  ModuleHistory history;
  VEC(Str) running;  // the names of the passes, outermost first
  bool is_innermost; // the last call was before a pass
};

spvt_pass_report *spvt_pass_report_create(void) {
  spvt_pass_report *report = calloc(1, sizeof *report);
  if (report) report->owner = report->steps.m = spvt_module_create();
  if (report && report->owner) return report;
  free(report);
  return NULL;
}

void spvt_pass_report_destroy(spvt_pass_report *report) {
  if (!report) return;
  spvt_module_destroy(report->owner);
  free(report);
}

// ---- Steps ----

// Leaves the step's object open. `kind` is "input" or "pass".
static void begin_step(Output *out, const char *kind, const char *name) {
  json_raw(out, "{");
  json_key(out, kind);
  json_outside_text(out, name);
}

static spvt_status record_input(spvt_pass_report *report, Module *module) {
  spvt_status status = history_begin(&report->history, report->owner, module);
  if (status != SPVT_OK) return status;
  Output *out = &report->steps;
  const Listing *listing = &report->history.versions[NEW].listing;
  begin_step(out, "input", module->input.name);
  json_key(out, "entryPoints");
  page_add_entry_points(out, listing);
  json_key(out, "lines");
  add(out, "[");
  for (uint32_t line = 0; line < listing_line_count(listing); line++)
    page_add_line(out, listing, line, (LineMarks){0});
  add(out, "]}");
  return SPVT_OK;
}

static void add_fates(Output *out, FateVec fates) {
  json_key(out, "fates");
  add(out, "[");
  FOR_EACH (const Fate, fate, fates) {
    json_raw(out, "[");
    json_number(out, fate->origin);
    json_number(out, fate->old_line);
    json_raw(out, fate->is_removed ? "true]" : "false]");
  }
  add(out, "]");
}

// Adds a step for all that has changed since the last one, unless that is nothing.
static spvt_status record_changes(spvt_pass_report *report, const char *pass) {
  ModuleHistory *history = &report->history;
  spvt_status status = history_advance(history, report->owner);
  if (status != SPVT_OK) return status;
  Comparison c;
  compare_versions(&c, report->owner, &history->versions[OLD].outline,
                   &history->versions[NEW].outline);
  FateVec fates = history_trace(history, &c);
  if (!c.changed[OLD] && !c.changed[NEW]) return SPVT_OK;
  Output *out = &report->steps;
  begin_step(out, "pass", pass);
  json_key(out, "entryPoints");
  page_add_entry_points(out, side_listing(&c, NEW));
  page_add_hunks(out, &c, REPORT_CONTEXT);
  add_fates(out, fates);
  add(out, "}");
  return SPVT_OK;
}

// ---- Observing ----

typedef struct {
  spvt_pass_report *report;
  Module *module;
  const char *pass;
  bool changed;
  spvt_status status; // of the work on the module
} ReportedCall;

// What has changed before a pass is the work of the pass around it, or else of the user.
static spvt_status catch_up(spvt_pass_report *report, Module *module) {
  if (!history_follows(&report->history, module)) {
    report->running.count = 0;
    return record_input(report, module);
  }
  if (!report->running.count) return record_changes(report, "(between passes)");
  if (!history_is_behind(&report->history)) return SPVT_OK;
  return record_changes(report, str_text(report->owner, LAST(report->running)));
}

static void before_pass(Module *owner, void *context) {
  ReportedCall *seen = context;
  spvt_pass_report *report = seen->report;
  seen->status = catch_up(report, seen->module);
  PUSH(owner, report->running, str_intern(owner, seen->pass, strlen(seen->pass)));
  temp_keep(owner, report->running.at);
  temp_keep(owner, report->steps.text.at);
}

// A pass that runs others, such as "optimize", gets a step only for what it changes itself.
static void after_pass(Module *owner, void *context) {
  ReportedCall *seen = context;
  spvt_pass_report *report = seen->report;
  if (!report->running.count || !history_follows(&report->history, seen->module)) return;
  report->running.count--;
  uint32_t size = report->steps.text.count;
  if (seen->changed) seen->status = record_changes(report, seen->pass);
  if (report->is_innermost && report->steps.text.count == size) {
    begin_step(&report->steps, "pass", seen->pass);
    add(&report->steps, "}");
  }
  temp_keep(owner, report->steps.text.at);
}

spvt_status spvt_pass_report_observe(spvt_module *module, const char *pass, bool after,
                                     bool changed, void *context) {
  spvt_pass_report *report = context;
  if (!report) return SPVT_NO_MEMORY;
  ReportedCall seen = {report, module, pass, changed, SPVT_OK};
  spvt_status status = module_change(report->owner, after ? after_pass : before_pass, &seen);
  status = status == SPVT_OK ? seen.status : forward_failure(module, report->owner, status);
  report->is_innermost = !after;
  if (status != SPVT_OK) report->running.count = 0;
  return status;
}

// ---- The page ----

typedef struct {
  const spvt_pass_report *report;
  const char **text;
  size_t *size;
} PageJob;

static void report_page(Module *m, void *context) {
  const PageJob *job = context;
  Output out = {.m = m};
  page_begin(&out, "report");
  json_key(&out, "steps");
  add(&out, "[");
  add_chars(&out, job->report->steps.text.at, job->report->steps.text.count);
  add(&out, "]");
  page_end(&out);
  output_finish(&out, job->text, job->size);
}

spvt_status spvt_pass_report_html(spvt_pass_report *report, const char **text, size_t *size) {
  if (!report) return SPVT_NO_MEMORY;
  if (!text || !size) return SPVT_MISUSE;
  return module_read(report->owner, report_page, &(PageJob){report, text, size});
}
