// The text form of the IR, in both directions. docs/text.md describes it.
//
// What a printer returns belongs to the module, ends in a NUL that `size` does not count, and lasts
// until the module is next written or destroyed.
#ifndef SPVT_TEXT_H
#define SPVT_TEXT_H

#include "query.h"

#ifdef __cplusplus
extern "C" {
#endif

// Reads text into an empty module and verifies it. `name` is what diagnostics call the text.
SPVT_API spvt_status spvt_parse(spvt_module *module, const char *text, size_t size,
                                const char *name);

// Puts the next bytes of a text in `buffer`, and returns how many. 0 ends the text.
typedef size_t (*spvt_text_source)(char *buffer, size_t capacity, void *context);

// As spvt_parse(), for text that is still arriving, as from a pipe. It stops reading at an error.
SPVT_API spvt_status spvt_parse_stream(spvt_module *module, spvt_text_source reader, void *context,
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

// Takes text as it is made, with no NUL behind it. It must not use the module. Any status but
// SPVT_OK ends the call that is making the text.
typedef spvt_status (*spvt_text_sink)(const char *text, size_t size, void *context);

// As spvt_print(), but hands the text over in pieces, so that a reader can start on it early.
SPVT_API spvt_status spvt_print_stream(spvt_module *module, uint32_t flags, spvt_text_sink sink,
                                       void *context);

// Prints only the functions that have this name, in the module, as an entry point or in the text.
// That is for reading, and does not parse. It is misuse if there is none.
SPVT_API spvt_status spvt_print_function(spvt_module *module, const char *name, uint32_t flags,
                                         const char **text, size_t *size);

// ---- Drafts ----
//
// These print the IR as it stands, for reading: they do not verify it, and comments mark what is
// missing. They work on a module that has failed, too, unless that happened in the middle of the
// library's own work, such as reading or a built-in pass.
//
// All four share one text of the whole module, which is made again after an edit. So a value has
// the same name in each. What they return lasts until one of them is called again.

SPVT_API spvt_status spvt_print_draft(spvt_module *module, const char **text, size_t *size);

// A node with all that is in it, a region's inputs and nodes, and a value as its uses spell it.
// None, or a handle that is not good, gives SPVT_MISUSE but does not make the module fail.
SPVT_API spvt_status spvt_print_node(spvt_module *module, spvt_node node, const char **text,
                                     size_t *size);
SPVT_API spvt_status spvt_print_region(spvt_module *module, spvt_region region, const char **text,
                                       size_t *size);
SPVT_API spvt_status spvt_print_value(spvt_module *module, spvt_value value, const char **text,
                                      size_t *size);

#ifdef __cplusplus
}
#endif
#endif
