// Reads and writes whole files, and lists folders.
//
// A regular file is written under a temporary name in the same folder and then renamed, so that a
// failure leaves the old file as it was. Devices, pipes and open descriptors are written directly.
//
// A file system may store the rename before the contents, and then a power cut leaves an empty
// file. So a file that replaces another is flushed to the disk before it is renamed.
#include "cli.h"

#include <errno.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>

enum {
  FIRST_BUFFER_SIZE = 1 << 16,
  LEAST_MAPPED_SIZE = 1 << 16, // below this, copying costs less than mapping
};

// Errors beside those of the system that the functions here return.
enum { IS_TERMINAL = -1, IS_REPORTED = -2 };

bool is_standard_stream(const char *path) {
  return !path || strcmp(path, "-") == 0;
}

// ---- Reading ----

// With `may_pause`, stops when the first buffer is full.
static int read_stream(File *file, int descriptor, size_t first_capacity, bool may_pause) {
  for (size_t capacity = file->size; file->size <= SPVT_MAX_INPUT_BYTES;) {
    if (file->size == capacity) {
      if (capacity) expect_large_stream(descriptor);
      file->has_more = capacity && may_pause;
      if (file->has_more) return 0;
      capacity = capacity ? 2 * capacity : first_capacity;
      if (capacity > SPVT_MAX_INPUT_BYTES) capacity = SPVT_MAX_INPUT_BYTES + 1;
      char *grown = realloc(file->bytes, capacity);
      if (!grown) return ENOMEM;
      file->bytes = grown;
    }
    size_t count = 0;
    int error = system_read(descriptor, file->bytes + file->size, capacity - file->size, &count);
    if (error || !count) return error;
    file->size += count;
  }
  return EFBIG;
}

static int read_descriptor(File *file, int descriptor, bool may_pause) {
  EntryFacts facts;
  int error = system_describe_open(descriptor, &facts);
  if (error) return error;
  if (facts.kind != ENTRY_FILE || facts.size < LEAST_MAPPED_SIZE)
    return read_stream(file, descriptor, FIRST_BUFFER_SIZE, may_pause);
  if (facts.size > SPVT_MAX_INPUT_BYTES) return EFBIG;
  size_t size = (size_t)facts.size;
  char *bytes = system_map(descriptor, size);
  if (!bytes) return read_stream(file, descriptor, size + 1, false); // with room to find the end
  *file = (File){file->name, bytes, size, .is_mapped = true};
  return 0;
}

// Gives the first error: the one so far, or else that of closing.
static int close_after(int descriptor, int error) {
  int closing = system_close(descriptor);
  return error ? error : closing;
}

static int read_path(File *file, const char *path) {
  int descriptor = -1;
  int error = system_open(path, false, &descriptor);
  return error ? error : close_after(descriptor, read_descriptor(file, descriptor, false));
}

Status file_report_read(File *file, int error) {
  if (!error) return STATUS_OK;
  file_close(file);
  if (error != EFBIG) return complain("cannot read '%s': %s", file->name, system_error_text(error));
  complain("'%s' is over the limit of %d bytes", file->name, SPVT_MAX_INPUT_BYTES);
  return STATUS_BAD_INPUT;
}

Status file_read_start(File *file, const char *path) {
  bool is_standard = is_standard_stream(path);
  *file = (File){.name = is_standard ? "<stdin>" : path};
  return file_report_read(file, is_standard ? read_descriptor(file, STANDARD_INPUT, true)
                                            : read_path(file, path));
}

Status file_read_rest(File *file) {
  return file_report_read(file, file->has_more ? read_stream(file, STANDARD_INPUT, 0, false) : 0);
}

Status file_read(File *file, const char *path) {
  Status status = file_read_start(file, path);
  return status ? status : file_read_rest(file);
}

void file_close(File *file) {
  if (file->is_mapped)
    system_unmap(file->bytes, file->size);
  else
    free(file->bytes);
  *file = (File){.name = file->name};
}

// ---- Writing ----

typedef struct {
  const char *bytes;
  size_t size;
  bool is_binary;
} Content;

static void (*announce_wait)(void);

void file_announce_waits(void (*announce)(void)) {
  announce_wait = announce;
}

static int write_all(int descriptor, Content content) {
  if (content.is_binary && system_is_terminal(descriptor)) return IS_TERMINAL;
  return system_write(descriptor, content.bytes, content.size);
}

static char *path_beside(const char *path, const char *name) {
  return format_string("%.*s%s", (int)system_folder_length(path), path, name);
}

static int create_beside(const char *path, bool exists, char **created, int *descriptor) {
  static atomic_uint serial;
  for (;;) {
    char *name = format_string(".spvt-%lu-%u.tmp", system_process_id(), serial++);
    *created = path_beside(path, name);
    free(name);
    int error = system_create(*created, exists ? path : NULL, descriptor);
    if (error != EEXIST) return error;
    free(*created);
  }
}

// A new file, or an empty one such as mktemp makes, has nothing to lose and is spared the wait.
static bool has_contents(const EntryFacts *old) {
  return old && old->size > 0;
}

