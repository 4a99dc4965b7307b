// Finds a batch's inputs, names their outputs, and refuses those that would collide.
#include "batch.h"

#include <dirent.h>
#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

typedef struct {
  Batch *batch;
  size_t capacity;
  const char *extension;
  bool out_folder_exists;
  struct stat out_folder;
} BatchPlanner;

static char *join(const char *folder, const char *name) {
  size_t length = strlen(folder);
  return format_string("%s%s%s", folder, length && folder[length - 1] == '/' ? "" : "/", name);
}

// The length of a module's name without its extension, or else of the whole name.
static size_t stem_length(const char *name) {
  const char *dot = strrchr(name, '.');
  bool is_module = dot && (strcmp(dot, ".spv") == 0 || strcmp(dot, ".spvt") == 0);
  return is_module ? (size_t)(dot - name) : strlen(name);
}

static void add_task(BatchPlanner *planner, const char *input, off_t size, const char *output) {
  Batch *batch = planner->batch;
  if (batch->count == planner->capacity) {
    planner->capacity = 2 * planner->capacity + 64;
    batch->tasks = reallocate(batch->tasks, planner->capacity, sizeof *batch->tasks);
  }
  batch->tasks[batch->count++] = (Task){
      .input = format_string("%s", input),
      .output = planner->extension
                    ? format_string("%.*s%s", (int)stem_length(output), output, planner->extension)
                    : format_string("%s", output),
      .size = size,
  };
}

static bool is_out_folder(const BatchPlanner *planner, const struct stat *info) {
  return planner->out_folder_exists && info->st_dev == planner->out_folder.st_dev &&
         info->st_ino == planner->out_folder.st_ino;
}

static void search_folder(BatchPlanner *planner, const char *input, const char *output);

// Links to folders are not followed, and the results of an earlier run are not taken for inputs.
static void search_entry(BatchPlanner *planner, const char *input, const char *output) {
  struct stat info;
  if (lstat(input, &info) != 0) {
    planner->batch->status = complain("cannot read '%s': %s", input, strerror(errno));
  } else if (S_ISDIR(info.st_mode)) {
    if (!is_out_folder(planner, &info)) search_folder(planner, input, output);
  } else if (input[stem_length(input)]) {
    bool is_dangling = S_ISLNK(info.st_mode) && stat(input, &info) != 0;
    if (is_dangling || S_ISREG(info.st_mode)) add_task(planner, input, info.st_size, output);
  }
}

static void search_folder(BatchPlanner *planner, const char *input, const char *output) {
  struct dirent **entries = NULL;
  int count = scandir(input, &entries, NULL, alphasort);
  if (count < 0) planner->batch->status = complain("cannot read '%s': %s", input, strerror(errno));
  for (int i = 0; i < count; i++) {
    const char *name = entries[i]->d_name;
    if (strcmp(name, ".") != 0 && strcmp(name, "..") != 0) {
      char *inner_input = join(input, name);
      char *inner_output = join(output, name);
      search_entry(planner, inner_input, inner_output);
      free(inner_input);
      free(inner_output);
    }
    free(entries[i]);
  }
  free(entries);
}

// A path that cannot be read makes a task too, which fails in its turn.
static void add_path(BatchPlanner *planner, const char *path, const char *folder) {
  struct stat info;
  bool exists = stat(path, &info) == 0;
  if (exists && S_ISDIR(info.st_mode)) {
    search_folder(planner, path, folder);
    return;
  }
  const char *slash = strrchr(path, '/');
  char *output = join(folder, slash ? slash + 1 : path);
  add_task(planner, path, exists ? info.st_size : 0, output);
  free(output);
}

// ---- Collisions ----

static Status refuse_shared_output(const Task *a, const Task *b) {
  return complain("'%s' and '%s' would both be written to '%s'; nothing was written", a->input,
                  b->input, a->output);
}

static int compare_outputs(const void *a, const void *b) {
  const Task *first = a;
  const Task *second = b;
  int order = strcmp(first->output, second->output);
  return order ? order : strcmp(first->input, second->input);
}

static Status check_output_names(Batch *batch) {
  qsort(batch->tasks, batch->count, sizeof *batch->tasks, compare_outputs);
  for (size_t i = 1; i < batch->count; i++) {
    if (strcmp(batch->tasks[i - 1].output, batch->tasks[i].output) == 0)
      return refuse_shared_output(&batch->tasks[i - 1], &batch->tasks[i]);
  }
  return STATUS_OK;
}

// A task's use of a file that exists.
typedef struct {
  dev_t device;
  ino_t inode;
  bool is_output;
  const Task *task;
} PathUse;

// Replacing a file that has other hard links leaves those alone.
static bool find_use(PathUse *use, const Task *task, bool is_output) {
  struct stat info;
  if (stat(is_output ? task->output : task->input, &info) != 0) return false;
  *use = (PathUse){info.st_dev, info.st_ino, is_output, task};
  return S_ISREG(info.st_mode) && info.st_nlink == 1;
}

static int compare_uses(const void *a, const void *b) {
  const PathUse *first = a;
  const PathUse *second = b;
  if (first->device != second->device) return first->device < second->device ? -1 : 1;
  if (first->inode != second->inode) return first->inode < second->inode ? -1 : 1;
  return second->is_output - first->is_output;
}

static Status check_use(const PathUse *first, const PathUse *other) {
  if (!first->is_output || first->task == other->task) return STATUS_OK;
  if (other->is_output) return refuse_shared_output(first->task, other->task);
  return complain("the result for '%s' would replace the input '%s'; nothing was written",
                  first->task->input, other->task->input);
}

// Different names can still be one file: through links, or where inputs lie in the output folder.
static Status check_output_files(const Batch *batch) {
  PathUse *uses = allocate(2 * batch->count, sizeof *uses);
  size_t count = 0;
  for (size_t i = 0; i < batch->count; i++) {
    count += find_use(&uses[count], &batch->tasks[i], false);
    count += find_use(&uses[count], &batch->tasks[i], true);
  }
  qsort(uses, count, sizeof *uses, compare_uses);
  Status status = STATUS_OK;
  for (size_t first = 0, i = 1; i < count && !status; i++) {
    if (uses[i].device != uses[first].device || uses[i].inode != uses[first].inode) first = i;
    status = check_use(&uses[first], &uses[i]);
  }
  free(uses);
  return status;
}

static size_t count_existing_outputs(const Batch *batch) {
  size_t count = 0;
  for (size_t i = 0; i < batch->count; i++) count += access(batch->tasks[i].output, F_OK) == 0;
  return count;
}

Status batch_plan(Batch *batch, char *const *paths, size_t path_count, const char *folder,
                  const char *extension) {
  *batch = (Batch){0};
  BatchPlanner planner = {.batch = batch, .extension = extension};
  planner.out_folder_exists = stat(folder, &planner.out_folder) == 0;
  if (planner.out_folder_exists && !S_ISDIR(planner.out_folder.st_mode))
    return complain("cannot write into '%s': %s", folder, strerror(ENOTDIR));
  for (size_t i = 0; i < path_count; i++) add_path(&planner, paths[i], folder);
  if (!batch->count) return complain("found no files that end in .spv or .spvt");
  Status status = check_output_names(batch);
  if (status || !planner.out_folder_exists) return status;
  batch->replaced = count_existing_outputs(batch);
  return check_output_files(batch);
}

void batch_free(Batch *batch) {
  for (size_t i = 0; i < batch->count; i++) {
    free(batch->tasks[i].input);
    free(batch->tasks[i].output);
  }
  free(batch->tasks);
}
