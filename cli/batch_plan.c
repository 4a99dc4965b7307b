// Finds a batch's inputs, names their outputs, and refuses those that would collide.
#include "batch.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>

typedef struct {
  Batch *batch;
  size_t capacity;
  const char *extension;
  bool out_folder_exists;
  EntryFacts out_folder;
} BatchPlanner;

// The length of a module's name without its extension, or else of the whole name.
static size_t stem_length(const char *name) {
  const char *dot = strrchr(name, '.');
  bool is_module =
      dot && (system_compare_paths(dot, ".spv") == 0 || system_compare_paths(dot, ".spvt") == 0);
  return is_module ? (size_t)(dot - name) : strlen(name);
}

static void add_task(BatchPlanner *planner, const char *input, uint64_t size, const char *output) {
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

static bool is_out_folder(const BatchPlanner *planner, const EntryFacts *facts) {
  return planner->out_folder_exists && facts->volume == planner->out_folder.volume &&
         facts->number == planner->out_folder.number;
}

static void note_unreadable(BatchPlanner *planner, const char *path, int error) {
  planner->batch->status = complain("cannot read '%s': %s", path, system_error_text(error));
}

static void search_folder(BatchPlanner *planner, const char *input, const char *output);

// Links to folders are not followed, and the results of an earlier run are not taken for inputs.
static void search_entry(BatchPlanner *planner, const char *input, const char *output) {
  EntryFacts facts;
  int error = system_describe(input, false, &facts);
  if (error) {
    note_unreadable(planner, input, error);
  } else if (facts.kind == ENTRY_FOLDER) {
    if (!is_out_folder(planner, &facts)) search_folder(planner, input, output);
  } else if (input[stem_length(input)]) {
    bool is_dangling = facts.kind == ENTRY_LINK && system_describe(input, true, &facts) != 0;
    if (is_dangling || facts.kind == ENTRY_FILE) add_task(planner, input, facts.size, output);
  }
}

static void search_folder(BatchPlanner *planner, const char *input, const char *output) {
  FolderNames names;
  int error = folder_read(&names, input);
  if (error) note_unreadable(planner, input, error);
  for (size_t i = 0; i < names.count; i++) {
    char *inner_input = join_path(input, names.at[i]);
    char *inner_output = join_path(output, names.at[i]);
    search_entry(planner, inner_input, inner_output);
    free(inner_input);
    free(inner_output);
  }
  folder_names_free(&names);
}

// A path that cannot be read makes a task too, which fails in its turn.
static void add_path(BatchPlanner *planner, const char *path, const char *folder) {
  EntryFacts facts;
  bool exists = system_describe(path, true, &facts) == 0;
  if (exists && facts.kind == ENTRY_FOLDER) {
    search_folder(planner, path, folder);
    return;
  }
  char *output = join_path(folder, path + system_folder_length(path));
  add_task(planner, path, exists ? facts.size : 0, output);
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
  int order = system_compare_paths(first->output, second->output);
  return order ? order : strcmp(first->input, second->input);
}

static Status check_output_names(Batch *batch) {
  qsort(batch->tasks, batch->count, sizeof *batch->tasks, compare_outputs);
  for (size_t i = 1; i < batch->count; i++) {
    if (system_compare_paths(batch->tasks[i - 1].output, batch->tasks[i].output) == 0)
      return refuse_shared_output(&batch->tasks[i - 1], &batch->tasks[i]);
  }
  return STATUS_OK;
}

// A task's use of a file that exists.
typedef struct {
  uint64_t volume, number;
  bool is_output;
  const Task *task;
} PathUse;

// Replacing a file that has other hard links leaves those alone.
static bool find_use(PathUse *use, const Task *task, bool is_output) {
  EntryFacts facts;
  if (system_describe(is_output ? task->output : task->input, true, &facts) != 0) return false;
  *use = (PathUse){facts.volume, facts.number, is_output, task};
  return facts.kind == ENTRY_FILE && !facts.has_other_names;
}

static int compare_uses(const void *a, const void *b) {
  const PathUse *first = a;
  const PathUse *second = b;
  if (first->volume != second->volume) return first->volume < second->volume ? -1 : 1;
  if (first->number != second->number) return first->number < second->number ? -1 : 1;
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
    if (uses[i].volume != uses[first].volume || uses[i].number != uses[first].number) first = i;
    status = check_use(&uses[first], &uses[i]);
  }
  free(uses);
  return status;
}

static size_t count_existing_outputs(const Batch *batch) {
  size_t count = 0;
  for (size_t i = 0; i < batch->count; i++) count += path_exists(batch->tasks[i].output);
  return count;
}

Status batch_plan(Batch *batch, char *const *paths, size_t path_count, const char *folder,
                  const char *extension) {
  *batch = (Batch){0};
  BatchPlanner planner = {.batch = batch, .extension = extension};
  planner.out_folder_exists = system_describe(folder, true, &planner.out_folder) == 0;
  if (planner.out_folder_exists && planner.out_folder.kind != ENTRY_FOLDER)
    return complain("cannot write into '%s': %s", folder, system_error_text(ENOTDIR));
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
