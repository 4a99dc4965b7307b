// flatten-bindings: turns a bound array of arrays into a single array, since Vulkan allows only one
// dimension.
//
//   textures[2][3], used as textures[i][j]   becomes   textures[6], used as textures[i * 3 + j]
//
// A variable stays as it is if anything but an access chain uses it or one of its rows.
#include "ir/analysis/aliasing.h"
#include "ir/analysis/type_questions.h"
#include "ir/core/attrs.h"
#include "ir/core/builder.h"
#include "ir/core/constants.h"
#include "ir/core/globals.h"
#include "ir/passes/manager.h"
#include "ir/transform/debug_info.h"

typedef struct {
  Module *m;
  IdMap *variable_of; // a variable, or a chain that leads to one of its rows -> the variable
  IdMap *flat_type;   // a variable that is to be flattened -> its new pointee
  IdMap *row_index;   // such a chain -> the number of its row among all rows of that size
  NodeVec chains;     // those whose base is a key of `variable_of`, each after its base
} BindingFlattener;

// ---- Finding the variables ----

// Only the outermost length may be left to the host. None if the type cannot be flattened.
static Value flat_array(Module *m, Value type) {
  bool is_runtime = opcode_of(m, type) == SpvOpTypeRuntimeArray;
  uint64_t length = is_runtime ? 1 : type_member_count(m, type);
  Value element = without_array(m, type);
  if (!is_array_type(m, element)) return NO_VALUE;
  for (; is_array_type(m, element); element = without_array(m, element)) {
    length *= type_member_count(m, element);
    if (!length || length > INT32_MAX) return NO_VALUE;
  }
  Inst inst = is_runtime ? (Inst){SpvOpTypeRuntimeArray, VALUES(element), NO_WORDS}
                         : (Inst){SpvOpTypeArray, VALUES(element, const_u32(m, (uint32_t)length)),
                                  NO_WORDS};
  return global_intern(m, inst, NO_VALUE);
}

static void find_variables(BindingFlattener *f) {
  Module *m = f->m;
  FOR_NODES (m, node, m->globals) {
    if (node->opcode != SpvOpVariable || node->arg_count ||
        !value_decoration(m, node->result, SpvDecorationBinding, NULL) ||
        value_decoration(m, node->result, SpvDecorationLinkageAttributes, NULL))
      continue;
    Value flat = flat_array(m, variable_type(m, node));
    if (!flat.id) continue;
    idmap_set(f->flat_type, node->result.id, flat.id);
    idmap_set(f->variable_of, node->result.id, node->result.id);
  }
}

// How many of a chain's indices pick among bindings.
static uint32_t count_binding_indices(const Module *m, const Node *chain, bool *ends_at_row) {
  Value type = type_pointee(m, type_of(m, chain->args[0]));
  uint32_t count = 0;
  for (; is_array_type(m, type) && count + 1 < chain->arg_count; count++)
    type = without_array(m, type);
  *ends_at_row = is_array_type(m, type);
  return count;
}

static bool note_chain(BindingFlattener *f, Node *chain, uint32_t variable) {
  bool ends_at_row;
  uint32_t count = count_binding_indices(f->m, chain, &ends_at_row);
  for (uint32_t i = 1; i <= count; i++) {
    if (type_width(f->m, type_of(f->m, chain->args[i])) != 32) return false;
  }
  if (ends_at_row) idmap_set(f->variable_of, chain->result.id, variable);
  PUSH(f->m, f->chains, chain);
  return true;
}

static void find_uses(BindingFlattener *f, const Node *function) {
  FOR_TREE (f->m, node, first_region(f->m, function)) {
    for (uint32_t i = 0; i < node->arg_count && !op_is_debug(node); i++) {
      uint32_t variable = idmap_get(f->variable_of, node->args[i].id);
      if (variable && !(i == 0 && is_access_chain(node) && note_chain(f, node, variable)))
        idmap_set(f->flat_type, variable, 0);
    }
  }
}

// ---- Rewriting ----

static bool is_non_uniform(const Module *m, Value value) {
  return value_decoration(m, value, SpvDecorationNonUniform, NULL);
}

static Value build_index(Builder *b, uint32_t opcode, Value left, Value right) {
  Module *m = b->m;
  uint64_t x, y;
  if (const_get_int(m, left, &x) && const_get_int(m, right, &y))
    return const_u32(m, (uint32_t)(opcode == SpvOpIMul ? x * y : x + y));
  Value result = build_op(b, opcode, type_int(m, 32, false), VALUES(left, right), NO_WORDS);
  Inst decoration = {SpvOpDecorate, NO_VALUES, WORDS(SpvDecorationNonUniform)};
  if (is_non_uniform(m, left) || is_non_uniform(m, right))
    value_set_attrs(m, result, attrs_with(m, (Attrs){0}, decoration));
  return result;
}

// A chain to a row only leaves its index for the chains that go on from there.
static void flatten_chain(BindingFlattener *f, Node *chain, Value variable) {
  Module *m = f->m;
  bool ends_at_row;
  uint32_t count = count_binding_indices(m, chain, &ends_at_row);
  Builder b = builder_before(m, chain);
  Value type = type_pointee(m, type_of(m, chain->args[0]));
  Value index = {idmap_get(f->row_index, chain->args[0].id)};
  for (uint32_t i = 1; i <= count; i++, type = without_array(m, type)) {
    if (index.id)
      index = build_index(&b, SpvOpIMul, index, const_u32(m, type_member_count(m, type)));
    index = index.id ? build_index(&b, SpvOpIAdd, index, chain->args[i]) : chain->args[i];
  }
  if (ends_at_row) {
    idmap_set(f->row_index, chain->result.id, index.id);
    node_remove(m, chain);
    return;
  }
  node_set_arg(m, chain, 0, variable);
  for (uint32_t i = 1; i <= count; i++) node_set_arg(m, chain, i, i == 1 ? index : NO_VALUE);
  node_drop_blank_args(m, chain);
}

static bool retype_variables(BindingFlattener *f) {
  Module *m = f->m;
  bool changed = false;
  FOR_EACH (const uint32_t, id, f->flat_type->keys) {
    Value variable = {*id}, flat = {idmap_get(f->flat_type, *id)};
    if (!flat.id) continue;
    value_set_type(m, variable, type_pointer(m, node_literal(def_of(m, variable), 0), flat));
    changed = true;
  }
  if (changed) module_sort_declarations(m);
  return changed;
}

static bool flatten(BindingFlattener *f) {
  Module *m = f->m;
  FOR_FUNCTIONS (m, function) find_uses(f, function);
  IdMap *rows = idmap_take(m);
  FOR_EACH (Node *, chain, f->chains) {
    Value variable = {idmap_get(f->variable_of, (*chain)->args[0].id)};
    if (!idmap_get(f->flat_type, variable.id)) continue;
    if (idmap_get(f->variable_of, (*chain)->result.id)) idmap_set(rows, (*chain)->result.id, true);
    flatten_chain(f, *chain, variable);
  }
  if (rows->keys.count) {
    FOR_FUNCTIONS (m, function) debug_forget_values(m, function, rows);
  }
  idmap_return(rows);
  return retype_variables(f);
}

bool pass_flatten_bindings(PassManager *pm) {
  Module *m = pm->m;
  BindingFlattener f = {m, idmap_take(m), idmap_take(m), .row_index = idmap_take(m)};
  find_variables(&f);
  bool changed = f.variable_of->keys.count && flatten(&f);
  VEC_FREE(f.chains);
  idmap_return(f.row_index);
  idmap_return(f.flat_type);
  idmap_return(f.variable_of);
  return changed;
}
