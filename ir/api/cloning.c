// The public functions that clone nodes, regions and modules.
#include "ir/api/accept.h"
#include "ir/api/handles.h"
#include "ir/core/globals.h"
#include "ir/core/trail.h"
#include "ir/link/linker.h"
#include "ir/transform/clone.h"

// ---- The clone map ----

// Tables are temporary memory, but these two last from call to call: see keep_map().
static Cloner take_map(Module *m) {
  Editor *editor = m->editor;
  editor->cloned_values.module = editor->cloned_regions.module = m;
  finish_annotating(m); // no two values may share a draft
  return (Cloner){&editor->cloned_values, &editor->cloned_regions};
}

static void keep_map(Module *m, Cloner cloner) {
  IdMap *tables[] = {cloner.values, cloner.regions};
  for (size_t i = 0; i < LENGTH(tables); i++) {
    temp_keep(m, tables[i]->values);
    temp_keep(m, tables[i]->keys.at);
  }
}

void spvt_clone_begin(spvt_module *m) {
  EDIT_NO_CODE (m) {
    idmap_clear(&m->editor->cloned_values);
    idmap_clear(&m->editor->cloned_regions);
  }
}

void spvt_clone_map_value(spvt_module *m, spvt_value original, spvt_value stand_in) {
  EDIT_NO_CODE (m) {
    Value from = need_operand(m, original), to = need_operand(m, stand_in);
    if (!type_of(m, from).id || !SAME(type_of(m, from), type_of(m, to)))
      fail_call(m, "%s has no type, or its stand-in has another", describe_value(m, from));
    Cloner cloner = take_map(m);
    idmap_set(cloner.values, from.id, to.id);
    keep_map(m, cloner);
  }
}

void spvt_clone_map_target(spvt_module *m, spvt_region original, spvt_region stand_in) {
  EDIT_NO_CODE (m) {
    need_target(m, original);
    need_target(m, stand_in);
    Cloner cloner = take_map(m);
    idmap_set(cloner.regions, original.id, stand_in.id);
    keep_map(m, cloner);
  }
}

spvt_value spvt_cloned_value(spvt_module *m, spvt_value original) {
  volatile Value found = NO_VALUE;
  QUESTION(m) {
    Cloner cloner = take_map(m);
    if (original.id) found = value_resolve(m, cloned_value(m, &cloner, need_operand(m, original)));
  }
  return found;
}

// ---- Nodes and regions ----

static Node *clone_any_node(Module *m, Node *node) {
  bool is_function = node->kind == NODE_FUNCTION;
  if (!is_function && node_is_global(node))
    fail_call(m, "the node is a declaration: use spvt_declare() and spvt_copy_annotations()");
  if (is_function && function_is_imported(m, node)) fail_call(m, "the function has no body");
  need_sound_tree(m, node, is_function);
  Builder b = is_function ? (Builder){0} : need_cursor_outside(m, node, NULL);
  Cloner cloner = take_map(m);
  Node *copy = is_function ? clone_function(m, &cloner, node) : clone_node(&cloner, &b, node);
  keep_map(m, cloner);
  return copy;
}

spvt_node spvt_node_clone(spvt_module *m, spvt_node node) {
  volatile NodeId copy = {0};
  EDIT (m) copy = clone_any_node(m, need_node(m, node))->self;
  return copy;
}

static void clone_nodes(Module *m, const Region *region) {
  need_cursor_outside(m, NULL, region);
  FOR_NODES (m, node, region) clone_any_node(m, node);
}

void spvt_region_clone(spvt_module *m, spvt_region region) {
  EDIT (m) clone_nodes(m, need_code_region(m, region));
}

// ---- Modules ----

// The linker drops origins, since it has several inputs. A copy has one, and the same tree.
static void copy_origins(Module *m, const Region *section, const Module *from,
                         const Region *original) {
  Node *copy = node_at(m, section->first);
  FOR_TREE (from, node, original) {
    copy->origin = origin_in_input(from, node->origin);
    copy = tree_next(m, copy, section);
  }
}

static void clone_module_job(Module *m, void *context) {
  Module *input = context;
  if (!input || input == m) fail_misuse(m, "spvt_module_clone: the input is null or the output");
  module_begin_input(m, input->input.name, input->input.is_text);
  module_need_input(m, input, "the module cannot be cloned");
  m->version = input->version;
  m->generator = input->generator;
  m->target = input->target;
  link_copy_input(&(Linker){m, &input, 1, .input_of = idmap_take(m)}, 0);
  copy_origins(m, m->header, input, input->header);
  copy_origins(m, m->globals, input, input->globals);
  copy_origins(m, m->functions, input, input->functions);
  if (globals_reindex(m)) module_resolve(m);
}

spvt_status spvt_module_clone(spvt_module *output, spvt_module *input) {
  return module_change(output, clone_module_job, input);
}
