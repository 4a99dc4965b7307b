// number-values: global value numbering. It replaces a value by an equal one that dominates it.
//
// One walk keeps a hash table with the latest op for each combination of opcode and operands. An
// op's operands are replaced, and the op is folded, before it is looked up, so one walk shares
// whole expressions. The walk also knows which way each dominating branch went, and replaces later
// uses of that condition by true or false.
#include "ir/analysis/aliasing.h"
#include "ir/analysis/conditions.h"
#include "ir/analysis/dominance.h"
#include "ir/analysis/facts.h"
#include "ir/core/constants.h"
#include "ir/core/edit.h"
#include "ir/passes/fold/fold.h"
#include "ir/passes/manager.h"
#include "ir/passes/number_values/inputs.h"

typedef struct {
  uint32_t holds_in[2]; // a stretch in which a condition is false, and one in which it is true
} Assumption;

typedef struct {
  Module *m;
  Dominance dominance;
  HashIndex ops;
  Inputs inputs;
  // A span is straight code with no effect but stores: the same invocations run all of it.
  uint32_t span;
  IdMap *span_of; // op that is bound to its span -> that span
  VEC(Assumption) assumptions;
  IdMap *assumption_of; // condition -> index + 1
  bool has_stale_uses;  // a loop's input was replaced after the walk had passed its uses
  bool changed;
} ValueNumbering;

typedef enum { NEVER, WITHIN_SPAN, WHERE_VISIBLE } Sharing;

static Sharing sharing_of(Module *m, const Node *op) {
  if (value_is_decorated(m, op->result, DECORATION_UNKNOWN)) return NEVER;
  if (op->opcode == SpvOpLoad) {
    if (!pointer_is_read_only(m, op->args[0]) || !access_is_plain(m, op)) return NEVER;
    // No phi could carry a number that may only be stored.
    return has_trait(m, type_of(m, op->result), TRAIT_STORAGE_ONLY) ? WITHIN_SPAN : WHERE_VISIBLE;
  }
  if (op_may(op, OP_READS | OP_WRITES | OP_UNIQUE)) return NEVER;
  return op_may(op, OP_CONVERGENT) || op_is(op, OP_BLOCK_LOCAL) ? WITHIN_SPAN : WHERE_VISIBLE;
}

// The op's instruction, with operands that may swap in a fixed order.
static inline Inst canonical_inst(const Node *op, Value swapped[3]) {
  Values operands = op_operands(op);
  if (operands.count != 2 || operands.at[0].id <= operands.at[1].id) return node_inst(op);
  const SpvEntry *entry = node_entry(op);
  bool is_extended = op->arg_count == 3;
  if (is_extended ? !spv_is_commutative(entry) : !entry->mirror) return node_inst(op);
  swapped[0] = op->args[0];
  swapped[is_extended] = operands.at[1];
  swapped[is_extended + 1] = operands.at[0];
  return (Inst){
      is_extended ? op->opcode : entry->mirror, {swapped, op->arg_count}, node_literals(op)};
}

typedef struct {
  const Module *m;
  Inst inst;
  const ValueData *result;
} OpKey;

static bool matches_op(const void *context, uint32_t id) {
  const OpKey *key = context;
  const ValueData *other = value_at(key->m, (Value){id});
  Value swapped[3];
  return SAME(other->type, key->result->type) && SAME(other->attrs, key->result->attrs) &&
         inst_equal(canonical_inst(node_at(key->m, other->node), swapped), key->inst);
}

static void number_op(ValueNumbering *n, Node *op) {
  Module *m = n->m;
  Sharing sharing = sharing_of(m, op);
  if (op_may(op, OP_WRITES) && op->opcode != SpvOpStore) n->span++;
  if (!op->result.id) return;
  dominance_define(&n->dominance, op->result);
  if (sharing == NEVER) return;

  Value swapped[3];
  OpKey key = {m, canonical_inst(op, swapped), value_at(m, op->result)};
  uint64_t hash = inst_hash(key.inst, key.result->type) + key.result->attrs.id;
  uint32_t *latest = hash_find(m, &n->ops, hash, matches_op, &key);
  if (*latest && (sharing == WITHIN_SPAN ? idmap_get(n->span_of, *latest) == n->span
                                         : dominance_sees(&n->dominance, (Value){*latest}))) {
    node_replace(m, op, (Value){*latest});
    n->changed = true;
    return;
  }
  *latest = op->result.id;
  if (sharing == WITHIN_SPAN) idmap_set(n->span_of, op->result.id, n->span);
}

