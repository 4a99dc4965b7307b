// promote: turns Function variables into SSA values, as LLVM's mem2reg does.
//
// Each load looks for the value that its variable holds at that point (sources.c). So a region
// input, which is the IR's phi, is added only where some load needs it, however many variables and
// exits there are. A load or store of a member becomes an extract or an insert.
#include "ir/analysis/aliasing.h"
#include "ir/analysis/facts.h"
#include "ir/core/attrs.h"
#include "ir/core/builder.h"
#include "ir/core/constants.h"
#include "ir/passes/manager.h"
#include "ir/passes/promote/promoter.h"
#include "ir/transform/debug_info.h"

enum {
  MIN_STEPS = 1 << 22, // that a function's phis may take: these, and some for each of its nodes
  STEPS_PER_NODE = 64,
  STEPS_PER_OPERAND = 16,
};

// ---- Which variables ----

static Variable *variable_of(const Promoter *p, Value pointer) {
  uint32_t index = idmap_get(p->variable_of, pointer.id);
  return index ? &p->variables.at[index - 1] : NULL;
}

static Variable *promoted(const Promoter *p, Value pointer) {
  Variable *variable = variable_of(p, pointer);
  return variable && !variable->stays ? variable : NULL;
}

static void survey_use(Promoter *p, Node *user, uint32_t index, Variable *variable) {
  Module *m = p->m;
  if (!p->users.count || LAST(p->users) != user) PUSH(m, p->users, user);
  if (op_is_debug(user)) {
    if (!variable->declare && op_declares(m, user, variable->pointer)) variable->declare = user;
    return;
  }
  variable->stays |= !use_is_promotable(m, user, index);
  if (variable->stays || !op_derives_pointer(user)) return;
  idmap_set(p->variable_of, user->result.id, idmap_get(p->variable_of, user->args[0].id));
  uint32_t steps = 0;
  for (const Node *def = user; op_derives_pointer(def); def = def_of(m, def->args[0])) steps++;
  variable->stays = steps > MAX_POINTER_STEPS;
}

// Returns whether any variable can go.
static bool survey(Promoter *p) {
  FOR_TREE (p->m, node, p->body) {
    for (uint32_t i = 0; i < node->arg_count; i++) {
      Variable *variable = variable_of(p, node->args[i]);
      if (variable) survey_use(p, node, i, variable);
    }
  }
  FOR_EACH (Variable, variable, p->variables) {
    if (!variable->stays) return true;
  }
  return false;
}

// A copy becomes a load and a store.
static void expand_copies(Promoter *p) {
  NodeVec users = {0};
  FOR_EACH (Node *, entry, p->users) {
    Node *user = *entry;
    if (user->opcode == SpvOpCopyMemory &&
        (promoted(p, user->args[0]) || promoted(p, user->args[1])))
      PUSH(p->m, users, copy_become_load_and_store(p->m, user));
    PUSH(p->m, users, user);
  }
  VEC_FREE(p->users);
  p->users = users;
}

// ---- The stores ----

// The indices from the variable to what a pointer points to.
static Words path_of(Promoter *p, Value pointer) {
  const Node *def = def_of(p->m, pointer);
  p->path.count = 0;
  if (!op_derives_pointer(def)) return NO_WORDS;
  path_of(p, def->args[0]);
  FOR_EACH (const Value, step, member_indices(def)) {
    uint64_t index = 0;
    const_get_int(p->m, *step, &index);
    PUSH(p->m, p->path, (uint32_t)index);
  }
  return WORDS_OF(p->path);
}

static void list_stores(Promoter *p) {
  Module *m = p->m;
  FOR_EACH (Node *, user, p->users) {
    Variable *variable = (*user)->opcode == SpvOpStore ? promoted(p, (*user)->args[0]) : NULL;
    if (variable) variable->store_count++;
  }
  p->stores = TEMP(m, Store, (size_t)p->users.count + p->variables.count);
  uint32_t next = 0;
  FOR_EACH (Variable, variable, p->variables) {
    variable->first_store = next;
    next += variable->store_count + 1;
    variable->store_count = 1;
    p->stores[variable->first_store] =
        (Store){0, p->body->self, node_arg(def_of(m, variable->pointer), 0)};
  }
  FOR_EACH (Node *, entry, p->users) {
    const Node *user = *entry;
    Variable *variable = user->opcode == SpvOpStore ? promoted(p, user->args[0]) : NULL;
    if (!variable) continue;
    Value value = path_of(p, user->args[0]).count ? value_create(m, variable->type) : user->args[1];
    p->stores[variable->first_store + variable->store_count++] =
        (Store){position_of(p->positions, user), user->parent, value};
  }
}

// The variable whose value a user needs: a load does, and so does a store to a part.
static Variable *variable_read_by(Promoter *p, const Node *user) {
  Variable *variable = promoted(p, user->args[0]);
  bool reads = user->opcode == SpvOpLoad ||
               (variable && user->opcode == SpvOpStore && path_of(p, user->args[0]).count);
  return reads ? variable : NULL;
}

// A variable that no phi may hold can still go if each load has one store that it reads.
static void keep_those_without_phis(Promoter *p) {
  FOR_EACH (Node *, entry, p->users) {
    const Node *user = *entry;
    Variable *variable = variable_read_by(p, user);
    if (!variable || type_allows_phi(p->m, variable->type)) continue;
    const Store *store = find_source(p, variable, user).store;
    variable->stays = !store || !store->value.id;
  }
}

