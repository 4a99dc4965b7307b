// system.h for Linux and other POSIX systems.
#include "cli.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <pthread.h>
#include <semaphore.h>
#include <signal.h>
#include <spawn.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/select.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

enum { THREAD_STACK_SIZE = 8 << 20, MAX_LINKS = 40 };

static int error_of(int result) {
  return result < 0 ? errno : 0;
}

// ---- The process ----

int main(int argc, char **argv) {
  // A closed pipe and a limit on file size then show as failed writes, which are cleaned up.
  (void)signal(SIGPIPE, SIG_IGN);
  (void)signal(SIGXFSZ, SIG_IGN);
  return run_program(argc, argv);
}

const char *system_error_text(int error) {
  return strerror(error);
}

unsigned long system_process_id(void) {
  return (unsigned long)getpid();
}

static double seconds_on(clockid_t clock) {
  struct timespec time;
  clock_gettime(clock, &time);
  return (double)time.tv_sec + (double)time.tv_nsec / 1e9;
}

double system_thread_seconds(void) {
  return seconds_on(CLOCK_THREAD_CPUTIME_ID);
}

static const int interrupts[] = {SIGINT, SIGTERM, SIGHUP};
static atomic_int noted_interrupt;

static void note_signal(int number) {
  if (number != SIGCHLD) noted_interrupt = number;
}

// What spvt was told to ignore, as by nohup, stays ignored.
void system_catch_interrupts(bool only_first) {
  for (size_t i = 0; i < LENGTH(interrupts); i++) {
    struct sigaction action;
    if (sigaction(interrupts[i], NULL, &action) != 0 || action.sa_handler == SIG_IGN) continue;
    action.sa_handler = note_signal;
    action.sa_flags = only_first ? (int)SA_RESETHAND : SA_RESTART;
    sigaction(interrupts[i], &action, NULL);
  }
}

bool system_is_interrupted(void) {
  return noted_interrupt;
}

void system_pass_on_interrupt(void) {
  if (!noted_interrupt) return;
  (void)signal(noted_interrupt, SIG_DFL);
  (void)raise(noted_interrupt);
}

static _Thread_local sigset_t mask_before_hold;

void system_hold_interrupts(void) {
  sigset_t all;
  sigfillset(&all);
  pthread_sigmask(SIG_BLOCK, &all, &mask_before_hold);
}

void system_release_interrupts(void) {
  pthread_sigmask(SIG_SETMASK, &mask_before_hold, NULL);
}

// ---- Threads ----

unsigned system_core_count(void) {
  long count = sysconf(_SC_NPROCESSORS_ONLN);
  return count > 0 ? (unsigned)count : 1;
}

static void *start_thread(void *work) {
  ((ThreadWork *)work)->run(((ThreadWork *)work)->context);
  return NULL;
}

void system_run_threads(size_t count, ThreadWork work) {
  pthread_attr_t attributes;
  pthread_attr_init(&attributes);
  pthread_attr_setstacksize(&attributes, THREAD_STACK_SIZE);
  pthread_t *threads = allocate(count, sizeof *threads);
  size_t started = 0;
  while (started + 1 < count &&
         !pthread_create(&threads[started], &attributes, start_thread, &work))
    started++;
  work.run(work.context);
  while (started) pthread_join(threads[--started], NULL);
  free(threads);
  pthread_attr_destroy(&attributes);
}

static pthread_mutex_t message_lock = PTHREAD_MUTEX_INITIALIZER;

void system_lock_messages(void) {
  pthread_mutex_lock(&message_lock);
}

void system_unlock_messages(void) {
  pthread_mutex_unlock(&message_lock);
}

Semaphore *semaphore_create(unsigned count) {
  sem_t *semaphore = allocate(1, sizeof *semaphore);
  sem_init(semaphore, 0, count);
  return (Semaphore *)semaphore;
}

void semaphore_take(Semaphore *semaphore) {
  while (sem_wait((sem_t *)semaphore) != 0) continue; // a signal ends the wait early
}

void semaphore_give(Semaphore *semaphore) {
  sem_post((sem_t *)semaphore);
}

void semaphore_destroy(Semaphore *semaphore) {
  sem_destroy((sem_t *)semaphore);
  free(semaphore);
}

// ---- Paths ----

size_t system_folder_length(const char *path) {
  const char *slash = strrchr(path, '/');
  return slash ? (size_t)(slash + 1 - path) : 0;
}

int system_compare_paths(const char *first, const char *second) {
  return strcmp(first, second);
}

