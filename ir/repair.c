// Hands values on to the uses that cannot see them.
//
// A walk numbers the nodes and collects those uses. For each, reach() finds the last join between
// definition and use: the merge of the outermost node around the definition alone, or the
// continuing region of a loop around both. That join gets an input, and each jump to it a value,
// found by reach() in turn. Only the nodes that a value really leaves are touched.
#include "ir/attrs.h"
#include "ir/build.h"
#include "ir/diagnostic.h"
#include "ir/dominance.h"
#include "ir/flow.h"
#include "ir/globals.h"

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
  bool closes;
  Dominance dominance;
  IdMap *position;                 // node -> its number in the order of the text
  IdMap *start;                    // region -> the number of its first node
  IdMap *end;                      // control node -> the number of the last node within it
  IdMap *stretch;                  // node -> its stretch in the dominator tree
  IdMap *last_jump, *earlier_jump; // region -> a jump to it; jump -> another with the same target
  IdMap *is_open;                  // regions that the walk is in
  uint32_t count, handed_on, recomputed;
  VEC(Use) blind_uses;
  PairMap versions; // (value, join) -> what stands for the value there
} Repair;

static bool sees_now(const Repair *r, Value value) {
  if (!dominance_sees(&r->dominance, value)) return false;
  return !r->closes || value_is_global(r->m, value) ||
         idmap_get(r->is_open, value_region(r->m, value)->self.id);
}

static void survey(Repair *r, const Region *region) {
  Module *m = r->m;
  idmap_set(r->is_open, region->self.id, true);
  idmap_set(r->start, region->self.id, r->count + 1);
  dominance_enter(&r->dominance, region);
  FOR_NODES (m, node, region) {
    idmap_set(r->position, node->self.id, ++r->count);
    idmap_set(r->stretch, node->self.id, r->dominance.current);
    for (uint32_t i = 0; i < node->arg_count; i++) {
      if (!sees_now(r, node->args[i])) PUSH(m, r->blind_uses, (Use){node, i});
    }
    if (node_is_jump(node)) {
      idmap_set(r->earlier_jump, node->self.id, idmap_get(r->last_jump, node->target.id));
      idmap_set(r->last_jump, node->target.id, node->self.id);
    }
    dominance_step(&r->dominance, node);
    if (!node_is_control(node)) continue;
    FOR_REGIONS (m, inner, node) survey(r, inner);
    idmap_set(r->end, node->self.id, r->count);
    dominance_enter(&r->dominance, node_merge(m, node));
  }
  idmap_set(r->is_open, region->self.id, false);
}

static uint32_t position_of(const Repair *r, NodeId node) {
  return idmap_get(r->position, node.id);
}

static bool node_holds(const Repair *r, const Node *outer, uint32_t position) {
  return position_of(r, outer->self) < position && position <= idmap_get(r->end, outer->self.id);
}

static bool region_holds(const Repair *r, const Region *region, uint32_t position) {
  return idmap_get(r->start, region->self.id) <= position &&
         position <= position_of(r, region->last);
}

static bool sees(const Repair *r, Value value, const Node *user) {
  if (value_is_global(r->m, value)) return true;
  if (!dominance_covers(&r->dominance, value, idmap_get(r->stretch, user->self.id))) return false;
  return !r->closes || region_holds(r, value_region(r->m, value), position_of(r, user->self));
}

// The last join on the way from a value's definition to a node, or null if there is no such way.
static Region *last_join(const Repair *r, Value value, const Node *user) {
  const Module *m = r->m;
  uint32_t position = position_of(r, user->self);
  for (const Region *region = value_region(m, value); !region_holds(r, region, position);) {
    const Node *owner = region_owner(m, region);
    if (position <= position_of(r, region->last)) return NULL;
    if (node_holds(r, owner, position))
      return region->kind == REGION_BODY ? second_region(m, owner) : NULL;
    region = node_parent(m, owner);
    if (region_holds(r, region, position)) return node_merge(m, owner);
  }
  return NULL;
}

static Value version_at(Repair *r, Value value, Region *join);

static Value reach(Repair *r, Value value, const Node *user) {
  if (sees(r, value, user)) return value;
  Region *join = last_join(r, value, user);
  return join ? version_at(r, value, join) : const_undef(r->m, type_of(r->m, value));
}

static Node *first_jump(const Repair *r, const Region *join) {
  return node_at(r->m, (NodeId){idmap_get(r->last_jump, join->self.id)});
}

static Node *next_jump(const Repair *r, const Node *jump) {
  return node_at(r->m, (NodeId){idmap_get(r->earlier_jump, jump->self.id)});
}

static Value add_version(Repair *r, Value value, Region *join) {
  Module *m = r->m;
  Value only = const_undef(m, type_of(m, value));
  uint32_t jumps = 0;
  for (Node *jump = first_jump(r, join); jump; jump = next_jump(r, jump), jumps++) {
    Value given = reach(r, value, jump);
    if (!value_is_undef(m, given)) only = given;
  }
  if ((r->handed_on += jumps) > MAX_HANDED_ON)
    fail_on(m, region_owner(m, join), "too many values would have to pass through too many exits");
  if (value_is_undef(m, only) || (jumps == 1 && !r->closes)) return only;

  for (Node *jump = first_jump(r, join); jump; jump = next_jump(r, jump))
    node_add_arg(m, jump, reach(r, value, jump));
  Value input = region_add_input(m, join, type_of(m, value));
  value_at(m, input)->name = value_at(m, value)->name;
  value_at(m, input)->attrs = attrs_for_phi(m, value_at(m, value)->attrs);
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

static Value provide(Repair *r, Value value, Node *user) {
  Module *m = r->m;
  if (sees(r, value, user)) return value;
  if (!idmap_get(r->dominance.home, value.id))
    fail_on(m, user, "this uses %s, which is not defined on any path to here",
            describe_value(m, value));
  if (type_allows_phi(m, type_of(m, value))) return reach(r, value, user);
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
static void mend_uses(Repair *r) {
  dominance_number(&r->dominance);
  while (r->blind_uses.count) {
    Use use = POP(r->blind_uses);
    r->recomputed = 0;
    Value value = provide(r, use.node->args[use.arg], use.node);
    use.node->args[use.arg] = value;
  }
}

bool function_repair(Module *m, Node *function, spvt_form form) {
  Repair r = {.m = m, .closes = form != SPVT_FORM_OPEN};
  IdMap **maps[] = {&r.position,  &r.start,        &r.end,    &r.stretch,
                    &r.last_jump, &r.earlier_jump, &r.is_open};
  for (size_t i = 0; i < LENGTH(maps); i++) *maps[i] = idmap_take(m);
  dominance_begin(&r.dominance, m);

  survey(&r, first_region(m, function));
  bool changed = r.blind_uses.count != 0;
  if (changed) mend_uses(&r);

  dominance_end(&r.dominance);
  for (size_t i = 0; i < LENGTH(maps); i++) idmap_return(*maps[i]);
  VEC_FREE(r.blind_uses);
  pairmap_free(&r.versions);
  return changed;
}
