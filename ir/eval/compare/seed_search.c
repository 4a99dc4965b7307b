#include "ir/eval/compare/seed_search.h"

#include <inttypes.h>

// The search ends when so many seeds in a row have been compared and have run no new code.
enum { QUIET_SEEDS = 48, QUIET_SEEDS_WHEN_ALL_RAN = 24, MAX_SEEDS = 1000 };

// Seeds are cheap for a short program, so it gets more: up to either of these.
enum { CHEAP_STEPS = 1 << 17, CHEAP_SEEDS = 400 };

// The steps for one seed grow to the second number if no seed ends within the first.
enum { SEED_STEPS = 1 << 20, MAX_SEED_STEPS = 1 << 24 };

// Or the search ends when all seeds together have taken so many steps.
enum { SEARCH_STEPS = 1 << 25, SEARCH_STEPS_WHEN_ALL_RAN = 1 << 22 };

// The new module may take this many times the steps of the old one, on top of the limit.
enum { SLOWDOWN = 16 };

// How often the old module runs with other rounding errors, to learn if they explain a difference.
enum { NOISY_RUNS = 24 };

enum { SAMPLED_INVOCATIONS = 4 };

// ---- Coverage ----

static bool is_counted(const Step *step) {
  return step->node->kind == NODE_OP;
}

static Coverage coverage_of(Machine *vm) {
  Coverage coverage = {0};
  FOR_EACH (const uint32_t, id, vm->launch.reached->keys) {
    const Routine *routine = routine_of(vm, (Value){*id});
    for (uint32_t i = 0; routine && i < routine->steps.count; i++) {
      coverage.total += is_counted(&routine->steps.at[i]);
      coverage.run += is_counted(&routine->steps.at[i]) && routine->steps.at[i].has_run;
    }
  }
  return coverage;
}

static void forget_runs(Machine *vm, uint32_t kept) {
  while (vm->first_runs.count > kept) POP(vm->first_runs)->has_run = false;
}

static uint32_t count_steps(Machine *vm, uint32_t opcode, bool counts_all) {
  uint32_t count = 0;
  FOR_EACH (const uint32_t, id, vm->launch.reached->keys) {
    const Routine *routine = routine_of(vm, (Value){*id});
    for (uint32_t i = 0; routine && i < routine->steps.count; i++)
      count += counts_all || routine->steps.at[i].opcode == opcode;
  }
  return count;
}

// ---- The launch ----

static void prepare_job(Machine *vm, void *target) {
  if (!vm->has_begun) machine_begin(vm);
  launch_prepare(vm, *(const Node **)target);
  launch_group_size(vm);
}

static void note_hindrance(SeedSearch *search, Machine *vm, HaltKind kind) {
  search->hindrance = (Hindrance){kind, vm->m, machine_spot(vm), machine_halt_text(vm)};
}

static bool prepare(SeedSearch *search, Trial *trial, const Node *target) {
  Machine *vm = &trial->vm;
  vm->launch.subgroup_size = search->settings->subgroup_size;
  vm->step = NULL;
  vm->invocation = NULL;
  forget_runs(vm, 0);
  ports_forget(trial);
  bool has_failed_to_begin = vm->code.slot_index && !vm->has_begun; // its message still holds
  HaltKind kind = has_failed_to_begin ? HALT_UNABLE : machine_try(vm, prepare_job, &target);
  if (kind != HALT_NONE) note_hindrance(search, vm, kind);
  return kind == HALT_NONE;
}

// A kernel may leave its size open, and the other stages get a few neighbours if they ask for them.
static void choose_group_size(const SeedSearch *search, Launch *launch, bool is_cooperative) {
  if (launch->model == SpvExecutionModelKernel && !launch->has_local_size) {
    memcpy(launch->local_size, search->settings->local_size, sizeof launch->local_size);
  } else if (is_cooperative && !launch_shares_outputs(launch) &&
             launch->model != SpvExecutionModelMax) {
    launch->local_size[0] = MIN(MADE_UP_GROUP_SIZE, launch->subgroup_size);
  }
}

static void choose_group(Machine *vm, uint64_t weather) {
  bool is_first = mix(weather, 3) % 2 || !launch_has_workgroups(&vm->launch);
  for (uint32_t axis = 0; axis < 3; axis++) {
    uint64_t choice = mix(weather, axis);
    bool is_flat = axis && vm->launch.local_size[axis] == 1 && choice % 4;
    vm->launch.group_counts[axis] = is_flat ? 1 : 1 + (uint32_t)(choice >> 8) % 4;
    vm->group[axis] = is_first ? 0 : (uint32_t)(choice >> 40) % vm->launch.group_counts[axis];
  }
}

