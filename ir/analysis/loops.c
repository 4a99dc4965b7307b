#include "ir/analysis/loops.h"

#include "ir/analysis/aliasing.h"
#include "ir/analysis/cache.h"

static void survey_region(Module *m, Loops *loops, const Region *region, Loop *around);

static void survey_loop(Module *m, Loops *loops, Node *node, Loop *around) {
  Loop loop = {.node = node, .first_inner = loops->all.count};
  FOR_REGIONS (m, inner, node) survey_region(m, loops, inner, &loop);
  PUSH(m, loops->all, loop);
  *pairmap_at(m, &loops->index_of, node->self.id, 0) = loops->all.count - 1;
  if (!around) return;
  around->size += loop.size;
  around->writes |= loop.writes;
}

// Adds what the region holds to the loop around it, if there is one.
static void survey_region(Module *m, Loops *loops, const Region *region, Loop *around) {
  FOR_NODES (m, node, region) {
    if (around) around->size += !op_is_debug(node);
    if (node->kind == NODE_OP) {
      if (around && op_may(node, OP_READS | OP_WRITES)) around->writes |= op_memory(m, node).writes;
    } else if (node->kind == NODE_LOOP) {
      survey_loop(m, loops, node, around);
    } else {
      FOR_REGIONS (m, inner, node) survey_region(m, loops, inner, around);
    }
  }
}

static void compute_loops(Module *m, const Node *function, void *answer) {
  Loops *loops = answer;
  loops->all.count = 0;
  pairmap_free(&loops->index_of);
  survey_region(m, loops, first_region(m, function), NULL);
}

const Loops *function_loops(Module *m, const Node *function) {
  static const Analysis loops = {ANALYSIS_LOOPS, sizeof(Loops), compute_loops};
  return analysis_ask(m, &loops, function, m->revisions.code + m->revisions.declarations);
}
