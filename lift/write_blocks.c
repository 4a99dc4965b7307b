// Writes a function's tree as SPIR-V blocks, in one walk.
//
// A new block starts only where SPIR-V needs a label. All jumps to a region, other than `repeat`,
// are written before the region itself, so its phis are complete when its block starts. The phis of
// a loop header are patched when the repeat is written.
#include "ir/core/constants.h"
#include "ir/core/diagnostic.h"
#include "lift/writer.h"

typedef struct {
  const Value *values;
  uint32_t label;
  uint32_t earlier; // another arrival at the same region, + 1
  uint32_t count;   // of it and all earlier ones
} Arrival;

typedef struct {
  Writer *w;
  Module *m;
  uint32_t label;      // of the block being written
  IdMap *labels;       // by region
  IdMap *last_arrival; // by region: an index into `arrivals` + 1
  IdMap *header_phis;  // a loop's body -> the offset of its first phi
  IdMap *sampled_in;   // an OpSampledImage's result -> the block that it was last written in
  VEC(Arrival) arrivals;
} Layouter;

enum { HEADER_PHI_WORDS = 7 }; // opcode, type, result, and two pairs
enum { MAX_SWITCH_LABELS = 16383 };

static void emit(Layouter *l, uint32_t opcode, Words operands) {
  write_words(l->w, &l->w->code, opcode, operands);
}

static inline uint32_t label_of(Layouter *l, const Region *region) {
  uint32_t label = idmap_get(l->labels, region->self.id);
  if (!label) idmap_set(l->labels, region->self.id, label = writer_new_id(l->w));
  return label;
}

static void start_block(Layouter *l, uint32_t label) {
  emit(l, SpvOpLabel, WORDS(label));
  l->label = label;
  l->w->code.place = (Attrs){0};
}

// ---- Phis ----

static const Arrival *arrival_at(const Layouter *l, uint32_t link) {
  return link ? &l->arrivals.at[link - 1] : NULL;
}

static void patch_header_phis(Layouter *l, const Region *body, const Value *values) {
  for (uint32_t i = 0; i < body->input_count; i++) {
    uint32_t id = writer_id(l->w, values[i]);
    uint32_t *phi = l->w->code.words.at + idmap_get(l->header_phis, body->self.id);
    phi[i * HEADER_PHI_WORDS + 5] = id;
    phi[i * HEADER_PHI_WORDS + 6] = l->label;
  }
}

// Notes an edge from the current block, and returns the label that it goes to.
static uint32_t arrive(Layouter *l, const Region *target, const Value *values) {
  if (target->kind == REGION_BODY) {
    patch_header_phis(l, target, values);
  } else if (target->input_count) {
    uint32_t earlier = idmap_get(l->last_arrival, target->self.id);
    uint32_t count = earlier ? arrival_at(l, earlier)->count + 1 : 1;
    PUSH(l->m, l->arrivals, (Arrival){values, l->label, earlier, count});
    idmap_set(l->last_arrival, target->self.id, l->arrivals.count);
  }
  return label_of(l, target);
}

static uint32_t follow(Layouter *l, const Node *jump) {
  return arrive(l, jump_target(l->m, jump), jump_values(jump).at);
}

// Returns the room for the pairs.
static uint32_t *begin_phi(Layouter *l, Value input, uint32_t pairs) {
  uint32_t type = writer_id(l->w, type_of(l->m, input));
  uint32_t result = writer_own_id(l->w, input);
  write_annotations(l->w, input);
  uint32_t *out = section_add(l->w, &l->w->code, SpvOpPhi, 3 + 2 * (size_t)pairs);
  out[0] = type;
  out[1] = result;
  return out + 2;
}

// An input with one way in needs no phi, only a copy to carry its decorations.
static void write_input(Layouter *l, Value input, uint32_t index, const Arrival *last) {
  Writer *w = l->w;
  if (last->count == 1) {
    Value source = writer_resolve(w, last->values[index]);
    if (value_at(l->m, input)->attrs.id && !value_is_global(l->m, source))
      write_inst(w, &w->code, (Inst){SpvOpCopyObject, VALUES(source), NO_WORDS}, input);
    else
      idmap_set(w->alias, input.id, source.id);
    return;
  }
  uint32_t *pairs = begin_phi(l, input, last->count);
  for (const Arrival *arrival = last; arrival; arrival = arrival_at(l, arrival->earlier)) {
    pairs[2 * arrival->count - 2] = writer_id(w, arrival->values[index]);
    pairs[2 * arrival->count - 1] = arrival->label;
  }
}

