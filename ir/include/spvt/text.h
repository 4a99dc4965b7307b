// Parsing and printing the text form of the IR, which docs/text.md describes.
//
// Printed text belongs to the module, and is valid until the module is next written or destroyed.
// It ends in a NUL, which `size` does not count.
#ifndef SPVT_TEXT_H
#define SPVT_TEXT_H

#include "query.h"

#ifdef __cplusplus
extern "C" {
#endif

// Reads text into an empty module and verifies it. `name` is what diagnostics call the text.
SPVT_API spvt_status spvt_parse(spvt_module *module, const char *text, size_t size,
                                const char *name);

// A source puts the next bytes of a text in `buffer`, and returns how many it put there. It returns
// 0 at the end of the text.
typedef size_t (*spvt_text_source)(char *buffer, size_t capacity, void *context);

// Like spvt_parse(), but for text that is still arriving, such as from a pipe. It stops reading at
// the first error.
SPVT_API spvt_status spvt_parse_stream(spvt_module *module, spvt_text_source reader, void *context,
                                       const char *name);

typedef enum spvt_print_flag {
  SPVT_PRINT_COLOR = 1,        // with terminal colours; has no effect on HTML or DOT
  SPVT_PRINT_STABLE_NAMES = 2, // with names that an edit elsewhere does not change
  SPVT_PRINT_HTML = 4,         // as a page
  SPVT_PRINT_DOT = 8,          // as a Graphviz graph; cannot go with SPVT_PRINT_HTML
} spvt_print_flag;

// Prints a module. Plain text parses back to the same module. `flags` combines spvt_print_flag
// values.
SPVT_API spvt_status spvt_print(spvt_module *module, uint32_t flags, const char **text,
                                size_t *size);

// A sink receives text piece by piece, with no NUL at the end. It must not use the module. If it
// returns anything but SPVT_OK, the call that is producing the text stops.
typedef spvt_status (*spvt_text_sink)(const char *text, size_t size, void *context);

// Like spvt_print(), but passes the text to a sink in pieces, so that a reader can start early.
SPVT_API spvt_status spvt_print_stream(spvt_module *module, uint32_t flags, spvt_text_sink sink,
                                       void *context);

// Prints only the functions with this name, which may be their name in the module, as an entry
// point, or in the text. The result is for reading, and does not parse. It is misuse if no function
// has the name.
SPVT_API spvt_status spvt_print_function(spvt_module *module, const char *name, uint32_t flags,
                                         const char **text, size_t *size);

// ---- Drafts ----
//
// These print the IR as it stands, to help you debug code that you are building. They do not verify
// it, and they mark what is missing with comments. They also work on a failed module, unless it
// failed in the middle of the library's own work, such as reading or a built-in pass.
//
// All four take their text from one printout of the whole module, which is renewed after an edit.
// So a value has the same name in each. The text is valid until you call one of them again.

SPVT_API spvt_status spvt_print_draft(spvt_module *module, const char **text, size_t *size);

// Print a node with everything inside it, a region's inputs and nodes, or a value as it is written
// where it is used. None or an invalid handle gives SPVT_MISUSE, but does not make the module fail.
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