// Follows a read back through its joins as rewriting would, but changes nothing.
static bool phis_fit(Promoter *p, PairMap *seen, const Variable *variable, Node *read,
                     uint64_t budget) {
  Module *m = p->m;
  NodeVec pending = {0};
  PUSH(m, pending, read);
  bool fits = true;
  while (fits && pending.count) {
    const Region *join = find_source(p, variable, POP(pending)).join;
    if (!join || (*pairmap_at(m, seen, variable->pointer.id, join->self.id))++) continue;
    uint32_t before = pending.count;
    FOR_EDGES (p->edges, edge, join) PUSH(m, pending, edge->node);
    p->steps += (uint64_t)STEPS_PER_OPERAND * (pending.count - before);
    fits = p->steps <= budget && pending.count - before <= MAX_PHI_ENTRIES;
  }
  VEC_FREE(pending);
  return fits;
}

// n variables that each pass through n jumps need n * n operands as values. Those that would
// overrun a linear budget, or the size of an instruction, stay in memory.
static void keep_those_too_costly(Promoter *p) {
  uint64_t jumps = p->edges->all.count;
  if (p->variables.count * jumps < MAX_PHI_ENTRIES) return;
  uint64_t budget = p->steps + MIN_STEPS + (uint64_t)STEPS_PER_NODE * p->positions->code_size;
  PairMap seen = {0};
  FOR_EACH (Node *, user, p->users) {
    Variable *variable = variable_read_by(p, *user);
    if (variable)
      variable->stays = p->steps > budget || !phis_fit(p, &seen, variable, *user, budget);
  }
  pairmap_free(&seen);
}

// ---- Rewriting ----

static void rewrite_load(Promoter *p, const Variable *variable, Node *load) {
  Module *m = p->m;
  Value whole = value_before(p, variable, load);
  Words path = path_of(p, load->args[0]);
  if (path.count)
    node_set_inst(m, load, (Inst){SpvOpCompositeExtract, VALUES(whole), path});
  else if (value_can_stand_for(m, whole, load->result))
    node_replace(m, load, whole);
  else
    node_set_inst(m, load, (Inst){SpvOpCopyObject, VALUES(whole), NO_WORDS});
}

static void rewrite_store(Promoter *p, const Variable *variable, Node *store) {
  Module *m = p->m;
  Value value = store_before(p, variable, position_of(p->positions, store) + 1)->value;
  Words path = path_of(p, store->args[0]);
  describe_store(p, variable, store, path);
  if (!path.count) {
    node_remove(m, store);
    return;
  }
  Value whole = value_before(p, variable, store);
  node_set_inst(m, store, (Inst){SpvOpCompositeInsert, VALUES(store->args[1], whole), path});
  node_define(m, store, value, variable->type);
}

static void rewrite_user(Promoter *p, Node *user) {
  Variable *variable = NULL;
  for (uint32_t i = 0; i < user->arg_count && !variable; i++) variable = promoted(p, user->args[i]);
  if (!variable) return;
  if (op_declares(p->m, user, variable->pointer)) describe_declare(p, variable, user);
  if (user->opcode == SpvOpLoad)
    rewrite_load(p, variable, user);
  else if (user->opcode == SpvOpStore)
    rewrite_store(p, variable, user);
  else
    node_remove(p->m, user);
}

static bool rewrite(Promoter *p, const Node *function, bool allows_any_phi) {
  Module *m = p->m;
  expand_copies(p);
  p->positions = function_positions(m, function);
  p->edges = function_edges(m, function);
  list_stores(p);
  if (!allows_any_phi) {
    keep_those_without_phis(p);
    keep_those_too_costly(p);
  }
  FOR_EACH (Node *, user, p->users) rewrite_user(p, *user);
  fill_phis(p);
  bool changed = false;
  FOR_EACH (Variable, variable, p->variables) {
    if (!variable->stays) node_remove(m, def_of(m, variable->pointer));
    changed |= !variable->stays;
  }
  return changed;
}

static bool has_plain_start(const Module *m, const Variable *variable) {
  Value initial = node_arg(def_of(m, variable->pointer), 0);
  return !initial.id || (SAME(type_of(m, initial), variable->type) && value_is_global(m, initial));
}

bool promote_variables(Module *m, Node *function, Values variables, bool allows_any_phi) {
  if (!variables.count) return false;
  Promoter p = {.m = m, .body = first_region(m, function), .variable_of = idmap_take(m)};
  FOR_EACH (const Value, pointer, variables) {
    Variable variable = {.pointer = *pointer, .type = type_pointee(m, type_of(m, *pointer))};
    variable.stays = !value_is_type(m, variable.type) ||
                     has_trait(m, variable.type, TRAIT_UNKNOWN) ||
                     value_is_decorated(m, *pointer, DECORATION_UNKNOWN) ||
                     opcode_of(m, variable.type) == SpvOpTypeVoid || !has_plain_start(m, &variable);
    PUSH(m, p.variables, variable);
    idmap_set(p.variable_of, pointer->id, p.variables.count);
  }
  bool changed = survey(&p) && rewrite(&p, function, allows_any_phi);
  idmap_return(p.variable_of);
  temp_free(p.stores);
  pairmap_free(&p.inputs);
  VEC_FREE(p.variables);
  VEC_FREE(p.users);
  VEC_FREE(p.phis);
  VEC_FREE(p.path);
  return changed;
}

ValueVec function_variables(Module *m, const Node *function) {
  ValueVec variables = {0};
  FOR_NODES (m, node, first_region(m, function)) {
    if (node->opcode == SpvOpVariable) PUSH(m, variables, node->result);
  }
  return variables;
}

bool pass_promote(PassManager *pm, Node *function) {
  Module *m = pm->m;
  ValueVec variables = function_variables(m, function);
  bool changed = promote_variables(m, function, VALUES_OF(variables), false);
  VEC_FREE(variables);
  return changed;
}
