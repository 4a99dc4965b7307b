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

// How a call ended. Every failure leaves an error among the module's diagnostics. After a call
// that was changing the module has failed, the module can no longer be changed or written.
typedef enum spvt_status {
  SPVT_OK = 0,
  SPVT_BAD_INPUT = 1, // the module is invalid, or past one of the limits
  SPVT_MISUSE = 2,    // the call's arguments are wrong
  SPVT_NO_MEMORY = 3,
} spvt_status;

typedef enum spvt_severity { SPVT_WARNING = 0, SPVT_ERROR = 1 } spvt_severity;

// The library's version, and that of the SPIR-V grammar which it was built with.
SPVT_API const char *spvt_version(void);
SPVT_API const char *spvt_grammar_version(void);

// Returns an empty module, or null without memory.
SPVT_API spvt_module *spvt_module_create(void);
SPVT_API void spvt_module_destroy(spvt_module *module);

// SPVT_OK, or how the call ended that made the module fail. Every later call that would change
// or write it then does nothing, and returns the same status or none. A null module counts as
// SPVT_NO_MEMORY.
SPVT_API spvt_status spvt_module_status(const spvt_module *module);

// Whether queries still answer. They do after a failure, if that was an error from spvt_diagnose()
// or edits that did not verify.
SPVT_API bool spvt_module_is_readable(const spvt_module *module);

// What diagnostics call the module. Readers set it too.
SPVT_API void spvt_module_set_name(spvt_module *module, const char *name);

// Diagnostics, oldest first. They live as long as the module. Null past the last one.
SPVT_API size_t spvt_diagnostic_count(const spvt_module *module);
SPVT_API const spvt_diagnostic *spvt_diagnostic_at(const spvt_module *module, size_t index);

SPVT_API spvt_severity spvt_diagnostic_severity(const spvt_diagnostic *diagnostic);

// The cause alone.
SPVT_API const char *spvt_diagnostic_message(const spvt_diagnostic *diagnostic);

// Place, severity and cause as a compiler prints them, safe to write to a terminal.
SPVT_API const char *spvt_diagnostic_text(const spvt_diagnostic *diagnostic);

// The place in source code if the module has line information there, else in the IR text.
// The file is empty, and line and column are 0, where unknown.
SPVT_API const char *spvt_diagnostic_file(const spvt_diagnostic *diagnostic);
SPVT_API uint32_t spvt_diagnostic_line(const spvt_diagnostic *diagnostic);
SPVT_API uint32_t spvt_diagnostic_column(const spvt_diagnostic *diagnostic);

// The offset in words of the instruction in a binary input, or 0.
SPVT_API uint32_t spvt_diagnostic_word(const spvt_diagnostic *diagnostic);

#ifdef __cplusplus
}
#endif
#endif
