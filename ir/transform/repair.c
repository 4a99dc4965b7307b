// Hands values on to the uses that cannot see them.
//
// A walk collects those uses. For each, reach() finds the last join between definition and use: the
// merge of the outermost node around the definition alone, or the continuing region of a loop
// around both. That join gets an input, and each jump to it a value, found by reach() in turn. Only
// the nodes that a value really leaves are touched.
#include "ir/analysis/dominance.h"
#include "ir/analysis/facts.h"
#include "ir/analysis/positions.h"
#include "ir/core/builder.h"
#include "ir/core/constants.h"
#include "ir/core/diagnostic.h"
#include "ir/transform/flow.h"

enum {
  MAX_RECOMPUTED = 256,    // ops that are copied for one use of a pointer or image
  MAX_HANDED_ON = 1 << 24, // values times jumps: quadratic by nature, so it must stop somewhere
};

typedef struct {
  Node *node;
  uint32_t arg;
} Use;

typedef struct {
  Module *m;
  bool closes_all;
  const IdMap *to_close;
  Dominance dominance;
  Positions positions;
  IdMap *stretch; // node -> its stretch in the dominator tree
  IdMap *is_open; // regions that the walk is in
  uint32_t handed_on, recomputed;
  VEC(Use) blind_uses;
  PairMap versions; // (value, join) -> what stands for the value there
} Repair;

static bool closes(const Repair *r, Value value) {
  return r->to_close ? idmap_get(r->to_close, value.id)
                     : r->closes_all && !value_is_global(r->m, value);
}

static bool sees_now(const Repair *r, Value value) {
  if (!dominance_sees(&r->dominance, value)) return false;
  return !closes(r, value) || idmap_get(r->is_open, value_region(r->m, value)->self.id);
}

static void survey(Repair *r, const Region *region) {
  Module *m = r->m;
  idmap_set(r->is_open, region->self.id, true);
  dominance_enter(&r->dominance, region);
  FOR_NODES (m, node, region) {
    idmap_set(r->stretch, node->self.id, r->dominance.current);
    for (uint32_t i = 0; i < node->arg_count; i++) {
      if (!sees_now(r, node->args[i])) PUSH(m, r->blind_uses, (Use){node, i});
    }
    dominance_step(&r->dominance, node);
    if (!node_is_control(node)) continue;
    FOR_REGIONS (m, inner, node) survey(r, inner);
    dominance_enter(&r->dominance, node_merge(m, node));
  }
  idmap_set(r->is_open, region->self.id, false);
}

static bool sees(const Repair *r, Value value, const Node *user) {
  if (value_is_global(r->m, value)) return true;
  if (!dominance_covers(&r->dominance, value, idmap_get(r->stretch, user->self.id))) return false;
  uint32_t position = position_of(&r->positions, user);
  const Node *def = def_of(r->m, value);
  if (def->opcode && position_of(&r->positions, def) >= position) return false;
  return !closes(r, value) || region_holds(&r->positions, value_region(r->m, value), position);
}

// The last join on the way from a value's definition to a node, or null if there is no such way.
// A case is no such join: it can be entered directly, so it never needs a value from another case.
static Region *last_join(const Repair *r, Value value, const Node *user) {
  const Module *m = r->m;
  const Positions *positions = &r->positions;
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
  Value only = const_undef(m, type_of(m, value));
  uint32_t jumps = 0;
  FOR_JUMPS (&r->positions, jump, join) {
    Value given = reach(r, value, jump);
    if (!value_is_undef(m, given)) only = given;
    jumps++;
  }
  if ((r->handed_on += jumps) > MAX_HANDED_ON)
    fail_on(m, region_owner(m, join), "too many values would have to pass through too many exits");
  if (value_is_undef(m, only) || (jumps == 1 && !closes(r, value))) return only;

  FOR_JUMPS (&r->positions, jump, join) node_add_arg(m, jump, reach(r, value, jump));
  region_add_inputs_like(m, join, VALUES(value));
  Value input = join->inputs[join->input_count - 1];
  value_at(m, input)->name = value_at(m, value)->name;
  return input;
}

