#include "ir/api/accept.h"

#include "ir/api/handles.h"
#include "ir/core/attrs.h"
#include "ir/core/globals.h"
#include "ir/verify/verify.h"

typedef struct {
  Module *m;
  IdMap *seen_attrs;
} EditChecker;

static void check_use(Module *m, const Node *user, Value value) {
  if (value_is_gone(m, value_resolve(m, value)))
    fail_on(m, user, "%s has been erased, but is still used", describe_value(m, value));
}

static void check_attrs(EditChecker *c, const Node *user, Attrs attrs) {
  if (!attrs.id || idmap_get(c->seen_attrs, attrs.id)) return;
  idmap_set(c->seen_attrs, attrs.id, true);
  FOR_ATTRS (c->m, attr, attrs) {
    FOR_EACH (const Value, arg, attr.args) check_use(c->m, user, *arg);
  }
}

static void check_inputs(EditChecker *c, const Node *owner, const Region *region) {
  FOR_EACH (const Value, input, region_inputs(region))
    check_attrs(c, owner, value_at(c->m, *input)->attrs);
}

static void check_uses(Module *m, const Region *root) {
  EditChecker c = {m, idmap_take(m)};
  for (Node *node = node_at(m, root->first); node; node = tree_next_in_draft(m, node, root)) {
    node_resolve(m, node);
    FOR_EACH (const Value, arg, node_args(node)) check_use(m, node, *arg);
    if (node_is_jump(node) && jump_target(m, node)->is_gone)
      fail_on(m, node, "the target of this jump has been erased");
    check_attrs(&c, node, node->place);
    check_attrs(&c, node, value_at(m, node->result)->attrs);
    FOR_REGIONS (m, region, node) check_inputs(&c, node, region);
    if (node_is_control(node)) check_inputs(&c, node, node_merge(m, node));
  }
  idmap_return(c.seen_attrs);
}

void function_accept_uses(Module *m, const Node *function) {
  finish_annotating(m);
  FOR_REGIONS (m, region, function) check_uses(m, region);
}

static void verify_edits(Module *m) {
  finish_annotating(m);
  check_uses(m, m->header);
  check_uses(m, m->globals);
  check_uses(m, m->functions);
  FOR_NODES (m, node, m->functions) {
    if (node->kind == NODE_FUNCTION && second_region(m, node))
      fail_on(m, node, "%s has blocks, and needs spvt_structurize()",
              describe_value(m, node->result));
  }
  m->editor->generation++;
  module_sort_declarations(m);
  if (m->editor->has_replaced) {
    globals_reintern(m); // constants that have become equal merge
    m->editor->has_replaced = false;
    module_mark_gone(m);
  }
  // Interning is not counted as an edit, since no type that a pass makes changes a fact about the
  // module. A user's type may: think of the first physical pointer.
  m->revisions.declarations++;
  module_verify(m, SPVT_FORM_OPEN);
  m->editor->verified_edits = m->editor->edits;
}

void module_accept_edits(Module *m) {
  bool is_edited = m->editor->edits != m->editor->verified_edits;
  if (is_edited) verify_edits(m);
  if (is_edited || !m->editor->is_specializing) finish_specializing(m);
}
