// Errors and warnings.
//
// A public function does its work inside module_change() or module_read(). fail() and its kin
// record an error and jump back there, so no code in between checks for failure. A user's callback
// is never jumped over, since each public function that it calls has a guard of its own.
#pragma once

#include "ir/ir.h"

#include <stdarg.h>

#if defined(__GNUC__)
#define PRINTF_LIKE(format_index) __attribute__((format(printf, format_index, format_index + 1)))
#else
#define PRINTF_LIKE(format_index)
#endif

typedef void Job(Module *m, void *context);

// A failure of a job that changes the module leaves it broken: all later jobs fail.
spvt_status module_change(Module *m, Job *job, void *context);
spvt_status module_read(Module *m, Job *job, void *context);

// Those two first verify what the user has edited. This one is for the calls that do the editing.
spvt_status module_edit(Module *m, Job *job, void *context);

// Names the input of an empty module; fails if the module is not empty.
void module_begin_input(Module *m, const char *name, bool is_text);

// Makes a vector's storage what a writer returns, in place of the one before.
void module_set_output(Module *m, void *storage);

// Where a diagnostic points. Any part may be 0.
typedef struct {
  uint32_t origin; // the word offset or line in the input
  uint32_t column; // in text, counted in bytes from 1
  uint32_t opcode; // of the instruction in a binary
  Attrs place;     // the source line
} Spot;

static inline Spot node_spot(const Node *node) {
  return (Spot){.origin = node->origin, .opcode = node->opcode, .place = node->place};
}

// Records a diagnostic and goes on. Control characters in it are escaped.
PRINTF_LIKE(4) void report(Module *m, spvt_severity severity, Spot spot, const char *format, ...);

// Ends the public call, after an error was recorded.
_Noreturn void give_up(Module *m, spvt_status status);

PRINTF_LIKE(2) _Noreturn void fail(Module *m, const char *format, ...);
PRINTF_LIKE(3) _Noreturn void fail_at(Module *m, Spot spot, const char *format, ...);
PRINTF_LIKE(3) _Noreturn void fail_on(Module *m, const Node *node, const char *format, ...);
PRINTF_LIKE(2) _Noreturn void fail_misuse(Module *m, const char *format, ...);
_Noreturn void fail_no_memory(Module *m);

// printf into temporary memory.
PRINTF_LIKE(2) char *format_text(Module *m, const char *format, ...);
char *format_list(Module *m, const char *format, va_list args);

// For messages: a value's name in quotes, or else its instruction, as in "an OpLoad".
const char *describe_value(Module *m, Value value);

// The source line in a place, from OpLine or DebugLine. The line is 0 if it has none.
typedef struct {
  const char *file;
  uint32_t line, column;
} SourceLine;

SourceLine place_source_line(const Module *m, Attrs place);
