// optimize: the pipeline of -O.
//
// After inlining, functions are simplified in rounds. One takes part in a further round only if the
// last removed a variable or some control flow, since that is what gives the other passes new work.
#include "ir/passes/inline/inline.h"

enum { MAX_ROUNDS = 6 };

typedef struct {
  Module *m;
  IdMap *is_done; // by function
  bool changed;
} Pipeline;

// Runs a pass on `functions`. With `affected`, adds those that it changed to that set.
static void run(Pipeline *p, FunctionPass *pass, const IdMap *functions, IdMap *affected) {
  p->changed |= pass_run_on(p->m, pass, functions, affected);
}

static void run_round(Pipeline *p, const IdMap *functions, IdMap *again) {
  IdMap *split = idmap_take(p->m);
  run(p, pass_promote, functions, NULL);
  run(p, pass_split_aggregates, functions, split);
  run(p, pass_promote, split, NULL);
  idmap_return(split);
  run(p, pass_fold, functions, NULL);
  run(p, pass_number_values, functions, NULL);
  run(p, pass_forward_loads, functions, again);
  run(p, pass_simplify_control, functions, again);
  run(p, pass_dead_code, functions, NULL);
  run(p, pass_split_values, functions, again);
  run(p, pass_thread_flags, functions, again);
  run(p, pass_if_to_select, functions, again);
  run(p, pass_unroll, functions, again);
}

static void simplify(Pipeline *p, const IdMap *functions) {
  IdMap *current = idmap_take(p->m);
  IdMap *next = idmap_take(p->m);
  run_round(p, functions, current);
  for (int round = 1; round < MAX_ROUNDS && current->keys.count; round++) {
    run_round(p, current, next);
    IdMap *finished = current;
    current = next;
    next = finished;
    idmap_clear(next);
  }
  run(p, pass_share_tables, functions, current);
  run(p, pass_vectorize, functions, current);
  run(p, pass_fold, current, NULL);
  run(p, pass_number_values, current, NULL);
  run(p, pass_dead_code, current, NULL);
  idmap_return(next);
  idmap_return(current);
}

// This is part of inlining, so an observer does not see its steps.
static void simplify_callee(Module *m, Node *callee, void *context) {
  Pipeline *p = context;
  spvt_pass_observer observer = m->observer;
  m->observer = NULL;
  IdMap *functions = idmap_take(m);
  idmap_set(functions, callee->self.id, true);
  simplify(p, functions);
  idmap_set(p->is_done, callee->self.id, true);
  idmap_return(functions);
  m->observer = observer;
}

bool pass_optimize(Module *m) {
  Pipeline p = {m, idmap_take(m), pass_run(m, "dead-globals")};
  pass_notify(m, "inline", false, false);
  p.changed |= inline_for_size(m, simplify_callee, &p);
  pass_notify(m, "inline", true, p.changed);
  p.changed |= pass_run(m, "dead-globals");
  p.changed |= pass_run(m, "promote-private");

  IdMap *functions = idmap_take(m);
  FOR_FUNCTIONS (m, function) {
    if (!idmap_get(p.is_done, function->self.id)) idmap_set(functions, function->self.id, true);
  }
  simplify(&p, functions);
  idmap_return(functions);
  idmap_return(p.is_done);
  return pass_run(m, "dead-globals") || p.changed;
}