static void start_region(Layouter *l, const Region *region) {
  start_block(l, label_of(l, region));
  const Arrival *last = arrival_at(l, idmap_get(l->last_arrival, region->self.id));
  for (uint32_t i = 0; last && i < region->input_count; i++)
    write_input(l, region->inputs[i], i, last);
}

// ---- Ops and exits ----

// SPIR-V wants an OpSampledImage in the block of its user, so it is written again where needed.
static void write_op(Layouter *l, const Node *op) {
  Writer *w = l->w;
  for (uint32_t i = 0; l->sampled_in->keys.count && i < op->arg_count; i++) {
    Value arg = writer_resolve(w, op->args[i]);
    uint32_t block = idmap_get(l->sampled_in, arg.id);
    if (!block || block == l->label) continue;
    idmap_set(w->ids, arg.id, writer_new_id(w));
    idmap_set(l->sampled_in, arg.id, l->label);
    write_node(w, &w->code, def_of(l->m, arg));
  }
  if (op->opcode == SpvOpSampledImage) idmap_set(l->sampled_in, op->result.id, l->label);
  write_node(w, &w->code, op);
}

// Writes the place of a branch and then, in a loop's header, the OpLoopMerge that goes with it.
static void begin_branch(Layouter *l, const Node *branch, const Node *loop) {
  write_place(l->w, &l->w->code, branch->place);
  if (!loop) return;
  Words control = node_literals(loop);
  uint32_t *out = section_add(l->w, &l->w->code, SpvOpLoopMerge, 3 + (size_t)control.count);
  out[0] = label_of(l, node_merge(l->m, loop));
  out[1] = label_of(l, second_region(l->m, loop));
  copy_array(out, 2, control.at, control.count, sizeof *out);
}

static void write_conditional(Layouter *l, Value condition, const uint32_t labels[2],
                              Words weights) {
  uint32_t *out =
      section_add(l->w, &l->w->code, SpvOpBranchConditional, weights.count == 2 ? 6 : 4);
  out[0] = writer_id(l->w, condition);
  copy_array(out, 1, labels, 2, sizeof *out);
  if (weights.count == 2) copy_array(out, 3, weights.at, 2, sizeof *out);
}

// Whether the jump behind a conditional exit can be the other half of its branch. Without a merge
// instruction, a branch may go to neither an if's merge nor the next case.
static bool shares_branch(const Module *m, const Node *exit, const Node *next) {
  if (next->kind != NODE_JUMP || SAME(next->target, exit->target)) return false;
  const Region *target = jump_target(m, next);
  return target->kind != REGION_CASE && region_owner(m, target)->kind != NODE_IF;
}

// Returns the node to go on with, if any.
static const Node *write_conditional_exit(Layouter *l, const Node *exit, const Node *loop) {
  const Node *next = node_at(l->m, exit->next);
  bool is_shared = shares_branch(l->m, exit, next);
  bool negated = exit->flags & NODE_NEGATED;
  begin_branch(l, exit, loop);
  uint32_t labels[2];
  for (int side = 0; side < 2; side++)
    labels[side] = side == negated ? follow(l, exit)
                   : is_shared     ? follow(l, next)
                                   : writer_new_id(l->w);
  write_conditional(l, exit->args[0], labels, node_literals(exit));
  if (is_shared) return NULL;
  start_block(l, labels[!negated]);
  return next;
}

static void write_terminator(Layouter *l, const Node *node, const Node *loop) {
  begin_branch(l, node, loop);
  if (node->kind == NODE_JUMP) {
    emit(l, SpvOpBranch, WORDS(follow(l, node)));
    return;
  }
  Inst inst = node_inst(node);
  if (node->kind == NODE_UNREACHABLE) inst.opcode = SpvOpUnreachable;
  if (node->kind == NODE_RETURN) inst.opcode = node->arg_count ? SpvOpReturnValue : SpvOpReturn;
  write_inst(l->w, &l->w->code, inst, NO_VALUE);
}

