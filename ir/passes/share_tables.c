// share-tables: where a local variable only ever holds one constant, makes that constant its
// initializer and removes the stores. Variables with the same constant are then merged.
//
// This is for constant look-up tables. Only memory can be indexed at run time, so front ends copy
// such a table into a variable again before each use.
#include "ir/analysis/aliasing.h"
#include "ir/analysis/uses.h"
#include "ir/core/constants.h"
#include "ir/core/edit.h"
#include "ir/passes/manager.h"
#include "ir/passes/promote/promote.h"

typedef struct {
  Module *m;
  const Uses *uses;
  IdMap *first_with; // content -> the first variable that has it
} TableSharer;

// Whether a pointer, and those into it, are only loaded from.
static bool is_only_read(const TableSharer *t, const Use *use, uint32_t steps) {
  const Node *user = node_at(t->m, use->user);
  if (user->opcode == SpvOpLoad) return true;
  if (!is_access_chain(user) || use->arg || !steps) return false;
  FOR_EACH (const Use, inner, uses_of(t->uses, user->result)) {
    if (!is_only_read(t, inner, steps - 1)) return false;
  }
  return true;
}

// The one constant that a variable ever gets, or none.
static Value only_content(const TableSharer *t, const Node *variable) {
  Module *m = t->m;
  Value content = variable_initializer(variable);
  FOR_EACH (const Use, use, uses_of(t->uses, variable->result)) {
    if (is_only_read(t, use, MAX_POINTER_STEPS)) continue;
    const Node *store = node_at(m, use->user);
    if (store->opcode != SpvOpStore || use->arg || !access_is_plain(m, store) ||
        (content.id && !SAME(content, store->args[1])))
      return NO_VALUE;
    content = store->args[1];
  }
  bool fits = is_constant(m, content) && !value_is_undef(m, content) &&
              SAME(type_of(m, content), variable_type(m, variable));
  return fits && !is_declared_volatile(m, variable->result) ? content : NO_VALUE;
}

static bool share(TableSharer *t, Node *variable) {
  Module *m = t->m;
  Value content = only_content(t, variable), pointer = variable->result;
  if (!content.id) return false;
  bool changed = false;
  FOR_EACH (const Use, use, uses_of(t->uses, pointer)) {
    Node *user = node_at(m, use->user);
    if (user->opcode != SpvOpStore) continue;
    node_remove(m, user);
    changed = true;
  }
  Value first = {idmap_get(t->first_with, content.id)};
  if (first.id && SAME(type_of(m, first), type_of(m, pointer)) &&
      SAME(value_at(m, first)->attrs, value_at(m, pointer)->attrs)) {
    node_replace(m, variable, first);
    return true;
  }
  if (!variable->arg_count) node_add_arg(m, variable, content);
  idmap_set(t->first_with, content.id, pointer.id);
  return changed;
}

bool pass_share_tables(PassManager *pm, Node *function) {
  Module *m = pm->m;
  ValueVec variables = function_variables(m, function);
  if (!variables.count) return false;
  TableSharer t = {m, function_uses(m, function), idmap_take(m)};
  bool changed = false;
  FOR_EACH (Value, variable, variables) changed |= share(&t, def_of(m, *variable));
  VEC_FREE(variables);
  idmap_return(t.first_with);
  return changed;
}
