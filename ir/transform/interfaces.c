#include "ir/transform/interfaces.h"

#include "ir/analysis/references.h"
#include "ir/core/edit.h"
#include "ir/core/types.h"

// Summaries may take this many steps for each reference in the module.
enum { STEPS_PER_REFERENCE = 16 };

// Many entry points may share one large call graph. So that each does not walk it again, a function
// gets a summary of the variables that it reaches, for as long as a linear budget lasts.
typedef struct {
  const ReferenceGraph *graph;
  WordVec variables;  // of all summaries
  IdMap *start, *end; // function -> its part of those; the end counts from 1
  uint64_t steps;
  const IdMap *kept_unused; // null to keep all inputs and outputs
} Reach;

static Words summary_of(const Reach *reach, uint32_t function) {
  uint32_t start = idmap_get(reach->start, function), end = idmap_get(reach->end, function) - 1;
  return start < end ? (Words){reach->variables.at + start, end - start} : NO_WORDS;
}

// Fills the set with a function and the variables that it reaches, among other functions.
static void gather(Reach *reach, Value function, IdMap *reached) {
  idmap_set(reached, function.id, true);
  for (uint32_t i = 0; i < reached->keys.count; i++) {
    Value source = {reached->keys.at[i]};
    if (idmap_get(reach->end, source.id)) {
      Words summary = summary_of(reach, source.id);
      FOR_EACH (const uint32_t, variable, summary) idmap_set(reached, *variable, true);
      reach->steps += summary.count;
      continue;
    }
    References references = references_of(reach->graph, source);
    FOR_EACH (const Reference, reference, references)
      idmap_set(reached, reference->target.id, true);
    reach->steps += references.count;
  }
}

static void allow_cycle(const ReferenceGraph *graph, References path, void *context) {
  (void)graph, (void)path, (void)context;
}

static void summarize_functions(Reach *reach) {
  Module *m = reach->graph->m;
  ValueVec order = functions_callees_first(reach->graph, allow_cycle, NULL);
  IdMap *reached = idmap_take(m);
  uint64_t budget = (uint64_t)STEPS_PER_REFERENCE * reach->graph->references.count;
  for (uint32_t i = 0; i < order.count && reach->steps <= budget; i++) {
    gather(reach, order.at[i], reached);
    idmap_set(reach->start, order.at[i].id, reach->variables.count);
    FOR_EACH (const uint32_t, id, reached->keys) {
      if (spv_is_variable(opcode_of(m, (Value){*id}))) PUSH(m, reach->variables, *id);
    }
    idmap_set(reach->end, order.at[i].id, reach->variables.count + 1);
    idmap_clear(reached);
  }
  idmap_return(reached);
  VEC_FREE(order);
}

static bool belongs_in_interface(const Module *m, Value value, bool is_used) {
  if (!spv_is_variable(opcode_of(m, value))) return false;
  uint32_t storage = spv_storage_class(type_storage_class(m, type_of(m, value)))->properties;
  if (storage & STORAGE_ALWAYS_LISTED) return true;
  return m->version >= SPIRV_1_4 && (is_used || !(storage & STORAGE_LISTED_WHEN_USED));
}

bool variable_stays_listed(const Module *m, Value variable) {
  if (!(m->preserved & SPVT_PRESERVE_INTERFACE)) return false;
  uint32_t storage = type_storage_class(m, type_of(m, variable));
  return !(spv_storage_class(storage)->properties & STORAGE_INTERNAL);
}

static bool stays_in_interface(const Reach *reach, Value value, bool is_used) {
  const Module *m = reach->graph->m;
  if (is_used || variable_stays_listed(m, value)) return belongs_in_interface(m, value, true);
  return belongs_in_interface(m, value, false) &&
         (!reach->kept_unused || idmap_get(reach->kept_unused, value.id));
}

// What was listed keeps its order.
static bool update_interface(Reach *reach, Node *entry_point) {
  Module *m = reach->graph->m;
  IdMap *used = idmap_take(m), *listed = idmap_take(m);
  Value function = entry_point->args[0];
  gather(reach, function, used);
  idmap_set(listed, function.id, true);
  FOR_EACH (const Value, arg, node_args(entry_point)) {
    if (stays_in_interface(reach, *arg, idmap_get(used, arg->id))) idmap_set(listed, arg->id, true);
  }
  FOR_EACH (uint32_t, id, used->keys) {
    if (belongs_in_interface(m, (Value){*id}, true)) idmap_set(listed, *id, true);
  }
  Inst inst = node_inst(entry_point);
  inst.args = (Values){(const Value *)listed->keys.at, listed->keys.count};
  bool changes = !values_equal(inst.args, node_args(entry_point));
  if (changes) node_set_inst(m, entry_point, inst);
  idmap_return(listed);
  idmap_return(used);
  return changes;
}

bool module_trim_interfaces(Module *m, const IdMap *kept_unused) {
  Reach reach = {module_references(m), .start = idmap_take(m), .end = idmap_take(m),
                 .kept_unused = kept_unused};
  summarize_functions(&reach);
  bool changed = false;
  FOR_NODES (m, node, m->header) {
    if (node->opcode == SpvOpEntryPoint) changed |= update_interface(&reach, node);
  }
  VEC_FREE(reach.variables);
  idmap_return(reach.end);
  idmap_return(reach.start);
  return changed;
}

bool module_update_interfaces(Module *m) {
  return module_trim_interfaces(m, NULL);
}
