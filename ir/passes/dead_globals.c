// Three passes that remove unused declarations:
// - dead-globals removes the functions and declarations that nothing needs, by mark and sweep;
// - strip-unused-interface does the same, and also removes those that only a host would look at;
// - trim-entry-points only takes unused variables off the interface lists of entry points.
#include "ir/analysis/facts.h"
#include "ir/core/attrs.h"
#include "ir/core/globals.h"
#include "ir/core/types.h"
#include "ir/passes/manager.h"
#include "ir/transform/debug_info.h"
#include "ir/transform/interfaces.h"

typedef struct {
  Module *m;
  bool keeps_interface;
  const IdMap *expendable; // variables that stay only if used or preserved; may be null
  IdMap *live_nodes, *seen_attrs;
  NodeVec pending;
  IdMap *removed; // values
} Collector;

static bool is_live(const Collector *c, Value global) {
  return idmap_get(c->live_nodes, value_at(c->m, global)->node.id);
}

static void mark_node(Collector *c, Node *node) {
  idmap_set(c->live_nodes, node->self.id, true);
  PUSH(c->m, c->pending, node);
}

static inline void mark_value(Collector *c, Value value) {
  Node *def = def_of(c->m, value);
  if (node_is_global(def) && !idmap_get(c->live_nodes, def->self.id)) mark_node(c, def);
}

static void mark_attrs(Collector *c, Attrs attrs) {
  if (idmap_get(c->seen_attrs, attrs.id)) return;
  idmap_set(c->seen_attrs, attrs.id, true);
  FOR_ATTRS (c->m, attr, attrs) {
    FOR_EACH (const Value, arg, attr.args) mark_value(c, *arg);
  }
}

static inline void mark_type_and_attrs(Collector *c, Value value) {
  mark_value(c, type_of(c->m, value));
  if (value_at(c->m, value)->attrs.id) mark_attrs(c, value_at(c->m, value)->attrs);
}

// Whether an arg only lists or describes something, and can do without it.
static bool is_weak_arg(const Module *m, const Node *node, uint32_t index) {
  if (node->opcode == SpvOpEntryPoint)
    return index > 0 && !variable_stays_listed(m, node->args[index]);
  if (!op_is_debug(node)) return false;
  uint32_t opcode = opcode_of(m, node->args[index]);
  return opcode == SpvOpFunction || spv_is_variable(opcode);
}

static void mark_uses(Collector *c, const Node *node) {
  bool may_be_weak = node_is_global(node) || op_is_debug(node);
  for (uint32_t i = 0; i < node->arg_count; i++) {
    if (!may_be_weak || !is_weak_arg(c->m, node, i)) mark_value(c, node->args[i]);
  }
  if (node->result.id) mark_type_and_attrs(c, node->result);
  if (node->place.id) mark_attrs(c, node->place);
  if (!node->regions.id) return;
  FOR_REGIONS (c->m, region, node) {
    FOR_EACH (const Value, input, region_inputs(region)) mark_type_and_attrs(c, *input);
  }
  if (!node_is_control(node)) return;
  FOR_EACH (const Value, result, region_inputs(node_merge(c->m, node)))
    mark_type_and_attrs(c, *result);
}

static void mark(Collector *c) {
  while (c->pending.count) {
    const Node *global = POP(c->pending);
    mark_uses(c, global);
    if (global->kind != NODE_FUNCTION) continue;
    const Region *body = first_region(c->m, global);
    FOR_TREE (c->m, node, body) mark_uses(c, node);
  }
}

// ---- What stays for its own sake ----

static bool is_exported(const Module *m, Value value) {
  Words linkage;
  return value_decoration(m, value, SpvDecorationLinkageAttributes, &linkage) &&
         LAST(linkage) != SpvLinkageTypeImport;
}

// An initializer does its work though no code uses the variable, if something else sees the memory.
static bool initializes_for_others(Module *m, const Node *variable, Space space) {
  return variable_initializer(variable).id &&
         (space == SPACE_OUTPUT || (space == SPACE_WORKGROUP &&
                                    has_trait(m, variable->result, TRAIT_BLOCK | TRAIT_ALIASED)));
}

// These change how a shader runs, even if it never looks at them.
static bool works_unused(Module *m, const Node *node) {
  Words built_in;
  if (value_decoration(m, node->result, SpvDecorationBuiltIn, &built_in) &&
      (!spv_is_variable(node->opcode) || built_in.at[0] == SpvBuiltInSampleId ||
       built_in.at[0] == SpvBuiltInSamplePosition))
    return true;
  if (!spv_is_variable(node->opcode)) return false;
  Space space = spv_storage_class(node_literal(node, 0))->space;
  // OpTraceNV names its payload by a location, and not by the variable.
  bool is_found_by_location =
      space == SPACE_PAYLOADS && module_has_capability(m, SpvCapabilityRayTracingNV);
  return space == SPACE_UNKNOWN || is_found_by_location || initializes_for_others(m, node, space) ||
         has_trait(m, node->result, TRAIT_WORKS_UNUSED | TRAIT_UNKNOWN);
}

