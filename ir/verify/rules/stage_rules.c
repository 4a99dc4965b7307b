// The rules for entry points, and for what their stages may run and use. The walk over the code
// notes which nodes are limited to some stages; here each entry point meets those that it reaches.
#include "ir/analysis/references.h"
#include "ir/verify/rules/validator.h"

void limit_stages(Validator *v, uint32_t stages, const char *what, SpvRule rule) {
  if (v->is_whole && !v->is_faulted)
    PUSH(v->m, v->limits, (StageLimit){v->node, what, stages, rule});
}

const char *describe_stages(Validator *v, uint32_t stages) {
  return stages_in_words(v->m, stages);
}

void fault_stage(Validator *v, const EntryScope *entry, const char *what) {
  fault(v, "%s is not for %s, such as \"%s\"", what, describe_stages(v, entry->stage), entry->name);
}

static void validate_count(Validator *v, const EntryScope *entry, Value count, SpvGroup group) {
  const Node *mode = entry->modes->groups[group];
  uint64_t number = 0;
  if (mode && const_get_int(v->m, count, &number) && number > node_literal(mode, 1))
    fault(v, "the count %s is over the %u that the execution mode of \"%s\" allows",
          spell(v, count), node_literal(mode, 1), entry->name);
}

static void meet_limit(Validator *v, const EntryScope *entry, const StageLimit *limit) {
  visit(v, limit->node);
  if (!(limit->stages & entry->stage)) fault_stage(v, entry, limit->what);
  bool needs_groups = limit->rule == RULE_TEXEL || limit->rule == RULE_IMAGE_QUERY ||
                      limit->rule == RULE_DERIVATIVE;
  if (needs_groups && entry->stage != STAGE_FRAG && !entry->modes->derivative_groups)
    fault(v,
          "in %s such as \"%s\", %s needs the execution mode DerivativeGroupQuadsKHR or "
          "DerivativeGroupLinearKHR",
          describe_stages(v, entry->stage), entry->name, limit->what);
  if (limit->rule == RULE_INTERLOCK && !entry->modes->groups[GROUP_INTERLOCK])
    fault(v, "%s needs an interlock mode on \"%s\"", limit->what, entry->name);
  if (limit->rule == RULE_MESH_OUTPUTS) {
    validate_count(v, entry, limit->node->args[0], GROUP_VERTEX_COUNT);
    validate_count(v, entry, limit->node->args[1], GROUP_PRIMITIVE_COUNT);
  }
}

static void validate_variable_use(Validator *v, const EntryScope *entry, const Reference *use,
                                  const IdMap *listed) {
  Module *m = v->m;
  const SpvEntry *storage = spv_storage_class(node_literal(def_of(m, use->target), 0));
  const SpvRules *rules = spv_rules(storage);
  visit(v, use->user);
  if (rules->stages && entry->stage && !(rules->stages & entry->stage) &&
      (v->vulkan || !(rules->usage & USAGE_VULKAN_STAGES)))
    fault_stage(v, entry,
                format_text(m, "the storage class %s of %s", storage->name, spell(v, use->target)));
  if (!idmap_get(listed, use->target.id) &&
      (!is_before_version(v, 4) || (storage->properties & STORAGE_ALWAYS_LISTED)))
    fault(v, "the entry point \"%s\" uses %s, but does not list it", entry->name,
          spell(v, use->target));
  if (v->vulkan) validate_built_ins(v, use->target, entry);
}

typedef struct {
  IdMap *listed;
  Value push_constants;
} EntryUses;

static void validate_uses(Validator *v, const EntryScope *entry, Value source, EntryUses *uses) {
  Module *m = v->m;
  FOR_EACH (const Reference, use, references_of(module_references(m), source)) {
    const Node *target = def_of(m, use->target);
    bool is_first_use = idmap_get(entry->reached, use->target.id) == source.id;
    if (!is_first_use || !spv_is_variable(target->opcode)) continue;
    validate_variable_use(v, entry, use, uses->listed);
    if (!v->vulkan || node_literal(target, 0) != SpvStorageClassPushConstant) continue;
    if (uses->push_constants.id && !has_capability(v, CAPABILITY_PUSH_CONSTANT_BANKS))
      fault(v, "the entry point \"%s\" uses two blocks of push constants, %s and %s", entry->name,
            spell(v, uses->push_constants), spell(v, use->target));
    uses->push_constants = use->target;
  }
}

