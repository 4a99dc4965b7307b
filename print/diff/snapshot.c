// Copies a module by printing and parsing it, which loses nothing, and makes the copy canonical.
#include "ir/api/jobs.h"
#include "ir/core/attrs.h"
#include "ir/core/diagnostic.h"
#include "ir/core/edit.h"
#include "ir/core/globals.h"
#include "ir/passes/manager.h"
#include "print/diff/compare.h"
#include "print/text/syntax.h"

#include <stdlib.h>

static int compare_numbers(uint32_t a, uint32_t b) {
  return (a > b) - (a < b);
}

// By their literals, which start with the member's index if there is one. Equals keep their order.
static int compare_attrs(const void *first, const void *second) {
  const Inst *a = first;
  const Inst *b = second;
  int order = compare_numbers(attr_is_on_member(*a), attr_is_on_member(*b));
  for (uint32_t i = 0; !order && i < MIN(a->literals.count, b->literals.count); i++)
    order = compare_numbers(a->literals.at[i], b->literals.at[i]);
  if (!order) order = compare_numbers(a->literals.count, b->literals.count);
  if (!order) order = compare_numbers(a->opcode, b->opcode);
  return order ? order : (a->literals.at > b->literals.at) - (a->literals.at < b->literals.at);
}

static Attrs sorted_attrs(Module *m, Attrs attrs) {
  VEC(Inst) sorted = {0};
  FOR_ATTRS (m, attr, attrs) PUSH(m, sorted, attr);
  if (sorted.count > 1) qsort(sorted.at, sorted.count, sizeof *sorted.at, compare_attrs);
  WordVec list = {0};
  FOR_EACH (const Inst, attr, sorted) attrs_add(m, &list, *attr);
  attrs = attrs_intern(m, &list);
  VEC_FREE(list);
  VEC_FREE(sorted);
  return attrs;
}

// A type or constant that has lost its name is like one that never had any.
static void intern_anonymous(Module *m) {
  FOR_NODES (m, node, m->globals) global_share_if_anonymous(m, node);
  globals_reintern(m);
}

typedef struct {
  Snapshot *snapshot;
  Detail detail;
} CanonicalJob;

static void make_canonical(Module *m, void *context) {
  const CanonicalJob *job = context;
  if (job->detail == WITHOUT_DEBUG) {
    pass_strip_debug(&(PassManager){.m = m});
    intern_anonymous(m);
  }
  for (Value value = {1}; value.id < m->values.count; value.id++) {
    ValueData *data = value_at(m, value);
    if (data->attrs.id) value_set_attrs(m, value, sorted_attrs(m, data->attrs));
  }

  job->snapshot->options =
      (ListingOptions){.with_spans = true, .without_unused = job->detail != WITH_ALL};
  job->snapshot->listing = listing_make(m, job->snapshot->options);
  listing_keep(m, &job->snapshot->listing);
}

typedef struct {
  const Module *copy;
  spvt_status status;
} Failure;

static void repeat_failure(Module *m, void *context) {
  const Failure *failure = context;
  if (failure->status == SPVT_NO_MEMORY) fail_no_memory(m);
  size_t last = spvt_diagnostic_count(failure->copy) - 1;
  fail(m, "cannot compare: %s", spvt_diagnostic_message(spvt_diagnostic_at(failure->copy, last)));
}

spvt_status forward_failure(Module *m, const Module *copy, spvt_status status) {
  return status == SPVT_OK ? status : module_read(m, repeat_failure, &(Failure){copy, status});
}

// Lifting changes a module, so this works on a copy, which it replaces.
static spvt_status round_trip(Snapshot *snapshot, const char *name) {
  const uint32_t *words = NULL;
  size_t count = 0;
  Module *lifted = snapshot->copy;
  spvt_status status = spvt_lift(lifted, &words, &count);
  if (status != SPVT_OK) return status;
  snapshot->copy = spvt_module_create();
  status = spvt_lower(snapshot->copy, words, count * sizeof *words, name);
  spvt_module_destroy(lifted);
  return status;
}

spvt_status snapshot_take(Snapshot *snapshot, Module *m, Detail detail, SnapshotView view) {
  const char *text = NULL;
  size_t size = 0;
  *snapshot = (Snapshot){0};
  spvt_status status = spvt_print(m, 0, &text, &size);
  if (status != SPVT_OK) return status;
  snapshot->copy = spvt_module_create();
  status = spvt_parse(snapshot->copy, text, size, m->input.name);
  if (status == SPVT_OK && view == AS_LIFTED) {
    status = round_trip(snapshot, m->input.name);
    if (status == SPVT_BAD_INPUT) { // past a limit of SPIR-V, which is no bar to comparing
      snapshot_drop(snapshot);
      return snapshot_take(snapshot, m, detail, AS_IT_IS);
    }
  }
  if (status == SPVT_OK)
    status = module_change(snapshot->copy, make_canonical, &(CanonicalJob){snapshot, detail});
  return forward_failure(m, snapshot->copy, status);
}

void snapshot_drop(Snapshot *snapshot) {
  spvt_module_destroy(snapshot->copy);
  *snapshot = (Snapshot){0};
}
