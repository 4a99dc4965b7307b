// Runs a batch on several threads. Each thread takes the next task, largest first, so that all
// finish at about the same time.
//
// Replacing a file means waiting for the disk, which can take far longer than converting it. So a
// batch that replaces files starts spare threads, and a thread that begins to wait gives its turn
// to another. No more threads convert at once than the user allows, and the file system can serve
// all the waiting ones with one flush.
#include "batch.h"

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { PROGRESS_STEPS = 200, MAX_SPARE_THREADS = 32 };

typedef struct {
  const Batch *batch;
  Convert *convert;
  const void *context;
  bool shows_progress;
  Semaphore *turns; // how many more threads may convert now
  Semaphore *lock;  // for what follows
  size_t started, finished, failed;
} Queue;

// Makes the folders that lead to a path.
static Status make_folders(const char *path) {
  int length = (int)system_folder_length(path);
  if (!length || path[length - 1] == ':') return STATUS_OK; // a drive, as in C:name
  char *folder = format_string("%.*s", length, path);
  Status status = STATUS_OK;
  if (!path_exists(folder)) {
    folder[length - 1] = '\0';
    status = make_folders(folder);
    int error = status ? 0 : system_make_folder(folder);
    if (error && error != EEXIST)
      status = complain("cannot make the folder '%s': %s", folder, system_error_text(error));
  }
  free(folder);
  return status;
}

// ---- Turns ----

static _Thread_local Queue *turn_from; // null unless this thread has a turn

static void take_turn(Queue *queue) {
  semaphore_take(queue->turns);
  turn_from = queue;
}

static void end_turn(void) {
  if (turn_from) semaphore_give(turn_from->turns);
  turn_from = NULL;
}

// ---- Tasks ----

static void count_finished(Queue *queue, const Task *task) {
  semaphore_take(queue->lock);
  queue->finished++;
  queue->failed += task->status != STATUS_OK;
  size_t total = queue->batch->count;
  if (queue->shows_progress && queue->finished % (total / PROGRESS_STEPS + 1) == 0) {
    char line[80];
    (void)snprintf(line, sizeof line, "[%zu/%zu] %zu failed", queue->finished, total,
                   queue->failed);
    show_progress(line);
  }
  semaphore_give(queue->lock);
}

// Waits for a turn, unless this thread still has one. Null when there is no more to do.
static Task *next_task(Queue *queue) {
  if (!turn_from) take_turn(queue);
  semaphore_take(queue->lock);
  bool has_more = queue->started < queue->batch->count && !system_is_interrupted();
  Task *task = has_more ? &queue->batch->tasks[queue->started++] : NULL;
  semaphore_give(queue->lock);
  return task;
}

static void work(void *context) {
  Queue *queue = context;
  for (Task *task = next_task(queue); task; task = next_task(queue)) {
    task->status = make_folders(task->output);
    if (!task->status) task->status = queue->convert(task->input, task->output, queue->context);
    count_finished(queue, task);
  }
  end_turn();
}

static int compare_sizes(const void *a, const void *b) {
  const Task *first = a;
  const Task *second = b;
  if (first->size != second->size) return first->size > second->size ? -1 : 1;
  return strcmp(first->input, second->input);
}

static Status summarize(const Queue *queue) {
  const Batch *batch = queue->batch;
  Status worst = batch->status;
  for (size_t i = 0; i < queue->finished; i++) {
    const Task *task = &batch->tasks[i];
    if (task->status) tell("failed: %s", task->input);
    if (task->status > worst) worst = task->status;
  }
  tell("%zu file%s: %zu written, %zu failed%s", batch->count, batch->count == 1 ? "" : "s",
       queue->finished - queue->failed, queue->failed,
       queue->finished < batch->count ? "; interrupted" : "");
  return worst;
}

static size_t lesser(size_t a, size_t b) {
  return a < b ? a : b;
}

Status batch_run(Batch *batch, unsigned threads, Convert *convert, const void *context) {
  size_t turns = lesser(threads ? threads : system_core_count(), batch->count);
  Queue queue = {batch,
                 convert,
                 context,
                 is_capable_terminal(STANDARD_ERROR),
                 .turns = semaphore_create((unsigned)turns),
                 .lock = semaphore_create(1)};
  qsort(batch->tasks, batch->count, sizeof *batch->tasks, compare_sizes);
  system_catch_interrupts(true); // threads finish their files first, so that none is left half done
  file_announce_waits(end_turn);
  size_t spares = lesser(batch->replaced, MAX_SPARE_THREADS);
  system_run_threads(lesser(turns + spares, batch->count), (ThreadWork){work, &queue});
  semaphore_destroy(queue.turns);
  semaphore_destroy(queue.lock);
  show_progress("");
  Status status = summarize(&queue);
  system_pass_on_interrupt();
  return status;
}
