// system.h for Windows. A descriptor past the standard three is a handle, which fits in 32 bits.
#define WIN32_LEAN_AND_MEAN
#define NO_OLDNAMES // io.h has a tell() of its own
#include "cli.h"

#include <errno.h>
#include <fcntl.h>
#include <io.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <wchar.h>
#include <windows.h>

enum {
  FIRST_SYSTEM_ERROR = 1000,
  LONGEST_PATH = 32768,
  LONGEST_PLAIN_PATH = 247, // of a folder; MAX_PATH holds for files
  LARGEST_TRANSFER = 1 << 24,
  SHARE_ALL = FILE_SHARE_READ | FILE_SHARE_WRITE | FILE_SHARE_DELETE,
};

// ---- Text and errors ----

static wchar_t *to_utf16(const char *text) {
  int count = MultiByteToWideChar(CP_UTF8, 0, text, -1, NULL, 0);
  wchar_t *wide = allocate((size_t)count, sizeof *wide);
  MultiByteToWideChar(CP_UTF8, 0, text, -1, wide, count);
  return wide;
}

static char *to_utf8(const wchar_t *wide) {
  int size = WideCharToMultiByte(CP_UTF8, 0, wide, -1, NULL, 0, NULL, NULL);
  char *text = allocate((size_t)size, 1);
  WideCharToMultiByte(CP_UTF8, 0, wide, -1, text, size, NULL, NULL);
  return text;
}

// Takes the result of the call just made.
static int error_unless(bool succeeded) {
  if (succeeded) return 0;
  DWORD code = GetLastError();
  switch (code) {
  case ERROR_FILE_NOT_FOUND:
  case ERROR_PATH_NOT_FOUND: return ENOENT;
  case ERROR_FILE_EXISTS:
  case ERROR_ALREADY_EXISTS: return EEXIST;
  case ERROR_ACCESS_DENIED: return EACCES;
  case ERROR_DISK_FULL: return ENOSPC;
  case ERROR_BROKEN_PIPE:
  case ERROR_PIPE_NOT_CONNECTED:
  case ERROR_NO_DATA: return EPIPE;
  default: return FIRST_SYSTEM_ERROR + LOWORD(code);
  }
}

const char *system_error_text(int error) {
  if (error < FIRST_SYSTEM_ERROR) return strerror(error);
  static _Thread_local char text[768];
  wchar_t wide[sizeof text / 3];
  DWORD code = (DWORD)(error - FIRST_SYSTEM_ERROR);
  DWORD length = FormatMessageW(FORMAT_MESSAGE_FROM_SYSTEM | FORMAT_MESSAGE_IGNORE_INSERTS, NULL,
                                code, 0, wide, LENGTH(wide), NULL);
  while (length && wcschr(L". \r\n", wide[length - 1])) wide[--length] = 0;
  if (!length || !WideCharToMultiByte(CP_UTF8, 0, wide, -1, text, sizeof text, NULL, NULL))
    (void)snprintf(text, sizeof text, "Windows error %lu", code);
  return text;
}

// ---- The process ----

static HANDLE interrupted; // an event
static volatile LONG interrupts_to_catch;
static SRWLOCK interrupt_holds = SRWLOCK_INIT;

// Windows calls this on a thread of its own, and ends the program if it returns FALSE. When the
// console closes it does so anyway, at the return or after five seconds.
static BOOL WINAPI on_interrupt(DWORD event) {
  if (InterlockedDecrement(&interrupts_to_catch) < 0) {
    AcquireSRWLockExclusive(&interrupt_holds);
    return FALSE;
  }
  SetEvent(interrupted);
  if (event != CTRL_C_EVENT && event != CTRL_BREAK_EVENT) Sleep(INFINITE);
  return TRUE;
}

// No shell of Windows expands *.spv. This asks mingw-w64's start-up code to.
int _dowildcard = -1; // NOLINT(bugprone-reserved-identifier)

int wmain(int count, wchar_t **wide_words);
int wmain(int count, wchar_t **wide_words) {
  (void)_setmode(_fileno(stdout), _O_BINARY);
  (void)_setmode(_fileno(stderr), _O_BINARY);
  (void)setvbuf(stderr, NULL, _IONBF, 0);
  interrupted = CreateEventW(NULL, TRUE, FALSE, NULL);
  SetConsoleCtrlHandler(on_interrupt, TRUE);
  char **words = allocate((size_t)count + 1, sizeof *words);
  for (int i = 0; i < count; i++) words[i] = to_utf8(wide_words[i]);
  return run_program(count, words);
}

