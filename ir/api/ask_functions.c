// The public questions that take an analysis of a function: uses, edges, dominance and loops.
#include "ir/analysis/cache.h"
#include "ir/analysis/dominance.h"
#include "ir/analysis/edges.h"
#include "ir/analysis/loops.h"
#include "ir/analysis/uses.h"
#include "ir/api/accept.h"
#include "ir/api/global_uses.h"
#include "ir/api/handles.h"

// ---- Asking, and holding ----

void spvt_hold_analyses(spvt_module *m, bool hold) {
  QUESTION(m) {
    AnalysisHold now = {m->values.count, m->nodes.count, m->regions.count, m->editor->edits};
    m->editor->hold = hold ? now : (AnalysisHold){0};
    // What is held must not be older than the hold.
    for (size_t kind = 0; hold && m->analyses && kind < ANALYSIS_COUNT; kind++) {
      CachedAnswer *cached = &m->analyses->answers[kind];
      if (cached->function) cached->holds = false;
    }
  }
}

// The last answer about a function, however stale, or null. `is_held` says whether all that is
// asked about is older than the hold.
static const void *held_answer(const Module *m, AnalysisKind kind, const Node *function,
                               bool is_held) {
  const CachedAnswer *cached = is_held && m->analyses ? &m->analyses->answers[kind] : NULL;
  return cached && cached->holds && cached->function == function ? cached->answer : NULL;
}

// Analyses trust the shape of the tree, which a user's edits may have spoilt.
static const Node *surveyed(Module *m, Node *function) {
  Editor *editor = m->editor;
  finish_annotating(m);
  bool is_known = editor->surveyed == function && editor->surveyed_revision == m->revisions.code;
  if (!is_known && editor->edits != editor->verified_edits) need_sound_tree(m, function, true);
  editor->surveyed = function;
  editor->surveyed_revision = m->revisions.code;
  return function;
}

static Node *function_of_region(const Module *m, const Region *region) {
  Node *owner = region_owner(m, region);
  return !owner || owner->kind == NODE_FUNCTION ? owner : node_enclosing(m, owner, NODE_FUNCTION);
}

// ---- Lists ----

typedef struct {
  VEC(NodeId) nodes;
  WordVec args;
} NodeList;

typedef struct ListedAnswers {
  NodeList uses, incoming, loops;
  GlobalUses global_uses;
} ListedAnswers;

static ListedAnswers *lists_of(Module *m) {
  if (!m->editor->lists) m->editor->lists = LASTING(m, ListedAnswers);
  return m->editor->lists;
}

static NodeList *emptied(NodeList *list) {
  list->nodes.count = list->args.count = 0;
  return list;
}

static void list_add(Module *m, NodeList *list, const Node *node, uint32_t arg) {
  if (node->flags & NODE_GONE) return;
  PUSH(m, list->nodes, node->self);
  PUSH(m, list->args, arg);
}

// Takes null for no list.
static size_t hand_out(Module *m, const NodeList *list, const NodeId **nodes,
                       const uint32_t **args) {
  if (nodes) *nodes = list ? list->nodes.at : NULL;
  if (args) *args = list ? list->args.at : NULL;
  if (!list) return 0;
  temp_keep(m, list->nodes.at);
  temp_keep(m, list->args.at);
  return list->nodes.count;
}

// ---- Uses ----

static UseList find_uses(Module *m, Value value) {
  const Editor *editor = m->editor;
  bool is_held = value.id < editor->hold.values;
  if (value_is_global(m, value)) {
    GlobalUses *uses = &lists_of(m)->global_uses;
    uint64_t oldest = is_held ? editor->hold.edits : editor->edits;
    if (uses->generation != editor->generation || uses->edits < oldest ||
        (!is_held && uses->node_count != m->nodes.count))
      global_uses_compute(m, uses);
    return global_uses_of(uses, value);
  }
  Node *function = function_of_region(m, value_region(m, value));
  const Uses *uses = held_answer(m, ANALYSIS_USES, function, is_held);
  return uses_of(uses ? uses : function_uses(m, surveyed(m, function)), value);
}

static const NodeList *list_uses(Module *m, Value value) {
  UseList uses = find_uses(m, value);
  NodeList *list = emptied(&lists_of(m)->uses);
  FOR_EACH (const Use, use, uses) list_add(m, list, node_at(m, use->user), use->arg);
  return list;
}

