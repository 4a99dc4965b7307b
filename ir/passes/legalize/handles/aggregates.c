// Takes apart the structs and arrays that hold handles, where the general passes leave them whole.
//
// Those passes stop at a width beyond which splitting does not pay. Here it is no choice: a handle
// must come out of its aggregate for the module to be valid.
#include "ir/analysis/aliasing.h"
#include "ir/analysis/uses.h"
#include "ir/core/constants.h"
#include "ir/core/globals.h"
#include "ir/passes/legalize/expressions.h"
#include "ir/passes/legalize/handles/descriptors.h"
#include "ir/passes/promote/promote.h"

// ---- Copies of a bound array ----

static bool is_only_loaded(const Module *m, const Uses *uses, Value pointer) {
  FOR_EACH (const Use, use, uses_of(uses, pointer)) {
    if (node_at(m, use->user)->opcode != SpvOpLoad) return false;
  }
  return true;
}

// The bound variable of which a local one never holds anything but a copy, or none.
static Value copied_binding(const Module *m, const Uses *uses, Value local) {
  Value binding = NO_VALUE;
  FOR_EACH (const Use, use, uses_of(uses, local)) {
    const Node *user = node_at(m, use->user);
    if (user->opcode == SpvOpLoad) continue;
    if (is_access_chain(user) && is_only_loaded(m, uses, user->result)) continue;
    if (user->opcode != SpvOpStore || use->arg != 0) return NO_VALUE;
    if (value_is_undef(m, user->args[1])) continue;
    const Node *load = def_of(m, user->args[1]);
    if (load->opcode != SpvOpLoad || (binding.id && !SAME(binding, load->args[0]))) return NO_VALUE;
    binding = load->args[0];
  }
  bool is_bound = opcode_of(m, binding) == SpvOpVariable &&
                  node_literal(def_of(m, binding), 0) == SpvStorageClassUniformConstant;
  return is_bound ? binding : NO_VALUE;
}

static void read_from_binding(Module *m, Node *user, Value binding) {
  if (user->opcode == SpvOpStore) {
    node_remove(m, user);
    return;
  }
  node_set_arg(m, user, 0, binding);
  if (!is_access_chain(user)) return;
  Value element = type_pointee(m, type_of(m, user->result));
  value_set_type(m, user->result, type_pointer(m, SpvStorageClassUniformConstant, element));
}

// Descriptors never change, so an index into the copy is as good in the original.
static bool forward_bound_arrays(const Legalizer *l, Node *function) {
  Module *m = l->m;
  const Uses *uses = function_uses(m, function);
  ValueVec variables = function_variables(m, function);
  bool changed = false;
  FOR_EACH (const Value, variable, variables) {
    Value binding =
        points_to_restricted_local(l, *variable) ? copied_binding(m, uses, *variable) : NO_VALUE;
    if (!binding.id) continue;
    FOR_EACH (const Use, use, uses_of(uses, *variable))
      read_from_binding(m, node_at(m, use->user), binding);
    changed = true;
  }
  VEC_FREE(variables);
  return changed;
}

// ---- Whole aggregates, member by member ----

// An array of handles alone is one value until an index chooses from it.
bool type_is_taken_apart(const Legalizer *l, Value type) {
  uint32_t members = type_member_count(l->m, type);
  return members && type_is_restricted(l, type) &&
         (members <= MAX_SPLIT_MEMBERS || !type_is_handle(l->m, type));
}

static Value build_member_pointer(Builder *b, Value pointer, uint32_t index) {
  Module *m = b->m;
  Value member = type_member(m, type_pointee(m, type_of(m, pointer)), index);
  return build_op(b, SpvOpAccessChain, type_pointer(m, SpvStorageClassFunction, member),
                  VALUES(pointer, const_u32(m, index)), NO_WORDS);
}

// The member of a load or a logical copy, made by itself.
static Value build_member(Builder *b, const Node *op, uint32_t index) {
  if (op->opcode == SpvOpLoad) return build_load(b, build_member_pointer(b, op->args[0], index));
  Value member = build_extract(b, op->args[0], index);
  Value wanted = type_member(b->m, type_of(b->m, op->result), index);
  if (SAME(type_of(b->m, member), wanted)) return member;
  return build_op(b, SpvOpCopyLogical, wanted, VALUES(member), NO_WORDS);
}

static void construct_from_members(Module *m, Node *op) {
  Builder b = builder_before(m, op);
  ValueVec members = {0};
  for (uint32_t i = 0; i < type_member_count(m, type_of(m, op->result)); i++) {
    Value member = build_member(&b, op, i);
    PUSH(m, members, member);
  }
  node_set_inst(m, op, (Inst){SpvOpCompositeConstruct, VALUES_OF(members), NO_WORDS});
  VEC_FREE(members);
}

static void store_members(Module *m, Node *store) {
  Builder b = builder_before(m, store);
  for (uint32_t i = 0; i < type_member_count(m, type_of(m, store->args[1])); i++)
    build_store(&b, build_member_pointer(&b, store->args[0], i),
                build_extract(&b, store->args[1], i));
  node_remove(m, store);
}

static bool splits(const Legalizer *l, const Node *op) {
  const Module *m = l->m;
  Value whole = op->opcode == SpvOpStore ? op->args[1] : op->result;
  uint32_t members = type_member_count(m, type_of(m, whole));
  if (members > MAX_CHOICES || !type_is_taken_apart(l, type_of(m, whole))) return false;
  Value source = type_of(m, node_arg(op, 0));
  if (op->opcode == SpvOpCopyLogical) return type_member_count(m, source) == members;
  return (op->opcode == SpvOpLoad || op->opcode == SpvOpStore) && members > MAX_SPLIT_MEMBERS &&
         type_storage_class(m, source) == SpvStorageClassFunction &&
         SAME(type_pointee(m, source), type_of(m, whole));
}

// Folding looks into narrow constructions only, and makes no null or undefined handles.
static bool extract_directly(const Legalizer *l, Node *op) {
  Module *m = l->m;
  const Node *whole = def_of(m, op->args[0]);
  if (!value_is_restricted(l, op->args[0])) return false;
  if (whole->opcode == SpvOpUndef || whole->opcode == SpvOpConstantNull) {
    node_replace(m, op, global_intern(m, (Inst){.opcode = whole->opcode}, type_of(m, op->result)));
    return true;
  }
  Value member = node_arg(whole, node_literal(op, 0));
  if (whole->opcode != SpvOpCompositeConstruct || !member.id) return false;
  Words rest = words_from(node_literals(op), 1);
  node_set_inst(m, op,
                (Inst){rest.count ? SpvOpCompositeExtract : SpvOpCopyObject, VALUES(member), rest});
  return true;
}

bool function_take_aggregates_apart(Legalizer *l, Node *function) {
  Module *m = l->m;
  bool changed = forward_bound_arrays(l, function);
  const Region *body = first_region(m, function);
  FOR_TREE (m, node, body) {
    node_resolve(m, node);
    if (node->opcode == SpvOpCompositeExtract) changed |= extract_directly(l, node);
    if (node->opcode == SpvOpCopyMemory && !node->literal_count &&
        points_to_restricted_local(l, node->args[0])) {
      copy_become_load_and_store(m, node);
      changed = true;
    }
    if (node->kind != NODE_OP || !splits(l, node)) continue;
    check_growth(l, node);
    if (node->opcode == SpvOpStore)
      store_members(m, node);
    else
      construct_from_members(m, node);
    changed = true;
  }
  return changed;
}