static int fill_replacement(int descriptor, const EntryFacts *old, Content content) {
  int error = write_all(descriptor, content);
  if (!error && has_contents(old)) {
    if (announce_wait) announce_wait();
    error = system_flush(descriptor);
  }
  return close_after(descriptor, error);
}

static int replace_file(const char *path, const EntryFacts *old, Content content) {
  char *temporary = NULL;
  int descriptor = -1;
  int error = create_beside(path, old != NULL, &temporary, &descriptor);
  if (!error) {
    error = fill_replacement(descriptor, old, content);
    if (!error) error = system_rename(temporary, path);
    if (error) (void)system_remove(temporary);
  }
  free(temporary);
  return error;
}

// Without this, a power cut could bring the old file back after spvt has reported success.
static int flush_rename(const char *path) {
  char *folder = path_beside(path, ".");
  int error = system_flush_folder(folder);
  free(folder);
  if (!error) return 0;
  complain("'%s' was replaced, but its folder cannot be flushed: %s", path,
           system_error_text(error));
  return IS_REPORTED;
}

// An interrupt waits until the temporary file is gone.
static int replace_file_undisturbed(const char *path, const EntryFacts *old, Content content) {
  system_hold_interrupts();
  int error = replace_file(path, old, content);
  system_release_interrupts();
  return !error && has_contents(old) ? flush_rename(path) : error;
}

static int write_place(const char *place, Content content) {
  int descriptor = system_named_descriptor(place);
  if (descriptor >= 0) return write_all(descriptor, content);
  EntryFacts old;
  int error = system_describe(place, true, &old);
  if (error) return error == ENOENT ? replace_file_undisturbed(place, NULL, content) : error;
  if (old.kind == ENTRY_FILE) return replace_file_undisturbed(place, &old, content);
  error = system_open(place, true, &descriptor);
  return error ? error : close_after(descriptor, write_all(descriptor, content));
}

static int write_path(const char *path, Content content) {
  char *place = system_follow_links(path);
  int error = write_place(place, content);
  free(place);
  return error;
}

Status file_write(const char *path, const void *bytes, size_t size, bool is_binary) {
  Content content = {bytes, size, is_binary};
  bool is_standard = is_standard_stream(path);
  int error = is_standard ? write_all(STANDARD_OUTPUT, content) : write_path(path, content);
  if (!error) return STATUS_OK;
  if (error == IS_REPORTED) return STATUS_TROUBLE;
  if (error == EPIPE) return STATUS_TROUBLE; // the reader has seen enough, as `head` does
  if (error == IS_TERMINAL)
    return complain("SPIR-V is not written to a terminal: use -o PATH, or ask for text");
  if (is_standard) return complain("cannot write standard output: %s", system_error_text(error));
  return complain("cannot write '%s': %s", path, system_error_text(error));
}

// ---- Folders ----

bool path_exists(const char *path) {
  EntryFacts facts;
  return system_describe(path, true, &facts) == 0;
}

char *join_path(const char *folder, const char *name) {
  bool has_separator = *folder && !folder[system_folder_length(folder)];
  return format_string("%s%s%s", folder, has_separator ? "" : "/", name);
}

static void add_name(const char *name, void *context) {
  FolderNames *names = context;
  if (strcmp(name, ".") == 0 || strcmp(name, "..") == 0) return;
  if (names->count == names->capacity) {
    names->capacity = 2 * names->capacity + 64;
    names->at = reallocate(names->at, names->capacity, sizeof *names->at);
  }
  names->at[names->count++] = format_string("%s", name);
}

static int compare_names(const void *a, const void *b) {
  return strcmp(*(char *const *)a, *(char *const *)b);
}

int folder_read(FolderNames *names, const char *path) {
  *names = (FolderNames){0};
  int error = system_list_folder(path, add_name, names);
  if (names->count) qsort(names->at, names->count, sizeof *names->at, compare_names);
  return error;
}

void folder_names_free(FolderNames *names) {
  for (size_t i = 0; i < names->count; i++) free(names->at[i]);
  free(names->at);
}

char *scratch_create(void) {
  char *base = system_temporary_folder();
  char *folder = NULL;
  int error = system_make_private_folder(base, &folder);
  if (error) complain("cannot make a folder in '%s': %s", base, system_error_text(error));
  free(base);
  if (!error) return folder;
  free(folder);
  return NULL;
}

// Follows no link, and stays on one volume.
static void remove_tree(const char *path, const EntryFacts *parent) {
  EntryFacts facts;
  if (system_describe(path, false, &facts) != 0) return;
  if (facts.kind == ENTRY_FOLDER && (!parent || parent->volume == facts.volume)) {
    FolderNames names;
    (void)folder_read(&names, path);
    for (size_t i = 0; i < names.count; i++) {
      char *inner = join_path(path, names.at[i]);
      remove_tree(inner, &facts);
      free(inner);
    }
    folder_names_free(&names);
  }
  (void)system_remove(path);
}

void scratch_remove(char *folder) {
  remove_tree(folder, NULL);
  free(folder);
}
