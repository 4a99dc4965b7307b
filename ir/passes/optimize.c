// optimize: the pipeline of -O.
//
// After inlining, functions are simplified in rounds. A round first cleans a function up and then
// reshapes it, which gives the next round more to clean. A function is finished once a round has
// removed no variable and no control flow. A large function is finished sooner, once a round barely
// changes its size. Then the interprocedural passes run, and the functions that they change are
// simplified again.
#include "ir/analysis/references.h"
#include "ir/analysis/summary.h"
#include "ir/passes/inline/inline.h"

enum {
  MAX_ROUNDS = 8,
  MAX_MODULE_ROUNDS = 3,
  MAX_FAST_MATH_ROUNDS = 2,
  SMALL_FRACTION = 8, // a change of less than one node in so many is not worth another round
};

typedef struct {
  PassManager *pm;
  Module *m;
  bool changed;
} Pipeline;

// Runs a pass on `functions`. With `affected`, adds those that it changed to that set.
static void run(Pipeline *p, FunctionPass *pass, const IdMap *functions, IdMap *affected) {
  p->changed |= pass_run_on(p->pm, pass, functions, affected);
}

static void clean_up(Pipeline *p, const IdMap *functions, IdMap *again) {
  IdMap *split = idmap_take(p->m);
  run(p, pass_promote, functions, NULL);
  run(p, pass_split_aggregates, functions, split);
  run(p, pass_promote, split, NULL);
  idmap_return(split);
  run(p, pass_fold, functions, NULL);
  run(p, pass_number_values, functions, NULL);
  run(p, pass_forward_loads, functions, again);
  run(p, pass_simplify_control, functions, again);
  run(p, pass_dead_code, functions, NULL);
}

static void reshape(Pipeline *p, const IdMap *functions, IdMap *again) {
  run(p, pass_read_in_place, functions, again);
  run(p, pass_fold_ranges, functions, again);
  run(p, pass_split_values, functions, again);
  run(p, pass_thread_flags, functions, again);
  run(p, pass_if_to_select, functions, again);
  run(p, pass_unroll, functions, again);
}

// Whether a function should be reshaped again. `sizes` has its size a round ago, if known.
static bool is_worth_reshaping(Module *m, uint32_t function, IdMap *sizes) {
  uint32_t size = region_extent(m, first_region(m, node_at(m, (NodeId){function}))).nodes;
  uint32_t before = idmap_get(sizes, function);
  idmap_set(sizes, function, size);
  return size < LARGE_FUNCTION || MAX(size, before) - MIN(size, before) >= size / SMALL_FRACTION;
}

// Adds those functions to `unfinished` that had to leave before they came to rest.
static void run_rounds(Pipeline *p, const IdMap *functions, IdMap *unfinished) {
  IdMap *sizes = idmap_take(p->m), *changed = idmap_take(p->m);
  IdMap *promising = idmap_take(p->m), *next = idmap_take(p->m);
  for (int round = 1; functions->keys.count; round++, functions = next) {
    clean_up(p, functions, changed);
    FOR_EACH (const uint32_t, id, functions->keys) {
      bool goes_on = round < MAX_ROUNDS && is_worth_reshaping(p->m, *id, sizes);
      idmap_set(goes_on ? promising : unfinished, *id, true);
    }
    reshape(p, promising, changed);
    idmap_clear(next);
    FOR_EACH (const uint32_t, id, promising->keys) {
      if (idmap_get(changed, *id)) idmap_set(next, *id, true);
    }
    idmap_clear(promising);
    idmap_clear(changed);
  }
  idmap_return(next);
  idmap_return(promising);
  idmap_return(changed);
  idmap_return(sizes);
}

// These passes give the others no new work, so they run once.
static void polish(Pipeline *p, const IdMap *functions, IdMap *untidy) {
  run(p, pass_if_to_select, untidy, NULL);
  run(p, pass_dead_lanes, functions, untidy);
  run(p, pass_fold, untidy, NULL);
  run(p, pass_share_tables, functions, untidy);
  run(p, pass_vectorize, functions, untidy);
  run(p, pass_hoist_invariants, functions, untidy);
  run(p, pass_number_values, untidy, NULL);
  run(p, pass_dead_code, untidy, NULL);
}

