// Runs the invocations of a workgroup, one at a time.
//
// Each runs until it ends or reaches a step that needs others. Of those that wait in a subgroup,
// the ones that have come least far go on together. No other can still reach that step, and all
// that could have, so invocations reconverge just where docs/ir.md says that they do.
#include "ir/eval/machine/control.h"

// ---- How far an invocation has come ----

// For each call, outermost first: the place and the iteration of each loop that it is in, and then
// its own place. Jumps other than repeats go forward, so these words sort in the order of time.
static void note_progress(Machine *vm, Invocation *invocation) {
  WordVec *words = &invocation->progress;
  words->count = 0;
  for (const Activation *frame = invocation->frame; frame; frame = frame->caller) {
    const Step *steps = frame->routine->steps.at, *step = &frame->next[-1];
    PUSH(vm->m, *words, (uint32_t)(step - steps));
    for (uint32_t loop = step->loop; loop; loop = steps[loop - 1].loop) {
      PUSH(vm->m, *words, (uint32_t)frame->cells[steps[loop - 1].result.offset].bits);
      PUSH(vm->m, *words, loop - 1);
    }
  }
  machine_spend(vm, words->count / 16);
}

// The words are kept last to first.
static int compare_progress(const Invocation *a, const Invocation *b) {
  for (uint32_t i = a->progress.count, k = b->progress.count; i-- && k--;) {
    if (a->progress.at[i] != b->progress.at[k])
      return a->progress.at[i] < b->progress.at[k] ? -1 : 1;
  }
  return 0;
}

static bool waits_with(const Invocation *a, const Invocation *b) {
  return a->state == INVOCATION_WAITING && !compare_progress(a, b) &&
         &a->frame->next[-1] == &b->frame->next[-1];
}

// ---- Steps that invocations run together ----

typedef struct {
  Invocation *at;
  uint32_t count;
} InvocationRange;

static void run_party(Machine *vm, InvocationRange range, const Invocation *leader) {
  vm->party.count = 0;
  FOR_EACH (Invocation, invocation, range) {
    if (waits_with(invocation, leader)) PUSH(vm->m, vm->party, invocation);
  }
  invocation_select(vm, vm->party.at[0]);
  machine_spend(vm, range.count / 16);
  vm->step->run_together(vm);
  FOR_EACH (Invocation *, member, vm->party) {
    invocation_select(vm, *member);
    trace_step(vm);
    (*member)->state = INVOCATION_READY;
  }
}

static Invocation *hindmost(InvocationRange range) {
  Invocation *last = NULL;
  FOR_EACH (Invocation, invocation, range) {
    if (invocation->state == INVOCATION_WAITING &&
        (!last || compare_progress(invocation, last) < 0))
      last = invocation;
  }
  return last;
}

// Runs a subgroup until it can go no further alone. Returns whether an invocation has yielded.
static bool run_subgroup(Machine *vm, InvocationRange subgroup) {
  for (;;) {
    bool has_yielded = false;
    FOR_EACH (Invocation, invocation, subgroup) {
      if (invocation->state == INVOCATION_YIELDED) invocation->state = INVOCATION_READY;
      if (invocation->state != INVOCATION_READY) continue;
      invocation_run(vm, invocation);
      if (invocation->state == INVOCATION_WAITING) note_progress(vm, invocation);
      has_yielded |= invocation->state == INVOCATION_YIELDED;
    }
    Invocation *leader = has_yielded ? NULL : hindmost(subgroup);
    if (!leader || leader->waits_for_workgroup) return has_yielded;
    run_party(vm, subgroup, leader);
  }
}

static void pass_barrier(Machine *vm, InvocationRange workgroup, Invocation *leader) {
  FOR_EACH (const Invocation, other, workgroup) {
    if (waits_with(other, leader)) continue;
    invocation_select(vm, leader);
    halt(vm, HALT_UNDEFINED, "a barrier that not all invocations reach: invocation %u %s",
         other->index, other->state == INVOCATION_ENDED ? "has ended" : "has gone past it");
  }
  run_party(vm, workgroup, leader);
}

// ---- The workgroup ----

// The invocations of the last workgroup leave their memory to those of this one.
static InvocationRange line_up(Machine *vm, Words chosen) {
  uint32_t count = chosen.count ? chosen.count : launch_group_size(vm);
  while (vm->invocations.count < count) PUSH(vm->m, vm->invocations, (Invocation){0});
  for (uint32_t i = 0; i < count; i++) {
    Invocation *invocation = &vm->invocations.at[i];
    *invocation = (Invocation){.index = chosen.count ? chosen.at[i] : i,
                               .globals = invocation->globals,
                               .progress = invocation->progress};
  }
  return (InvocationRange){vm->invocations.at, count};
}

void machine_run_workgroup(Machine *vm, Words chosen) {
  vm->invocation = NULL;
  vm->step = NULL;
  InvocationRange workgroup = line_up(vm, chosen);
  FOR_EACH (Allocation *, memory, vm->workgroup_memory) allocation_clear(vm, *memory);
  uint32_t size = chosen.count ? 1 : vm->launch.subgroup_size;
  for (;;) {
    bool has_yielded = false;
    machine_spend(vm, workgroup.count / 16);
    for (uint32_t first = 0; first < workgroup.count; first += size) {
      InvocationRange subgroup = {workgroup.at + first, MIN(size, workgroup.count - first)};
      has_yielded |= run_subgroup(vm, subgroup);
    }
    if (has_yielded) continue;
    Invocation *leader = hindmost(workgroup);
    if (!leader) return;
    pass_barrier(vm, workgroup, leader);
  }
}
