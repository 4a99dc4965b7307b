// The passes and the pass manager. To add a pass, write its file, declare it here, and add a row to
// the table in manager.c.
//
// A pass is given verified IR with no unreachable code, and must leave it that way. It returns
// whether it changed anything. A pass that removes a jump calls function_prune(), and one that adds
// a path around a definition calls function_repair() (both in ir/transform/flow.h). The manager
// resolves replaced values after a function pass, but a module pass must do that itself.
#pragma once

#include "ir/core/ir.h"

// Is told that a pass is about to run, or has run.
typedef void PassObserver(Module *m, const char *name, bool after, bool changed);

typedef enum {
  GOAL_SPEED, // code may grow a little, or more where the module says Unroll or Inline
  GOAL_SIZE,
} Goal;

// What the passes of one run share.
typedef struct {
  Module *m;
  PassObserver *observer; // may be null
  uint32_t first_new_node;
  uint32_t unrolled_nodes; // so far, against the limit on growth
  uint64_t debug_room;     // see debug_limit_copies()
  Goal goal;
  IdMap *settled; // within -O: the functions that further rounds would not change
  bool has_changed;
  bool overrides_opt_none; // the passes are needed to make the code legal
} PassManager;

typedef bool FunctionPass(PassManager *pm, Node *function);
typedef bool ModulePass(PassManager *pm);

typedef struct {
  const char *name;
  const char *summary;
  FunctionPass *on_function; // one of these two
  ModulePass *on_module;
  bool makes_form; // not an optimization, so it runs on OptNoneEXT functions too
} Pass;

// A row of the table, or null past its end.
const Pass *pass_at(size_t index);

// A run of passes stands between these two. The first removes unreachable code.
PassManager passes_begin(Module *m, PassObserver *observer);
void passes_end(PassManager *pm);

// Whether an optimization may change a function.
bool pass_may_optimize(const PassManager *pm, const Node *function);

// A module pass calls this for each function that it changes, so that -O simplifies it again.
static inline void pass_note_changed(PassManager *pm, const Node *function) {
  if (pm->settled && idmap_get(pm->settled, function->self.id))
    idmap_set(pm->settled, function->self.id, false);
}

// Runs a pass by name, with the observer around it.
bool pass_run(PassManager *pm, const char *name);

// Runs a function pass on a set of function nodes, likewise. Adds those that it changed to
// `affected`, unless that is null.
bool pass_run_on(PassManager *pm, FunctionPass *pass, const IdMap *functions, IdMap *affected);

// Tells the observer, if there is one.
void pass_notify(PassManager *pm, const char *name, bool after, bool changed);

// As dead-globals, but the variables in the set go when unused, unless the user preserves them.
bool module_remove_dead_globals(Module *m, const IdMap *expendable);

ModulePass pass_optimize;
ModulePass pass_optimize_size;
ModulePass pass_optimize_fast_math;
ModulePass pass_optimize_size_fast_math;
ModulePass pass_fast_math;
ModulePass pass_legalize;
ModulePass pass_inline;
FunctionPass pass_split_aggregates;
FunctionPass pass_promote;
ModulePass pass_promote_private;
FunctionPass pass_simplify_control;
FunctionPass pass_thread_flags;
FunctionPass pass_if_to_select;
FunctionPass pass_unroll;
FunctionPass pass_single_exit;
FunctionPass pass_close;
FunctionPass pass_fold;
FunctionPass pass_number_values;
FunctionPass pass_forward_loads;
FunctionPass pass_dead_code;
ModulePass pass_dead_globals;
ModulePass pass_strip_debug;
ModulePass pass_strip_unused_interface;
ModulePass pass_strip_nonsemantic;
ModulePass pass_trim_capabilities;
ModulePass pass_trim_entry_points;
ModulePass pass_freeze_spec_constants;
FunctionPass pass_merge_returns;
ModulePass pass_flatten_bindings;
ModulePass pass_mark_forward_refs;
FunctionPass pass_split_values;
FunctionPass pass_share_tables;
FunctionPass pass_vectorize;
FunctionPass pass_dead_lanes;
FunctionPass pass_read_in_place;
FunctionPass pass_fold_ranges;
FunctionPass pass_hoist_invariants;
ModulePass pass_unread_variables;
ModulePass pass_trim_signatures;
ModulePass pass_restrict_buffers;
