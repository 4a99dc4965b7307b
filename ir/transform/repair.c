// Repairs SSA form: where a use can no longer see its value, passes the value to it through new
// region inputs (phis).
//
// A walk collects those uses. For each, reach() finds the last join between the definition and the
// use. That is the merge of the outermost node which holds the definition but not the use, or the
// continuing region of a loop around both. The join gets a new input, and each jump to it gets a
// value, which reach() finds in turn. Only the nodes that a value really leaves are touched.
#include "ir/analysis/aliasing.h"
#include "ir/analysis/dominance.h"
#include "ir/analysis/edges.h"
#include "ir/analysis/facts.h"
#include "ir/core/constants.h"
#include "ir/core/diagnostic.h"
#include "ir/transform/debug_info.h"
#include "ir/transform/flow.h"

// The work is values times jumps, which is quadratic by nature, so it must stop somewhere.
enum {
  MAX_RECOMPUTED = 256,    // ops that are copied for one use of a pointer or image
  MAX_HANDED_ON = 1 << 24, // where a repair must be made
  FREE_TO_HAND_ON = 4096,  // where an optimization can do without: so many, and some for each node
  HANDED_ON_PER_NODE = 8,
};

typedef struct {
  Node *node;
  uint32_t arg;
} BlindUse;

typedef enum {
  REPAIR_TRIAL, // edits nothing, and finds out whether the repair would succeed
  REPAIR_CODE,
  REPAIR_DEBUG_INFO, // makes do with the values that code needed
} RepairStage;

typedef struct {
  Module *m;
  bool closes_all;
  const IdMap *to_close;
  RepairStage stage;
  const DominatorTree *tree;
  const Edges *edges;
  uint64_t handed_on, budget;
  uint32_t recomputed;
  bool would_fail; // in a trial
  VEC(BlindUse) blind_uses;
  PairMap versions; // (value, join) -> what stands for the value there
} Repair;

static bool closes(const Repair *r, Value value) {
  return r->to_close ? idmap_get(r->to_close, value.id)
                     : r->closes_all && !value_is_global(r->m, value);
}

static bool sees(const Repair *r, Value value, const Node *user) {
  if (!value_dominates(r->tree, value, user)) return false;
  const Positions *positions = r->tree->positions;
  return !closes(r, value) ||
         region_holds(positions, value_region(r->m, value), position_of(positions, user));
}

static void find_blind_uses(Repair *r, const Node *function) {
  const Region *body = first_region(r->m, function);
  r->tree = function_dominators(r->m, function);
  FOR_TREE (r->m, node, body) {
    for (uint32_t i = 0; i < node->arg_count; i++) {
      bool is_in_doubt = !r->to_close || closes(r, node->args[i]);
      if (is_in_doubt && !sees(r, node->args[i], node))
        PUSH(r->m, r->blind_uses, (BlindUse){node, i});
    }
  }
  if (r->blind_uses.count) r->edges = function_edges(r->m, function);
}

// The last join on the way from a value's definition to a node, or null if there is no such way.
// A case is no such join: it can be entered directly, so it never needs a value from another case.
static Region *last_join(const Repair *r, Value value, const Node *user) {
  const Module *m = r->m;
  const Positions *positions = r->tree->positions;
  uint32_t position = position_of(positions, user);
  for (const Region *region = value_region(m, value); !region_holds(positions, region, position);) {
    const Node *owner = region_owner(m, region);
    if (position < region_start(positions, region)) return NULL;
    if (node_holds(positions, owner, position))
      return region->kind == REGION_BODY ? second_region(m, owner) : NULL;
    region = node_parent(m, owner);
    if (region_holds(positions, region, position)) return node_merge(m, owner);
  }
  return NULL;
}

static Value version_at(Repair *r, Value value, Region *join);

static Value reach(Repair *r, Value value, const Node *user) {
  if (sees(r, value, user)) return value;
  Region *join = last_join(r, value, user);
  return join ? version_at(r, value, join) : const_undef(r->m, type_of(r->m, value));
}

static Value add_version(Repair *r, Value value, Region *join) {
  Module *m = r->m;
  uint32_t jumps = jumps_into(r->edges, join->self);
  r->handed_on += jumps;
  if (r->stage == REPAIR_TRIAL)
    r->would_fail |= r->handed_on > r->budget || jumps > MAX_PHI_ENTRIES;
  if (r->would_fail) return value;
  if (r->handed_on > r->budget)
    fail_on(m, region_owner(m, join), "too many values would have to pass through too many exits");
  Value only = const_undef(m, type_of(m, value));
  FOR_EDGES (r->edges, edge, join) {
    Value given = reach(r, value, edge->node);
    if (!value_is_undef(m, given)) only = given;
  }
  if (r->stage == REPAIR_TRIAL || value_is_undef(m, only) || (jumps == 1 && !closes(r, value)))
    return only;

  FOR_EDGES (r->edges, edge, join) node_add_arg(m, edge->node, reach(r, value, edge->node));
  region_add_inputs_like(m, join, VALUES(value));
  Value input = join->inputs[join->input_count - 1];
  value_at(m, input)->name = value_at(m, value)->name;
  return input;
}

