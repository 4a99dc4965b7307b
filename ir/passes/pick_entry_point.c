#include "ir/passes/pick_entry_point.h"

#include "ir/analysis/references.h"
#include "ir/core/attrs.h"
#include "ir/core/builder.h"
#include "ir/core/diagnostic.h"
#include "ir/passes/manager.h"

enum { MAX_LISTED_ENTRY_POINTS = 20 };

static const char *name_of(const Node *entry_point) {
  return (const char *)(node_literals(entry_point).at + 1);
}

// ---- Finding ----

static bool is_selected(const Node *node, const char *selector) {
  if (node->opcode != SpvOpEntryPoint) return false;
  const char *name = name_of(node);
  if (!selector || strcmp(selector, name) == 0) return true;
  const char *mark = strrchr(selector, '@');
  if (!mark) return false;
  size_t length = (size_t)(mark - selector);
  const SpvEntry *model =
      spv_find_name(&spv_kind_ExecutionModel.enumerants, mark + 1, strlen(mark + 1));
  return model && model->number == node_literal(node, 0) &&
         (!length || (strncmp(selector, name, length) == 0 && !name[length]));
}

uint32_t module_count_entry_points(const Module *m, const char *selector) {
  uint32_t count = 0;
  FOR_NODES (m, node, m->header) count += is_selected(node, selector);
  return count;
}

static const char *list_entry_points(Module *m, const char *selector) {
  const char *list = "";
  uint32_t count = 0;
  FOR_NODES (m, node, m->header) {
    if (!is_selected(node, selector)) continue;
    if (count++ == MAX_LISTED_ENTRY_POINTS) return format_text(m, "%s and more", list);
    const SpvEntry *model =
        spv_find_number(&spv_kind_ExecutionModel.enumerants, node_literal(node, 0));
    list = format_text(m, "%s%s%s@%s", list, *list ? ", " : "", name_of(node),
                       model ? model->name : "?");
  }
  return count ? list : "none";
}

Node *module_find_entry_point(Module *m, const char *selector) {
  if (module_count_entry_points(m, selector) > 1)
    fail_misuse(m, "say which entry point is meant: %s", list_entry_points(m, selector));
  FOR_NODES (m, node, m->header) {
    if (is_selected(node, selector)) return node;
  }
  if (!selector) fail_misuse(m, "the module has no entry point");
  fail_misuse(m, "there is no entry point '%s'; the module has %s", selector,
              list_entry_points(m, NULL));
}

// ---- Keeping one ----

// A non-semantic instruction outside functions, such as clspv's reflection of a kernel.
static bool is_description(const Module *m, const Node *node) {
  return spv_is_ext_inst(node->opcode) && !op_is_debug(node) &&
         spv_is_non_semantic(node_string(def_of(m, node->args[0])));
}

// What describes a function that is no entry point any more would keep its code alive.
static void remove_descriptions(Module *m, const Region *region, IdMap *going) {
  FOR_NODES (m, node, region) {
    if (!is_description(m, node)) continue;
    bool goes = false;
    FOR_EACH (const Value, arg, node_args(node)) goes |= idmap_get(going, arg->id) != 0;
    if (!goes) continue;
    idmap_set(going, node->result.id, true);
    node_remove(m, node);
  }
}

static void add_reach(Module *m, IdMap *reached, const Node *kept, bool of_others) {
  FOR_NODES (m, node, m->header) {
    if (node->opcode != SpvOpEntryPoint || (node != kept) != of_others) continue;
    FOR_EACH (const Value, arg, node_args(node)) idmap_set(reached, arg->id, arg->id);
  }
  references_follow(module_references(m), reached);
}

// The variables that only the other entry points list or use.
static IdMap *find_variables_of_others(Module *m, const Node *kept) {
  IdMap *variables = idmap_take(m), *own = idmap_take(m);
  add_reach(m, variables, kept, true);
  add_reach(m, own, kept, false);
  FOR_EACH (const uint32_t, id, own->keys) {
    if (idmap_get(variables, *id)) idmap_set(variables, *id, 0);
  }
  idmap_return(own);
  return variables;
}

bool module_keep_entry_point(Module *m, const Node *kept) {
  if (module_count_entry_points(m, NULL) == (kept != NULL)) return false;
  IdMap *expendable = find_variables_of_others(m, kept), *going = idmap_take(m);
  FOR_NODES (m, node, m->header) {
    bool is_other = node->opcode == SpvOpEntryPoint && node != kept;
    if (is_other && !(kept && SAME(node->args[0], kept->args[0])))
      idmap_set(going, node->args[0].id, true);
    if (is_other ||
        (spv_section(node->opcode) == SECTION_MODES && idmap_get(going, node->args[0].id)))
      node_remove(m, node);
  }
  remove_descriptions(m, m->globals, going);
  remove_descriptions(m, m->functions, going);
  module_remove_dead_globals(m, expendable);
  idmap_return(going);
  idmap_return(expendable);
  return true;
}

// ---- Renaming ----

void entry_point_check_name(Module *m, const Node *entry_point, const char *name) {
  if (!name || !*name) fail_misuse(m, "an entry point needs a name");
  if (strlen(name) / 4 + 3 + entry_point->arg_count > MAX_INSTRUCTION_WORDS)
    fail_misuse(m, "the name of the entry point is too long for one instruction");
  FOR_NODES (m, node, m->header) {
    if (node->opcode == SpvOpEntryPoint && node != entry_point &&
        node_literal(node, 0) == node_literal(entry_point, 0) && strcmp(name_of(node), name) == 0)
      fail_misuse(m, "another entry point of that stage is called '%s'", name);
  }
}

// A description that names the function must go on agreeing with the entry point.
static void rename_in_descriptions(Module *m, const Region *region, const Node *entry_point,
                                   Str name) {
  FOR_NODES (m, node, region) {
    if (!is_description(m, node) || !SAME(node_arg(node, 1), entry_point->args[0])) continue;
    const Node *old = def_of(m, node_arg(node, 2));
    if (old->opcode != SpvOpString || strcmp(node_string(old), name_of(entry_point)) != 0) continue;
    Builder b = builder_after(m, node_at(m, old->self));
    node_set_arg(m, node, 2, build_op(&b, SpvOpString, NO_VALUE, NO_VALUES, str_words(m, name)));
  }
}

bool entry_point_rename(Module *m, Node *entry_point, const char *name) {
  if (strcmp(name_of(entry_point), name) == 0) return false;
  Str spelled = str_intern(m, name, strlen(name));
  ValueData *function = value_at(m, entry_point->args[0]);
  if (function->name.id && strcmp(str_text(m, function->name), name_of(entry_point)) == 0)
    function->name = spelled;
  rename_in_descriptions(m, m->globals, entry_point, spelled);
  rename_in_descriptions(m, m->functions, entry_point, spelled);
  WordVec literals = {0};
  PUSH(m, literals, node_literal(entry_point, 0));
  words_add_string(m, &literals, name, strlen(name));
  node_set_inst(m, entry_point,
                (Inst){SpvOpEntryPoint, node_args(entry_point), WORDS_OF(literals)});
  VEC_FREE(literals);
  return true;
}
