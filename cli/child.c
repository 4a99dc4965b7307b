#include "child.h"

#include <errno.h>
#include <fcntl.h>
#include <ftw.h>
#include <signal.h>
#include <spawn.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/select.h>
#include <sys/wait.h>
#include <time.h>

extern char **environ;

// ---- Signals ----

static const int caught[] = {SIGCHLD, SIGINT, SIGTERM, SIGHUP};
static volatile sig_atomic_t interrupt;

static void note_signal(int number) {
  if (number != SIGCHLD) interrupt = number;
}

// What spvt was told to ignore, as by nohup, stays ignored.
void child_catch_interrupts(void) {
  for (size_t i = 0; i < LENGTH(caught); i++) {
    struct sigaction action;
    sigaction(caught[i], NULL, &action);
    if (action.sa_handler == SIG_IGN && caught[i] != SIGCHLD) continue;
    action.sa_handler = note_signal;
    action.sa_flags = SA_RESTART;
    sigaction(caught[i], &action, NULL);
  }
}

void child_pass_on_interrupt(void) {
  if (!interrupt) return;
  (void)signal(interrupt, SIG_DFL);
  (void)raise(interrupt);
}

// ---- The child ----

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

static double seconds_now(void) {
  struct timespec time;
  clock_gettime(CLOCK_MONOTONIC, &time);
  return (double)time.tv_sec + (double)time.tv_nsec / 1e9;
}

// Leaves the child unreaped, so that its number still names its group. The signals are blocked but
// for the wait itself, or one could come just before that and be missed.
static ChildResult wait_until(pid_t child, double deadline, const sigset_t *unblocked) {
  for (;;) {
    siginfo_t info = {0};
    waitid(P_PID, (id_t)child, &info, WEXITED | WNOHANG | WNOWAIT);
    double left = deadline - seconds_now();
    if (interrupt) return (ChildResult){.end = CHILD_INTERRUPTED};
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
  for (size_t i = 0; i < LENGTH(caught); i++) sigaddset(&blocked, caught[i]);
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
ChildResult child_run(const char *command, const char *file, const char *log, double seconds) {
  char *script = format_string("%s \"$@\"", command);
  char *const words[] = {"sh", "-c", script, "sh", (char *)file, NULL};
  double start = seconds_now();
  pid_t child = 0;
  int error = spawn_shell(&child, words, log);
  free(script);
  if (error) return (ChildResult){CHILD_NOT_STARTED, .number = error};
  ChildResult result = finish_child(child, start + seconds);
  result.seconds = seconds_now() - start;
  return result;
}

// ---- Its folder ----

char *scratch_create(void) {
  const char *base = getenv("TMPDIR");
  if (!base || !*base) base = "/tmp";
  char *folder = format_string("%s%s/spvt-XXXXXX", *base == '/' ? "" : "./", base);
  if (mkdtemp(folder)) return folder;
  complain("cannot make a folder in '%s': %s", base, strerror(errno));
  free(folder);
  return NULL;
}

static int remove_entry(const char *path, const struct stat *info, int kind, struct FTW *place) {
  (void)info, (void)kind, (void)place;
  (void)remove(path);
  return 0;
}

void scratch_remove(char *folder) {
  enum { OPEN_FOLDERS = 8 };
  nftw(folder, remove_entry, OPEN_FOLDERS, FTW_DEPTH | FTW_PHYS | FTW_MOUNT);
  free(folder);
}
