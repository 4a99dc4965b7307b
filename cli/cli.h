// What the commands of spvt share: exit statuses, messages, and modules in files.
#pragma once

#include "system.h"

#include <spvt/spvt.h>

#define LENGTH(array) (sizeof(array) / sizeof *(array))

#if defined(__GNUC__)
#define PRINTF_LIKE(format_index) __attribute__((format(printf, format_index, format_index + 1)))
#else
#define PRINTF_LIKE(format_index)
#endif

// The exit statuses, from best to worst.
typedef enum {
  STATUS_OK = 0,
  STATUS_BAD_INPUT = 1,
  STATUS_TROUBLE = 2, // misuse, an I/O error, or no memory
} Status;

// ---- messages.c: standard error, for any thread ----

// These print a line with control characters escaped. complain() returns STATUS_TROUBLE.
PRINTF_LIKE(1) void tell(const char *format, ...);
PRINTF_LIKE(1) Status complain(const char *format, ...);

// Prints a module's diagnostics from `first` on, and returns the index after the last.
size_t show_diagnostics(const spvt_module *module, size_t first);

// Keeps one line at the bottom of a terminal, below all messages. An empty line removes it.
void show_progress(const char *line);

// These end the program when there is no memory.
void *allocate(size_t count, size_t size);
void *reallocate(void *memory, size_t count, size_t size);
PRINTF_LIKE(1) char *format_string(const char *format, ...);

// ---- files.c: a null path and "-" stand for standard input or output ----

typedef struct {
  const char *name; // for messages
  char *bytes;
  size_t size;
  bool is_mapped;
  bool has_more; // on standard input
} File;

bool is_standard_stream(const char *path);
Status file_read(File *file, const char *path);
void file_close(File *file);

// file_read() in two steps. The first reads only the start of a long pipe on standard input.
Status file_read_start(File *file, const char *path);
Status file_read_rest(File *file);

// Says why a file could not be read, unless `error` is 0.
Status file_report_read(File *file, int error);

// Replaces a regular file all at once or not at all. Refuses to write a binary to a terminal.
Status file_write(const char *path, const void *bytes, size_t size, bool is_binary);

// From now on, any thread calls this function before it waits for the disk. Call before threads
// start.
void file_announce_waits(void (*announce)(void));

bool path_exists(const char *path);

// The caller frees the result.
char *join_path(const char *folder, const char *name);

typedef struct {
  char **at;
  size_t count, capacity;
} FolderNames;

// Sorted, and without "." and "..". Gives 0 or an error. The names must be freed either way.
int folder_read(FolderNames *names, const char *path);
void folder_names_free(FolderNames *names);

// Creates a private folder, or prints a message and returns null. scratch_remove() deletes the
// folder with its contents, and frees the name.
char *scratch_create(void);
void scratch_remove(char *folder);

// ---- document.c ----

typedef enum { COLOR_AUTO, COLOR_ALWAYS, COLOR_NEVER } Color;

// Whether a descriptor is a terminal that takes escape sequences.
bool is_capable_terminal(int descriptor);
bool color_wanted(Color color, int descriptor);
bool color_wanted_in(Color color, const char *path);

// What --target-env and its options ask for.
typedef struct {
  const char *environment; // or null
  uint32_t flags;
} TargetSettings;

// A module that was read from a file.
typedef struct {
  spvt_module *module;
  bool is_binary;
  TargetSettings target;
  size_t shown; // how many diagnostics have been printed
} Document;

// Call before a module is read; only the first call for a large input acts.
void heap_prepare(size_t input_size);

// The same for input of unknown size that has turned out large. It also widens a pipe.
void expect_large_stream(int descriptor);

// Each of these starts a document, which must be closed also after a failure.
Status document_create(Document *document);
Status document_load(Document *document, const File *file);
Status document_open(Document *document, const char *path);
void document_close(Document *document);

// Takes the result of a library call: prints what it reported, and gives the exit status.
Status document_report(Document *document, spvt_status status);

// A document with a target is written only if it passes that environment's check.
Status document_set_target(Document *document, TargetSettings target);

// Warns of type faults in a document. With a target they are errors instead, so this does nothing.
Status document_warn_of_types(Document *document);

typedef enum { EMIT_SPV, EMIT_TEXT, EMIT_AS_INPUT } Emit;

Status document_write(Document *document, const char *path, Emit emit, Color color);
