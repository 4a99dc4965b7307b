// spvt_reduce(). Each candidate is a separate module, so a cut that fails loses only that
// candidate. No guard is open between the calls that work on candidates.
#include "ir/api/jobs.h"
#include "ir/core/diagnostic.h"
#include "ir/passes/reduce/reducer.h"

enum { REMEMBERED_CANDIDATES = 1 << 12 };

typedef struct {
  Module *input, *best;
  spvt_reduce_test test;
  void *context;
  Target target; // what candidates are checked for; it has no environment if they are not
  uint64_t bulk; // of the best
  uint64_t rejected[REMEMBERED_CANDIDATES]; // digests, each in the slot that it names
  bool is_out_of_memory;
} ReduceJob;

static bool succeeds(ReduceJob *r, spvt_status status) {
  r->is_out_of_memory |= status == SPVT_NO_MEMORY;
  return status == SPVT_OK;
}

// Null if there is no memory.
static Module *copy_of(ReduceJob *r, Module *module) {
  Module *copy = spvt_module_create();
  if (succeeds(r, spvt_module_clone(copy, module))) return copy;
  spvt_module_destroy(copy);
  return NULL;
}

// ---- The check ----

static bool passes_check(ReduceJob *r, Module *candidate, Target target) {
  candidate->target = target;
  bool passes = succeeds(r, spvt_check(candidate, 0));
  candidate->target = r->input->target;
  return passes;
}

// The strictest that takes the input.
static Target find_target(ReduceJob *r) {
  Target own = r->input->target;
  if (own.environment) return passes_check(r, r->best, own) ? own : (Target){0};
  enum { VULKAN, SCALAR_VULKAN, UNIVERSAL, KINDS };
  for (int kind = 0; kind < KINDS; kind++) {
    for (size_t i = 0; environment_at(i); i++) {
      Target target = {environment_at(i), kind == SCALAR_VULKAN};
      if ((kind == UNIVERSAL) == !target.environment->vulkan &&
          r->best->version <= target.environment->newest_spirv && passes_check(r, r->best, target))
        return target;
    }
  }
  return (Target){0};
}

// ---- Trials ----

// Different cuts often come to the same module, and a test may take long.
static spvt_reduce_verdict ask_test(ReduceJob *r, Module *candidate, const char *step) {
  Module *shown = copy_of(r, candidate);
  if (!shown) return SPVT_REDUCE_REJECT;
  uint64_t digest = module_digest(shown);
  uint64_t *slot = &r->rejected[digest % REMEMBERED_CANDIDATES];
  spvt_reduce_verdict verdict =
      *slot == digest ? SPVT_REDUCE_REJECT : r->test(shown, step, r->context);
  if (verdict == SPVT_REDUCE_REJECT) *slot = digest;
  spvt_module_destroy(shown);
  return verdict;
}

static void cut_job(Module *m, void *cut) {
  cut_make(m, cut);
}

static bool is_worth_a_test(ReduceJob *r, Module *candidate, Cut *cut) {
  return succeeds(r, module_change(candidate, cut_job, cut)) && cut->count &&
         module_bulk(candidate) < r->bulk &&
         (!r->target.environment || passes_check(r, candidate, r->target));
}

static CutOutcome try_on_copy(Cut *cut, void *context) {
  ReduceJob *r = context;
  Module *candidate = copy_of(r, r->best);
  spvt_reduce_verdict verdict = candidate && is_worth_a_test(r, candidate, cut)
                                    ? ask_test(r, candidate, cut_name(cut))
                                    : SPVT_REDUCE_REJECT;
  if (verdict != SPVT_REDUCE_KEEP) {
    spvt_module_destroy(candidate);
    return verdict == SPVT_REDUCE_STOP || r->is_out_of_memory ? CUT_ENDS_SEARCH : CUT_DROPPED;
  }
  spvt_module_destroy(r->best);
  r->best = candidate;
  r->bulk = module_bulk(candidate);
  return CUT_KEPT;
}

// ---- The whole ----

typedef struct {
  ReduceJob *job;
  uint32_t flags;
} ReduceRequest;

static void check_request_job(Module *m, void *context) {
  const ReduceRequest *request = context;
  const ReduceJob *r = request->job;
  module_begin_input(m, NULL, false);
  if (request->flags) fail_misuse(m, "spvt_reduce: unknown flags");
  if (!r->test) fail_misuse(m, "spvt_reduce: there is no test");
  if (!r->input || r->input == m) fail_misuse(m, "spvt_reduce: the input is null or the output");
  module_need_input(m, r->input, "the module cannot be reduced");
}

static void fail_job(Module *m, void *context) {
  const ReduceJob *r = context;
  if (r->is_out_of_memory) fail_no_memory(m);
  module_set_name(m, r->input->input.name);
  fail(m, "the test does not hold for the input");
}

spvt_status spvt_reduce(spvt_module *output, spvt_module *input, uint32_t flags,
                        spvt_reduce_test test, void *context) {
  ReduceJob r = {input, .test = test, .context = context};
  spvt_status status = module_change(output, check_request_job, &(ReduceRequest){&r, flags});
  if (status != SPVT_OK) return status;
  r.best = copy_of(&r, input);
  spvt_reduce_verdict verdict = r.best ? ask_test(&r, r.best, "input") : SPVT_REDUCE_REJECT;
  if (verdict == SPVT_REDUCE_KEEP) {
    r.bulk = module_bulk(r.best);
    r.target = find_target(&r);
    reduce_search(try_on_copy, &r, r.target.environment != NULL);
  }
  bool fails = r.is_out_of_memory || (verdict != SPVT_REDUCE_KEEP && verdict != SPVT_REDUCE_STOP);
  status = fails ? module_change(output, fail_job, &r) : spvt_module_clone(output, r.best);
  spvt_module_destroy(r.best);
  return status;
}