static void simplify(Pipeline *p, const IdMap *functions) {
  IdMap *untidy = idmap_take(p->m);
  run_rounds(p, functions, untidy);
  polish(p, functions, untidy);
  idmap_return(untidy);
  FOR_EACH (const uint32_t, id, functions->keys) idmap_set(p->pm->settled, *id, true);
}

static void simplify_unsettled(Pipeline *p) {
  IdMap *functions = idmap_take(p->m);
  FOR_FUNCTIONS (p->m, function) {
    if (!idmap_get(p->pm->settled, function->self.id))
      idmap_set(functions, function->self.id, true);
  }
  simplify(p, functions);
  idmap_return(functions);
}

// This is part of inlining, so an observer does not see its steps.
static void simplify_callee(Module *m, Node *callee, void *context) {
  Pipeline *p = context;
  if (idmap_get(p->pm->settled, callee->self.id)) return;
  PassObserver *observer = p->pm->observer;
  p->pm->observer = NULL;
  IdMap *functions = idmap_take(m);
  idmap_set(functions, callee->self.id, true);
  simplify(p, functions);
  idmap_return(functions);
  p->pm->observer = observer;
}

static bool run_on_module(Pipeline *p, const char *name) {
  bool changed = pass_run(p->pm, name);
  p->changed |= changed;
  return changed;
}

// Returns whether it inlined any call.
static bool inline_and_simplify(Pipeline *p) {
  pass_notify(p->pm, "inline", false, false);
  bool has_inlined = inline_for_size(p->pm, simplify_callee, p);
  pass_notify(p->pm, "inline", true, has_inlined);
  p->changed |= has_inlined;
  if (has_inlined) run_on_module(p, "dead-globals");
  run_on_module(p, "promote-private");
  simplify_unsettled(p);
  return has_inlined;
}

// Simplifying a function may have removed all but one of the calls to another.
static bool has_lone_call(Module *m) {
  IdMap *calls = idmap_take(m);
  if (!SAME(m->functions->first, m->functions->last)) {
    FOR_EACH (const Reference, reference, module_references(m)->references)
      idmap_set(calls, reference->target.id,
                idmap_get(calls, reference->target.id) + reference->calls);
  }
  bool found = false;
  FOR_FUNCTIONS (m, function) found |= idmap_get(calls, function->result.id) == 1;
  idmap_return(calls);
  return found;
}

// Returns whether the passes across functions found anything.
static bool run_module_round(Pipeline *p) {
  bool has_dropped_stores = run_on_module(p, "unread-variables");
  bool has_new_signatures = run_on_module(p, "trim-signatures");
  bool has_changed = has_dropped_stores || has_new_signatures;
  if (has_changed) {
    simplify_unsettled(p);
    run_on_module(p, "dead-globals");
  }
  if (has_new_signatures || has_lone_call(p->m)) has_changed |= inline_and_simplify(p);
  return has_changed;
}

static bool optimize(PassManager *pm, int fast_math_rounds) {
  Pipeline p = {pm, pm->m, false};
  pm->settled = idmap_take(pm->m);
  run_on_module(&p, "dead-globals");
  inline_and_simplify(&p);
  for (int round = 0; round < MAX_MODULE_ROUNDS && run_module_round(&p);) round++;
  while (fast_math_rounds-- && run_on_module(&p, "fast-math")) simplify_unsettled(&p);
  idmap_return(pm->settled);
  pm->settled = NULL;
  run_on_module(&p, "dead-globals");
  return p.changed;
}

bool pass_optimize(PassManager *pm) {
  return optimize(pm, 0);
}

bool pass_optimize_fast_math(PassManager *pm) {
  return optimize(pm, MAX_FAST_MATH_ROUNDS);
}

bool pass_optimize_size(PassManager *pm) {
  pm->goal = GOAL_SIZE;
  return pass_optimize(pm);
}

bool pass_optimize_size_fast_math(PassManager *pm) {
  pm->goal = GOAL_SIZE;
  return pass_optimize_fast_math(pm);
}
