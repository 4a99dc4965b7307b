// What differs between two modules, and what passes change. docs/diff.md describes the output.
#ifndef SPVT_DIFF_H
#define SPVT_DIFF_H

#include "module.h"

#ifdef __cplusplus
extern "C" {
#endif

typedef enum spvt_diff_flag {
  SPVT_DIFF_COLOR = 1,        // with a terminal's escape sequences
  SPVT_DIFF_HTML = 2,         // a page with both sides, not a unified diff
  SPVT_DIFF_STAT = 4,         // only counts of changed lines; excludes SPVT_DIFF_HTML
  SPVT_DIFF_IGNORE_DEBUG = 8, // compare without names, lines, sources and debug instructions
} spvt_diff_flag;

// Compares by structure: ids, the order of declarations and the generator make no difference.
// `context` is how many equal lines are shown around a change.
//
// This counts as writing both modules, though it changes neither. The text belongs to `after`, as
// with spvt_print(). An error is among the diagnostics of one of the two.
SPVT_API spvt_status spvt_diff(spvt_module *before, spvt_module *after, uint32_t flags,
                               uint32_t context, bool *differ, const char **text, size_t *size);

// A page that shows the changes of each pass:
//
//   spvt_observe_passes(module, spvt_pass_report_observe, report);
//   spvt_run_pass(module, "optimize");
//   spvt_pass_report_html(report, &text, &size);
typedef struct spvt_pass_report spvt_pass_report;

// Returns null without memory. In the calls below, a null report counts as SPVT_NO_MEMORY.
SPVT_API spvt_pass_report *spvt_pass_report_create(void);
SPVT_API void spvt_pass_report_destroy(spvt_pass_report *report);

// An spvt_pass_observer whose context is a report. Another observer may hand its calls on to it.
SPVT_API spvt_status spvt_pass_report_observe(spvt_module *module, const char *pass, bool after,
                                              bool changed, void *context);

// The text lasts until this is called again or the report is destroyed.
SPVT_API spvt_status spvt_pass_report_html(spvt_pass_report *report, const char **text,
                                           size_t *size);

#ifdef __cplusplus
}
#endif
#endif
