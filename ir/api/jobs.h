// How a public function does its work: as a job, inside one of the guards here. A job runs in
// the default float environment, and the user gets theirs back however it ends.
#pragma once

#include "ir/core/lifetime.h"

#include <fenv.h>

// Where the public API builds, as in a Builder.
typedef struct {
  RegionId region;
  NodeId before;
  Attrs place;
  uint32_t origin;
} EditCursor;

// What the public API keeps between calls.
typedef struct Editor {
  EditCursor cursor;
  const char *caller; // the public function whose EDIT block is running
  ValueVec args;      // lasting
  Value annotated;    // whose attributes are the draft, which is not interned yet
  Attrs draft;
  WordVec draft_words; // lasting
  uint64_t edits, verified_edits;
  bool knows_what_is_gone; // until the library itself changes the module
  bool has_replaced;
  bool is_specializing;         // spvt_specialize() is running
  struct SpecIndex *spec_index; // of a series of such calls that is not finished; temporary
  fenv_t *users_floats;         // saved by the innermost job that is running
  const struct UserPass *user_passes;
  spvt_pass_observer observer;
  void *observer_context;
} Editor;

// A failure of a job that changes the module leaves it broken: all later jobs fail.
spvt_status module_change(Module *m, Job *job, void *context);
spvt_status module_read(Module *m, Job *job, void *context);

// Those two first verify what the user has edited. This one is for the calls that do the editing.
spvt_status module_edit(Module *m, Job *job, void *context);

// A job calls a user's function between these two. That runs in the user's float environment, and
// what it changes there stays changed. If it has broken the module, the job fails.
void callback_begin(Module *m);
void callback_end(Module *m);
