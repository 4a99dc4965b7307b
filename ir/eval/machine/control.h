// Running one invocation.
#pragma once

#include "ir/eval/machine/machine.h"

// Makes an invocation the current one, at the step that it ran last.
void invocation_select(Machine *vm, Invocation *invocation);

// Runs an invocation for as long as it is ready.
void invocation_run(Machine *vm, Invocation *invocation);

// Tells the tracer, if there is one, of the current step's result.
void trace_step(Machine *vm);

// Stops the current invocation at its step, until the others that run it have come there too.
static inline void invocation_wait(Machine *vm, bool for_workgroup) {
  vm->invocation->state = INVOCATION_WAITING;
  vm->invocation->waits_for_workgroup = for_workgroup;
}
