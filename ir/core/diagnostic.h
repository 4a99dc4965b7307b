// Errors and warnings.
//
// A public function does its work inside module_guard() (lifetime.h). The fail functions record an
// error and longjmp() back to the guard, so no code in between checks for failure. The jump never
// crosses a user's callback, since each public function that the callback calls has its own guard.
#pragma once

#include "ir/core/ir.h"

#include <stdarg.h>

#if defined(__GNUC__)
#define PRINTF_LIKE(format_index) __attribute__((format(printf, format_index, format_index + 1)))
#else
#define PRINTF_LIKE(format_index)
#endif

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