// Where invocations do not work together, a few stand for all: the first ones, which get past most
// bounds checks, and others from anywhere.
static Words choose_invocations(const SeedSearch *search, uint32_t chosen[SAMPLED_INVOCATIONS]) {
  const Launch *old = &search->old->vm.launch, *new = &search->new->vm.launch;
  uint64_t size = (uint64_t)old->local_size[0] * old->local_size[1] * old->local_size[2];
  uint64_t weather = search->old->inputs->current.weather;
  if (old->is_cooperative || new->is_cooperative || size <= 2 * SAMPLED_INVOCATIONS ||
      size > MAX_WORKGROUP_SIZE ||
      memcmp(old->local_size, new->local_size, sizeof old->local_size) != 0)
    return NO_WORDS;
  chosen[0] = 0;
  chosen[1] = 1 + (uint32_t)(mix(weather, 4) % 2);
  chosen[2] = 3 + (uint32_t)(mix(weather, 5) % (size - 4));
  chosen[3] = mix(weather, 6) % 2 ? (uint32_t)size - 1 : chosen[2] + 1;
  return (Words){chosen, SAMPLED_INVOCATIONS};
}

// ---- Rounding ----

// The widths of float whose own errors are well within the tolerance.
static uint32_t widths_within(double tolerance) {
  uint32_t widths = 0;
  for (uint32_t width = 16; width <= 64; width *= 2) {
    double error = float_decode(float_encode(1, width) + ROUNDING_NOISE, width) - 1;
    if (4 * error <= tolerance) widths |= width;
  }
  return widths;
}

static void follow_launch(Machine *vm, const Machine *old) {
  memcpy(vm->group, old->group, sizeof old->group);
  memcpy(vm->launch.group_counts, old->launch.group_counts, sizeof old->launch.group_counts);
}

// No tolerance covers a branch, a hash or a cancellation that turns an error in the last place into
// a large one. Such code is found by running the old module with errors of its own: what moves then
// is unstable, and cannot be held against the new one.
static bool is_due_to_rounding(SeedSearch *search, Words chosen, PairMap *unstable,
                               uint64_t *steps) {
  Machine *noisy = &search->noisy->vm;
  double tolerance = search->seeds.tolerance;
  follow_launch(noisy, &search->old->vm);
  noisy->step_limit = search->new->vm.step_limit;
  noisy->noise = 0;
  for (uint32_t i = 0; noisy->noisy_widths && i < NOISY_RUNS; i++) {
    HaltKind kind = trial_run(search->noisy, chosen);
    *steps += noisy->steps;
    if (kind != HALT_NONE || !collect_differences(search->old, search->noisy, tolerance, unstable))
      return true;
    if (search->has_wrong_end) continue;
    search->difference = find_difference(search->old, search->new, tolerance, unstable);
    if (!search->difference.place) return true;
  }
  return false;
}

// ---- One seed ----

typedef struct {
  uint64_t step_limit, steps; // for one seed, and so far
  uint64_t scalars, poisoned;
  uint32_t quiet_seeds, failures; // in a row
  bool was_unable;
} SearchProgress;

static void pass_over(SeedSearch *search, SearchProgress *progress, Machine *vm, HaltKind kind) {
  search->undefined += kind == HALT_UNDEFINED;
  search->too_long += kind == HALT_STEP_LIMIT;
  bool is_unable = kind != HALT_UNDEFINED && kind != HALT_STEP_LIMIT;
  if (!search->hindrance.kind || (is_unable && !progress->was_unable))
    note_hindrance(search, vm, kind);
  progress->was_unable |= is_unable;
  progress->failures++;
  if (kind == HALT_STEP_LIMIT && !search->compared && search->too_long >= 2 &&
      !search->settings->step_limit)
    progress->step_limit = MIN(4 * progress->step_limit, MAX_SEED_STEPS);
}

// Where the old module ends well, so must the new one.
static void note_wrong_end(SeedSearch *search, HaltKind kind) {
  Machine *old = &search->old->vm;
  note_hindrance(search, &search->new->vm, kind);
  search->has_wrong_end = true;
  search->difference =
      (Difference){.place = "how the run ends",
                   .old_value = format_text(old->m, "it ends after %" PRIu64 " steps", old->steps),
                   .new_value = format_text(old->m, "%s%s",
                                            kind == HALT_UNDEFINED ? "undefined behaviour: " : "",
                                            search->hindrance.message)};
}

static void compare_ends(SeedSearch *search, SearchProgress *progress, Words chosen,
                         HaltKind new_end) {
  PairMap unstable = {0};
  if (new_end == HALT_NONE)
    search->difference =
        find_difference(search->old, search->new, search->seeds.tolerance, &unstable);
  else
    note_wrong_end(search, new_end);
  if (search->difference.place && is_due_to_rounding(search, chosen, &unstable, &progress->steps)) {
    search->difference.place = NULL;
    search->has_wrong_end = false;
    search->excused++;
  }
  pairmap_free(&unstable);
}

