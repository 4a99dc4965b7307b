#include "watch.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

typedef struct Stage {
  const char *name;
  double milliseconds;
  unsigned runs, changes;
  struct Stage *outer; // while it runs
  struct Stage *next;  // in the order of their first runs
} Stage;

struct Watch {
  const WatchSettings *settings;
  Document *document;
  spvt_pass_report *report;
  Stage *stages, *current;
  unsigned depth;    // of passes within passes
  bool checks_types; // they were right when the outermost pass began
  double mark;       // the time up to which stages have been charged
};

// CPU time, so that waiting for input or for a busy core does not count.
static double now(void) {
  return system_thread_seconds() * 1e3;
}

Watch *watch_create(const WatchSettings *settings) {
  if (!settings->verify_each && !settings->time_report && !settings->print_after.count &&
      !settings->html_report)
    return NULL;
  Watch *watch = allocate(1, sizeof *watch);
  watch->settings = settings;
  if (settings->html_report) watch->report = spvt_pass_report_create();
  if (settings->html_report && !watch->report) exit((int)complain("out of memory"));
  return watch;
}

static void charge(Watch *watch) {
  double time = now();
  if (watch->current) watch->current->milliseconds += time - watch->mark;
  watch->mark = time;
}

void watch_enter(Watch *watch, const char *stage) {
  if (!watch) return;
  charge(watch);
  Stage **link = &watch->stages;
  while (*link && strcmp((*link)->name, stage) != 0) link = &(*link)->next;
  if (!*link) *link = allocate(1, sizeof **link);
  (*link)->name = stage;
  (*link)->outer = watch->current;
  watch->current = *link;
}

void watch_leave(Watch *watch, bool changed) {
  if (!watch) return;
  charge(watch);
  watch->current->runs++;
  watch->current->changes += changed;
  watch->current = watch->current->outer;
}

static bool prints_after(const WatchSettings *settings, const char *pass) {
  for (size_t i = 0; i < settings->print_after.count; i++) {
    const char *name = settings->print_after.at[i];
    if (strcmp(name, pass) == 0 || strcmp(name, "all") == 0) return true;
  }
  return false;
}

static spvt_status print_after(Watch *watch, const char *pass, bool changed) {
  uint32_t flags = color_wanted(watch->settings->color, STANDARD_ERROR) ? SPVT_PRINT_COLOR : 0;
  const char *text = NULL;
  size_t size = 0;
  spvt_status status = spvt_print(watch->document->module, flags, &text, &size);
  document_report(watch->document, status);
  if (status != SPVT_OK) return status;
  (void)fprintf(stderr, "// After %s%s\n", pass, changed ? "" : " (no change)");
  (void)system_write(STANDARD_ERROR, text, size);
  return SPVT_OK;
}

// A pass is not to blame for types that were wrong before it.
static spvt_status verify_around(Watch *watch, bool after) {
  spvt_module *module = watch->document->module;
  if (!after) {
    size_t faults = 0;
    if (watch->depth++) return SPVT_OK;
    spvt_status status = spvt_count_type_faults(module, &faults);
    watch->checks_types = !faults;
    return status;
  }
  watch->depth--;
  spvt_status status = spvt_verify(module, SPVT_FORM_OPEN);
  return status || !watch->checks_types ? status : spvt_check(module, SPVT_CHECK_TYPES_ONLY);
}

static spvt_status observe(spvt_module *module, const char *pass, bool after, bool changed,
                           void *context) {
  Watch *watch = context;
  if (after)
    watch_leave(watch, changed);
  else
    watch_enter(watch, pass);
  spvt_status status = SPVT_OK;
  if (after && prints_after(watch->settings, pass)) status = print_after(watch, pass, changed);
  if (status == SPVT_OK && watch->settings->verify_each) status = verify_around(watch, after);
  if (status == SPVT_OK && watch->report)
    status = spvt_pass_report_observe(module, pass, after, changed, watch->report);
  watch->mark = now(); // watching is charged to no stage
  return status;
}

void watch_passes(Watch *watch, Document *document) {
  if (!watch) return;
  watch->document = document;
  spvt_observe_passes(document->module, observe, watch);
}

Status watch_write_report(Watch *watch) {
  if (!watch || !watch->report) return STATUS_OK;
  const char *text = NULL;
  size_t size = 0;
  if (spvt_pass_report_html(watch->report, &text, &size) != SPVT_OK)
    return complain("out of memory");
  return file_write(watch->settings->html_report, text, size, false);
}

static void print_times(const Stage *stages) {
  double total = 0;
  for (const Stage *stage = stages; stage; stage = stage->next) total += stage->milliseconds;
  (void)fprintf(stderr, "%-24s %10s %6s %6s %8s\n", "stage", "ms", "share", "runs", "changed");
  for (const Stage *stage = stages; stage; stage = stage->next)
    (void)fprintf(stderr, "%-24s %10.3f %5.1f%% %6u %8u\n", stage->name, stage->milliseconds,
                  total > 0 ? 100 * stage->milliseconds / total : 0, stage->runs, stage->changes);
  (void)fprintf(stderr, "%-24s %10.3f\n", "total", total);
}

void watch_finish(Watch *watch) {
  if (!watch) return;
  if (watch->settings->time_report) print_times(watch->stages);
  while (watch->stages) {
    Stage *stage = watch->stages;
    watch->stages = stage->next;
    free(stage);
  }
  spvt_pass_report_destroy(watch->report);
  free(watch);
}
