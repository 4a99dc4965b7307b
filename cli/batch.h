// Batch mode: many inputs, on several threads, into one folder.
#pragma once

#include "cli.h"

typedef struct {
  char *input, *output;
  uint64_t size;
  Status status;
} Task;

typedef struct {
  Task *tasks;
  size_t count;
  size_t replaced; // how many of the outputs exist already
  Status status;   // not OK if a folder could not be searched
} Batch;

// batch_plan.c: makes a task for each file, and for each module under each folder. `extension`,
// unless null, replaces that of the inputs. If tasks would collide, it fails before anything is
// written.
Status batch_plan(Batch *batch, char *const *paths, size_t path_count, const char *folder,
                  const char *extension);
void batch_free(Batch *batch);

// Called on any thread.
typedef Status Convert(const char *input, const char *output, const void *context);

// batch_run.c: runs all tasks, prints a summary, and returns the worst status. If `threads` is 0,
// it uses one for each core.
Status batch_run(Batch *batch, unsigned threads, Convert *convert, const void *context);