// ---- Selections ----

// The yield that is all there is in an arm which only its header enters, or null.
static const Node *lone_yield(const Module *m, const Region *arm, const Region *previous) {
  const Node *end = region_terminator(m, arm);
  if (!SAME(arm->first, arm->last) || !node_is_jump(end) || !jump_is_yield(m, end)) return NULL;
  const Node *before = previous ? region_terminator(m, previous) : NULL;
  return before && node_goes_to(before, arm->self) ? NULL : end;
}

// The header is one predecessor of the merge, so it can stand for the empty arms that yield one
// list of values: that of the default if it is empty, else of the last empty arm. Returns that
// yield.
static const Node *choose_merge_edge(const Module *m, const Node *node) {
  const Node *chosen = NULL;
  const Region *previous = NULL;
  FOR_REGIONS (m, arm, node) {
    const Node *yield = lone_yield(m, arm, previous);
    if (yield && arm->is_default) return yield;
    if (yield) chosen = yield;
    previous = arm;
  }
  return chosen;
}

static bool yield_same(const Writer *w, const Node *a, const Node *b) {
  for (uint32_t i = 0; i < a->arg_count; i++) {
    if (!SAME(writer_resolve(w, a->args[i]), writer_resolve(w, b->args[i]))) return false;
  }
  return true;
}

// Writes the OpSelectionMerge, and gives each arm its label: the merge's for those that need no
// block. An if keeps one block, since SPIR-V 1.6 forbids equal labels.
static void begin_selection(Layouter *l, const Node *node) {
  Module *m = l->m;
  write_place(l->w, &l->w->code, node->place);
  uint32_t merge = label_of(l, node_merge(m, node));
  emit(l, SpvOpSelectionMerge, WORDS(merge, node_literal(node, 0)));
  const Node *edge = choose_merge_edge(m, node);
  if (edge) follow(l, edge);
  const Value *initial = node->args + (node->kind != NODE_SCOPE);
  const Region *previous = NULL;
  FOR_REGIONS (m, arm, node) {
    const Node *yield = lone_yield(m, arm, previous);
    for (uint32_t i = 0; yield && i < arm->input_count; i++)
      idmap_set(l->w->alias, arm->inputs[i].id, writer_resolve(l->w, initial[i]).id);
    if (yield && (yield == edge || (node->kind == NODE_SWITCH && yield_same(l->w, yield, edge))))
      idmap_set(l->labels, arm->self.id, merge);
    else
      arrive(l, arm, initial);
    initial += arm->input_count;
    previous = arm;
  }
}

static void write_if(Layouter *l, const Node *node) {
  const uint32_t labels[] = {label_of(l, first_region(l->m, node)),
                             label_of(l, second_region(l->m, node))};
  write_conditional(l, node->args[0], labels, words_from(node_literals(node), 1));
}

static void add_case_labels(Layouter *l, const Node *node, bool to_merge, WordVec *operands) {
  Module *m = l->m;
  FOR_REGIONS (m, arm, node) {
    uint32_t label = label_of(l, arm);
    if ((label == label_of(l, node_merge(m, node))) != to_merge) continue;
    if (arm->is_default) operands->at[1] = label;
    for (uint32_t i = 0; i < arm->label_count; i++) {
      uint32_t storage[2];
      Words literal = scalar_words(m, type_of(m, node->args[0]), arm->labels[i], storage);
      APPEND(m, *operands, literal.at, literal.count);
      PUSH(m, *operands, label);
    }
  }
}

// The cases that go straight to the merge are listed last, as the one case that they now are.
static void write_switch(Layouter *l, const Node *node) {
  WordVec operands = {0};
  PUSH(l->m, operands, writer_id(l->w, node->args[0]));
  PUSH(l->m, operands, 0);
  add_case_labels(l, node, false, &operands);
  add_case_labels(l, node, true, &operands);
  uint32_t pair_size = type_width(l->m, type_of(l->m, node->args[0])) > 32 ? 3 : 2;
  if ((operands.count - 2) / pair_size > MAX_SWITCH_LABELS)
    fail_on(l->m, node, "a switch would have over %d labels, SPIR-V's limit", MAX_SWITCH_LABELS);
  emit(l, SpvOpSwitch, WORDS_OF(operands));
  VEC_FREE(operands);
}