static void validate_reached(Validator *v, const EntryScope *entry) {
  EntryUses uses = {.listed = idmap_take(v->m)};
  FOR_EACH (const Value, variable, values_from(node_args(entry->node), 1))
    idmap_set(uses.listed, variable->id, true);
  v->entry = entry;
  FOR_EACH (const uint32_t, id, entry->reached->keys) {
    uint32_t end = entry->stage ? idmap_get(v->end_limit, *id) : 0;
    for (uint32_t i = idmap_get(v->first_limit, *id); i < end; i++)
      meet_limit(v, entry, &v->limits.at[i]);
    validate_uses(v, entry, (Value){*id}, &uses);
  }
  v->entry = NULL;
  idmap_return(uses.listed);
}

static void validate_entry_function(Validator *v, const EntryScope *entry, PairMap *names) {
  Module *m = v->m;
  const Node *function = def_of(m, entry->node->args[0]);
  visit(v, entry->node);
  if (opcode_of(m, type_of(m, function->result)) != SpvOpTypeVoid)
    fault(v, "an entry point cannot return a value");
  if (first_region(m, function)->input_count && entry->stage != STAGE_KERNEL)
    fault(v, "a shader's entry point cannot have parameters");
  if (has_decoration(v, function->result, SpvDecorationLinkageAttributes))
    fault(v, "an entry point cannot have LinkageAttributes");
  Str name = str_intern(m, entry->name, strlen(entry->name));
  if ((*pairmap_at(m, names, name.id, node_literal(entry->node, 0)))++)
    fault(v, "two entry points of one stage are called \"%s\"", entry->name);
}

static void refuse_calls_of_entry_points(Validator *v) {
  FOR_FUNCTIONS (v->m, function) {
    FOR_EACH (const Reference, use, references_of(module_references(v->m), function->result)) {
      visit(v, use->user);
      if (use->calls && idmap_get(v->mode_index, use->target.id))
        fault(v, "%s is an entry point, and cannot be called", spell(v, use->target));
    }
  }
}

typedef struct {
  Validator *v;
  const IdMap *reached; // by any entry point
} RecursionFinder;

static void refuse_recursion(const ReferenceGraph *graph, References path, void *context) {
  (void)graph;
  const RecursionFinder *finder = context;
  if (!idmap_get(finder->reached, LAST(path).target.id)) return;
  visit(finder->v, LAST(path).user);
  (LAST(path).calls ? fault : caution)(
      finder->v, "Vulkan allows no recursion, but %s leads to this call of itself",
      spell(finder->v, LAST(path).target));
}

static void validate_call_graph(Validator *v) {
  const ReferenceGraph *graph = module_references(v->m);
  refuse_calls_of_entry_points(v);
  if (!v->vulkan) return;
  IdMap *reached = idmap_take(v->m);
  FOR_EACH (const uint32_t, function, v->mode_index->keys) idmap_set(reached, *function, *function);
  references_follow(graph, reached);
  ValueVec order = functions_callees_first(graph, refuse_recursion, &(RecursionFinder){v, reached});
  VEC_FREE(order);
  idmap_return(reached);
}

void validate_entry_points(Validator *v) {
  Module *m = v->m;
  PairMap names = {0};
  IdMap *reached = idmap_take(m);
  validate_modes(v);
  validate_call_graph(v);
  FOR_NODES (m, node, m->header) {
    if (node->opcode != SpvOpEntryPoint) continue;
    Value function = node->args[0];
    EntryScope entry = {node, (const char *)(node_literals(node).at + 1),
                        stage_of_model(node_literal(node, 0)),
                        &v->modes.at[idmap_get(v->mode_index, function.id) - 1], reached};
    idmap_clear(reached);
    idmap_set(reached, function.id, function.id);
    references_follow(module_references(m), reached);
    validate_entry_function(v, &entry, &names);
    validate_entry_modes(v, &entry);
    validate_interface(v, &entry);
    validate_reached(v, &entry);
  }
  idmap_return(reached);
  pairmap_free(&names);
}
