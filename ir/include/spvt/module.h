// Modules and their diagnostics.
//
// A module owns everything that the library returns for it. Separate modules share nothing and
// may be used on separate threads; one module must be used by one thread at a time.
#ifndef SPVT_MODULE_H
#define SPVT_MODULE_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#if defined(__GNUC__)
#define SPVT_API __attribute__((visibility("default")))
#else
#define SPVT_API
#endif

#ifdef __cplusplus
extern "C" {
#endif

typedef struct spvt_module spvt_module;
typedef struct spvt_diagnostic spvt_diagnostic;

// The outcome of a call. Every failure adds an error to the module's diagnostics. If a call fails
// while it is changing the module, the module has "failed": it can no longer be changed or written.
typedef enum spvt_status {
  SPVT_OK = 0,
  SPVT_BAD_INPUT = 1, // the module is invalid, or exceeds one of the limits
  SPVT_MISUSE = 2,    // the call's arguments are wrong
  SPVT_NO_MEMORY = 3,
} spvt_status;

typedef enum spvt_severity { SPVT_WARNING = 0, SPVT_ERROR = 1 } spvt_severity;

// Return the library's version, and the version of the SPIR-V grammar that it was built with.
SPVT_API const char *spvt_version(void);
SPVT_API const char *spvt_grammar_version(void);

// Returns an empty module, or null if memory runs out.
SPVT_API spvt_module *spvt_module_create(void);
SPVT_API void spvt_module_destroy(spvt_module *module);

// Returns SPVT_OK, or the status of the call that made the module fail. After such a failure, every
// call that would change or write the module does nothing, and returns that status or an empty
// handle. For a null module, this returns SPVT_NO_MEMORY.
SPVT_API spvt_status spvt_module_status(const spvt_module *module);

// Whether queries still work on the module. They also work on a failed module, if the failure was
// an error from spvt_diagnose(), or edits that did not pass the verifier.
SPVT_API bool spvt_module_is_readable(const spvt_module *module);

// Sets the name by which diagnostics refer to the module. Reading a module sets it too.
SPVT_API void spvt_module_set_name(spvt_module *module, const char *name);

// Diagnostics are numbered from the oldest, and live as long as the module. An index past the last
// one gives null.
SPVT_API size_t spvt_diagnostic_count(const spvt_module *module);
SPVT_API const spvt_diagnostic *spvt_diagnostic_at(const spvt_module *module, size_t index);

SPVT_API spvt_severity spvt_diagnostic_severity(const spvt_diagnostic *diagnostic);

// Returns just the message, without location or severity.
SPVT_API const char *spvt_diagnostic_message(const spvt_diagnostic *diagnostic);

// Returns the location, severity and message as a compiler prints them. The text is safe to write
// to a terminal.
SPVT_API const char *spvt_diagnostic_text(const spvt_diagnostic *diagnostic);

// Return the location in the source code, if the module has line information for it, and otherwise
// the location in the IR text. An unknown file is "", and an unknown line or column is 0.
SPVT_API const char *spvt_diagnostic_file(const spvt_diagnostic *diagnostic);
SPVT_API uint32_t spvt_diagnostic_line(const spvt_diagnostic *diagnostic);
SPVT_API uint32_t spvt_diagnostic_column(const spvt_diagnostic *diagnostic);

// For a binary input, returns the offset of the instruction in words. Otherwise it returns 0.
SPVT_API uint32_t spvt_diagnostic_word(const spvt_diagnostic *diagnostic);

#ifdef __cplusplus
}
#endif
#endif
