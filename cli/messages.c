// Everything that goes to standard error, and allocation that ends with a message.
#include "cli.h"

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static char progress[80]; // guarded by the lock of messages

static void put(const char *text) {
  (void)system_write(STANDARD_ERROR, text, strlen(text));
}

// In one write if it can, so that the lines of other processes do not cut into it.
static void put_line(const char *text) {
  char line[4096];
  bool fits = (size_t)snprintf(line, sizeof line, "%s\n", text) < sizeof line;
  if (!fits) put(text);
  put(fits ? line : "\n");
}

static void begin_message(void) {
  system_lock_messages();
  if (*progress) put("\r\033[K");
}

static void end_message(void) {
  put(progress);
  system_unlock_messages();
}

void show_progress(const char *line) {
  begin_message();
  (void)snprintf(progress, sizeof progress, "%s", line);
  end_message();
}

size_t show_diagnostics(const spvt_module *module, size_t first) {
  size_t count = spvt_diagnostic_count(module);
  if (first == count) return count;
  begin_message();
  for (size_t i = first; i < count; i++)
    put_line(spvt_diagnostic_text(spvt_diagnostic_at(module, i)));
  end_message();
  return count;
}

// Paths and arguments must not reach a terminal as commands: C0 controls, and C1 controls in UTF-8.
// Returns the end of what it has written.
static char *escape(char *to, const char *text) {
  for (const unsigned char *c = (const unsigned char *)text; *c; c++) {
    bool is_c1 = c[0] == 0xC2 && c[1] >= 0x80 && c[1] < 0xA0;
    c += is_c1;
    if (is_c1 || *c == 0x7F || *c < ' ')
      to += snprintf(to, sizeof "\\x00", "\\x%02x", *c);
    else
      *to++ = (char)*c;
  }
  return to;
}

static void print_message(const char *prefix, const char *format, va_list args) {
  char message[8192];
  char line[4 * sizeof message + 32];
  (void)vsnprintf(message, sizeof message, format, args);
  *escape(escape(line, prefix), message) = '\0';
  begin_message();
  put_line(line);
  end_message();
}

void tell(const char *format, ...) {
  va_list args;
  va_start(args, format);
  print_message("spvt: ", format, args);
  va_end(args);
}

Status complain(const char *format, ...) {
  va_list args;
  va_start(args, format);
  print_message("spvt: error: ", format, args);
  va_end(args);
  return STATUS_TROUBLE;
}

static void *or_exit(void *memory) {
  if (!memory) _Exit((int)complain("out of memory"));
  return memory;
}

void *allocate(size_t count, size_t size) {
  return or_exit(calloc(count ? count : 1, size));
}

void *reallocate(void *memory, size_t count, size_t size) {
  return or_exit(count <= SIZE_MAX / size ? realloc(memory, count * size) : NULL);
}

char *format_string(const char *format, ...) {
  va_list args;
  va_start(args, format);
  size_t size = (size_t)vsnprintf(NULL, 0, format, args) + 1;
  va_end(args);
  char *text = allocate(size, 1);
  va_start(args, format);
  (void)vsnprintf(text, size, format, args);
  va_end(args);
  return text;
}
