// split-aggregates: scalar replacement of aggregates. It gives each member of a struct or array
// variable a variable of its own, provided that every access chain into it starts with a constant
// index. The members can then be promoted one by one, even if one of them is an array that is
// indexed at run time. A member that is never accessed gets no variable.
#include "ir/analysis/aliasing.h"
#include "ir/analysis/facts.h"
#include "ir/core/attrs.h"
#include "ir/core/builder.h"
#include "ir/core/constants.h"
#include "ir/passes/manager.h"
#include "ir/passes/promote/promote.h"
#include "ir/transform/debug_info.h"

enum {
  MAX_WHOLE_MEMBERS = 32, // a whole load or store costs two ops for each member
  MAX_ROUNDS = 6,         // each splits one level of nested aggregates
  MAX_GROWTH = 32,        // no further round past so many accesses for each first access
};

enum { IS_CANDIDATE = 1, MUST_STAY = 2 };

typedef struct {
  Module *m;
  Node *function;
  IdMap *state;  // by variable
  IdMap *inside; // with physical addressing: an access chain -> the variable that it points into
  NodeVec users, debug_users;
  NodeVec aligned; // accesses through those chains that promise an alignment
  PairMap members; // (variable, index) -> its variable
  ValueVec made;
  uint64_t growth; // members that whole loads and stores have come to name
} AggregateSplitter;

static Value stored_type(const Module *m, Value pointer) {
  return type_pointee(m, type_of(m, pointer));
}

static bool is_candidate(Module *m, Value variable) {
  Value type = stored_type(m, variable);
  Value initial = node_arg(def_of(m, variable), 0);
  uint32_t start = opcode_of(m, initial);
  bool can_start = !initial.id || start == SpvOpConstantNull ||
                   (start == SpvOpConstantComposite &&
                    def_of(m, initial)->arg_count == type_member_count(m, type));
  return (opcode_of(m, type) == SpvOpTypeStruct || opcode_of(m, type) == SpvOpTypeArray) &&
         type_member_count(m, type) && can_start && !has_trait(m, type, TRAIT_UNKNOWN) &&
         !is_declared_volatile(m, variable);
}

static uint32_t classify_use(Module *m, const Node *user, uint32_t index) {
  Value type = stored_type(m, user->args[index]);
  uint64_t member = 0;
  if (op_is(user, OP_LIFETIME)) return 0;
  if (is_access_chain(user) && index == 0) {
    if (!const_get_int(m, node_arg(user, 1), &member) || member >= type_member_count(m, type))
      return MUST_STAY;
    // Such a chain is replaced by the member's variable, whose type must then be the very same.
    Value part = type_member(m, type, (uint32_t)member);
    bool fits = user->arg_count > 2 ||
                SAME(type_of(m, user->result), type_pointer(m, SpvStorageClassFunction, part));
    return fits && !pointer_is_volatile(m, user->args[0]) ? 0 : MUST_STAY;
  }
  bool is_access = !op_derives_pointer(user) && use_is_promotable(m, user, index);
  return is_access && type_member_count(m, type) <= MAX_WHOLE_MEMBERS ? 0 : MUST_STAY;
}

// With physical addressing, whoever gets a pointer to one member can step from it to the others.
static void watch_for_escapes(AggregateSplitter *s, Node *user) {
  for (uint32_t i = 0; i < user->arg_count; i++) {
    uint32_t pointer = user->args[i].id, variable = idmap_get(s->inside, pointer);
    if (i == 0 && is_access_chain(user))
      idmap_set(s->inside, user->result.id, idmap_get(s->state, pointer) ? pointer : variable);
    else if (variable && (op_derives_pointer(user) || !use_is_promotable(s->m, user, i)))
      idmap_set(s->state, variable, MUST_STAY);
    else if (variable && !op_is(user, OP_LIFETIME) &&
             (node_literal(user, 0) & SpvMemoryAccessAlignedMask))
      PUSH(s->m, s->aligned, user);
  }
  Value whole = {idmap_get(s->inside, user->result.id)};
  if (whole.id && value_is_decorated(s->m, user->result, DECORATION_PROMISES_VALUE))
    idmap_set(s->state, whole.id, MUST_STAY);
}

