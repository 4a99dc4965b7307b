// Runs a user's command on a file, with a time limit, in a way that an interrupt can end.
#pragma once

#include "cli.h"

typedef enum {
  CHILD_EXITED,
  CHILD_KILLED,
  CHILD_TIMED_OUT,
  CHILD_INTERRUPTED,
  CHILD_NOT_STARTED
} ChildEnd;

typedef struct {
  ChildEnd end;
  int number; // the exit status, the signal, or errno
  double seconds;
} ChildResult;

// From now on, SIGINT, SIGTERM and SIGHUP end the child and not spvt.
void child_catch_interrupts(void);

// Ends spvt by the signal that was caught, if any.
void child_pass_on_interrupt(void);

// Runs the shell command with `file` as its last argument, and all its output in the file `log`.
// No process that it starts outlives it.
ChildResult child_run(const char *command, const char *file, const char *log, double seconds);

// A new private folder, or null after a message. Removing it takes all that is in it, and the name.
char *scratch_create(void);
void scratch_remove(char *folder);
