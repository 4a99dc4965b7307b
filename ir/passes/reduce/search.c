// The table of the reducer's steps, and the order in which their cuts are tried.
#include "ir/passes/manager.h"
#include "ir/passes/reduce/cuts.h"
#include "ir/verify/verify.h"

struct ReduceStep {
  const char *name;
  FunctionCut *on_function; // one of these three
  ModuleCut *on_module;
  const char *passes[2]; // which act as one place
  bool needs_check;
};

// What can take away the most comes first, since each test then runs on less.
static const ReduceStep steps[] = {
    {"entry points", .on_module = cut_entry_points},
    {"debug info", .passes = {"strip-debug"}},
    {"declarations", .on_module = cut_unused_declarations},
    {"function bodies", .on_function = cut_function_body},
    {"regions", .on_function = cut_region_contents},
    {"nodes", .on_function = cut_nodes},
    {"branches", .on_function = cut_to_largest_region},
    {"dead code", .passes = {"dead-code"}},
    {"declarations", .passes = {"strip-unused-interface"}},
    {"exits", .on_function = cut_exits},
    {"cases", .on_function = cut_cases},
    {"branches", .on_function = cut_to_any_region},
    {"inputs", .on_function = cut_inputs},
    {"inputs", .on_function = cut_to_first_edges},
    {"values", .on_function = cut_to_operands},
    {"values", .on_function = cut_operands},
    {"parameters", .on_module = cut_signatures},
    {"hints", .on_function = cut_hints},
    {"calls", .passes = {"inline", "dead-globals"}},
    {"variables", .passes = {"promote", "dead-code"}},
    {"names", .on_module = cut_names},
    {"members", .on_module = cut_members, .needs_check = true},
    {"decorations", .on_module = cut_decorations, .needs_check = true},
    {"capabilities and modes", .on_module = cut_header, .needs_check = true},
};

const char *cut_name(const Cut *cut) {
  return cut->step->name;
}

static void run_passes(Module *m, const ReduceStep *step) {
  PassManager pm = passes_begin(m, NULL);
  pm.overrides_opt_none = true;
  for (size_t i = 0; i < LENGTH(step->passes) && step->passes[i]; i++)
    pass_run(&pm, step->passes[i]);
  passes_end(&pm);
}

void cut_make(Module *m, Cut *cut) {
  const ReduceStep *step = cut->step;
  Cutter c = {m, cut, find_types_with_zero(m)};
  cut->places = 0;
  if (step->on_module) {
    step->on_module(&c);
  } else if (step->on_function) {
    FOR_FUNCTIONS (m, function) step->on_function(&c, function);
  } else if (cut_takes(&c)) {
    run_passes(m, step);
  }
  if (!cut->count) return;
  module_mend(&c);
  module_verify(m, SPVT_FORM_OPEN);
}

// ---- The search ----

// In a quick round, a step ends once this many ranges of one size have all failed. Smaller ones
// cost ever more tests, and other steps may take away their places first.
enum { QUICK_RANGES = 8 };

typedef struct {
  CutTrial *trial;
  void *context;
  bool is_thorough, has_ended;
} CutSearch;

static bool try_cut(CutSearch *s, Cut *cut) {
  CutOutcome outcome = s->has_ended ? CUT_ENDS_SEARCH : s->trial(cut, s->context);
  s->has_ended = outcome == CUT_ENDS_SEARCH;
  return outcome == CUT_KEPT;
}

static uint32_t count_places(CutSearch *s, const ReduceStep *step) {
  Cut cut = {.step = step};
  try_cut(s, &cut);
  return cut.places;
}

// Last to first: uses go before their definitions, and a cut does not renumber what comes before
// it.
static bool try_ranges(CutSearch *s, const ReduceStep *step, uint32_t places, uint32_t size) {
  bool has_gained = false;
  for (uint32_t end = places; end && !s->has_ended; end -= MIN(size, end))
    has_gained |= try_cut(s, &(Cut){step, end - MIN(size, end), .count = MIN(size, end)});
  return has_gained;
}

// All places at once, then in halves, quarters and so on.
static bool try_step(CutSearch *s, const ReduceStep *step) {
  bool has_gained = false;
  uint32_t places = count_places(s, step);
  for (uint32_t size = places; size && !s->has_ended;) {
    bool gains = try_ranges(s, step, places, size);
    if (!gains && !s->is_thorough && places / size >= QUICK_RANGES) break;
    if (gains) places = count_places(s, step);
    has_gained |= gains;
    size = size == 1 ? 0 : MIN((size + 1) / 2, places);
  }
  return has_gained;
}

static bool try_round(CutSearch *s, bool is_checked) {
  bool has_gained = false;
  for (size_t i = 0; i < LENGTH(steps); i++) {
    if (is_checked || !steps[i].needs_check) has_gained |= try_step(s, &steps[i]);
  }
  return has_gained;
}

void reduce_search(CutTrial *trial, void *context, bool is_checked) {
  CutSearch s = {trial, .context = context};
  while (try_round(&s, is_checked)) continue;
  s.is_thorough = true;
  while (try_round(&s, is_checked)) continue;
}