// /dev/stdout is a link to such a path.
int system_named_descriptor(const char *path) {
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

char *system_follow_links(const char *path) {
  char *place = format_string("%s", path);
  for (int links = 0; links < MAX_LINKS && system_named_descriptor(place) < 0; links++) {
    char link[PATH_MAX];
    ssize_t length = readlink(place, link, sizeof link);
    if (length <= 0) break;
    int kept = *link == '/' ? 0 : (int)system_folder_length(place);
    char *next = format_string("%.*s%.*s", kept, place, (int)length, link);
    free(place);
    place = next;
  }
  return place;
}

static EntryFacts facts_of(const struct stat *info) {
  EntryKind kind = S_ISREG(info->st_mode)   ? ENTRY_FILE
                   : S_ISDIR(info->st_mode) ? ENTRY_FOLDER
                   : S_ISLNK(info->st_mode) ? ENTRY_LINK
                                            : ENTRY_DEVICE;
  return (EntryFacts){kind, (uint64_t)info->st_size, info->st_dev, info->st_ino,
                      info->st_nlink > 1};
}

int system_describe(const char *path, bool follows_links, EntryFacts *facts) {
  struct stat info = {0};
  int error = error_of(follows_links ? stat(path, &info) : lstat(path, &info));
  *facts = facts_of(&info);
  return error;
}

int system_list_folder(const char *path, NameVisitor *visit, void *context) {
  struct dirent **entries = NULL;
  int count = scandir(path, &entries, NULL, NULL);
  if (count < 0) return errno;
  for (int i = 0; i < count; i++) {
    visit(entries[i]->d_name, context);
    free(entries[i]);
  }
  free(entries);
  return 0;
}

int system_make_folder(const char *path) {
  return error_of(mkdir(path, 0777));
}

int system_remove(const char *path) {
  return error_of(remove(path));
}

int system_rename(const char *from, const char *to) {
  return error_of(rename(from, to));
}

// ---- Open files ----

int system_open(const char *path, bool for_writing, int *descriptor) {
  *descriptor = open(path, (for_writing ? O_WRONLY : O_RDONLY) | O_NOCTTY);
  return error_of(*descriptor);
}

// As far as the user and the file system allow.
static void copy_permissions(int descriptor, const struct stat *old) {
  bool has_group = fchown(descriptor, old->st_uid, old->st_gid) == 0 ||
                   fchown(descriptor, (uid_t)-1, old->st_gid) == 0;
  fchmod(descriptor, old->st_mode & (has_group ? 0777 : 0707));
}

// Unlike mkstemp(), this lets the umask decide the permissions of a new file.
int system_create(const char *path, const char *replaced, int *descriptor) {
  struct stat old;
  if (replaced && (stat(replaced, &old) != 0 || access(replaced, W_OK) != 0)) return errno;
  *descriptor = open(path, O_WRONLY | O_CREAT | O_EXCL, replaced ? 0600 : 0666);
  if (*descriptor >= 0 && replaced) copy_permissions(*descriptor, &old);
  return error_of(*descriptor);
}

int system_close(int descriptor) {
  return error_of(close(descriptor));
}

int system_describe_open(int descriptor, EntryFacts *facts) {
  struct stat info = {0};
  int error = error_of(fstat(descriptor, &info));
  *facts = facts_of(&info);
  return error;
}

bool system_is_terminal(int descriptor) {
  return isatty(descriptor);
}

bool system_enable_escapes(int descriptor) {
  return isatty(descriptor);
}

int system_read(int descriptor, void *bytes, size_t size, size_t *count) {
  ssize_t result = 0;
  do result = read(descriptor, bytes, size);
  while (result < 0 && errno == EINTR);
  *count = result < 0 ? 0 : (size_t)result;
  return result < 0 ? errno : 0;
}

int system_write(int descriptor, const void *bytes, size_t size) {
  for (size_t done = 0; done < size;) {
    ssize_t count = write(descriptor, (const char *)bytes + done, size - done);
    if (count < 0 && errno != EINTR) return errno;
    if (count > 0) done += (size_t)count;
  }
  return 0;
}

void *system_map(int descriptor, size_t size) {
  if (lseek(descriptor, 0, SEEK_CUR) != 0) return NULL;
  void *bytes = mmap(NULL, size, PROT_READ, MAP_PRIVATE, descriptor, 0);
  return bytes == MAP_FAILED ? NULL : bytes;
}

void system_unmap(void *bytes, size_t size) {
  munmap(bytes, size);
}

int system_flush(int descriptor) {
  int error = error_of(fsync(descriptor));
  return error == EINVAL || error == ENOTSUP || error == ENOSYS ? 0 : error;
}

int system_flush_folder(const char *path) {
  int descriptor = open(path, O_RDONLY | O_DIRECTORY);
  if (descriptor < 0) return errno == EACCES ? 0 : errno; // one may be writable, but not readable
  int error = system_flush(descriptor);
  close(descriptor);
  return error;
}

// ---- Children ----

extern char **environ;

// It leads a process group, so that one signal ends all that it starts. Returns errno.
static int spawn_shell(pid_t *child, char *const *words, const char *log) {
  posix_spawn_file_actions_t files;
  posix_spawn_file_actions_init(&files);
  posix_spawn_file_actions_addopen(&files, 0, "/dev/null", O_RDONLY, 0);
  posix_spawn_file_actions_addopen(&files, 1, log, O_WRONLY | O_CREAT | O_TRUNC, 0600);
  posix_spawn_file_actions_adddup2(&files, 1, 2);
  sigset_t ignored; // by main()
  sigemptyset(&ignored);
  sigaddset(&ignored, SIGPIPE);
  sigaddset(&ignored, SIGXFSZ);
  posix_spawnattr_t attributes;
  posix_spawnattr_init(&attributes);
  posix_spawnattr_setsigdefault(&attributes, &ignored);
  posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETPGROUP | POSIX_SPAWN_SETSIGDEF);
  int error = posix_spawn(child, "/bin/sh", &files, &attributes, words, environ);
  posix_spawnattr_destroy(&attributes);
  posix_spawn_file_actions_destroy(&files);
  return error;
}