unsigned long system_process_id(void) {
  return GetCurrentProcessId();
}

static uint64_t join_halves(DWORD high, DWORD low) {
  return (uint64_t)high << 32 | low;
}

// Windows counts a thread's CPU time in steps of 16 ms, which is longer than most passes take.
double system_thread_seconds(void) {
  LARGE_INTEGER ticks, frequency;
  QueryPerformanceCounter(&ticks);
  QueryPerformanceFrequency(&frequency);
  return (double)ticks.QuadPart / (double)frequency.QuadPart;
}

void system_catch_interrupts(bool only_first) {
  InterlockedExchange(&interrupts_to_catch, only_first ? 1 : MAXLONG);
}

bool system_is_interrupted(void) {
  return WaitForSingleObject(interrupted, 0) == WAIT_OBJECT_0;
}

void system_pass_on_interrupt(void) {
  if (system_is_interrupted()) ExitProcess(CONTROL_C_EXIT);
}

void system_hold_interrupts(void) {
  AcquireSRWLockShared(&interrupt_holds);
}

void system_release_interrupts(void) {
  ReleaseSRWLockShared(&interrupt_holds);
}

// ---- Threads ----

unsigned system_core_count(void) {
  SYSTEM_INFO info;
  GetSystemInfo(&info);
  return info.dwNumberOfProcessors;
}

static DWORD WINAPI start_thread(void *work) {
  ((ThreadWork *)work)->run(((ThreadWork *)work)->context);
  return 0;
}

// Each gets a stack as large as the first thread's, which CMakeLists.txt sets.
void system_run_threads(size_t count, ThreadWork work) {
  HANDLE *threads = allocate(count, sizeof *threads);
  size_t started = 0;
  for (; started + 1 < count; started++) {
    threads[started] = CreateThread(NULL, 0, start_thread, &work, 0, NULL);
    if (!threads[started]) break;
  }
  work.run(work.context);
  while (started--) {
    WaitForSingleObject(threads[started], INFINITE);
    CloseHandle(threads[started]);
  }
  free(threads);
}

static SRWLOCK message_lock = SRWLOCK_INIT;

void system_lock_messages(void) {
  AcquireSRWLockExclusive(&message_lock);
}

void system_unlock_messages(void) {
  ReleaseSRWLockExclusive(&message_lock);
}

Semaphore *semaphore_create(unsigned count) {
  HANDLE semaphore = CreateSemaphoreW(NULL, (LONG)count, MAXLONG, NULL);
  if (!semaphore) _Exit((int)complain("out of memory"));
  return semaphore;
}

void semaphore_take(Semaphore *semaphore) {
  WaitForSingleObject(semaphore, INFINITE);
}

void semaphore_give(Semaphore *semaphore) {
  ReleaseSemaphore(semaphore, 1, NULL);
}

void semaphore_destroy(Semaphore *semaphore) {
  CloseHandle(semaphore);
}

// ---- Paths ----

size_t system_folder_length(const char *path) {
  size_t root = *path && path[1] == ':' ? 2 : 0, length = strlen(path);
  while (length > root && path[length - 1] != '/' && path[length - 1] != '\\') length--;
  return length;
}

int system_compare_paths(const char *first, const char *second) {
  wchar_t *a = to_utf16(first), *b = to_utf16(second);
  int order = CompareStringOrdinal(a, -1, b, -1, TRUE) - CSTR_EQUAL;
  free(a);
  free(b);
  return order;
}

// The absolute path, with backslashes. A long one gets the prefix that lifts the limit of MAX_PATH.
static wchar_t *native_path(const char *path) {
  wchar_t *given = to_utf16(path);
  DWORD size = GetFullPathNameW(given, 0, NULL, NULL);
  if (!size) return given;
  const size_t room = wcslen(L"\\\\?\\UNC");
  wchar_t *native = allocate(room + size, sizeof *native), *full = native + room;
  size_t length = GetFullPathNameW(given, size, full, NULL);
  free(given);
  bool has_prefix = wcsncmp(full, L"\\\\?\\", 4) == 0 || wcsncmp(full, L"\\\\.\\", 4) == 0;
  if (length > LONGEST_PLAIN_PATH && !has_prefix) {
    bool is_share = *full == '\\'; // \\server\name becomes \\?\UNC\server\name
    wcscpy(native, is_share ? L"\\\\?\\UNC" : L"\\\\?\\");
    full += is_share;
  }
  wmemmove(native + wcslen(native), full, wcslen(full) + 1);
  return native;
}

