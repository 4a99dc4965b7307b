// share-tables: a local variable that only ever gets one constant has it from the start, and those
// with the same constant become one. Compilers fill a look-up table anew before each use, since
// only memory can be indexed at run time.
#include "ir/analysis/aliasing.h"
#include "ir/core/constants.h"
#include "ir/core/edit.h"
#include "ir/passes/fold/fold.h"
#include "ir/passes/manager.h"
#include "ir/passes/promote/promote.h"

enum { CHANGES = MAX_RECORDS }; // no value has this id

typedef struct {
  Module *m;
  IdMap *variable_of; // a variable, or an access chain into one -> the variable
  IdMap *content;     // variable -> the constant that it gets, or CHANGES
  NodeVec stores;
} Tables;

static void note_content(Tables *t, Value variable, Value content) {
  uint32_t known = idmap_get(t->content, variable.id);
  bool fits = is_constant(t->m, content) && !value_is_undef(t->m, content) &&
              SAME(type_of(t->m, content), type_pointee(t->m, type_of(t->m, variable)));
  idmap_set(t->content, variable.id,
            fits && (!known || known == content.id) ? content.id : CHANGES);
}

static void note_use(Tables *t, Node *user, uint32_t index, Value variable) {
  if (index == 0 && is_access_chain(user)) {
    idmap_set(t->variable_of, user->result.id, variable.id);
  } else if (user->opcode == SpvOpStore && SAME(user->args[0], variable) && index == 0 &&
             access_is_plain(t->m, user)) {
    note_content(t, variable, user->args[1]);
    PUSH(t->m, t->stores, user);
  } else if (user->opcode != SpvOpLoad) {
    idmap_set(t->content, variable.id, CHANGES);
  }
}

static void survey(Tables *t, const Node *function, Values variables) {
  Module *m = t->m;
  FOR_EACH (const Value, variable, variables) {
    const Node *def = def_of(m, *variable);
    idmap_set(t->variable_of, variable->id, variable->id);
    if (def->arg_count) note_content(t, *variable, def->args[0]);
  }
  const Region *body = first_region(m, function);
  FOR_TREE (m, node, body) {
    for (uint32_t i = 0; i < node->arg_count; i++) {
      Value variable = {idmap_get(t->variable_of, node->args[i].id)};
      if (variable.id) note_use(t, node, i, variable);
    }
  }
}

static Value table_content(const Tables *t, Value variable) {
  uint32_t content = idmap_get(t->content, variable.id);
  return content == CHANGES ? NO_VALUE : (Value){content};
}

static bool share(Tables *t, Values variables) {
  Module *m = t->m;
  bool changed = false;
  FOR_EACH (Node *, store, t->stores) {
    if (!table_content(t, (*store)->args[0]).id) continue;
    node_remove(m, *store);
    changed = true;
  }
  IdMap *first_with = idmap_take(m); // by content
  FOR_EACH (const Value, variable, variables) {
    Value content = table_content(t, *variable), first = {idmap_get(first_with, content.id)};
    Node *def = def_of(m, *variable);
    if (!content.id) continue;
    if (first.id && SAME(type_of(m, first), type_of(m, *variable)) &&
        SAME(value_at(m, first)->attrs, value_at(m, *variable)->attrs)) {
      node_replace(m, def, first);
      changed = true;
      continue;
    }
    if (!def->arg_count) node_add_arg(m, def, content);
    idmap_set(first_with, content.id, variable->id);
  }
  idmap_return(first_with);
  return changed;
}

bool pass_share_tables(PassManager *pm, Node *function) {
  Module *m = pm->m;
  ValueVec variables = function_variables(m, function);
  if (!variables.count) return false;
  Tables t = {m, idmap_take(m), .content = idmap_take(m)};
  survey(&t, function, VALUES_OF(variables));
  bool changed = share(&t, VALUES_OF(variables));
  VEC_FREE(t.stores);
  VEC_FREE(variables);
  idmap_return(t.content);
  idmap_return(t.variable_of);
  return changed;
}
