// Pairs the entry points and exports of two modules, has each pair searched, and writes the report.
#include "ir/eval/compare/seed_search.h"
#include "ir/eval/ops/handlers.h"

#include <inttypes.h>
#include <stdlib.h>

enum { MAX_SHOWN_INPUTS = 24 };

// An entry point or an exported function.
typedef struct {
  const char *name;
  uint32_t model; // SpvExecutionModelMax for an export, and GLCompute for a kernel too
  const Node *node;
} Subject;

typedef VEC(Subject) Subjects;

typedef struct {
  Module *before, *after;
  SeededInputs inputs;
  Trial old, new, noisy;
  PairMap specs; // see SpecFact
  CharVec *text;
  uint32_t verdicts[SPVT_VERDICT_UNKNOWN + 1]; // how many of each
  Coverage coverage;                           // of the old module
} BehaviourComparison;

// ---- What is compared ----

static int order_subjects(const void *first, const void *second) {
  const Subject *a = first, *b = second;
  return a->model != b->model ? (a->model < b->model ? -1 : 1) : strcmp(a->name, b->name);
}

bool is_kernel_made_shader(Module *before, Module *after) {
  return module_has_capability(before, SpvCapabilityKernel) &&
         !module_has_capability(after, SpvCapabilityKernel);
}

static Subjects list_subjects(Module *m, bool with_exports) {
  Subjects subjects = {0};
  FOR_NODES (m, node, m->header) {
    if (node->opcode != SpvOpEntryPoint) continue;
    uint32_t model = node_literal(node, 0);
    if (model == SpvExecutionModelKernel) model = SpvExecutionModelGLCompute;
    PUSH(m, subjects, (Subject){entry_point_name(node), model, node});
  }
  FOR_FUNCTIONS (m, function) {
    const char *name = linkage_name(m, function->result);
    if (name && with_exports) PUSH(m, subjects, (Subject){name, SpvExecutionModelMax, function});
  }
  return subjects;
}

// A lone entry point may have changed its name.
static const Subject *find_counterpart(const Subject *old, Subjects olds, Subjects sorted_news) {
  if (olds.count == 1 && sorted_news.count == 1 && old->model == sorted_news.at->model &&
      old->model != SpvExecutionModelMax)
    return sorted_news.at;
  return sorted_news.count
             ? bsearch(old, sorted_news.at, sorted_news.count, sizeof *old, order_subjects)
             : NULL;
}

// A module need not keep a LinkOnceODR function that it does not use.
static bool may_be_dropped(const Module *m, const Subject *subject) {
  Words linkage;
  return value_decoration(m, subject->node->result, SpvDecorationLinkageAttributes, &linkage) &&
         LAST(linkage) == SpvLinkageTypeLinkOnceODR;
}

// Cooperative matrices need whole subgroups, so a module with them can only be meant for a size
// that divides its workgroups.
static uint32_t full_subgroup_size(Module *m, uint32_t size) {
  if (!module_has_capability(m, CAPABILITY_COOPERATIVE_MATRIX)) return size;
  FOR_NODES (m, node, m->header) {
    if (node->opcode != SpvOpExecutionMode || node_literal(node, 0) != SpvExecutionModeLocalSize)
      continue;
    while (node_literal(node, 1) * node_literal(node, 2) * node_literal(node, 3) % size) size /= 2;
  }
  return size;
}

// ---- Specialization constants ----

// glslang gives `local_size_x_id` a default of 1, whatever the constant with the same id has. Such
// a shader is only meant to run with that id set, so both get the greater value.
static void note_default(BehaviourComparison *comparison, const Node *constant, uint32_t id) {
  Module *m = comparison->before;
  *pairmap_at(m, &comparison->specs, id, SPEC_IS_IN_OLD) = true;
  if (constant->opcode != SpvOpSpecConstant || constant->literal_count != 1) return;
  uint32_t own = node_literal(constant, 0),
           *greatest = pairmap_at(m, &comparison->specs, id, SPEC_DEFAULT);
  bool is_another = *greatest && *greatest != own;
  *greatest = MAX(*greatest, own);
  *pairmap_at(m, &comparison->specs, id, SPEC_HAS_NEW_DEFAULT) |= is_another;
}

// The shader of a kernel has new constants: 0 to 2 for the size of a workgroup, and then the
// lengths of the arrays that stand for pointers to workgroup memory.
static void set_kernel_sizes(BehaviourComparison *comparison, const uint32_t local_size[3]) {
  Module *m = comparison->before;
  FOR_NODES (comparison->after, node, comparison->after->globals) {
    Words literals;
    if (!value_decoration(comparison->after, node->result, SpvDecorationSpecId, &literals))
      continue;
    uint32_t id = literals.at[0];
    if (pairmap_get(&comparison->specs, id, SPEC_IS_IN_OLD)) continue;
    *pairmap_at(m, &comparison->specs, id, SPEC_DEFAULT) =
        id < 3 ? local_size[id] : LOCAL_ARGUMENT_BYTES;
    *pairmap_at(m, &comparison->specs, id, SPEC_HAS_NEW_DEFAULT) = true;
    *pairmap_at(m, &comparison->specs, id, SPEC_IS_FIXED) = true;
  }
}

