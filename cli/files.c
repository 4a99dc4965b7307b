// Reads and writes whole files.
//
// A regular file is written beside its place and then renamed into it, so that a failure leaves
// the old one as it was. Devices, pipes and open descriptors are written directly.
//
// A file system may store the rename before the contents, and then a power cut leaves an empty
// file. So the contents are flushed first wherever they take the place of others.
#include "cli.h"
#include "disk.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <signal.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

enum {
  FIRST_BUFFER_SIZE = 1 << 16,
  LEAST_MAPPED_SIZE = 1 << 16, // below this, copying costs less than mapping
  MAX_LINKS = 40,
};

// Errors beside the values of errno that the functions here return.
enum { IS_TERMINAL = -1, IS_REPORTED = -2 };

bool is_standard_stream(const char *path) {
  return !path || strcmp(path, "-") == 0;
}

// ---- Reading ----

static bool map_file(File *file, int descriptor, size_t size) {
  if (size < LEAST_MAPPED_SIZE || lseek(descriptor, 0, SEEK_CUR) != 0) return false;
  void *bytes = mmap(NULL, size, PROT_READ, MAP_PRIVATE, descriptor, 0);
  if (bytes == MAP_FAILED) return false;
  *file = (File){file->name, bytes, size, true};
  return true;
}

static int read_stream(File *file, int descriptor) {
  for (size_t capacity = 0; file->size <= SPVT_MAX_INPUT_BYTES;) {
    if (file->size == capacity) {
      capacity = capacity ? 2 * capacity : FIRST_BUFFER_SIZE;
      if (capacity > SPVT_MAX_INPUT_BYTES) capacity = SPVT_MAX_INPUT_BYTES + 1;
      if (file->size) expect_large_stream(descriptor);
      char *grown = realloc(file->bytes, capacity);
      if (!grown) return ENOMEM;
      file->bytes = grown;
    }
    ssize_t count = read(descriptor, file->bytes + file->size, capacity - file->size);
    if (count == 0) return 0;
    if (count < 0 && errno != EINTR) return errno;
    if (count > 0) file->size += (size_t)count;
  }
  return EFBIG;
}

static int read_descriptor(File *file, int descriptor) {
  struct stat info;
  if (fstat(descriptor, &info) != 0) return errno;
  if (!S_ISREG(info.st_mode)) return read_stream(file, descriptor);
  if (info.st_size > SPVT_MAX_INPUT_BYTES) return EFBIG;
  return map_file(file, descriptor, (size_t)info.st_size) ? 0 : read_stream(file, descriptor);
}

Status file_read(File *file, const char *path) {
  bool is_standard = is_standard_stream(path);
  *file = (File){.name = is_standard ? "<stdin>" : path};
  int descriptor = is_standard ? STDIN_FILENO : open(path, O_RDONLY);
  int error = descriptor < 0 ? errno : read_descriptor(file, descriptor);
  if (!is_standard && descriptor >= 0) close(descriptor);
  if (!error) return STATUS_OK;
  file_close(file);
  if (error != EFBIG) return complain("cannot read '%s': %s", file->name, strerror(error));
  complain("'%s' is over the limit of %d bytes", file->name, SPVT_MAX_INPUT_BYTES);
  return STATUS_BAD_INPUT;
}

