// strip-debug: removes names, source text, line information and debug instructions.
// Other non-semantic instructions stay, with the strings that they use: DebugPrintf has an effect.
#include "ir/core/attrs.h"
#include "ir/core/edit.h"
#include "ir/passes/manager.h"

typedef struct {
  Module *m;
  IdMap *stripped; // attribute list -> the same without names, plus 1
  IdMap *is_used;  // value -> whether something that stays uses it
  bool changed;
} Stripper;

static Attrs without_names(Stripper *s, Attrs attrs) {
  Module *m = s->m;
  if (!attrs.id) return attrs;
  if (!idmap_get(s->stripped, attrs.id)) {
    WordVec list = {0};
    FOR_ATTRS (m, attr, attrs) {
      if (attr.opcode != SpvOpName && attr.opcode != SpvOpMemberName) attrs_add(m, &list, attr);
      FOR_EACH (const Value, arg, attr.args) idmap_set(s->is_used, arg->id, true);
    }
    idmap_set(s->stripped, attrs.id, attrs_intern(m, &list).id + 1);
    VEC_FREE(list);
  }
  return (Attrs){idmap_get(s->stripped, attrs.id) - 1};
}

static void strip_values(Stripper *s, Values values) {
  FOR_EACH (const Value, value, values) {
    ValueData *data = value_at(s->m, *value);
    Attrs attrs = without_names(s, data->attrs);
    s->changed |= data->name.id || !SAME(attrs, data->attrs);
    data->name.id = 0;
    value_set_attrs(s->m, *value, attrs);
  }
}

static void strip_node(Stripper *s, Node *node) {
  Module *m = s->m;
  s->changed |= node->place.id != 0;
  node->place.id = 0;
  strip_values(s, VALUES(node->result));
  FOR_REGIONS (m, region, node) strip_values(s, region_inputs(region));
  if (node_is_control(node)) strip_values(s, region_inputs(node_merge(m, node)));
  FOR_EACH (const Value, arg, node_args(node)) idmap_set(s->is_used, arg->id, true);
}

static bool is_debug_only(const Node *node) {
  return op_is_debug(node) || spv_section(node->opcode) == SECTION_SOURCES ||
         spv_section(node->opcode) == SECTION_PROCESSES;
}

static void strip_what_stays(Stripper *s, const Region *root, NodeVec *debug_nodes) {
  Module *m = s->m;
  FOR_NODES (m, node, root) {
    if (is_debug_only(node))
      PUSH(m, *debug_nodes, node);
    else
      strip_node(s, node);
    FOR_REGIONS (m, region, node) strip_what_stays(s, region, debug_nodes);
  }
}

static void keep_what_is_used(Stripper *s) {
  const WordVec *used = &s->is_used->keys;
  for (uint32_t i = 0; i < used->count; i++) {
    Node *def = def_of(s->m, (Value){used->at[i]});
    if (is_debug_only(def)) strip_node(s, def);
  }
}

static void drop_idle_extension(Stripper *s) {
  static const char prefix[] = "NonSemantic.";
  FOR_NODES (s->m, node, s->m->header) {
    if (node->opcode == SpvOpExtInstImport &&
        !strncmp(node_string(node), prefix, sizeof prefix - 1))
      return;
  }
  FOR_NODES (s->m, node, s->m->header) {
    if (node->opcode != SpvOpExtension ||
        strcmp(node_string(node), "SPV_KHR_non_semantic_info") != 0)
      continue;
    node_remove(s->m, node);
    s->changed = true;
  }
}

bool pass_strip_debug(PassManager *pm) {
  Module *m = pm->m;
  Stripper s = {m, idmap_take(m), idmap_take(m), false};
  NodeVec debug_nodes = {0};
  strip_what_stays(&s, m->header, &debug_nodes);
  strip_what_stays(&s, m->globals, &debug_nodes);
  strip_what_stays(&s, m->functions, &debug_nodes);
  keep_what_is_used(&s);
  FOR_EACH (Node *, node, debug_nodes) {
    if (idmap_get(s.is_used, (*node)->result.id)) continue;
    node_remove(m, *node);
    s.changed = true;
  }
  drop_idle_extension(&s);
  VEC_FREE(debug_nodes);
  idmap_return(s.is_used);
  idmap_return(s.stripped);
  return s.changed;
}