// Seeds may not change those that shape a type or the workgroup. Returns whether there are any.
static bool study_specs(BehaviourComparison *comparison, Module *m) {
  IdMap *shapes = idmap_take(m);
  bool has_specs = false;
  FOR_NODES (m, node, m->header) {
    FOR_EACH (const Value, arg, node_args(node)) idmap_set(shapes, arg->id, true);
  }
  FOR_NODES_REVERSED (m, node, m->globals) {
    Words id;
    bool is_shaping = value_is_type(m, node->result) || idmap_get(shapes, node->result.id) ||
                      value_decoration(m, node->result, SpvDecorationBuiltIn, NULL);
    for (uint32_t i = 0; is_shaping && i < node->arg_count; i++)
      idmap_set(shapes, node->args[i].id, true);
    if (!value_decoration(m, node->result, SpvDecorationSpecId, &id)) continue;
    *pairmap_at(comparison->before, &comparison->specs, id.at[0], SPEC_IS_FIXED) |= is_shaping;
    if (m == comparison->before) note_default(comparison, node, id.at[0]);
    has_specs = true;
  }
  idmap_return(shapes);
  return has_specs;
}

// ---- The report ----

PRINTF_LIKE(2) static void say(BehaviourComparison *comparison, const char *format, ...) {
  va_list args;
  va_start(args, format);
  char *text = format_list(comparison->after, format, args);
  va_end(args);
  add_escaped(comparison->after, comparison->text, text, strlen(text));
  temp_free(text);
}

// Rounded down, so that 100 means all.
static uint32_t percent(Coverage coverage) {
  return coverage.total ? (uint32_t)((uint64_t)coverage.run * 100 / coverage.total) : 100;
}

static void say_inputs(BehaviourComparison *comparison) {
  const SeededInputs *inputs = &comparison->inputs;
  uint32_t count = inputs->readings.count;
  if (count) say(comparison, "  inputs:\n");
  for (uint32_t i = 0; i < MIN(count, MAX_SHOWN_INPUTS); i++) {
    InputReading reading = inputs->readings.at[i];
    say(comparison, "    %s = %s\n", input_place_text(inputs, reading.resource, reading.offset),
        cells_text(comparison->after, (Cells){&reading.value, reading.format}, 1));
  }
  if (count > MAX_SHOWN_INPUTS) say(comparison, "    and %u more\n", count - MAX_SHOWN_INPUTS);
}

static void say_difference(BehaviourComparison *comparison, const SeedSearch *search) {
  const Difference *difference = &search->difference;
  const Machine *vm = &search->old->vm;
  say(comparison, "seed %" PRIu64 " gives a difference in %s\n  old: %s\n  new: %s\n", search->seed,
      difference->place, difference->old_value, difference->new_value);
  if (launch_has_workgroups(&vm->launch))
    say(comparison, "  workgroup: %u,%u,%u\n", vm->group[0], vm->group[1], vm->group[2]);
  say_inputs(comparison);
  if (search->has_wrong_end)
    report(comparison->after, SPVT_WARNING, search->hindrance.spot, "on seed %" PRIu64 ", %s",
           search->seed, difference->new_value);
}

static void say_seeds(BehaviourComparison *comparison, const SeedSearch *search) {
  say(comparison, "%s on %u seed%s",
      search->verdict ? "cannot tell; no difference" : "no difference", search->compared,
      search->compared == 1 ? "" : "s");
  if (search->excused) say(comparison, ", leaving out unstable floats on %u", search->excused);
  if (search->undefined) say(comparison, "; OLD is undefined on %u more", search->undefined);
  if (search->too_long) say(comparison, "; OLD runs too long on %u more", search->too_long);
  if (search->compared)
    say(comparison, "; %u%% of OLD's %u ops ran, and %u%% of NEW's %u",
        percent(search->old_coverage), search->old_coverage.total, percent(search->new_coverage),
        search->new_coverage.total);
  say(comparison, "\n");
}

static void warn_of_hindrance(const Subject *subject, const Hindrance *hindrance) {
  const char *cause = hindrance->kind == HALT_UNDEFINED
                          ? "no seed can be used; one has undefined behaviour: "
                      : hindrance->kind == HALT_STEP_LIMIT ? "no seed can be used; on one, "
                                                           : "";
  report(hindrance->m, SPVT_WARNING, hindrance->spot, "cannot compare '%s': %s%s", subject->name,
         cause, hindrance->message);
}

