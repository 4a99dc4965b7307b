// Creating and freeing a module, and the guard that errors jump back to.
#pragma once

#include "ir/core/ir.h"

typedef void Job(Module *m, void *context);

// Null if there is no memory. The first job on it must call module_begin().
Module *module_allocate(void);
void module_begin(Module *m);
void module_free(Module *m);

// Makes all later jobs fail with this status, unless it is SPVT_OK. Returns it.
spvt_status module_break(Module *m, spvt_status status);

// Runs a job, and gives the status of its failure, if any. The outermost guard then frees all
// temporary memory. A broken module runs no job.
spvt_status module_guard(Module *m, Job *job, void *context);

// The steps of module_guard(), for a guard that is written in place:
//
//   guard_enter(m, &guard);
//   if (setjmp(guard.on_failure)) guard_catch(m); else work(m);
//   status = guard_leave(m, &guard);
typedef struct {
  jmp_buf on_failure;
  jmp_buf *outer;
} Guard;

void guard_enter(Module *m, Guard *guard);
void guard_catch(Module *m);
spvt_status guard_leave(Module *m, const Guard *guard);

void module_set_name(Module *m, const char *name);

// Names the input of an empty module; fails if the module is not empty.
void module_begin_input(Module *m, const char *name, bool is_text);

// Makes a vector's storage the module's output, and frees the previous output.
void module_set_output(Module *m, void *storage);
