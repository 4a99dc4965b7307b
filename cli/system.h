// All that the command asks of the operating system. system_posix.c and system_windows.c each
// implement it, and the build takes one of them.
//
// Paths, arguments and text are UTF-8. A function that returns an int gives 0 or an error: a value
// of errno, or one of the system's own above those.
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

// ---- The process ----

// main.c defines this. The system's entry point calls it once the process is set up.
int run_program(int count, char **words);

// The text lasts until the thread's next call.
const char *system_error_text(int error);

unsigned long system_process_id(void);

// The CPU time that this thread has used.
double system_thread_seconds(void);

// From now on, an interrupt is only noted. With `only_first`, the next one ends the program.
void system_catch_interrupts(bool only_first);
bool system_is_interrupted(void);

// If an interrupt was noted, ends the program as the interrupt would have.
void system_pass_on_interrupt(void);

// An interrupt that would end the program waits while this thread is between these two.
void system_hold_interrupts(void);
void system_release_interrupts(void);

// ---- Threads ----

unsigned system_core_count(void);

typedef struct {
  void (*run)(void *context);
  void *context;
} ThreadWork;

// Runs `work` on up to `count` threads, and waits for them all. The caller is one of them, so the
// work gets done even if no other can be started.
void system_run_threads(size_t count, ThreadWork work);

// The lock that keeps the messages of threads apart.
void system_lock_messages(void);
void system_unlock_messages(void);

typedef struct Semaphore Semaphore;
Semaphore *semaphore_create(unsigned count);
void semaphore_take(Semaphore *semaphore);
void semaphore_give(Semaphore *semaphore);
void semaphore_destroy(Semaphore *semaphore);

// ---- Paths ----

// A pipe counts as a device.
typedef enum { ENTRY_FILE, ENTRY_FOLDER, ENTRY_LINK, ENTRY_DEVICE } EntryKind;

typedef struct {
  EntryKind kind;
  uint64_t size;
  uint64_t volume, number; // together they identify a file
  bool has_other_names;    // hard links
} EntryFacts;

// The length of a path's folder, with the last separator.
size_t system_folder_length(const char *path);

// As strcmp(), but 0 for any two spellings that the system takes for one name.
int system_compare_paths(const char *first, const char *second);

// Where symbolic links lead, whether or not a file is there yet. The caller frees the result.
char *system_follow_links(const char *path);

// The open descriptor that a path such as /dev/fd/3 names, or -1.
int system_named_descriptor(const char *path);

int system_describe(const char *path, bool follows_links, EntryFacts *facts);

// Calls `visit` with each name in a folder, in any order, "." and ".." among them.
typedef void NameVisitor(const char *name, void *context);
int system_list_folder(const char *path, NameVisitor *visit, void *context);

int system_make_folder(const char *path);
int system_remove(const char *path); // a file, a link or an empty folder

// Replaces the file `to` in one step, if there is one.
int system_rename(const char *from, const char *to);

// ---- Open files ----

enum { STANDARD_INPUT, STANDARD_OUTPUT, STANDARD_ERROR }; // the descriptors that are always open

// Opens what exists already.
int system_open(const char *path, bool for_writing, int *descriptor);

// Makes a file, or fails with EEXIST. It takes the permissions of the file that it is to replace,
// unless that is null, and fails if that one may not be written.
int system_create(const char *path, const char *replaced, int *descriptor);
int system_close(int descriptor);

int system_describe_open(int descriptor, EntryFacts *facts);
bool system_is_terminal(int descriptor);

// Asks a terminal to take escape sequences, and returns whether it does.
bool system_enable_escapes(int descriptor);

// Reads some bytes, or none at the end.
int system_read(int descriptor, void *bytes, size_t size, size_t *count);

// Writes all the bytes.
int system_write(int descriptor, const void *bytes, size_t size);

// A whole file as read-only memory, or null if it has to be read.
void *system_map(int descriptor, size_t size);
void system_unmap(void *bytes, size_t size);

// These wait until the disk holds a file's contents, or the names in a folder. A file system that
// cannot flush at all is no error.
int system_flush(int descriptor);
int system_flush_folder(const char *path);

// ---- Children ----

typedef enum {
  CHILD_EXITED,
  CHILD_KILLED,
  CHILD_TIMED_OUT,
  CHILD_INTERRUPTED,
  CHILD_NOT_STARTED
} ChildEnd;

typedef struct {
  ChildEnd end;
  int number; // the exit status, the signal, or the error
  double seconds;
} ChildResult;

// Runs a shell command with `file` as its last argument, and all its output in the file `log`.
// A time limit or an interrupt that is caught ends it. No process that it starts outlives it.
ChildResult system_run_child(const char *command, const char *file, const char *log,
                             double seconds);

// The user's folder for temporary files, and a new folder within it that is for this user alone.
// The caller frees both paths, also after an error.
char *system_temporary_folder(void);
int system_make_private_folder(const char *base, char **path);
