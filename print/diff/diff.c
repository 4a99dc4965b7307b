// The public functions: a diff of two modules, and a report of what passes change.
//
// A comparison is a job on the old module's copy. Its text is then copied to a module that lasts.
#include "ir/api/jobs.h"
#include "ir/core/attrs.h"
#include "ir/core/diagnostic.h"
#include "print/diff/compare.h"

#include <stdlib.h>

enum {
  KNOWN_FLAGS = SPVT_DIFF_COLOR | SPVT_DIFF_HTML | SPVT_DIFF_STAT | SPVT_DIFF_IGNORE_DEBUG,
  REPORT_CONTEXT = 3,
};

typedef struct {
  Snapshot *snapshots; // old and new
  uint32_t flags;
  DiffStyle style;
  const char *pass; // for a section of a report
  bool differ;
  const char *text;
  size_t size;
} DiffJob;

static void render_page(Output *out, const Comparison *c, DiffStyle style) {
  page_begin(out, style.names[OLD], style.names[NEW]);
  page_add_counts(out, c);
  add(out, "</header>\n");
  render_side_by_side(out, c, style.context);
  page_end(out);
}

static void render_pass(Output *out, const Comparison *c, const char *pass) {
  add(out, "<details><summary>");
  page_add_printable(out, pass, strlen(pass));
  add(out, " ");
  page_add_counts(out, c);
  add(out, "</summary>\n");
  render_side_by_side(out, c, REPORT_CONTEXT);
  add(out, "</details>\n");
}

static void diff_job(Module *m, void *context) {
  DiffJob *job = context;
  Comparison c;
  compare(&c, &job->snapshots[OLD], &job->snapshots[NEW]);
  job->differ = c.changed[OLD] || c.changed[NEW];
  Output out = {.m = m};
  if (job->pass)
    render_pass(&out, &c, job->pass);
  else if (job->flags & SPVT_DIFF_HTML)
    render_page(&out, &c, job->style);
  else if (job->flags & SPVT_DIFF_STAT)
    render_stat(&out, &c, job->style);
  else
    render_unified(&out, &c, job->style);
  output_finish(&out, &job->text, &job->size);
}

// Failures are reported in `m`.
static spvt_status run_diff(Module *m, DiffJob *job) {
  Module *copy = job->snapshots[OLD].copy;
  return forward_failure(m, copy, module_read(copy, diff_job, job));
}

typedef struct {
  const DiffJob *job;
  bool *differ;
  const char **text;
  size_t *size;
} DiffRequest;

static void check_request(Module *m, void *context) {
  const DiffRequest *request = context;
  uint32_t flags = request->job->flags;
  if (!request->differ || !request->text || !request->size)
    fail_misuse(m, "spvt_diff: there is no place for the result");
  if (flags & ~(uint32_t)KNOWN_FLAGS) fail_misuse(m, "unknown flags for a diff");
  if ((flags & SPVT_DIFF_HTML) && (flags & SPVT_DIFF_STAT))
    fail_misuse(m, "a diff cannot be both a page and counts");
}

static void keep_result(Module *m, void *context) {
  const DiffRequest *request = context;
  Output out = {.m = m};
  add_chars(&out, request->job->text, request->job->size);
  output_finish(&out, request->text, request->size);
  *request->differ = request->job->differ;
}

spvt_status spvt_diff(spvt_module *before, spvt_module *after, uint32_t flags, uint32_t context,
                      bool *differ, const char **text, size_t *size) {
  if (!before || !after) return spvt_module_status(NULL);
  Snapshot snapshots[2] = {0};
  DiffJob job = {
      .snapshots = snapshots,
      .flags = flags,
      .style = {{before->input.name, after->input.name}, context, flags & SPVT_DIFF_COLOR}};
  DiffRequest *request = &(DiffRequest){&job, differ, text, size};
  Detail detail = flags & SPVT_DIFF_IGNORE_DEBUG ? WITHOUT_DEBUG : WITH_ALL;
  // A binary can say one thing in several ways, of which lifting writes one.
  SnapshotView view = before->input.is_text && after->input.is_text ? AS_IT_IS : AS_LIFTED;
  spvt_status status = module_read(after, check_request, request);
  if (status == SPVT_OK) status = snapshot_take(&snapshots[OLD], before, detail, view);
  if (status == SPVT_OK) status = snapshot_take(&snapshots[NEW], after, detail, view);
  if (status == SPVT_OK) status = run_diff(after, &job);
  if (status == SPVT_OK) status = module_read(after, keep_result, request);
  snapshot_drop(&snapshots[OLD]);
  snapshot_drop(&snapshots[NEW]);
  return status;
}

