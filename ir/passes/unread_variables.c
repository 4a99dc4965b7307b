// unread-variables: removes the stores to each Workgroup or Private variable that nothing reads.
// dead-code and dead-globals then remove the stored values and the variable.
#include "ir/analysis/aliasing.h"
#include "ir/analysis/facts.h"
#include "ir/core/edit.h"
#include "ir/passes/manager.h"

typedef struct {
  Node *op, *function;
} VariableWrite;

typedef struct {
  Module *m;
  IdMap *variable_of; // a variable, or an access chain into one -> the variable
  IdMap *is_read;     // by variable
  VEC(VariableWrite) writes;
} ReadFinder;

static void find_candidates(ReadFinder *f) {
  Module *m = f->m;
  FOR_NODES (m, node, m->globals) {
    if (node->opcode == SpvOpVariable &&
        (spv_storage_class(node_literal(node, 0))->properties & STORAGE_INTERNAL) &&
        variable_is_distinct(m, node->result) &&
        !value_decoration(m, node->result, SpvDecorationLinkageAttributes, NULL))
      idmap_set(f->variable_of, node->result.id, node->result.id);
  }
}

// `function` is null for a declaration.
static void note_uses(ReadFinder *f, Node *user, Node *function, bool may_remove) {
  for (uint32_t i = 0; i < user->arg_count && !op_is_debug(user); i++) {
    uint32_t variable = idmap_get(f->variable_of, user->args[i].id);
    if (!variable) continue;
    if (i == 0 && is_access_chain(user))
      idmap_set(f->variable_of, user->result.id, variable);
    else if (i == 0 && may_remove && op_only_stores(f->m, user))
      PUSH(f->m, f->writes, (VariableWrite){user, function});
    else
      idmap_set(f->is_read, variable, true);
  }
}

static void find_reads(const PassManager *pm, ReadFinder *f) {
  Module *m = f->m;
  FOR_NODES (m, node, m->globals) note_uses(f, node, NULL, false);
  FOR_FUNCTIONS (m, function) {
    const Region *body = first_region(m, function);
    bool may_remove = pass_may_optimize(pm, function);
    FOR_TREE (m, node, body) note_uses(f, node, function, may_remove);
  }
}

bool pass_unread_variables(PassManager *pm) {
  Module *m = pm->m;
  ReadFinder f = {m, idmap_take(m), .is_read = idmap_take(m)};
  find_candidates(&f);
  if (f.variable_of->keys.count) find_reads(pm, &f);
  bool changed = false;
  FOR_EACH (VariableWrite, write, f.writes) {
    if (idmap_get(f.is_read, idmap_get(f.variable_of, write->op->args[0].id))) continue;
    node_remove(m, write->op);
    pass_note_changed(pm, write->function);
    changed = true;
  }
  VEC_FREE(f.writes);
  idmap_return(f.is_read);
  idmap_return(f.variable_of);
  return changed;
}