static void survey(AggregateSplitter *s) {
  const Region *body = first_region(s->m, s->function);
  s->users.count = s->debug_users.count = s->aligned.count = 0;
  idmap_clear(s->inside);
  bool has_logical_pointers = module_facts(s->m)->has_logical_pointers;
  FOR_TREE (s->m, node, body) {
    if (s->m->has_replacements) node_resolve(s->m, node);
    if (op_is_debug(node)) {
      PUSH(s->m, s->debug_users, node);
      continue;
    }
    if (!has_logical_pointers) watch_for_escapes(s, node);
    for (uint32_t i = 0; i < node->arg_count; i++) {
      uint32_t state = idmap_get(s->state, node->args[i].id);
      if (!state) continue;
      idmap_set(s->state, node->args[i].id, state | classify_use(s->m, node, i));
      if (!s->users.count || LAST(s->users) != node) PUSH(s->m, s->users, node);
    }
  }
}

static bool is_split(const AggregateSplitter *s, Value variable) {
  return (idmap_get(s->state, variable.id) & (IS_CANDIDATE | MUST_STAY)) == IS_CANDIDATE;
}

// A variable that holds physical pointers must say whether they alias, and a struct need not.
static Attrs member_attrs(Module *m, Value variable, Value type) {
  Attrs attrs = attrs_for_phi(m, value_at(m, variable)->attrs);
  for (int level = 0; level < MAX_ROUNDS && opcode_of(m, type) == SpvOpTypeArray; level++)
    type = type_member(m, type, 0);
  if (type_storage_class(m, type) != SpvStorageClassPhysicalStorageBuffer) return attrs;
  bool is_restrict = value_decoration(m, variable, SpvDecorationRestrictPointer, NULL);
  uint32_t decoration = is_restrict ? SpvDecorationRestrictPointer : SpvDecorationAliasedPointer;
  return attrs_with(m, attrs, (Inst){SpvOpDecorate, NO_VALUES, WORDS(decoration)});
}

static Value member_variable(AggregateSplitter *s, Value variable, uint32_t index) {
  Module *m = s->m;
  uint32_t *member = pairmap_at(m, &s->members, variable.id, index);
  if (*member) return (Value){*member};
  Value type = type_member(m, stored_type(m, variable), index);
  Value made = build_variable(m, s->function, type);
  value_set_attrs(m, made, member_attrs(m, variable, type));
  const Node *initial = def_of(m, node_arg(def_of(m, variable), 0));
  Value start =
      initial->opcode == SpvOpConstantNull ? const_null(m, type) : node_arg(initial, index);
  if (start.id && !value_is_undef(m, start)) node_add_arg(m, def_of(m, made), start);
  PUSH(m, s->made, made);
  *member = made.id;
  return made;
}

static void split_chain(AggregateSplitter *s, Node *chain) {
  uint64_t index = 0;
  const_get_int(s->m, chain->args[1], &index);
  Value member = member_variable(s, chain->args[0], (uint32_t)index);
  if (chain->arg_count == 2) {
    node_replace(s->m, chain, member);
    return;
  }
  node_set_arg(s->m, chain, 1, member);
  node_set_inst(s->m, chain, (Inst){chain->opcode, values_from(node_args(chain), 1), NO_WORDS});
}

static void split_load(AggregateSplitter *s, Node *load) {
  Builder b = builder_before(s->m, load);
  Value members[MAX_WHOLE_MEMBERS];
  uint32_t count = type_member_count(s->m, stored_type(s->m, load->args[0]));
  for (uint32_t i = 0; i < count; i++)
    members[i] = build_load(&b, member_variable(s, load->args[0], i));
  node_set_inst(s->m, load, (Inst){SpvOpCompositeConstruct, {members, count}, NO_WORDS});
}

static void split_store(AggregateSplitter *s, Node *store) {
  Module *m = s->m;
  Builder b = builder_before(m, store);
  Value type = stored_type(m, store->args[0]);
  for (uint32_t i = 0; i < type_member_count(m, type); i++) {
    Value member = build_op(&b, SpvOpCompositeExtract, type_member(m, type, i),
                            VALUES(store->args[1]), WORDS(i));
    build_store(&b, member_variable(s, store->args[0], i), member);
  }
  node_remove(m, store);
}

