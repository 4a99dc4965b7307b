// A public function does its work as a job, which is a callback that runs inside one of the guards
// here. A job runs in the default floating-point environment, and the user's environment is
// restored however the job ends.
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

// The ids and edits that there were when spvt_hold_analyses() was called. All 0 without a hold.
typedef struct {
  uint32_t values, nodes, regions;
  uint64_t edits;
} AnalysisHold;

typedef struct {
  fenv_t environment;
  uint32_t sse; // x86's MXCSR, where the C library leaves that out
} SavedFloats;

// What the public API keeps between calls.
typedef struct Editor {
  EditCursor cursor;
  const char *caller; // the public function whose EDIT block is running
  ValueVec args;      // lasting
  Value annotated;    // the value whose attributes are being built in the draft
  Attrs draft;
  WordVec draft_words; // lasting
  uint64_t edits, verified_edits;
  bool knows_what_is_gone; // until the library itself changes the module
  bool has_replaced;
  bool is_specializing;         // spvt_specialize() is running
  struct SpecIndex *spec_index; // of a series of such calls that is not finished; temporary
  bool failed_whole;            // the failure left the tree intact, though perhaps invalid
  uint64_t generation;          // counts the times that the library itself has changed the module
  AnalysisHold hold;
  const Node *surveyed; // the function that was last found fit for analysis, at this revision
  uint64_t surveyed_revision;
  IdMap cloned_values, cloned_regions; // lasting
  struct ListedAnswers *lists;         // lasting, as are the next three
  struct DecorationIndex *decorations;
  struct DraftText *draft_text;
  SavedFloats *users_floats; // saved by the innermost job that is running
  const struct UserPass *user_passes;
  spvt_pass_observer observer;
  void *observer_context;
  bool is_reported;  // a pass report has seen the module
  bool is_observing; // the observer is running
} Editor;

// Run a job that changes the module, or one that only reads it. If a job that changes the module
// fails, the module is broken, and all later jobs fail.
spvt_status module_change(Module *m, Job *job, void *context);
spvt_status module_read(Module *m, Job *job, void *context);

// Those two first verify what the user has edited. This one is for the calls that do the editing.
spvt_status module_edit(Module *m, Job *job, void *context);

// For a job on `m` that reads another module. Verifies the user's edits to that module. If they are
// invalid, it fails with `problem` and the reason.
void module_need_input(Module *m, Module *input, const char *problem);

// Lets guarded work run on a module that has failed. The caller breaks it again afterwards.
static inline void module_suspend_failure(Module *m) {
  m->is_broken = false;
  m->failure = SPVT_OK;
}

// For a job that takes the tree as it stands: unverified, and also after a failure that has left it
// whole. It may change the tree if it puts it back.
spvt_status module_inspect(Module *m, Job *job, void *context);

// Saves the thread's float environment, flags included. Then sets the default one: rounding to
// nearest, denormals kept, and no traps.
void reset_floats(SavedFloats *saved);
void restore_floats(const SavedFloats *saved);

// Zeroed memory that lasts as long as the module.
#define LASTING(m, Type) ((Type *)memset(ARENA(m, &(m)->heap.arena, Type, 1), 0, sizeof(Type)))

// A job calls a user's callback between these two. The callback runs in the user's floating-point
// environment, and its changes to that environment are kept. If it breaks the module, the job
// fails.
void callback_begin(Module *m);
void callback_end(Module *m);
