// spvt_diff(), which compares two modules.
//
// The comparison runs as a job on a temporary copy of the old module. The resulting text is then
// copied to the caller's module.
#include "ir/api/jobs.h"
#include "ir/core/diagnostic.h"
#include "print/diff/compare.h"

enum { KNOWN_FLAGS = SPVT_DIFF_COLOR | SPVT_DIFF_HTML | SPVT_DIFF_STAT | SPVT_DIFF_IGNORE_DEBUG };

typedef struct {
  Snapshot *snapshots; // old and new
  uint32_t flags;
  DiffStyle style;
  bool differ;
  const char *text;
  size_t size;
} DiffJob;

static void diff_job(Module *m, void *context) {
  DiffJob *job = context;
  Comparison c;
  compare(&c, &job->snapshots[OLD], &job->snapshots[NEW]);
  job->differ = c.changed[OLD] || c.changed[NEW];
  Output out = {.m = m};
  if (job->flags & SPVT_DIFF_HTML)
    render_side_by_side(&out, &c, job->style);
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