static void write_selection_header(Layouter *l, const Node *node) {
  begin_selection(l, node);
  if (node->kind == NODE_IF)
    write_if(l, node);
  else if (node->kind == NODE_SWITCH)
    write_switch(l, node);
  else
    emit(l, SpvOpSwitch,
         WORDS(writer_id(l->w, const_u32(l->m, 0)), label_of(l, first_region(l->m, node))));
}

// ---- Loops ----

// Starts the header. If the body's first branch is a jump, the header can hold all up to there, and
// the loop is returned, for its OpLoopMerge to come with that jump.
static const Node *write_loop_header(Layouter *l, const Node *loop) {
  Module *m = l->m;
  const Region *body = first_region(m, loop);
  uint32_t entry = l->label;
  emit(l, SpvOpBranch, WORDS(label_of(l, body)));
  start_block(l, label_of(l, body));
  idmap_set(l->header_phis, body->self.id, l->w->code.words.count);
  for (uint32_t i = 0; i < body->input_count; i++) {
    uint32_t *pairs = begin_phi(l, body->inputs[i], 2);
    pairs[0] = writer_id(l->w, loop->args[i]);
    pairs[1] = entry;
  }
  const Node *branch = node_at(m, body->first);
  while (branch->kind == NODE_OP) branch = node_at(m, branch->next);
  if (node_is_jump(branch)) return loop;
  begin_branch(l, loop, loop);
  uint32_t label = writer_new_id(l->w);
  emit(l, SpvOpBranch, WORDS(label));
  start_block(l, label);
  return NULL;
}

// ---- The walk ----

static void write_nodes(Layouter *l, const Region *region, const Node *unmerged_loop);

static void write_control(Layouter *l, const Node *node) {
  Module *m = l->m;
  const Node *unmerged_loop = NULL;
  if (node->kind == NODE_LOOP)
    unmerged_loop = write_loop_header(l, node);
  else
    write_selection_header(l, node);
  FOR_REGIONS (m, region, node) {
    if (label_of(l, region) == label_of(l, node_merge(m, node))) continue;
    if (region->kind != REGION_BODY) start_region(l, region);
    write_nodes(l, region, region->kind == REGION_BODY ? unmerged_loop : NULL);
  }
  start_region(l, node_merge(m, node));
}

static void write_nodes(Layouter *l, const Region *region, const Node *unmerged_loop) {
  for (const Node *node = node_at(l->m, region->first); node;) {
    if (node->kind == NODE_JUMP_IF) {
      node = write_conditional_exit(l, node, unmerged_loop);
      unmerged_loop = NULL;
      continue;
    }
    if (node->kind == NODE_OP)
      write_op(l, node);
    else if (node_is_control(node))
      write_control(l, node);
    else
      write_terminator(l, node, unmerged_loop);
    node = node_at(l->m, node->next);
  }
}

static void write_body(Writer *w, const Region *body) {
  Module *m = w->m;
  Layouter l = {w, m, 0, idmap_take(m), idmap_take(m), idmap_take(m), idmap_take(m), {0}};
  start_block(&l, writer_new_id(w));
  write_nodes(&l, body, NULL);
  VEC_FREE(l.arrivals);
  idmap_return(l.sampled_in);
  idmap_return(l.header_phis);
  idmap_return(l.last_arrival);
  idmap_return(l.labels);
}

void write_function(Writer *w, const Node *function) {
  const Region *body = first_region(w->m, function);
  write_node(w, &w->code, function);
  FOR_EACH (const Value, parameter, region_inputs(body))
    write_inst(w, &w->code, (Inst){.opcode = SpvOpFunctionParameter}, *parameter);
  if (body->first.id) write_body(w, body);
  write_words(w, &w->code, SpvOpFunctionEnd, NO_WORDS);
  w->code.place = (Attrs){0};
}