static int open_handle(const char *path, DWORD access, DWORD disposition, DWORD flags,
                       SECURITY_ATTRIBUTES *security, HANDLE *handle) {
  wchar_t *native = native_path(path);
  *handle = CreateFileW(native, access, SHARE_ALL, security, disposition, flags, NULL);
  int error = error_unless(*handle != INVALID_HANDLE_VALUE);
  free(native);
  return error;
}

// Such as NUL or \\.\pipe\name. Opening a pipe just to look at it would use up its connection.
static bool names_device(const char *path) {
  wchar_t *native = native_path(path);
  bool is_device = wcsncmp(native, L"\\\\.\\", 4) == 0 && !wcschr(native, ':');
  free(native);
  return is_device;
}

// A symbolic link or a junction, but not a file that a cloud service or deduplication stands in
// for.
static bool is_link(const char *path) {
  wchar_t *native = native_path(path);
  DWORD attributes = GetFileAttributesW(native);
  bool is_reparsed =
      attributes != INVALID_FILE_ATTRIBUTES && attributes & FILE_ATTRIBUTE_REPARSE_POINT;
  WIN32_FIND_DATAW entry = {0};
  if (is_reparsed) FindClose(FindFirstFileW(native, &entry));
  free(native);
  return is_reparsed && (!entry.dwReserved0 || IsReparseTagNameSurrogate(entry.dwReserved0));
}

// Only an open file tells where it is, so a link that leads nowhere is given an empty one.
char *system_follow_links(const char *path) {
  HANDLE file = NULL;
  if (names_device(path) || !is_link(path) || open_handle(path, 0, OPEN_ALWAYS, 0, NULL, &file))
    return format_string("%s", path);
  wchar_t place[LONGEST_PATH];
  DWORD length = GetFinalPathNameByHandleW(file, place, LONGEST_PATH, 0);
  CloseHandle(file);
  return length && length < LONGEST_PATH ? to_utf8(place) : format_string("%s", path);
}

int system_named_descriptor(const char *path) {
  (void)path;
  return -1;
}

static int describe_handle(HANDLE handle, EntryFacts *facts) {
  *facts = (EntryFacts){.kind = ENTRY_DEVICE};
  if (GetFileType(handle) != FILE_TYPE_DISK) return 0;
  BY_HANDLE_FILE_INFORMATION info;
  int error = error_unless(GetFileInformationByHandle(handle, &info));
  if (error) return error;
  *facts =
      (EntryFacts){info.dwFileAttributes & FILE_ATTRIBUTE_DIRECTORY ? ENTRY_FOLDER : ENTRY_FILE,
                   join_halves(info.nFileSizeHigh, info.nFileSizeLow), info.dwVolumeSerialNumber,
                   join_halves(info.nFileIndexHigh, info.nFileIndexLow), info.nNumberOfLinks > 1};
  return 0;
}

int system_describe(const char *path, bool follows_links, EntryFacts *facts) {
  *facts = (EntryFacts){.kind = ENTRY_DEVICE};
  if (names_device(path)) return 0;
  facts->kind = ENTRY_LINK;
  if (!follows_links && is_link(path)) return 0;
  HANDLE handle = NULL;
  int error = open_handle(path, 0, OPEN_EXISTING, FILE_FLAG_BACKUP_SEMANTICS, NULL, &handle);
  if (error) return error;
  error = describe_handle(handle, facts);
  CloseHandle(handle);
  return error;
}

int system_list_folder(const char *path, NameVisitor *visit, void *context) {
  char *pattern = join_path(path, "*");
  wchar_t *native = native_path(pattern);
  WIN32_FIND_DATAW entry;
  HANDLE search = FindFirstFileW(native, &entry);
  int error = error_unless(search != INVALID_HANDLE_VALUE);
  free(native);
  free(pattern);
  if (error) return error == ENOENT ? 0 : error; // an empty drive lacks even "."
  do {
    char *name = to_utf8(entry.cFileName);
    visit(name, context);
    free(name);
  } while (FindNextFileW(search, &entry));
  error = error_unless(GetLastError() == ERROR_NO_MORE_FILES);
  FindClose(search);
  return error;
}