size_t spvt_value_uses(spvt_module *m, spvt_value value, const spvt_node **users,
                       const uint32_t **args) {
  volatile size_t count = hand_out(m, NULL, users, args);
  QUESTION(m) {
    if (value.id) count = hand_out(m, list_uses(m, need_value(m, value)), users, args);
  }
  return count;
}

// ---- Edges ----

static const NodeList *list_incoming(Module *m, const Region *region) {
  Node *function = function_of_region(m, region);
  if (!function) return NULL;
  bool is_held = region->self.id < m->editor->hold.regions;
  const Edges *edges = held_answer(m, ANALYSIS_EDGES, function, is_held);
  if (!edges) edges = function_edges(m, surveyed(m, function));
  VEC(Edge) backward = {0};
  FOR_EDGES (edges, edge, region) PUSH(m, backward, *edge);
  NodeList *list = emptied(&lists_of(m)->incoming);
  while (backward.count) {
    Edge edge = POP(backward);
    list_add(m, list, edge.node, edge_arg_index(&edge, 0));
  }
  VEC_FREE(backward);
  return list;
}

size_t spvt_region_incoming(spvt_module *m, spvt_region region, const spvt_node **nodes,
                            const uint32_t **first_args) {
  volatile size_t count = hand_out(m, NULL, nodes, first_args);
  QUESTION(m) {
    if (region.id) count = hand_out(m, list_incoming(m, need_region(m, region)), nodes, first_args);
  }
  return count;
}

// ---- Dominance ----

static bool dominates(Module *m, Value value, const Node *node) {
  Node *function = node_enclosing(m, node, NODE_FUNCTION);
  if (value_is_global(m, value) || !function) return value_is_global(m, value);
  const AnalysisHold *hold = &m->editor->hold;
  bool is_held = value.id < hold->values && node->self.id < hold->nodes &&
                 held_answer(m, ANALYSIS_POSITIONS, function, true);
  const DominatorTree *tree = held_answer(m, ANALYSIS_DOMINATORS, function, is_held);
  return value_dominates(tree ? tree : function_dominators(m, surveyed(m, function)), value, node);
}

bool spvt_value_dominates(spvt_module *m, spvt_value value, spvt_node node) {
  volatile bool answer = false;
  QUESTION(m) {
    if (value.id && node.id) {
      need_value(m, value);
      answer = dominates(m, value, need_node(m, node));
    }
  }
  return answer;
}

// ---- Loops ----

static const Loops *find_loops(Module *m, Node *function, const Node *asked_about) {
  bool is_held = asked_about->self.id < m->editor->hold.nodes;
  const Loops *loops = held_answer(m, ANALYSIS_LOOPS, function, is_held);
  return loops ? loops : function_loops(m, surveyed(m, function));
}

static const NodeList *list_loops(Module *m, Node *function) {
  const Loops *loops = find_loops(m, function, function);
  NodeList *list = emptied(&lists_of(m)->loops);
  FOR_EACH (const Loop, loop, loops->all) list_add(m, list, loop->node, 0);
  return list;
}

size_t spvt_function_loops(spvt_module *m, spvt_value function, const spvt_node **loops) {
  volatile size_t count = hand_out(m, NULL, loops, NULL);
  QUESTION(m) {
    if (function.id) count = hand_out(m, list_loops(m, need_function(m, function)), loops, NULL);
  }
  return count;
}

static Loop find_loop(Module *m, const Node *node) {
  if (node->kind != NODE_LOOP) fail_call(m, "the node is no loop");
  Node *function = node_enclosing(m, node, NODE_FUNCTION);
  const Loops *loops = find_loops(m, function, node);
  // A held answer lacks a loop that has been moved here from another function.
  if (!loops->all.count || loop_of(loops, node)->node != node)
    loops = function_loops(m, surveyed(m, function));
  return *loop_of(loops, node);
}

size_t spvt_loop_size(spvt_module *m, spvt_node loop) {
  volatile size_t size = 0;
  QUESTION(m) {
    if (loop.id) size = find_loop(m, need_node(m, loop)).size;
  }
  return size;
}

uint32_t spvt_loop_writes(spvt_module *m, spvt_node loop) {
  volatile uint32_t spaces = 0;
  QUESTION(m) {
    if (loop.id) spaces = find_loop(m, need_node(m, loop)).writes;
  }
  return spaces;
}