static bool is_host_interface(const Module *m, const Node *node) {
  if (value_is_decorated(m, node->result, DECORATION_BINDS)) return true;
  return spv_is_variable(node->opcode) &&
         !(spv_storage_class(node_literal(node, 0))->properties & STORAGE_INTERNAL) &&
         !value_decoration(m, node->result, SpvDecorationLinkageAttributes, NULL);
}

static bool is_preserved(const Module *m, const Node *node) {
  if (!m->preserved || !is_host_interface(m, node)) return false;
  if (!spv_is_variable(node->opcode)) return m->preserved & SPVT_PRESERVE_SPEC_CONSTANTS;
  bool is_between_stages =
      spv_storage_class(node_literal(node, 0))->properties & STORAGE_ALWAYS_LISTED;
  return !is_between_stages && (m->preserved & SPVT_PRESERVE_BINDINGS);
}

static bool is_root(const Collector *c, const Node *node) {
  Module *m = c->m;
  if (node->opcode != SpvOpExtInstImport && op_is_debug_number(node, DEBUG_INLINED_AT))
    return false;
  bool is_declaration = node->kind == NODE_FUNCTION || node->opcode == SpvOpUndef ||
                        node->opcode == SpvOpExtInstImport || spv_is_variable(node->opcode) ||
                        (spv_instruction(node->opcode)->flags & (SPV_IS_TYPE | SPV_IS_CONSTANT));
  if (!is_declaration || !node->result.id) return true;
  // The rest of a long declaration follows it in instructions of its own.
  const Node *next = node_at(m, node->next);
  if (next && !next->result.id && SAME(node->parent, m->globals->self)) return true;
  if (!value_at(m, node->result)->attrs.id && !spv_is_variable(node->opcode)) return false;
  if (is_exported(m, node->result) || is_preserved(m, node)) return true;
  if (c->expendable && idmap_get(c->expendable, node->result.id)) return false;
  return works_unused(m, node) || (c->keeps_interface && is_host_interface(m, node));
}

// ---- Sweeping ----

static void drop_dead_interface(const Collector *c, Node *entry_point) {
  for (uint32_t i = 1; i < entry_point->arg_count; i++) {
    if (!is_live(c, entry_point->args[i])) node_set_arg(c->m, entry_point, i, NO_VALUE);
  }
  node_drop_blank_args(c->m, entry_point);
}

static void sweep(Collector *c, const Region *region) {
  FOR_NODES (c->m, node, region) {
    if (node->opcode == SpvOpEntryPoint) drop_dead_interface(c, node);
    if (idmap_get(c->live_nodes, node->self.id)) continue;
    node_remove(c->m, node);
    idmap_set(c->removed, node->result.id, true);
  }
}

static bool collect(Module *m, bool keeps_interface, const IdMap *expendable) {
  Collector c = {
      m, keeps_interface, expendable, idmap_take(m), idmap_take(m), .removed = idmap_take(m)};
  const Region *regions[] = {m->header, m->globals, m->functions};
  for (size_t i = 0; i < LENGTH(regions); i++) {
    FOR_NODES (m, node, regions[i]) {
      if (is_root(&c, node)) mark_node(&c, node);
    }
  }
  mark(&c);
  for (size_t i = 0; i < LENGTH(regions); i++) sweep(&c, regions[i]);
  debug_forget_globals(m, c.removed);
  bool changed = c.removed->keys.count != 0;
  if (changed && globals_reindex(m)) module_resolve(m);
  VEC_FREE(c.pending);
  idmap_return(c.removed);
  idmap_return(c.seen_attrs);
  idmap_return(c.live_nodes);
  return changed;
}

bool pass_dead_globals(PassManager *pm) {
  return collect(pm->m, true, NULL);
}

bool module_remove_dead_globals(Module *m, const IdMap *expendable) {
  return collect(m, true, expendable);
}

bool pass_strip_unused_interface(PassManager *pm) {
  return collect(pm->m, false, NULL);
}

bool pass_trim_entry_points(PassManager *pm) {
  Module *m = pm->m;
  IdMap *kept = idmap_take(m);
  FOR_NODES (m, node, m->globals) {
    if (spv_is_variable(node->opcode) && works_unused(m, node))
      idmap_set(kept, node->result.id, true);
  }
  bool changed = module_trim_interfaces(m, kept);
  idmap_return(kept);
  return changed;
}
