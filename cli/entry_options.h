// The options that pick out and rename entry points, which `opt` and `link` share.
#pragma once

#include "command.h"

// clang-format off
#define KEEP_ENTRY_OPTION {"entry", 0, "NAME", "keep only this entry point, such as main@Vertex"}
#define RENAME_ENTRY_OPTION {"rename-entry", 0, "[OLD=]NEW", "rename an entry point"}
// clang-format on

typedef struct {
  const char *selector; // null for the only entry point
  const char *name;
} Renaming;

// A zeroed one asks for nothing. Free `renamings` at the end.
typedef struct {
  const char *kept;
  Renaming *renamings;
  size_t renaming_count;
} EntryOptions;

// These read the current option's value, and end the program if it is wrong.
void option_keep_entry(const Arguments *arguments, EntryOptions *options);
void option_rename_entry(const Arguments *arguments, EntryOptions *options);

// Picks first, and then renames in the order given.
Status document_settle_entry_points(Document *document, const EntryOptions *options);

// The same for the inputs of a link, one for each operand. A selector may start with an operand and
// a colon, to say which input it is for.
Status inputs_settle_entry_points(const Arguments *arguments, Document *inputs,
                                  const EntryOptions *options);
