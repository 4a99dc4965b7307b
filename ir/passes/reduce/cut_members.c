// The reducer's step that removes unused members from structs, and renumbers the later ones. It
// updates the ops that commonly name a member. If some other op names one, the check refuses the
// candidate.
#include "ir/analysis/aliasing.h"
#include "ir/core/attrs.h"
#include "ir/core/constants.h"
#include "ir/core/globals.h"
#include "ir/passes/reduce/cuts.h"

typedef struct {
  Module *m;
  // By struct and member. At first 1 for those that are named, then 1 + the new number of those
  // that stay.
  PairMap numbers;
  bool is_renumbering;
} MemberTable;

static bool is_struct(const Module *m, Value type) {
  return opcode_of(m, type) == SpvOpTypeStruct;
}

// Returns the member's number from now on.
static uint32_t visit_member(MemberTable *t, Value type, uint32_t member) {
  if (!is_struct(t->m, type) || member >= def_of(t->m, type)->arg_count) return member;
  uint32_t *number = pairmap_at(t->m, &t->numbers, type.id, member);
  if (!t->is_renumbering) *number = 1;
  return t->is_renumbering ? *number - 1 : member;
}

static void visit_chain(MemberTable *t, Node *chain, uint32_t first_index) {
  Module *m = t->m;
  Value type = type_pointee(m, type_of(m, chain->args[0]));
  for (uint32_t i = first_index; i < chain->arg_count; i++) {
    uint64_t old = 0;
    if (!const_get_int(m, chain->args[i], &old) && is_struct(m, type)) return;
    uint32_t number = visit_member(t, type, (uint32_t)old);
    if (number != (uint32_t)old)
      node_set_arg(m, chain, i, const_scalar(m, type_of(m, chain->args[i]), number));
    type = type_member(m, type, (uint32_t)old);
  }
}

static void visit_literals(MemberTable *t, Node *op, Value type) {
  WordVec path = {0};
  FOR_EACH (const uint32_t, index, node_literals(op)) {
    PUSH(t->m, path, visit_member(t, type, *index));
    type = type_member(t->m, type, *index);
  }
  node_set_inst(t->m, op, (Inst){op->opcode, node_args(op), WORDS_OF(path)});
  VEC_FREE(path);
}

static void visit_paths(MemberTable *t) {
  Module *m = t->m;
  FOR_TREE (m, op, m->functions) {
    Value first = type_of(m, node_arg(op, 0));
    switch (op->opcode) {
    case SpvOpPtrAccessChain:
    case SpvOpInBoundsPtrAccessChain: visit_chain(t, op, 2); break;
    case SpvOpCompositeExtract: visit_literals(t, op, first); break;
    case SpvOpCompositeInsert: visit_literals(t, op, type_of(m, op->result)); break;
    case SpvOpArrayLength: visit_literals(t, op, type_pointee(m, first)); break;
    default:
      if (is_access_chain(op)) visit_chain(t, op, 1);
    }
  }
}

// One member always stays.
static void offer_members(Cutter *c, MemberTable *t, const Node *type) {
  uint32_t kept = 0;
  for (uint32_t i = 0; i < type->arg_count; i++) {
    uint32_t *number = pairmap_at(t->m, &t->numbers, type->result.id, i);
    bool goes = !*number && cut_takes(c) && (kept || i + 1 < type->arg_count);
    *number = goes ? 0 : ++kept;
  }
}

// For a node whose args are the members of a struct, or their types.
static void drop_args(const MemberTable *t, Node *node, Value type) {
  for (uint32_t i = 0; i < node->arg_count; i++) {
    if (!pairmap_get(&t->numbers, type.id, i)) node_set_arg(t->m, node, i, NO_VALUE);
  }
  node_drop_blank_args(t->m, node);
}

static void renumber_attrs(const MemberTable *t, Value type) {
  Module *m = t->m;
  WordVec list = {0}, literals = {0};
  FOR_ATTRS (m, attr, value_at(m, type)->attrs) {
    literals.count = 0;
    APPEND(m, literals, attr.literals.at, attr.literals.count);
    if (!attr_decorates_value(attr) && attr.opcode != SpvOpName && literals.count) {
      literals.at[0] = pairmap_get(&t->numbers, type.id, literals.at[0]);
      if (!literals.at[0]--) continue;
    }
    attrs_add(m, &list, (Inst){attr.opcode, attr.args, WORDS_OF(literals)});
  }
  value_set_attrs(m, type, attrs_intern(m, &list));
}

static void drop_members(const MemberTable *t, const Region *section) {
  Module *m = t->m;
  FOR_TREE (m, node, section) {
    Value type = type_of(m, node->result);
    if (node->opcode == SpvOpTypeStruct) {
      drop_args(t, node, node->result);
      renumber_attrs(t, node->result);
    } else if (is_struct(m, type) &&
               (node->opcode == SpvOpCompositeConstruct || node->opcode == SpvOpConstantComposite ||
                node->opcode == SpvOpSpecConstantComposite)) {
      drop_args(t, node, type);
    }
  }
}

void cut_members(Cutter *c) {
  Module *m = c->m;
  MemberTable t = {.m = m};
  visit_paths(&t);
  FOR_NODES (m, node, m->globals) {
    if (node->opcode == SpvOpTypeStruct) offer_members(c, &t, node);
  }
  t.is_renumbering = true;
  visit_paths(&t);
  drop_members(&t, m->globals);
  drop_members(&t, m->functions);
  globals_reintern(m);
}