int system_make_folder(const char *path) {
  wchar_t *native = native_path(path);
  int error = error_unless(CreateDirectoryW(native, NULL));
  free(native);
  return error;
}

int system_remove(const char *path) {
  wchar_t *native = native_path(path);
  int error = error_unless(DeleteFileW(native) || RemoveDirectoryW(native));
  free(native);
  return error;
}

// A file cannot be replaced while it is open, as it is for a moment in a virus scanner or an
// indexer. So this tries again for a second.
int system_rename(const char *from, const char *to) {
  wchar_t *old_name = native_path(from), *new_name = native_path(to);
  int error = 0;
  for (DWORD pause = 1;; pause *= 2) {
    error = error_unless(
        MoveFileExW(old_name, new_name, MOVEFILE_REPLACE_EXISTING | MOVEFILE_WRITE_THROUGH));
    bool is_held = error == EACCES || error == FIRST_SYSTEM_ERROR + ERROR_SHARING_VIOLATION;
    if (!is_held || pause > 512) break;
    Sleep(pause);
  }
  free(old_name);
  free(new_name);
  return error;
}

// ---- Open files ----

static HANDLE handle_of(int descriptor) {
  static const DWORD standard[] = {STD_INPUT_HANDLE, STD_OUTPUT_HANDLE, STD_ERROR_HANDLE};
  return descriptor <= STANDARD_ERROR ? GetStdHandle(standard[descriptor])
                                      : LongToHandle(descriptor);
}

// system_is_terminal() can tell a console only by a handle that may read it.
int system_open(const char *path, bool for_writing, int *descriptor) {
  bool is_console = for_writing && (!_stricmp(path, "CON") || !_stricmp(path, "CONOUT$"));
  DWORD access = is_console    ? GENERIC_READ | GENERIC_WRITE
                 : for_writing ? GENERIC_WRITE
                               : GENERIC_READ;
  HANDLE handle = NULL;
  int error = open_handle(is_console ? "CONOUT$" : path, access, OPEN_EXISTING, 0, NULL, &handle);
  *descriptor = HandleToLong(handle);
  EntryFacts facts;
  return error && !system_describe(path, true, &facts) && facts.kind == ENTRY_FOLDER ? EISDIR
                                                                                     : error;
}

// Who may use a file, or null where the file system does not say. The caller frees it.
static void *read_access_list(const wchar_t *path) {
  DWORD size = 0;
  GetFileSecurityW(path, DACL_SECURITY_INFORMATION, NULL, 0, &size);
  void *list = allocate(size, 1);
  if (size && GetFileSecurityW(path, DACL_SECURITY_INFORMATION, list, size, &size)) return list;
  free(list);
  return NULL;
}

int system_create(const char *path, const char *replaced, int *descriptor) {
  SECURITY_ATTRIBUTES security = {.nLength = sizeof security};
  DWORD attributes = 0;
  HANDLE handle = NULL;
  if (replaced) {
    // A file that is in use may be free by the time of the rename.
    int error = open_handle(replaced, FILE_WRITE_DATA, OPEN_EXISTING, 0, NULL, &handle);
    if (error == EACCES) return error;
    if (!error) CloseHandle(handle);
    wchar_t *native = native_path(replaced);
    attributes = GetFileAttributesW(native);
    bool is_writable = !(attributes & FILE_ATTRIBUTE_READONLY);
    if (is_writable) security.lpSecurityDescriptor = read_access_list(native);
    free(native);
    if (!is_writable) return EACCES;
    attributes &= FILE_ATTRIBUTE_HIDDEN | FILE_ATTRIBUTE_SYSTEM | FILE_ATTRIBUTE_ENCRYPTED;
  }
  int error = open_handle(path, GENERIC_WRITE, CREATE_NEW, attributes, &security, &handle);
  free(security.lpSecurityDescriptor);
  *descriptor = HandleToLong(handle);
  return error;
}

int system_close(int descriptor) {
  return error_unless(CloseHandle(handle_of(descriptor)));
}

int system_describe_open(int descriptor, EntryFacts *facts) {
  return describe_handle(handle_of(descriptor), facts);
}