// ---- Reports ----

struct spvt_pass_report {
  Module *owner; // of the memory
  CharVec sections;
  const char *title;
  Snapshot snapshots[2]; // the old one is the module as it was last seen
  uint32_t depth;        // how many passes are running
  bool is_innermost;     // the last call was before a pass
};

spvt_pass_report *spvt_pass_report_create(void) {
  spvt_pass_report *report = calloc(1, sizeof *report);
  if (report) *report = (spvt_pass_report){.owner = spvt_module_create(), .title = ""};
  if (report && report->owner) return report;
  free(report);
  return NULL;
}

void spvt_pass_report_destroy(spvt_pass_report *report) {
  if (!report) return;
  snapshot_drop(&report->snapshots[OLD]);
  snapshot_drop(&report->snapshots[NEW]);
  spvt_module_destroy(report->owner);
  free(report);
}

typedef struct {
  spvt_pass_report *report;
  const char *title, *pass;
  const DiffJob *diff; // null if the pass changed nothing
} ReportSection;

static void add_section(Module *m, void *context) {
  const ReportSection *section = context;
  spvt_pass_report *report = section->report;
  Output out = {.m = m};
  if (section->diff) {
    add_chars(&out, section->diff->text, section->diff->size);
  } else {
    add(&out, "<p class=p>");
    page_add_printable(&out, section->pass, strlen(section->pass));
    add(&out, ": no change</p>\n");
  }
  report->title = str_text(m, str_intern(m, section->title, strlen(section->title)));
  APPEND(m, report->sections, out.text.at, out.text.count);
  temp_keep(m, report->sections.at);
}

static spvt_status record_pass(spvt_pass_report *report, Module *m, const char *pass,
                               bool changed) {
  DiffJob job = {.snapshots = report->snapshots, .pass = pass};
  spvt_status status =
      changed ? snapshot_take(&report->snapshots[NEW], m, WITHOUT_UNUSED, AS_IT_IS) : SPVT_OK;
  if (changed && status == SPVT_OK) status = run_diff(m, &job);
  if (status == SPVT_OK) {
    ReportSection section = {report, m->input.name, pass, changed ? &job : NULL};
    status = forward_failure(m, report->owner, module_read(report->owner, add_section, &section));
  }
  if (!changed) return status;
  snapshot_drop(&report->snapshots[OLD]);
  report->snapshots[OLD] = report->snapshots[NEW];
  report->snapshots[NEW] = (Snapshot){0};
  return status;
}

// A pass that runs others, such as "optimize", is shown through those.
spvt_status spvt_pass_report_observe(spvt_module *module, const char *pass, bool after,
                                     bool changed, void *context) {
  spvt_pass_report *report = context;
  if (!report) return SPVT_NO_MEMORY;
  bool is_innermost = report->is_innermost;
  spvt_status status = SPVT_OK;
  report->is_innermost = !after;
  if (after) {
    report->depth -= report->depth > 0;
    if (is_innermost) status = record_pass(report, module, pass, changed);
  } else if (!report->depth++) {
    snapshot_drop(&report->snapshots[OLD]);
    status = snapshot_take(&report->snapshots[OLD], module, WITHOUT_UNUSED, AS_IT_IS);
  }
  if (status != SPVT_OK) report->depth = report->is_innermost = 0;
  return status;
}

typedef struct {
  const spvt_pass_report *report;
  const char **text;
  size_t *size;
} PageJob;

static void report_page(Module *m, void *context) {
  const PageJob *job = context;
  Output out = {.m = m};
  page_begin(&out, job->report->title, NULL);
  add(&out, "<i class=p>what each pass changed</i></header>\n");
  add_chars(&out, job->report->sections.at, job->report->sections.count);
  if (!job->report->sections.count) add(&out, "<p>No pass has run.</p>\n");
  page_end(&out);
  output_finish(&out, job->text, job->size);
}

spvt_status spvt_pass_report_html(spvt_pass_report *report, const char **text, size_t *size) {
  if (!report) return SPVT_NO_MEMORY;
  if (!text || !size) return SPVT_MISUSE;
  return module_read(report->owner, report_page, &(PageJob){report, text, size});
}