// Leaves the child unreaped, so that its number still names its group. The signals are blocked but
// for the wait itself, or one could come just before that and be missed.
static ChildResult wait_until(pid_t child, double deadline, const sigset_t *unblocked) {
  for (;;) {
    siginfo_t info = {0};
    waitid(P_PID, (id_t)child, &info, WEXITED | WNOHANG | WNOWAIT);
    double left = deadline - seconds_on(CLOCK_MONOTONIC);
    if (noted_interrupt) return (ChildResult){.end = CHILD_INTERRUPTED};
    if (info.si_pid)
      return (ChildResult){info.si_code == CLD_EXITED ? CHILD_EXITED : CHILD_KILLED,
                           .number = info.si_status};
    if (left <= 0) return (ChildResult){.end = CHILD_TIMED_OUT};
    struct timespec wait = {(time_t)left, (long)((left - (double)(time_t)left) * 1e9)};
    pselect(0, NULL, NULL, NULL, &wait, unblocked);
  }
}

static ChildResult finish_child(pid_t child, double deadline) {
  sigset_t blocked;
  sigset_t before;
  sigemptyset(&blocked);
  sigaddset(&blocked, SIGCHLD);
  for (size_t i = 0; i < LENGTH(interrupts); i++) sigaddset(&blocked, interrupts[i]);
  sigprocmask(SIG_BLOCK, &blocked, &before);
  sigset_t unblocked = before;
  sigdelset(&unblocked, SIGCHLD);
  ChildResult result = wait_until(child, deadline, &unblocked);
  kill(-child, SIGKILL);
  waitpid(child, NULL, 0);
  sigprocmask(SIG_SETMASK, &before, NULL);
  return result;
}

// The shell reads the command alone. The file is an argument of the shell, whatever its name holds.
ChildResult system_run_child(const char *command, const char *file, const char *log,
                             double seconds) {
  char *script = format_string("%s \"$@\"", command);
  char *const words[] = {"sh", "-c", script, "sh", (char *)file, NULL};
  sigaction(SIGCHLD, &(struct sigaction){.sa_handler = note_signal, .sa_flags = SA_RESTART}, NULL);
  double start = seconds_on(CLOCK_MONOTONIC);
  pid_t child = 0;
  int error = spawn_shell(&child, words, log);
  free(script);
  if (error) return (ChildResult){CHILD_NOT_STARTED, .number = error};
  ChildResult result = finish_child(child, start + seconds);
  result.seconds = seconds_on(CLOCK_MONOTONIC) - start;
  return result;
}

char *system_temporary_folder(void) {
  const char *folder = getenv("TMPDIR");
  return format_string("%s", folder && *folder ? folder : "/tmp");
}

int system_make_private_folder(const char *base, char **path) {
  *path = format_string("%s%s/spvt-XXXXXX", *base == '/' ? "" : "./", base);
  return mkdtemp(*path) ? 0 : errno;
}
