// Removes arrays of length 0, which SPIR-V does not allow, from the structs that have them.
//
// No pointer leads to such a member any more: lowering has taken care of that. Where a whole value
// has no size, it becomes an empty struct.
#include "ir/core/attrs.h"
#include "ir/core/constants.h"
#include "ir/core/globals.h"
#include "ir/passes/legalize/legalize.h"

typedef struct {
  Legalizer *l;
  Module *m;
  PairMap members_gone; // (struct, index) -> how many members before that one go
} MemberRemover;

static uint32_t new_index(MemberRemover *r, Value type, uint32_t index) {
  return index - *pairmap_at(r->m, &r->members_gone, type.id, index);
}

static bool has_no_size(const MemberRemover *r, Value value) {
  return type_is_zero_sized(r->l, type_of(r->m, value));
}

static void renumber_literals(MemberRemover *r, Node *op, Value type) {
  WordVec path = {0};
  FOR_EACH (const uint32_t, index, node_literals(op)) {
    uint32_t renumbered = new_index(r, type, *index);
    PUSH(r->m, path, renumbered);
    type = type_member(r->m, type, *index);
  }
  node_set_inst(r->m, op, (Inst){op->opcode, node_args(op), WORDS_OF(path)});
  VEC_FREE(path);
}

static void renumber_chain(MemberRemover *r, Node *chain) {
  Module *m = r->m;
  Value type = type_pointee(m, type_of(m, chain->args[0]));
  for (uint32_t i = 1; i < chain->arg_count; i++) {
    uint64_t index = 0;
    if (opcode_of(m, type) == SpvOpTypeStruct && const_get_int(m, chain->args[i], &index))
      node_set_arg(m, chain, i, const_u32(m, new_index(r, type, (uint32_t)index)));
    type = type_member(m, type, (uint32_t)index);
  }
}

static void drop_args_without_size(MemberRemover *r, Node *node) {
  for (uint32_t i = 0; i < node->arg_count; i++) {
    Value arg = node->args[i];
    if (has_no_size(r, arg) || type_is_zero_sized(r->l, arg)) node_set_arg(r->m, node, i, NO_VALUE);
  }
  node_drop_blank_args(r->m, node);
}

static void rewrite_op(MemberRemover *r, Node *op) {
  Module *m = r->m;
  Value first = type_of(m, node_arg(op, 0));
  if (has_no_size(r, op->result) && (op_is_pure(op) || op->opcode == SpvOpLoad))
    node_replace(m, op, const_undef(m, type_of(m, op->result)));
  else if (op->opcode == SpvOpStore && has_no_size(r, op->args[1]))
    node_remove(m, op);
  else if (op->opcode == SpvOpCompositeInsert && has_no_size(r, op->args[0]))
    node_replace(m, op, op->args[1]);
  else if (op->opcode == SpvOpCompositeInsert)
    renumber_literals(r, op, type_of(m, op->result));
  else if (op->opcode == SpvOpCompositeExtract)
    renumber_literals(r, op, first);
  else if (op->opcode == SpvOpArrayLength)
    renumber_literals(r, op, type_pointee(m, first));
  else if (op->opcode == SpvOpCompositeConstruct)
    drop_args_without_size(r, op);
  else if (op_is(op, OP_ACCESS_CHAIN))
    renumber_chain(r, op);
}

static void rewrite_struct(MemberRemover *r, Node *type) {
  Module *m = r->m;
  WordVec list = {0}, literals = {0};
  FOR_ATTRS (m, attr, value_at(m, type->result)->attrs) {
    if (!attr_decorates_value(attr) && attr.opcode != SpvOpName) {
      if (type_is_zero_sized(r->l, node_arg(type, attr.literals.at[0]))) continue;
      uint32_t member = new_index(r, type->result, attr.literals.at[0]);
      Words rest = words_from(attr.literals, 1);
      literals.count = 0;
      PUSH(m, literals, member);
      APPEND(m, literals, rest.at, rest.count);
      attrs_add(m, &list, (Inst){attr.opcode, attr.args, WORDS_OF(literals)});
    } else {
      attrs_add(m, &list, attr);
    }
  }
  value_set_attrs(m, type->result, attrs_intern(m, &list));
  drop_args_without_size(r, type);
  VEC_FREE(literals);
  VEC_FREE(list);
}

static void rewrite_globals(MemberRemover *r) {
  Module *m = r->m;
  Value empty =
      global_declare(m, (Inst){.opcode = SpvOpTypeStruct}, NO_VALUE, NO_VALUE, true)->result;
  FOR_NODES (m, node, m->globals) {
    bool is_composite =
        node->opcode == SpvOpConstantComposite || node->opcode == SpvOpSpecConstantComposite;
    if (type_is_zero_sized(r->l, node->result))
      node_replace(m, node, empty);
    else if (node->opcode == SpvOpTypeStruct)
      rewrite_struct(r, node);
    else if (is_composite)
      drop_args_without_size(r, node);
  }
  globals_reintern(m);
  module_sort_declarations(m);
}

// Returns whether the module has any type without a size.
static bool count_members_gone(MemberRemover *r) {
  bool has_any = false;
  FOR_NODES (r->m, node, r->m->globals) {
    has_any |= type_is_zero_sized(r->l, node->result);
    for (uint32_t i = 0, gone = 0; node->opcode == SpvOpTypeStruct && i < node->arg_count; i++) {
      if (gone) *pairmap_at(r->m, &r->members_gone, node->result.id, i) = gone;
      gone += type_is_zero_sized(r->l, node->args[i]);
    }
  }
  return has_any;
}

// glslang declares an input for a struct without members, and gives it no location. Once nothing
// reads that input, it goes.
static bool drop_loads_of_nothing(Legalizer *l, Node *function) {
  Module *m = l->m;
  const Region *body = first_region(m, function);
  bool changed = false;
  FOR_TREE (m, op, body) {
    const Node *type = def_of(m, type_of(m, op->result));
    if (op->opcode != SpvOpLoad || type->opcode != SpvOpTypeStruct || type->arg_count ||
        type_storage_class(m, type_of(m, op->args[0])) != SpvStorageClassInput)
      continue;
    node_replace(m, op, const_undef(m, type->result));
    changed = true;
  }
  return changed;
}

bool module_remove_zero_sized(Legalizer *l) {
  Module *m = l->m;
  MemberRemover r = {.l = l, .m = m};
  bool has_any = count_members_gone(&r);
  if (has_any) {
    FOR_FUNCTIONS (m, function) {
      const Region *body = first_region(m, function);
      FOR_TREE (m, node, body) {
        if (node->kind == NODE_OP) rewrite_op(&r, node);
      }
    }
    rewrite_globals(&r);
    rules_restrict(l, l->restriction);
  }
  pairmap_free(&r.members_gone);
  return run_step_on_all(l, drop_loads_of_nothing) || has_any;
}