static inline bool is_known(const ValueNumbering *n, Value condition, bool truth) {
  uint32_t index = idmap_get(n->assumption_of, condition.id);
  return index && dominance_on_path(&n->dominance, n->assumptions.at[index - 1].holds_in[truth]);
}

static void note_assumption(ValueNumbering *n, Value condition, bool truth) {
  if (!idmap_get(n->assumption_of, condition.id)) {
    PUSH(n->m, n->assumptions, (Assumption){0});
    idmap_set(n->assumption_of, condition.id, n->assumptions.count);
  }
  n->assumptions.at[idmap_get(n->assumption_of, condition.id) - 1].holds_in[truth] =
      n->dominance.current;
}

// Notes a condition's value for all that the current stretch dominates, and what follows from it.
static void assume(ValueNumbering *n, Value condition, bool truth, int depth) {
  enum { MAX_DEPTH = 3 };
  if (value_is_global(n->m, condition) || is_known(n, condition, truth) ||
      opcode_of(n->m, type_of(n->m, condition)) != SpvOpTypeBool)
    return;
  note_assumption(n, condition, truth);
  const Node *def = def_of(n->m, condition);
  if (depth == MAX_DEPTH) return;
  Value parts[2];
  uint32_t count = condition_parts(n->m, def, truth, parts);
  for (uint32_t i = 0; i < count; i++)
    assume(n, parts[i], truth != (def->opcode == SpvOpLogicalNot), depth + 1);
}

// Returns whether any arg has changed.
static bool update_args(ValueNumbering *n, Node *node) {
  bool changed = false;
  for (uint32_t i = 0; i < node->arg_count; i++) {
    Value arg = value_resolve(n->m, node->args[i]);
    if (idmap_get(n->assumption_of, arg.id) && (is_known(n, arg, true) || is_known(n, arg, false)))
      arg = const_bool(n->m, is_known(n, arg, true));
    if (SAME(arg, node->args[i])) continue;
    node_set_arg(n->m, node, i, arg);
    changed = true;
  }
  n->changed |= changed;
  return changed;
}

static void enter(ValueNumbering *n, const Region *region) {
  dominance_enter(&n->dominance, region);
  n->span++;
  if (region->input_count && region->kind != REGION_BODY && region->kind != REGION_FUNCTION)
    n->changed |= number_inputs(&n->inputs, &n->dominance, region);
}

static void number_region(ValueNumbering *n, const Region *region);

static void number_control(ValueNumbering *n, const Node *node) {
  Module *m = n->m;
  FOR_REGIONS (m, inner, node) {
    enter(n, inner);
    if (node->kind == NODE_IF) assume(n, node->args[0], SAME(inner->self, node->regions), 0);
    number_region(n, inner);
  }
  if (node->kind == NODE_LOOP && number_inputs(&n->inputs, &n->dominance, first_region(m, node)))
    n->changed = n->has_stale_uses = true;
  enter(n, node_merge(m, node));
}

static void number_region(ValueNumbering *n, const Region *region) {
  Module *m = n->m;
  FOR_NODES (m, node, region) {
    if (update_args(n, node) && fold_op(m, node) && value_at(m, node->result)->replacement.id)
      continue;
    if (node->kind == NODE_OP) {
      number_op(n, node);
      continue;
    }
    dominance_step(&n->dominance, node);
    if (node->arg_count > (node->kind == NODE_JUMP_IF)) edges_add(&n->inputs.edges, node);
    if (node_is_control(node)) number_control(n, node);
    if (node->kind == NODE_JUMP_IF) {
      n->span++;
      assume(n, node->args[0], jump_is_negated(node), 0);
    }
  }
}

bool pass_number_values(PassManager *pm, Node *function) {
  Module *m = pm->m;
  ValueNumbering n = {.m = m, .span_of = idmap_take(m), .assumption_of = idmap_take(m)};
  dominance_begin(&n.dominance, m);
  inputs_begin(&n.inputs, m);
  enter(&n, first_region(m, function));
  number_region(&n, first_region(m, function));
  if (!n.has_stale_uses) function_note_resolved(m);
  inputs_end(&n.inputs);
  dominance_end(&n.dominance);
  hash_free(&n.ops);
  VEC_FREE(n.assumptions);
  idmap_return(n.assumption_of);
  idmap_return(n.span_of);
  return n.changed;
}