bool system_is_terminal(int descriptor) {
  DWORD mode = 0;
  return GetConsoleMode(handle_of(descriptor), &mode);
}

// The mode stays on: turning it off at the end would take it from other programs in a pipeline.
bool system_enable_escapes(int descriptor) {
  DWORD mode = 0, needed = ENABLE_PROCESSED_OUTPUT | ENABLE_VIRTUAL_TERMINAL_PROCESSING;
  HANDLE console = handle_of(descriptor);
  return GetConsoleMode(console, &mode) && SetConsoleMode(console, mode | needed);
}

static DWORD transfer_size(size_t size) {
  return size < LARGEST_TRANSFER ? (DWORD)size : LARGEST_TRANSFER;
}

// A pipe ends with an error, and gives no bytes for an empty write, which is passed over. Only a
// few in a row are, since Wine ends a pipe of its host that way.
int system_read(int descriptor, void *bytes, size_t size, size_t *count) {
  HANDLE handle = handle_of(descriptor);
  DWORD done = 0;
  int error = 0;
  for (int tries = GetFileType(handle) == FILE_TYPE_PIPE ? 64 : 1; tries && !error && !done;
       tries--)
    error = error_unless(ReadFile(handle, bytes, transfer_size(size), &done, NULL));
  *count = done;
  return error == EPIPE ? 0 : error;
}

// A console reads bytes in its own code page, so it is given UTF-16, in pieces of whole characters.
static int write_console(HANDLE console, const char *text, size_t size, DWORD *done) {
  wchar_t wide[4096];
  size_t length = size < LENGTH(wide) ? size : LENGTH(wide);
  for (int i = 0; i < 3 && length < size && (text[length] & 0xC0) == 0x80; i++) length--;
  DWORD count = (DWORD)MultiByteToWideChar(CP_UTF8, 0, text, (int)length, wide, LENGTH(wide));
  *done = (DWORD)length;
  return error_unless(WriteConsoleW(console, wide, count, &count, NULL));
}

int system_write(int descriptor, const void *bytes, size_t size) {
  HANDLE handle = handle_of(descriptor);
  bool is_console = size && system_is_terminal(descriptor);
  int error = 0;
  DWORD done = 0;
  for (const char *next = bytes; size && !error; next += done, size -= done) {
    error = is_console ? write_console(handle, next, size, &done)
                       : error_unless(WriteFile(handle, next, transfer_size(size), &done, NULL));
  }
  return error;
}

// A file could not be replaced while it was mapped, and the output may be an input.
void *system_map(int descriptor, size_t size) {
  (void)descriptor, (void)size;
  return NULL;
}

void system_unmap(void *bytes, size_t size) {
  (void)bytes, (void)size;
}

int system_flush(int descriptor) {
  return error_unless(FlushFileBuffers(handle_of(descriptor)) ||
                      GetLastError() == ERROR_INVALID_FUNCTION ||
                      GetLastError() == ERROR_NOT_SUPPORTED);
}

// system_rename() has written the new name through.
int system_flush_folder(const char *path) {
  (void)path;
  return 0;
}

// ---- Children ----

static void set_variable(const wchar_t *name, const char *path) {
  wchar_t *native = native_path(path);
  SetEnvironmentVariableW(name, native);
  free(native);
}

// cmd.exe has no arguments of its own, so the file comes in a variable. Its value is not expanded
// again, and cannot end the quotes, since no file's name has one.
static int spawn_shell(const char *command, const char *file, STARTUPINFOW *streams,
                       PROCESS_INFORMATION *child) {
  set_variable(L"SPVT_TEST_FILE", file);
  char *line = format_string("cmd.exe /d /v:off /s /c \"%s \"%%SPVT_TEST_FILE%%\"\"", command);
  wchar_t *wide_line = to_utf16(line), shell[2 * MAX_PATH] = {0};
  GetSystemDirectoryW(shell, MAX_PATH);
  DWORD flags = CREATE_SUSPENDED | CREATE_NEW_PROCESS_GROUP; // which Ctrl-C does not reach
  int error = error_unless(CreateProcessW(wcscat(shell, L"\\cmd.exe"), wide_line, NULL, NULL, TRUE,
                                          flags, NULL, NULL, streams, child));
  free(wide_line);
  free(line);
  return error;
}