static Value version_at(Repair *r, Value value, Region *join) {
  Value version = {*pairmap_at(r->m, &r->versions, value.id, join->self.id)};
  if (!version.id) {
    version = add_version(r, value, join);
    *pairmap_at(r->m, &r->versions, value.id, join->self.id) = version.id;
  }
  return version;
}

// Whether running an op again gives the same result.
static bool can_recompute(const Module *m, const Node *op) {
  if (op->opcode == SpvOpLoad)
    return type_storage_class(m, type_of(m, op->args[0])) == SpvStorageClassUniformConstant;
  return op->opcode && op_effect(op) >= EFFECT_PARTIAL;
}

static bool allows_phi(Module *m, Value type) {
  return type_allows_phi(m, type) && !has_trait(m, type, TRAIT_STORAGE_ONLY);
}

// Variable pointers allow a phi of these, but not for all that they can point to.
static bool is_better_recomputed(const Module *m, Value value) {
  uint32_t storage_class = type_storage_class(m, type_of(m, value));
  return (storage_class == SpvStorageClassStorageBuffer ||
          storage_class == SpvStorageClassWorkgroup) &&
         can_recompute(m, def_of(m, value));
}

bool value_can_be_handed_on(Module *m, Value value) {
  Value type = type_of(m, value);
  return opcode_of(m, type) == SpvOpTypeVoid || can_recompute(m, def_of(m, value)) ||
         allows_phi(m, type);
}

static Value provide(Repair *r, Value value, Node *user) {
  Module *m = r->m;
  if (sees(r, value, user)) return value;
  if (!idmap_get(r->dominance.home, value.id))
    fail_on(m, user, "this uses %s, which is not defined on any path to here",
            describe_value(m, value));
  if ((!is_better_recomputed(m, value) || r->recomputed == MAX_RECOMPUTED) &&
      allows_phi(m, type_of(m, value)))
    return reach(r, value, user);
  const Node *def = def_of(m, value);
  if (!can_recompute(m, def) || ++r->recomputed > MAX_RECOMPUTED)
    fail_on(m, user,
            "this needs %s from inside other control flow; SPIR-V allows no phi of its "
            "type, and it cannot be computed again here",
            describe_value(m, value));
  Builder b = builder_before(m, user);
  Node *copy = build_copy(&b, def);
  for (uint32_t i = 0; i < copy->arg_count; i++) copy->args[i] = provide(r, def->args[i], user);
  nodes_move(m, copy, node_at(m, copy->next), b.region, user);
  return copy->result;
}

// Uses are mended last to first: a definition that is copied then still has its original operands.
static void mend_uses(Repair *r, const Node *function) {
  dominance_number(&r->dominance);
  positions_begin(&r->positions, r->m, function);
  while (r->blind_uses.count) {
    Use use = POP(r->blind_uses);
    r->recomputed = 0;
    Value value = provide(r, use.node->args[use.arg], use.node);
    use.node->args[use.arg] = value;
  }
  positions_end(&r->positions);
}

static bool repair(Repair *r, const Node *function) {
  Module *m = r->m;
  r->stretch = idmap_take(m);
  r->is_open = idmap_take(m);
  dominance_begin(&r->dominance, m);

  survey(r, first_region(m, function));
  bool changed = r->blind_uses.count != 0;
  if (changed) mend_uses(r, function);

  dominance_end(&r->dominance);
  idmap_return(r->is_open);
  idmap_return(r->stretch);
  VEC_FREE(r->blind_uses);
  pairmap_free(&r->versions);
  return changed;
}

bool function_repair(Module *m, Node *function, spvt_form form) {
  return repair(&(Repair){.m = m, .closes_all = form != SPVT_FORM_OPEN}, function);
}

bool function_close_values(Module *m, Node *function, const IdMap *values) {
  return repair(&(Repair){.m = m, .to_close = values}, function);
}