// ---- The comparison ----

static spvt_verdict compare_subject(BehaviourComparison *comparison, SeedSearch search,
                                    const Subject *old, const Subject *new) {
  say(comparison, "%s: ", old->name);
  if (!new) {
    say(comparison, "NEW has no such %s\n",
        old->model == SpvExecutionModelMax ? "export" : "entry point of this stage");
    return SPVT_VERDICT_DIFFERENT;
  }
  search_seeds(&search, old->node, new->node);
  comparison->coverage.run += search.old_coverage.run;
  comparison->coverage.total += search.old_coverage.total;
  if (search.verdict == SPVT_VERDICT_DIFFERENT)
    say_difference(comparison, &search);
  else
    say_seeds(comparison, &search);
  if (search.verdict == SPVT_VERDICT_UNKNOWN) warn_of_hindrance(old, &search.hindrance);
  return search.verdict;
}

static spvt_verdict sum_up(BehaviourComparison *comparison, const char *name) {
  const uint32_t *counts = comparison->verdicts;
  uint32_t total =
      counts[SPVT_VERDICT_SAME] + counts[SPVT_VERDICT_DIFFERENT] + counts[SPVT_VERDICT_UNKNOWN];
  if (!total && name)
    fail_misuse(comparison->before, "no entry point or export is called '%s'", name);
  if (!total)
    report(comparison->before, SPVT_WARNING, (Spot){0},
           "there is no entry point or export to compare");
  if (total > 1)
    say(comparison,
        "in all: %u with no difference, %u different, %u unknown; %u%% of OLD's ops ran\n",
        counts[SPVT_VERDICT_SAME], counts[SPVT_VERDICT_DIFFERENT], counts[SPVT_VERDICT_UNKNOWN],
        percent(comparison->coverage));
  if (counts[SPVT_VERDICT_DIFFERENT]) return SPVT_VERDICT_DIFFERENT;
  return counts[SPVT_VERDICT_UNKNOWN] || !total ? SPVT_VERDICT_UNKNOWN : SPVT_VERDICT_SAME;
}

static void create_trials(BehaviourComparison *comparison, const IdMap *push_offsets) {
  Trial *trials[] = {[TRIAL_OLD] = &comparison->old,
                     [TRIAL_NEW] = &comparison->new,
                     [TRIAL_NOISY] = &comparison->noisy};
  bool old_has_specs = study_specs(comparison, comparison->before);
  bool new_has_specs = study_specs(comparison, comparison->after);
  for (TrialRole role = TRIAL_OLD; role < LENGTH(trials); role++) {
    bool is_new = role == TRIAL_NEW;
    trial_create(trials[role], is_new ? comparison->after : comparison->before, &comparison->inputs,
                 role);
    trials[role]->push_offsets = push_offsets;
    if (is_new ? new_has_specs : old_has_specs)
      trial_vary_constants(trials[role], &comparison->specs);
  }
}

spvt_verdict compare_behaviour(Module *before, Module *after, const RunSettings *settings,
                               SeedSettings seeds, const IdMap *push_offsets, const char *name,
                               CharVec *text) {
  BehaviourComparison *comparison = TEMP(before, BehaviourComparison, 1);
  comparison->before = before;
  comparison->after = after;
  comparison->text = text;
  comparison->inputs = (SeededInputs){.m = before, .has_tolerance = seeds.tolerance > 0};
  create_trials(comparison, push_offsets);
  RunSettings fitted = *settings;
  fitted.subgroup_size = full_subgroup_size(before, settings->subgroup_size);
  if (!fitted.local_size[0])
    memcpy(fitted.local_size, (uint32_t[]){MADE_UP_GROUP_SIZE, 1, 1}, sizeof fitted.local_size);
  if (push_offsets) set_kernel_sizes(comparison, fitted.local_size);
  Subjects olds = list_subjects(before, !push_offsets), news = list_subjects(after, true);
  if (news.count) qsort(news.at, news.count, sizeof(Subject), order_subjects);
  SeedSearch search = {.old = &comparison->old,
                       .new = &comparison->new,
                       .noisy = &comparison->noisy,
                       .settings = &fitted,
                       .seeds = seeds};
  FOR_EACH (const Subject, old, olds) {
    const Subject *new = find_counterpart(old, olds, news);
    if ((name && strcmp(name, old->name) != 0) || (may_be_dropped(before, old) && !new)) continue;
    comparison->verdicts[compare_subject(comparison, search, old, new)]++;
  }
  return sum_up(comparison, name);
}
