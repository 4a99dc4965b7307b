// strip-debug: removes names, source text, line information and debug instructions.
// Other non-semantic instructions stay, with the strings that they use: DebugPrintf has an effect.
//
// strip-nonsemantic: removes all non-semantic instructions, and the decorations that only inform
// tools. Names, OpLine and OpSource stay.
#include "ir/core/attrs.h"
#include "ir/core/edit.h"
#include "ir/passes/manager.h"

typedef struct {
  Module *m;
  bool is_for_debug;          // which of the two passes this is
  IdMap *stripped;            // attribute list or place -> what is left of it, plus 1
  IdMap *is_used;             // value -> whether something that stays uses it
  IdMap *non_semantic;        // the imports of such sets
  bool has_other_decorations; // some that stay have a string or an id
  bool changed;
} Stripper;

static bool is_non_semantic(const Stripper *s, Inst inst) {
  return spv_is_ext_inst(inst.opcode) && idmap_get(s->non_semantic, inst.args.at[0].id);
}

static bool is_for_reflection(Inst attr) {
  bool is_on_member = attr.opcode == SpvOpMemberDecorateString;
  return (is_on_member || attr_decorates_value(attr)) &&
         (spv_decoration_properties(attr.literals.at[is_on_member]) & DECORATION_INFORMS);
}

static bool attr_goes(const Stripper *s, Inst attr) {
  if (!s->is_for_debug) return is_for_reflection(attr) || is_non_semantic(s, attr);
  return attr.opcode == SpvOpName || attr.opcode == SpvOpMemberName;
}

static void keep_attr(Stripper *s, WordVec *list, Inst attr) {
  attrs_add(s->m, list, attr);
  FOR_EACH (const Value, arg, attr.args) idmap_set(s->is_used, arg->id, true);
  s->has_other_decorations |= attr.opcode == SpvOpDecorateId ||
                              attr.opcode == SpvOpDecorateString ||
                              attr.opcode == SpvOpMemberDecorateString;
}

static Attrs strip_attrs(Stripper *s, Attrs attrs) {
  Module *m = s->m;
  if (!attrs.id) return attrs;
  if (!idmap_get(s->stripped, attrs.id)) {
    WordVec list = {0};
    FOR_ATTRS (m, attr, attrs) {
      if (!attr_goes(s, attr)) keep_attr(s, &list, attr);
    }
    idmap_set(s->stripped, attrs.id, attrs_intern(m, &list).id + 1);
    VEC_FREE(list);
  }
  return (Attrs){idmap_get(s->stripped, attrs.id) - 1};
}

static void strip_values(Stripper *s, Values values) {
  FOR_EACH (const Value, value, values) {
    ValueData *data = value_at(s->m, *value);
    Attrs attrs = strip_attrs(s, data->attrs);
    s->changed |= (s->is_for_debug && data->name.id) || !SAME(attrs, data->attrs);
    if (s->is_for_debug) data->name.id = 0;
    value_set_attrs(s->m, *value, attrs);
  }
}

static void strip_node(Stripper *s, Node *node) {
  Module *m = s->m;
  Attrs place = s->is_for_debug ? (Attrs){0} : strip_attrs(s, node->place);
  s->changed |= !SAME(place, node->place);
  node->place = place;
  strip_values(s, VALUES(node->result));
  FOR_REGIONS (m, region, node) strip_values(s, region_inputs(region));
  if (node_is_control(node)) strip_values(s, region_inputs(node_merge(m, node)));
  FOR_EACH (const Value, arg, node_args(node)) idmap_set(s->is_used, arg->id, true);
}

// Such a node stays only if another that stays uses it.
static bool is_strippable(const Stripper *s, const Node *node) {
  if (!s->is_for_debug)
    return node->opcode == SpvOpString || idmap_get(s->non_semantic, node->result.id) ||
           is_non_semantic(s, node_inst(node));
  return op_is_debug(node) || spv_section(node->opcode) == SECTION_SOURCES ||
         spv_section(node->opcode) == SECTION_PROCESSES;
}

static void strip_what_stays(Stripper *s, const Region *root, NodeVec *strippable) {
  Module *m = s->m;
  FOR_NODES (m, node, root) {
    if (is_strippable(s, node))
      PUSH(m, *strippable, node);
    else
      strip_node(s, node);
    FOR_REGIONS (m, region, node) strip_what_stays(s, region, strippable);
  }
}

static void keep_what_is_used(Stripper *s) {
  const WordVec *used = &s->is_used->keys;
  for (uint32_t i = 0; i < used->count; i++) {
    Node *def = def_of(s->m, (Value){used->at[i]});
    if (is_strippable(s, def)) strip_node(s, def);
  }
}

static bool has_non_semantic_set(const Module *m) {
  FOR_NODES (m, node, m->header) {
    if (node->opcode == SpvOpExtInstImport && spv_is_non_semantic(node_string(node))) return true;
  }
  return false;
}

static void drop_extension(Stripper *s, const char *name) {
  FOR_NODES (s->m, node, s->m->header) {
    if (node->opcode != SpvOpExtension || strcmp(node_string(node), name) != 0) continue;
    node_remove(s->m, node);
    s->changed = true;
  }
}

static void drop_idle_extensions(Stripper *s) {
  if (!has_non_semantic_set(s->m)) {
    drop_extension(s, "SPV_KHR_non_semantic_info");
    drop_extension(s, "SPV_KHR_relaxed_extended_instruction");
  }
  if (s->is_for_debug) return;
  drop_extension(s, "SPV_GOOGLE_user_type");
  // These two also bring OpDecorateString and OpDecorateId to the versions that lack them.
  if (s->has_other_decorations && s->m->version < SPIRV_1_4) return;
  drop_extension(s, "SPV_GOOGLE_hlsl_functionality1");
  drop_extension(s, "SPV_GOOGLE_decorate_string");
}

static bool strip(Module *m, bool is_for_debug) {
  Stripper s = {m, is_for_debug, idmap_take(m), idmap_take(m), .non_semantic = idmap_take(m)};
  FOR_NODES (m, node, m->header) {
    if (node->opcode == SpvOpExtInstImport && spv_is_non_semantic(node_string(node)))
      idmap_set(s.non_semantic, node->result.id, true);
  }
  NodeVec strippable = {0};
  strip_what_stays(&s, m->header, &strippable);
  strip_what_stays(&s, m->globals, &strippable);
  strip_what_stays(&s, m->functions, &strippable);
  keep_what_is_used(&s);
  FOR_EACH (Node *, node, strippable) {
    if (idmap_get(s.is_used, (*node)->result.id)) continue;
    node_remove(m, *node);
    s.changed = true;
  }
  drop_idle_extensions(&s);
  VEC_FREE(strippable);
  idmap_return(s.non_semantic);
  idmap_return(s.is_used);
  idmap_return(s.stripped);
  return s.changed;
}

bool pass_strip_debug(PassManager *pm) {
  return strip(pm->m, true);
}

bool pass_strip_nonsemantic(PassManager *pm) {
  return strip(pm->m, false);
}