static Value version_at(Repair *r, Value value, Region *join) {
  Value version = {*pairmap_at(r->m, &r->versions, value.id, join->self.id)};
  if (!version.id && r->stage != REPAIR_DEBUG_INFO) {
    version = add_version(r, value, join);
    *pairmap_at(r->m, &r->versions, value.id, join->self.id) = version.id;
  }
  return version;
}

static bool allows_phi(Module *m, Value value) {
  Value type = type_of(m, value);
  return type_allows_phi(m, type) && !has_trait(m, type, TRAIT_STORAGE_ONLY) &&
         !value_is_decorated(m, value, DECORATION_ONLY_STORED);
}

// A phi of a pointer to laid-out memory may be allowed, but not for all that it can point to, and
// it forgets the layout of a matrix around it.
static bool is_better_recomputed(Module *m, Value value) {
  const Node *def = def_of(m, value);
  if (!type_is_pointer(m, type_of(m, value)) || !module_facts(m)->has_logical_pointers)
    return false;
  bool is_physical =
      type_storage_class(m, type_of(m, value)) == SpvStorageClassPhysicalStorageBuffer;
  return is_physical ? is_access_chain(def) : op_can_run_again(m, def);
}

bool value_can_be_handed_on(Module *m, Value value) {
  return opcode_of(m, type_of(m, value)) == SpvOpTypeVoid || allows_phi(m, value) ||
         op_can_run_again(m, def_of(m, value));
}

static Value provide(Repair *r, Value value, Node *user);

static Value recompute(Repair *r, const Node *def, Node *user) {
  Module *m = r->m;
  if (r->stage == REPAIR_TRIAL) {
    FOR_EACH (const Value, arg, node_args(def)) provide(r, *arg, user);
    return def->result;
  }
  Builder b = builder_before(m, user);
  Node *copy = build_copy(&b, def);
  for (uint32_t i = 0; i < copy->arg_count; i++)
    node_set_arg(m, copy, i, provide(r, def->args[i], user));
  nodes_move(m, copy, node_at(m, copy->next), b.region, user);
  return copy->result;
}

static Value provide(Repair *r, Value value, Node *user) {
  Module *m = r->m;
  if (r->would_fail || sees(r, value, user)) return value;
  if (!dominators_know(r->tree, value))
    fail_on(m, user, "this uses %s, which is not defined on any path to here",
            describe_value(m, value));
  if ((!is_better_recomputed(m, value) || r->recomputed == MAX_RECOMPUTED) && allows_phi(m, value))
    return reach(r, value, user);
  const Node *def = def_of(m, value);
  if (op_can_run_again(m, def) && ++r->recomputed <= MAX_RECOMPUTED) return recompute(r, def, user);
  if (r->stage != REPAIR_TRIAL)
    fail_on(m, user,
            "this needs %s from inside other control flow; SPIR-V allows no phi of its "
            "type, and it cannot be computed again here",
            describe_value(m, value));
  r->would_fail = true;
  return value;
}

// A round trip loses nothing, so there a use by debug info is repaired like any other.
static bool is_for_debug_stage(const Repair *r, BlindUse use) {
  return op_is_debug(use.node) && (r->closes_all || r->to_close);
}

// Uses are mended last to first: a definition that is copied then still has its original operands.
static void mend_code(Repair *r, RepairStage stage) {
  r->stage = stage;
  r->handed_on = 0;
  pairmap_free(&r->versions);
  for (uint32_t i = r->blind_uses.count; i--;) {
    BlindUse use = r->blind_uses.at[i];
    if (is_for_debug_stage(r, use)) continue;
    r->recomputed = 0;
    Value value = provide(r, use.node->args[use.arg], use.node);
    if (stage == REPAIR_CODE) node_set_arg(r->m, use.node, use.arg, value);
  }
}

static void mend_debug_info(Repair *r) {
  r->stage = REPAIR_DEBUG_INFO;
  const Node *removed = NULL;
  FOR_EACH (BlindUse, use, r->blind_uses) {
    if (!is_for_debug_stage(r, *use) || use->node == removed) continue;
    Value value = reach(r, use->node->args[use->arg], use->node);
    if (value.id && !value_is_undef(r->m, value))
      node_set_arg(r->m, use->node, use->arg, value);
    else if (!debug_forget_arg(r->m, use->node, use->arg))
      removed = use->node;
  }
}

static void repair_end(Repair *r) {
  VEC_FREE(r->blind_uses);
  pairmap_free(&r->versions);
}

bool function_repair(Module *m, Node *function, spvt_form form) {
  Repair r = {.m = m, .closes_all = form != SPVT_FORM_OPEN, .budget = MAX_HANDED_ON};
  find_blind_uses(&r, function);
  bool changed = r.blind_uses.count != 0;
  mend_code(&r, REPAIR_CODE);
  mend_debug_info(&r);
  repair_end(&r);
  return changed;
}

bool function_close_values(Module *m, Node *function, const IdMap *values) {
  Repair r = {.m = m, .to_close = values};
  find_blind_uses(&r, function);
  r.budget = FREE_TO_HAND_ON + (uint64_t)HANDED_ON_PER_NODE * r.tree->positions->code_size;
  mend_code(&r, REPAIR_TRIAL);
  if (!r.would_fail) {
    mend_code(&r, REPAIR_CODE);
    mend_debug_info(&r);
  }
  repair_end(&r);
  return !r.would_fail;
}
