// Linking. All inputs are copied into one module, and then imports and duplicates are replaced.
#pragma once

#include "ir/core/diagnostic.h"

enum { MAX_LINK_ERRORS = 20 }; // each may cost a comparison of whole types

typedef struct {
  Module *m;
  Module *const *inputs;
  uint32_t input_count;
  uint32_t flags;
  IdMap *input_of; // node outside functions -> the index of the input that it comes from
  uint32_t errors;
} Linker;

// What diagnostics call an input, and the input that a node outside functions comes from.
const char *input_name(const Linker *l, uint32_t index);
const char *file_of(const Linker *l, const Node *node);

// Records an error. Linking goes on to find more, and fails at the end of the step.
PRINTF_LIKE(3) void link_error(Linker *l, const Node *node, const char *format, ...);

// copy.c: appends an input to the output.
void link_copy_input(Linker *l, uint32_t index);

// version.c: gives the output its version, and brings older inputs up to that.
void link_settle_version(Linker *l);

// header.c: makes one header of all, and checks that the inputs can share it.
void link_merge_headers(Linker *l);
void link_settle_workgroup_sizes(Linker *l);

// symbols.c: replaces imports by exports.
void link_resolve_symbols(Linker *l);

// entry_points.c: checks what each entry point now reaches, and adds the modes which that needs.
// Returns whether it merged variables, which calls for module_share_duplicates().
bool link_settle_entry_points(Linker *l);

// unify.c: if two types have the same structure and decorations, makes them one and returns true.
// Names do not count. The types may be recursive.
bool types_unify(Module *m, Value a, Value b);

// unify.c: the same for two variables that the host or another stage sees.
bool variables_unify(Module *m, Node *kept, Node *duplicate);

// unify.c: merges declarations that nothing tells apart, and applies all replacements.
void module_share_duplicates(Module *m);

// All of linking. The output must be empty, and the inputs verified.
void link_modules(Linker *l);