static int spawn_logged(const char *command, const char *file, const char *log,
                        PROCESS_INFORMATION *child) {
  SECURITY_ATTRIBUTES inherited = {.nLength = sizeof inherited, .bInheritHandle = TRUE};
  STARTUPINFOW streams = {.cb = sizeof streams, .dwFlags = STARTF_USESTDHANDLES};
  int error = open_handle(log, GENERIC_WRITE, CREATE_ALWAYS, 0, &inherited, &streams.hStdOutput);
  if (error) return error;
  streams.hStdError = streams.hStdOutput;
  error = open_handle("NUL", GENERIC_READ, OPEN_EXISTING, 0, &inherited, &streams.hStdInput);
  if (!error) {
    error = spawn_shell(command, file, &streams, child);
    CloseHandle(streams.hStdInput);
  }
  CloseHandle(streams.hStdOutput);
  return error;
}

// The job holds all that the child starts, and ends it even if spvt is killed. A crash in it opens
// no dialog.
static int start_in_job(HANDLE job, const PROCESS_INFORMATION *child) {
  JOBOBJECT_EXTENDED_LIMIT_INFORMATION limits = {.BasicLimitInformation.LimitFlags =
                                                     JOB_OBJECT_LIMIT_KILL_ON_JOB_CLOSE |
                                                     JOB_OBJECT_LIMIT_DIE_ON_UNHANDLED_EXCEPTION};
  return error_unless(
      SetInformationJobObject(job, JobObjectExtendedLimitInformation, &limits, sizeof limits) &&
      AssignProcessToJobObject(job, child->hProcess) && ResumeThread(child->hThread) != (DWORD)-1);
}

static ChildResult wait_for(HANDLE process, double seconds) {
  HANDLE events[] = {interrupted, process};
  DWORD limit = seconds * 1e3 < INFINITE ? (DWORD)(seconds * 1e3) : INFINITE, status = 0;
  DWORD first = WaitForMultipleObjects(LENGTH(events), events, FALSE, limit);
  if (first == WAIT_OBJECT_0) return (ChildResult){.end = CHILD_INTERRUPTED};
  if (first == WAIT_TIMEOUT) return (ChildResult){.end = CHILD_TIMED_OUT};
  int error = error_unless(GetExitCodeProcess(process, &status));
  return (ChildResult){error ? CHILD_NOT_STARTED : CHILD_EXITED,
                       .number = error ? error : (int)status};
}

// Processes take a moment to end, and keep their files open until then.
static void end_job(HANDLE job) {
  JOBOBJECT_BASIC_ACCOUNTING_INFORMATION count;
  TerminateJobObject(job, 1);
  for (int waits = 0; waits < 500; waits++, Sleep(10)) {
    if (!QueryInformationJobObject(job, JobObjectBasicAccountingInformation, &count, sizeof count,
                                   NULL) ||
        !count.ActiveProcesses)
      break;
  }
  CloseHandle(job);
}

ChildResult system_run_child(const char *command, const char *file, const char *log,
                             double seconds) {
  double start = system_thread_seconds();
  PROCESS_INFORMATION child;
  int error = spawn_logged(command, file, log, &child);
  if (error) return (ChildResult){CHILD_NOT_STARTED, .number = error};
  HANDLE job = CreateJobObjectW(NULL, NULL);
  error = start_in_job(job, &child);
  ChildResult result =
      error ? (ChildResult){CHILD_NOT_STARTED, .number = error} : wait_for(child.hProcess, seconds);
  result.seconds = system_thread_seconds() - start;
  if (error) TerminateProcess(child.hProcess, 1);
  CloseHandle(child.hThread);
  CloseHandle(child.hProcess);
  end_job(job);
  return result;
}

char *system_temporary_folder(void) {
  wchar_t folder[MAX_PATH + 1] = L".";
  GetTempPathW(LENGTH(folder), folder);
  return to_utf8(folder);
}

// Each user has a temporary folder of their own, whose permissions this one inherits.
int system_make_private_folder(const char *base, char **path) {
  for (unsigned serial = 0;; serial++) {
    char name[32];
    (void)snprintf(name, sizeof name, "spvt-%lu-%u", system_process_id(), serial);
    *path = join_path(base, name);
    int error = system_make_folder(*path);
    if (error != EEXIST) return error;
    free(*path);
  }
}
