// Runs a batch. Each thread takes the next task, largest first so that all finish at about one
// time.
//
// Replacing a file means waiting for the disk, which can take far longer than converting it. So a
// batch that replaces files has spare threads, and one that starts to wait hands its turn to
// another. Only as many as the user allows convert at once, and the file system can serve all that
// wait with one flush.
#include "batch.h"
#include "disk.h"

#include <errno.h>
#include <pthread.h>
#include <semaphore.h>
#include <signal.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

enum { THREAD_STACK_SIZE = 8 << 20, PROGRESS_STEPS = 200, MAX_SPARE_THREADS = 32 };

typedef struct {
  const Batch *batch;
  Convert *convert;
  const void *context;
  bool shows_progress;
  sem_t turns;          // how many more threads may convert now
  pthread_mutex_t lock; // for what follows
  size_t started, finished, failed;
} Queue;

// The signal that asked to stop. Threads finish their files first, so that none is left half done.
static atomic_int interrupt;

static void note_interrupt(int number) {
  interrupt = number;
}

// A second interrupt ends the program at once.
static void catch_interrupts(void) {
  static const int numbers[] = {SIGINT, SIGTERM, SIGHUP};
  for (size_t i = 0; i < LENGTH(numbers); i++) {
    struct sigaction action;
    if (sigaction(numbers[i], NULL, &action) != 0 || action.sa_handler == SIG_IGN) continue;
    action.sa_handler = note_interrupt;
    action.sa_flags = (int)SA_RESETHAND;
    sigaction(numbers[i], &action, NULL);
  }
}

// Makes the folders that lead to a path.
static Status make_folders(char *path) {
  char *slash = strrchr(path, '/');
  if (!slash || slash == path) return STATUS_OK;
  *slash = '\0';
  Status status = STATUS_OK;
  if (access(path, F_OK) != 0) {
    status = make_folders(path);
    if (!status && mkdir(path, 0777) != 0 && errno != EEXIST)
      status = complain("cannot make the folder '%s': %s", path, strerror(errno));
  }
  *slash = '/';
  return status;
}

// ---- Turns ----

static _Thread_local Queue *turn_from; // null unless this thread has a turn

static void take_turn(Queue *queue) {
  while (sem_wait(&queue->turns) != 0) continue; // a signal ends the wait early
  turn_from = queue;
}

static void end_turn(void) {
  if (turn_from) sem_post(&turn_from->turns);
  turn_from = NULL;
}

// ---- Tasks ----

static void count_finished(Queue *queue, const Task *task) {
  pthread_mutex_lock(&queue->lock);
  queue->finished++;
  queue->failed += task->status != STATUS_OK;
  size_t total = queue->batch->count;
  if (queue->shows_progress && queue->finished % (total / PROGRESS_STEPS + 1) == 0) {
    char line[80];
    (void)snprintf(line, sizeof line, "[%zu/%zu] %zu failed", queue->finished, total,
                   queue->failed);
    show_progress(line);
  }
  pthread_mutex_unlock(&queue->lock);
}

// Waits for a turn, unless this thread still has one. Null when there is no more to do.
static Task *next_task(Queue *queue) {
  if (!turn_from) take_turn(queue);
  pthread_mutex_lock(&queue->lock);
  bool has_more = queue->started < queue->batch->count && !interrupt;
  Task *task = has_more ? &queue->batch->tasks[queue->started++] : NULL;
  pthread_mutex_unlock(&queue->lock);
  return task;
}

static void *work(void *context) {
  Queue *queue = context;
  for (Task *task = next_task(queue); task; task = next_task(queue)) {
    task->status = make_folders(task->output);
    if (!task->status) task->status = queue->convert(task->input, task->output, queue->context);
    count_finished(queue, task);
  }
  end_turn();
  return NULL;
}

// This thread is one of the workers, so the batch gets done even if no other can be started.
static void work_on_threads(Queue *queue, size_t count) {
  pthread_attr_t attributes;
  pthread_attr_init(&attributes);
  pthread_attr_setstacksize(&attributes, THREAD_STACK_SIZE);
  pthread_t *threads = allocate(count, sizeof *threads);
  size_t started = 0;
  while (started + 1 < count && pthread_create(&threads[started], &attributes, work, queue) == 0)
    started++;
  work(queue);
  while (started) pthread_join(threads[--started], NULL);
  free(threads);
  pthread_attr_destroy(&attributes);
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
  Queue queue = {batch, convert, context, is_capable_terminal(STDERR_FILENO),
                 .lock = PTHREAD_MUTEX_INITIALIZER};
  long cores = sysconf(_SC_NPROCESSORS_ONLN);
  if (!threads) threads = cores > 0 ? (unsigned)cores : 1;
  qsort(batch->tasks, batch->count, sizeof *batch->tasks, compare_sizes);
  catch_interrupts();
  size_t turns = lesser(threads, batch->count);
  sem_init(&queue.turns, 0, (unsigned)turns);
  disk_announce_waits(end_turn);
  work_on_threads(&queue, lesser(turns + lesser(batch->replaced, MAX_SPARE_THREADS), batch->count));
  sem_destroy(&queue.turns);
  show_progress("");
  Status status = summarize(&queue);
  if (interrupt) (void)raise(interrupt);
  return status;
}