static void split_user(AggregateSplitter *s, Node *user) {
  if (user->opcode == SpvOpCopyMemory && (is_split(s, user->args[0]) || is_split(s, user->args[1])))
    split_user(s, copy_become_load_and_store(s->m, user));
  if (!is_split(s, user->args[0])) return;
  if (!is_access_chain(user))
    s->growth += type_member_count(s->m, stored_type(s->m, user->args[0]));
  if (op_is(user, OP_LIFETIME))
    node_remove(s->m, user);
  else if (user->opcode == SpvOpLoad)
    split_load(s, user);
  else if (user->opcode == SpvOpStore)
    split_store(s, user);
  else
    split_chain(s, user);
}

// A member's own variable may be less aligned than its place in the whole was.
static void drop_alignments(AggregateSplitter *s) {
  FOR_EACH (Node *, entry, s->aligned) {
    Node *access = *entry;
    if (!is_split(s, (Value){idmap_get(s->inside, access->args[0].id)})) continue;
    uint32_t mask = node_literal(access, 0) & ~(uint32_t)SpvMemoryAccessAlignedMask;
    node_set_inst(s->m, access, (Inst){access->opcode, node_args(access), {&mask, mask != 0}});
  }
}

// The first DebugDeclare of a variable becomes one for each member, in the set that can name parts.
static void split_debug_info(AggregateSplitter *s, uint32_t first_new_member) {
  Module *m = s->m;
  IdMap *declare_of = idmap_take(m);
  FOR_EACH (Node *, op, s->debug_users) {
    Value variable = node_arg(*op, DEBUG_ARG_VALUE);
    if ((*op)->ext_set == SPV_SET_SHADER_DEBUG && op_declares(m, *op, variable) &&
        !idmap_get(declare_of, variable.id))
      idmap_set(declare_of, variable.id, (*op)->self.id);
  }
  for (uint32_t i = first_new_member; i < s->members.entries.count; i++) {
    PairEntry member = s->members.entries.at[i];
    Node *declare = node_at(m, (NodeId){idmap_get(declare_of, member.first)});
    if (!declare) continue;
    Builder b = builder_before(m, declare);
    build_debug_part(&b, declare, DEBUG_DECLARE, (Value){member.value}, WORDS(member.second));
  }
  FOR_EACH (Node *, op, s->debug_users) {
    bool names_whole = false;
    FOR_EACH (const Value, arg, node_args(*op)) names_whole |= is_split(s, *arg);
    if (names_whole) node_remove(m, *op);
  }
  idmap_return(declare_of);
}

// Splits what it can of `variables`, and leaves their members in `made`.
static bool split_round(AggregateSplitter *s, Values variables) {
  Module *m = s->m;
  idmap_clear(s->state);
  FOR_EACH (const Value, variable, variables) {
    if (is_candidate(m, *variable)) idmap_set(s->state, variable->id, IS_CANDIDATE);
  }
  s->made.count = 0;
  if (!s->state->keys.count) return false;
  survey(s);
  drop_alignments(s);
  uint32_t first_new_member = s->members.entries.count;
  FOR_EACH (Node *, user, s->users) split_user(s, *user);
  split_debug_info(s, first_new_member);
  bool changed = false;
  FOR_EACH (uint32_t, id, s->state->keys) {
    if (!is_split(s, (Value){*id})) continue;
    node_remove(m, def_of(m, (Value){*id}));
    changed = true;
  }
  return changed;
}

bool pass_split_aggregates(PassManager *pm, Node *function) {
  Module *m = pm->m;
  AggregateSplitter s = {m, function, idmap_take(m), idmap_take(m),
                         .made = function_variables(m, function)};
  bool changed = split_round(&s, VALUES_OF(s.made));
  uint64_t budget = (uint64_t)MAX_GROWTH * s.users.count;
  for (int round = 1; round < MAX_ROUNDS && s.growth < budget; round++) {
    if (!split_round(&s, VALUES_OF(s.made))) break;
  }
  idmap_return(s.inside);
  idmap_return(s.state);
  pairmap_free(&s.members);
  VEC_FREE(s.users);
  VEC_FREE(s.debug_users);
  VEC_FREE(s.aligned);
  VEC_FREE(s.made);
  return changed;
}