void file_close(File *file) {
  if (file->is_mapped)
    munmap(file->bytes, file->size);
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

static int write_all(int descriptor, Content content) {
  if (content.is_binary && isatty(descriptor)) return IS_TERMINAL;
  for (size_t done = 0; done < content.size;) {
    ssize_t count = write(descriptor, content.bytes + done, content.size - done);
    if (count < 0 && errno != EINTR) return errno;
    if (count > 0) done += (size_t)count;
  }
  return 0;
}

// Gives the first error: the one so far, or else that of closing.
static int close_after(int descriptor, int error) {
  return close(descriptor) != 0 && !error ? errno : error;
}

// The length of a path's folder, with the last slash.
static int folder_length(const char *path) {
  const char *slash = strrchr(path, '/');
  return slash ? (int)(slash + 1 - path) : 0;
}

// The open descriptor that a path names, or -1. /dev/stdout is a link to such a path.
static int named_descriptor(const char *path) {
  static const char *const folders[] = {"/dev/fd/", "/proc/self/fd/"};
  for (size_t i = 0; i < LENGTH(folders); i++) {
    size_t length = strlen(folders[i]);
    if (strncmp(path, folders[i], length) != 0) continue;
    char *end = NULL;
    long number = strtol(path + length, &end, 10);
    if (end != path + length && !*end && number >= 0 && number <= INT_MAX) return (int)number;
  }
  return -1;
}

// Where symbolic links lead, whether or not a file is there yet.
static char *follow_links(const char *path) {
  char *place = format_string("%s", path);
  for (int links = 0; links < MAX_LINKS && named_descriptor(place) < 0; links++) {
    char link[PATH_MAX];
    ssize_t length = readlink(place, link, sizeof link);
    if (length <= 0) break;
    int kept = *link == '/' ? 0 : folder_length(place);
    char *next = format_string("%.*s%.*s", kept, place, (int)length, link);
    free(place);
    place = next;
  }
  return place;
}

// Unlike mkstemp(), this lets the umask decide the permissions.
static int create_beside(const char *path, mode_t mode, char **created) {
  static atomic_uint serial;
  for (;;) {
    *created = format_string("%.*s.spvt-%ld-%u.tmp", folder_length(path), path, (long)getpid(),
                             atomic_fetch_add(&serial, 1));
    int descriptor = open(*created, O_WRONLY | O_CREAT | O_EXCL, mode);
    if (descriptor >= 0 || errno != EEXIST) return descriptor;
    free(*created);
  }
}

// As far as the user and the file system allow.
static void copy_permissions(int descriptor, const struct stat *old) {
  bool has_group = fchown(descriptor, old->st_uid, old->st_gid) == 0 ||
                   fchown(descriptor, (uid_t)-1, old->st_gid) == 0;
  fchmod(descriptor, old->st_mode & (has_group ? 0777 : 0707));
}

// A new file, or an empty one such as mktemp makes, has nothing to lose and is spared the wait.
static bool has_contents(const struct stat *old) {
  return old && old->st_size > 0;
}

static int fill_replacement(int descriptor, const struct stat *old, Content content) {
  if (old) copy_permissions(descriptor, old);
  int error = write_all(descriptor, content);
  if (!error && has_contents(old)) error = disk_flush_file(descriptor);
  return close_after(descriptor, error);
}

static int replace_file(const char *path, const struct stat *old, Content content) {
  if (old && access(path, W_OK) != 0) return errno;
  char *temporary = NULL;
  int descriptor = create_beside(path, old ? 0600 : 0666, &temporary);
  int error = descriptor < 0 ? errno : 0;
  if (!error) {
    error = fill_replacement(descriptor, old, content);
    if (!error && rename(temporary, path) != 0) error = errno;
    if (error) unlink(temporary);
  }
  free(temporary);
  return error;
}

// Without this, a power cut could bring the old file back after spvt has reported success.
static int flush_rename(const char *path) {
  char *folder = format_string("%.*s.", folder_length(path), path);
  int error = disk_flush_folder(folder);
  free(folder);
  if (!error) return 0;
  complain("'%s' was replaced, but its folder cannot be flushed: %s", path, strerror(error));
  return IS_REPORTED;
}

// An interrupt waits until the temporary file is gone.
static int replace_file_undisturbed(const char *path, const struct stat *old, Content content) {
  sigset_t all;
  sigset_t before;
  sigfillset(&all);
  pthread_sigmask(SIG_BLOCK, &all, &before);
  int error = replace_file(path, old, content);
  pthread_sigmask(SIG_SETMASK, &before, NULL);
  return !error && has_contents(old) ? flush_rename(path) : error;
}

static int write_place(const char *place, Content content) {
  int descriptor = named_descriptor(place);
  if (descriptor >= 0) return write_all(descriptor, content);
  struct stat old;
  if (stat(place, &old) != 0)
    return errno == ENOENT ? replace_file_undisturbed(place, NULL, content) : errno;
  if (S_ISREG(old.st_mode)) return replace_file_undisturbed(place, &old, content);
  descriptor = open(place, O_WRONLY | O_NOCTTY);
  return descriptor < 0 ? errno : close_after(descriptor, write_all(descriptor, content));
}

static int write_path(const char *path, Content content) {
  char *place = follow_links(path);
  int error = write_place(place, content);
  free(place);
  return error;
}

Status file_write(const char *path, const void *bytes, size_t size, bool is_binary) {
  Content content = {bytes, size, is_binary};
  bool is_standard = is_standard_stream(path);
  int error = is_standard ? write_all(STDOUT_FILENO, content) : write_path(path, content);
  if (!error) return STATUS_OK;
  if (error == IS_REPORTED) return STATUS_TROUBLE;
  if (error == EPIPE) return STATUS_TROUBLE; // the reader has seen enough, as `head` does
  if (error == IS_TERMINAL)
    return complain("SPIR-V is not written to a terminal: use -o PATH, or ask for text");
  if (is_standard) return complain("cannot write standard output: %s", strerror(error));
  return complain("cannot write '%s': %s", path, strerror(error));
}
