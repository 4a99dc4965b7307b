// promote-private: turns a Private variable into SSA values. It does so where only one function
// uses the variable and that function runs once, because it is an entry point that nothing calls.
#include "ir/analysis/facts.h"
#include "ir/core/builder.h"
#include "ir/core/types.h"
#include "ir/passes/manager.h"
#include "ir/passes/promote/promote.h"
#include "ir/transform/debug_info.h"

enum { MUST_STAY = UINT32_C(0x7FFFFFFF) };

typedef struct {
  Module *m;
  IdMap *variable_of; // a Private variable, or a pointer into one -> the variable
  IdMap *user;        // such a variable -> the one function that uses it, or MUST_STAY
  IdMap *runs_once;   // by function value
} Localizer;

static bool find_variables(Localizer *l) {
  Module *m = l->m;
  FOR_NODES (m, node, m->globals) {
    if (node->opcode == SpvOpVariable && node_literal(node, 0) == SpvStorageClassPrivate &&
        !value_decoration(m, node->result, SpvDecorationLinkageAttributes, NULL) &&
        variable_type(m, node).id && !has_trait(m, node->result, TRAIT_UNKNOWN | TRAIT_ALIASED))
      idmap_set(l->variable_of, node->result.id, node->result.id);
  }
  return l->variable_of->keys.count != 0;
}

// A variable that a declaration names stays where it is, and a function may be called through it.
static void keep(Localizer *l, Values values) {
  FOR_EACH (const Value, value, values) {
    if (idmap_get(l->variable_of, value->id)) idmap_set(l->user, value->id, MUST_STAY);
    if (idmap_get(l->runs_once, value->id)) idmap_set(l->runs_once, value->id, false);
  }
}

static void survey_declarations(const PassManager *pm, Localizer *l) {
  Module *m = l->m;
  FOR_NODES (m, node, m->header) {
    bool is_mode_of_function = spv_section(node->opcode) == SECTION_MODES &&
                               opcode_of(m, node_arg(node, 0)) == SpvOpFunction;
    if (node->opcode != SpvOpEntryPoint)
      keep(l, values_from(node_args(node), is_mode_of_function));
    else if (!value_decoration(m, node->args[0], SpvDecorationLinkageAttributes, NULL) &&
             pass_may_optimize(pm, def_of(m, node->args[0])))
      idmap_set(l->runs_once, node->args[0].id, true);
  }
  const Region *sections[] = {m->globals, m->functions};
  for (size_t i = 0; i < LENGTH(sections); i++) {
    FOR_NODES (m, node, sections[i]) {
      if (!op_is_debug(node)) keep(l, node_args(node));
      FOR_ATTRS (m, attr, value_at(m, node->result)->attrs) keep(l, attr.args);
    }
  }
}

static void survey_function(Localizer *l, const Node *function) {
  const Region *body = first_region(l->m, function);
  FOR_TREE (l->m, node, body) {
    for (uint32_t i = 0; i < node->arg_count && !op_is_debug(node); i++) {
      if (idmap_get(l->runs_once, node->args[i].id))
        idmap_set(l->runs_once, node->args[i].id, false);
      uint32_t variable = idmap_get(l->variable_of, node->args[i].id);
      if (!variable) continue;
      uint32_t user = idmap_get(l->user, variable);
      bool can_go = (!user || user == function->result.id) && use_is_promotable(l->m, node, i);
      idmap_set(l->user, variable, can_go ? function->result.id : MUST_STAY);
      if (can_go && op_derives_pointer(node)) idmap_set(l->variable_of, node->result.id, variable);
    }
  }
}

// The function that a pointer's variable moves to, or none.
static Value new_home(const Localizer *l, uint32_t pointer) {
  uint32_t user = idmap_get(l->user, idmap_get(l->variable_of, pointer));
  return (Value){idmap_get(l->runs_once, user) ? user : 0};
}

static void move_into(Module *m, Node *variable, const Node *function) {
  Region *body = first_region(m, function);
  nodes_move(m, variable, node_at(m, variable->next), body, node_at(m, body->first));
  variable->place = (Attrs){0}; // a debug scope may not stand among the variables
  node_set_inst(m, variable,
                (Inst){SpvOpVariable, node_args(variable), WORDS(SpvStorageClassFunction)});
}

static void drop_from_interfaces(const Localizer *l) {
  FOR_NODES (l->m, node, l->m->header) {
    if (node->opcode != SpvOpEntryPoint) continue;
    for (uint32_t i = 1; i < node->arg_count; i++) {
      if (new_home(l, node->args[i].id).id) node_set_arg(l->m, node, i, NO_VALUE);
    }
    node_drop_blank_args(l->m, node);
  }
}

static bool localize(PassManager *pm, Localizer *l) {
  Module *m = l->m;
  IdMap *homes = idmap_take(m), *moved = idmap_take(m);
  FOR_EACH (uint32_t, id, l->variable_of->keys) {
    Value home = new_home(l, *id);
    if (!home.id) continue;
    Value pointer = {*id}, pointee = type_pointee(m, type_of(m, pointer));
    value_set_type(m, pointer, type_pointer(m, SpvStorageClassFunction, pointee));
    if (idmap_get(l->variable_of, *id) == *id) move_into(m, def_of(m, pointer), def_of(m, home));
    idmap_set(moved, *id, true);
    idmap_set(homes, home.id, true);
  }
  drop_from_interfaces(l);
  debug_forget_globals(m, moved);
  FOR_EACH (uint32_t, home, homes->keys) {
    pass_promote(pm, def_of(m, (Value){*home}));
    function_resolve(m, def_of(m, (Value){*home}));
    pass_note_changed(pm, def_of(m, (Value){*home}));
  }
  bool changed = homes->keys.count != 0;
  idmap_return(moved);
  idmap_return(homes);
  return changed;
}

bool pass_promote_private(PassManager *pm) {
  Module *m = pm->m;
  Localizer l = {m, idmap_take(m), idmap_take(m), .runs_once = idmap_take(m)};
  bool changed = false;
  if (find_variables(&l)) {
    survey_declarations(pm, &l);
    FOR_FUNCTIONS (m, function) survey_function(&l, function);
    changed = localize(pm, &l);
  }
  idmap_return(l.runs_once);
  idmap_return(l.user);
  idmap_return(l.variable_of);
  return changed;
}
