// Follows one module through its passes. Passes edit a module in place, so ids say exactly which
// values and nodes of two versions correspond.
//
// All memory belongs to another module, the `owner`, and these functions run in its jobs.
#pragma once

#include "print/diff/compare.h"

// What a value is called in the text. The tag holds while the other two stay the same.
typedef struct {
  Str name;
  Value function; // none for a global
  uint32_t tag;
} GivenName;

// The module's text at one time.
typedef struct {
  Listing listing;
  Outline outline;
  uint32_t *origins; // for each line, its number in the first version; 0 for one that came later
} Version;

typedef struct {
  Module *module;       // null before the first version
  Revisions revisions;  // at the last version
  VEC(GivenName) names; // by value
  WordVec highest_tags; // by name, for locals and globals in turn
  Version versions[2];  // the one before the last, and the last
} ModuleHistory;

// Whether the next version would be a later one of the same module.
bool history_follows(const ModuleHistory *history, const Module *module);

// Whether the module has been edited since the last version.
bool history_is_behind(const ModuleHistory *history);

// Takes the first version, in which values have the names that printing gives them. A failure is
// reported in `module`.
spvt_status history_begin(ModuleHistory *history, Module *owner, Module *module);

// Takes a further version. Values keep their names, and no name is ever given to a second value.
spvt_status history_advance(ModuleHistory *history, Module *owner);

// What the last step did to an instruction of the first version. Lines count from 1.
typedef struct {
  uint32_t origin;   // its line in the first version
  uint32_t old_line; // its line before the step
  bool is_removed;   // or else changed
} Fate;

typedef VEC(Fate) FateVec;

// Must follow each history_advance(), with the comparison of the two versions.
FateVec history_trace(ModuleHistory *history, const Comparison *c);
