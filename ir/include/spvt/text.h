// The text form of the IR, in both directions. docs/text.md describes it.
//
// What a printer returns belongs to the module, ends in a NUL that `size` does not count, and lasts
// until the module is next written or destroyed.
#ifndef SPVT_TEXT_H
#define SPVT_TEXT_H

#include "module.h"

#ifdef __cplusplus
extern "C" {
#endif

// Reads text into an empty module and verifies it. `name` is what diagnostics call the text.
SPVT_API spvt_status spvt_parse(spvt_module *module, const char *text, size_t size,
                                const char *name);

typedef enum spvt_print_flag {
  SPVT_PRINT_COLOR = 1,        // with a terminal's escape sequences; only text has any
  SPVT_PRINT_STABLE_NAMES = 2, // with names that an edit elsewhere does not change
  SPVT_PRINT_HTML = 4,         // as a page
  SPVT_PRINT_DOT = 8,          // as a graph of the regions, for Graphviz; excludes SPVT_PRINT_HTML
} spvt_print_flag;

// Prints a module. Plain text parses back to the same one. `flags` combines spvt_print_flag values.
SPVT_API spvt_status spvt_print(spvt_module *module, uint32_t flags, const char **text,
                                size_t *size);

// Prints only the functions that have this name, in the module, as an entry point or in the text.
// That is for reading, and does not parse. It is misuse if there is none.
SPVT_API spvt_status spvt_print_function(spvt_module *module, const char *name, uint32_t flags,
                                         const char **text, size_t *size);

#ifdef __cplusplus
}
#endif
#endif
