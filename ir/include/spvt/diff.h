// Comparing two modules, and reporting what passes change. docs/diff.md describes the output.
#ifndef SPVT_DIFF_H
#define SPVT_DIFF_H

#include "module.h"

#ifdef __cplusplus
extern "C" {
#endif

typedef enum spvt_diff_flag {
  SPVT_DIFF_COLOR = 1,        // colour the text with a terminal's escape sequences
  SPVT_DIFF_HTML = 2,         // write a side-by-side page instead of a unified diff
  SPVT_DIFF_STAT = 4,         // only count the changed lines; cannot go with SPVT_DIFF_HTML
  SPVT_DIFF_IGNORE_DEBUG = 8, // compare without names, lines, sources and debug instructions
} spvt_diff_flag;

// Compares two modules by structure, so ids, the order of declarations and the generator make no
// difference. `context` is the number of unchanged lines to show around each change.
//
// Neither module changes, but the call counts as writing both, so their earlier output is no longer
// valid. The text belongs to `after`, as with spvt_print(). After a failure, look for the error in
// the diagnostics of both modules.
SPVT_API spvt_status spvt_diff(spvt_module *before, spvt_module *after, uint32_t flags,
                               uint32_t context, bool *differ, const char **text, size_t *size);

// A pass report is a page that shows what each pass changed. It is made like this:
//
//   spvt_observe_passes(module, spvt_pass_report_observe, report);
//   spvt_run_pass(module, "optimize");
//   spvt_pass_report_html(report, &text, &size);
typedef struct spvt_pass_report spvt_pass_report;

// Returns null if memory runs out. The calls below then return SPVT_NO_MEMORY for that null report.
SPVT_API spvt_pass_report *spvt_pass_report_create(void);
SPVT_API void spvt_pass_report_destroy(spvt_pass_report *report);

// This is an spvt_pass_observer whose context is a report. Your own observer may forward its calls
// to it.
SPVT_API spvt_status spvt_pass_report_observe(spvt_module *module, const char *pass, bool after,
                                              bool changed, void *context);

// Writes the page. The text is valid until you call this again or destroy the report.
SPVT_API spvt_status spvt_pass_report_html(spvt_pass_report *report, const char **text,
                                           size_t *size);

#ifdef __cplusplus
}
#endif
#endif