// Returns whether the seed could be compared.
static bool run_both(SeedSearch *search, SearchProgress *progress) {
  Machine *old = &search->old->vm, *new = &search->new->vm;
  uint32_t storage[SAMPLED_INVOCATIONS];
  Words chosen = choose_invocations(search, storage);
  choose_group(old, search->old->inputs->current.weather);
  follow_launch(new, old);
  old->step_limit = progress->step_limit;
  HaltKind kind = trial_run(search->old, chosen);
  progress->steps += old->steps;
  if (kind != HALT_NONE) {
    pass_over(search, progress, old, kind);
    return false;
  }
  new->step_limit = progress->step_limit + SLOWDOWN * old->steps;
  kind = trial_run(search->new, chosen);
  progress->steps += new->steps;
  if (kind != HALT_NONE && kind != HALT_UNDEFINED && kind != HALT_STEP_LIMIT) {
    pass_over(search, progress, new, kind);
    return false;
  }
  compare_ends(search, progress, chosen, kind);
  return true;
}

static void try_seed(SeedSearch *search, SearchProgress *progress) {
  Machine *old = &search->old->vm, *new = &search->new->vm;
  uint32_t old_runs = old->first_runs.count, new_runs = new->first_runs.count;
  inputs_start_seed(search->old->inputs, search->seed, progress->failures % 3 == 2);
  if (!run_both(search, progress)) {
    forget_runs(old, old_runs);
    forget_runs(new, new_runs);
    return;
  }
  search->compared++;
  progress->failures = 0;
  progress->scalars += search->difference.compared;
  progress->poisoned += search->difference.poisoned;
  bool has_new_code = old->first_runs.count > old_runs || new->first_runs.count > new_runs;
  progress->quiet_seeds = has_new_code ? 0 : progress->quiet_seeds + 1;
  if (has_new_code && !search->difference.place) inputs_keep(search->old->inputs);
}

// ---- All seeds ----

static bool has_tried_enough(const SeedSearch *search, const SearchProgress *progress,
                             uint32_t tried, uint32_t old_steps) {
  if (search->seeds.count) return tried == search->seeds.count;
  bool has_all_run = search->old->vm.first_runs.count == old_steps;
  if (progress->steps < CHEAP_STEPS && tried < CHEAP_SEEDS) return false;
  return tried == MAX_SEEDS ||
         progress->steps > (has_all_run ? SEARCH_STEPS_WHEN_ALL_RAN : SEARCH_STEPS) ||
         (progress->was_unable && progress->failures > QUIET_SEEDS) ||
         progress->quiet_seeds >=
             (has_all_run ? QUIET_SEEDS_WHEN_ALL_RAN : MAX(QUIET_SEEDS, tried / 2));
}

static spvt_verdict judge(SeedSearch *search, const SearchProgress *progress) {
  if (search->difference.place) return SPVT_VERDICT_DIFFERENT;
  if (!search->compared || progress->was_unable) return SPVT_VERDICT_UNKNOWN;
  const char *doubt = search->excused > search->compared / 2
                          ? "on most seeds it differs in floats that are unstable in OLD"
                      : progress->poisoned && !progress->scalars ? "all its results are poison"
                                                                 : NULL;
  if (!doubt) return SPVT_VERDICT_SAME;
  search->hindrance = (Hindrance){HALT_UNABLE, search->old->vm.m, {0}, doubt};
  return SPVT_VERDICT_UNKNOWN;
}

void search_seeds(SeedSearch *search, const Node *old, const Node *new) {
  Machine *old_vm = &search->old->vm, *new_vm = &search->new->vm;
  search->verdict = SPVT_VERDICT_UNKNOWN;
  if (!prepare(search, search->old, old) || !prepare(search, search->new, new)) return;
  Machine *noisy_vm = &search->noisy->vm;
  noisy_vm->noisy_widths = widths_within(search->seeds.tolerance);
  if (noisy_vm->noisy_widths && !prepare(search, search->noisy, old)) return;
  bool is_cooperative = old_vm->launch.is_cooperative || new_vm->launch.is_cooperative;
  choose_group_size(search, &old_vm->launch, is_cooperative);
  choose_group_size(search, &new_vm->launch, is_cooperative);
  choose_group_size(search, &noisy_vm->launch, is_cooperative);
  inputs_forget(search->old->inputs);
  search->old->inputs->has_measured_buffers = count_steps(old_vm, SpvOpArrayLength, false);
  uint32_t old_steps = count_steps(old_vm, 0, true);
  SearchProgress progress = {
      .step_limit = search->settings->step_limit ? search->settings->step_limit : SEED_STEPS};
  for (uint32_t tried = 0;
       !search->difference.place && !has_tried_enough(search, &progress, tried, old_steps);
       tried++) {
    search->seed = search->seeds.first + tried;
    try_seed(search, &progress);
  }
  search->verdict = judge(search, &progress);
  search->old_coverage = coverage_of(old_vm);
  search->new_coverage = coverage_of(new_vm);
}
