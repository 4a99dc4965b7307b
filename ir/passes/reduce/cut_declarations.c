// The reducer's steps that remove entry points, header instructions and unused declarations.
#include "ir/analysis/facts.h"
#include "ir/core/globals.h"
#include "ir/passes/reduce/cuts.h"
#include "ir/transform/debug_info.h"

// ---- The header ----

// Only a library may have none.
void cut_entry_points(Cutter *c) {
  Module *m = c->m;
  bool may_have_none = module_has_capability(m, SpvCapabilityLinkage);
  uint32_t left = 0;
  FOR_NODES (m, node, m->header) left += node->opcode == SpvOpEntryPoint;
  IdMap *is_entry = idmap_take(m);
  FOR_NODES (m, node, m->header) {
    if (node->opcode != SpvOpEntryPoint) continue;
    if (cut_takes(c) && (--left || may_have_none))
      node_remove(m, node);
    else
      idmap_set(is_entry, node->args[0].id, true);
  }
  FOR_NODES (m, node, m->header) {
    if (spv_section(node->opcode) == SECTION_MODES && !idmap_get(is_entry, node_arg(node, 0).id))
      node_remove(m, node);
  }
}

void cut_header(Cutter *c) {
  FOR_NODES (c->m, node, c->m->header) {
    SpvSection section = spv_section(node->opcode);
    bool is_optional = section == SECTION_CAPABILITIES || section == SECTION_EXTENSIONS ||
                       section == SECTION_MODES;
    if (is_optional && cut_takes(c)) node_remove(c->m, node);
  }
}

// ---- Unused declarations ----
//
// Unlike dead-globals, this takes any part of them, exports too, and spares the rest.

typedef struct {
  Module *m;
  IdMap *uses; // by value
  IdMap *is_taken;
  NodeVec unused;
  bool is_releasing; // the uses that are counted go away
} UseCounter;

static void count_use(UseCounter *u, Value value) {
  if (!value_is_global(u->m, value)) return;
  uint32_t uses = idmap_get(u->uses, value.id);
  idmap_set(u->uses, value.id, u->is_releasing ? uses - 1 : uses + 1);
  if (u->is_releasing && uses == 1 && idmap_get(u->is_taken, def_of(u->m, value)->self.id))
    PUSH(u->m, u->unused, def_of(u->m, value));
}

static void count_attrs(UseCounter *u, Attrs attrs) {
  FOR_ATTRS (u->m, attr, attrs) {
    FOR_EACH (const Value, arg, attr.args) count_use(u, *arg);
  }
}

static void count_definitions(UseCounter *u, Values values) {
  FOR_EACH (const Value, value, values) {
    count_use(u, type_of(u->m, *value));
    count_attrs(u, value_at(u->m, *value)->attrs);
  }
}

// An entry point's list and debug info can do without a variable or function.
static bool only_mentions(const Module *m, const Node *node, uint32_t index) {
  uint32_t opcode = opcode_of(m, node->args[index]);
  if (node->opcode == SpvOpEntryPoint) return index > 0;
  return op_is_debug(node) && (opcode == SpvOpFunction || spv_is_variable(opcode));
}

static void count_node(UseCounter *u, const Node *node) {
  Module *m = u->m;
  for (uint32_t i = 0; i < node->arg_count; i++) {
    if (!only_mentions(m, node, i)) count_use(u, node->args[i]);
  }
  count_attrs(u, node->place);
  count_definitions(u, VALUES(node->result));
  if (node_is_control(node)) count_definitions(u, region_inputs(node_merge(m, node)));
  FOR_REGIONS (m, region, node) {
    count_definitions(u, region_inputs(region));
    FOR_NODES (m, inner, region) count_node(u, inner);
  }
}

// What is continued in further instructions stays whole.
static bool can_go_alone(const Module *m, const Node *node) {
  const Node *next = node_at(m, node->next);
  if (!SAME(node->parent, m->header->self)) return node->result.id && !global_is_continued(m, node);
  if (next && next->opcode == SpvOpSourceContinued) return false;
  SpvSection section = spv_section(node->opcode);
  return section == SECTION_IMPORTS || section == SECTION_SOURCES || section == SECTION_PROCESSES;
}

static void forget_mentions(Module *m, const IdMap *gone) {
  FOR_NODES (m, node, m->header) {
    for (uint32_t i = 1; i < node->arg_count && node->opcode == SpvOpEntryPoint; i++) {
      if (idmap_get(gone, node->args[i].id)) node_set_arg(m, node, i, NO_VALUE);
    }
    node_drop_blank_args(m, node);
  }
  debug_forget_globals(m, gone);
}

void cut_unused_declarations(Cutter *c) {
  Module *m = c->m;
  UseCounter u = {m, idmap_take(m), .is_taken = idmap_take(m)};
  const Region *sections[] = {m->header, m->globals, m->functions};
  for (size_t i = 0; i < LENGTH(sections); i++) {
    FOR_NODES (m, node, sections[i]) {
      count_node(&u, node);
      if (can_go_alone(m, node) && cut_takes(c)) idmap_set(u.is_taken, node->self.id, true);
    }
  }
  FOR_EACH (const uint32_t, id, u.is_taken->keys) {
    Node *node = node_at(m, (NodeId){*id});
    if (!idmap_get(u.uses, node->result.id)) PUSH(m, u.unused, node);
  }
  IdMap *gone = idmap_take(m);
  u.is_releasing = true;
  for (uint32_t i = 0; i < u.unused.count; i++) count_node(&u, u.unused.at[i]);
  FOR_EACH (Node *, node, u.unused) {
    idmap_set(gone, (*node)->result.id, true);
    node_remove(m, *node);
  }
  globals_reindex(m);
  forget_mentions(m, gone);
}
