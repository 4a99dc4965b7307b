// Linking: the steps, in order.
#include "ir/core/edit.h"
#include "ir/core/globals.h"
#include "ir/link/linker.h"
#include "ir/transform/interfaces.h"
#include "ir/verify/verify.h"

const char *input_name(const Linker *l, uint32_t index) {
  const char *name = l->inputs[index]->input.name;
  return *name ? name : format_text(l->m, "input %u", index + 1);
}

const char *file_of(const Linker *l, const Node *node) {
  return input_name(l, idmap_get(l->input_of, node->self.id));
}

void link_error(Linker *l, const Node *node, const char *format, ...) {
  va_list args;
  va_start(args, format);
  const char *message = format_list(l->m, format, args);
  va_end(args);
  report(l->m, SPVT_ERROR, node_spot(node), "%s", message);
  if (++l->errors == MAX_LINK_ERRORS) fail(l->m, "stopping after %d errors", MAX_LINK_ERRORS);
}

// SPIR-V wants two different types here.
static void mend_logical_copies(Module *m) {
  FOR_FUNCTIONS (m, function) {
    const Region *body = first_region(m, function);
    FOR_TREE (m, node, body) {
      if (node->opcode == SpvOpCopyLogical &&
          SAME(type_of(m, node->result), type_of(m, node->args[0])))
        node_set_inst(m, node, (Inst){SpvOpCopyObject, node_args(node), NO_WORDS});
    }
  }
}

static void stop_on_errors(const Linker *l) {
  if (l->errors) give_up(l->m, SPVT_BAD_INPUT);
}

void link_modules(Linker *l) {
  Module *m = l->m;
  l->input_of = idmap_take(m);
  for (uint32_t i = 0; i < l->input_count; i++) link_copy_input(l, i);
  link_settle_version(l);
  link_merge_headers(l);
  link_settle_workgroup_sizes(l);
  module_share_duplicates(m);
  link_resolve_symbols(l);
  stop_on_errors(l);
  module_share_duplicates(m); // what is made of types that symbols have unified
  module_update_interfaces(m);
  bool has_merged = link_settle_entry_points(l);
  stop_on_errors(l);
  if (has_merged) {
    module_share_duplicates(m);
    module_update_interfaces(m);
  }
  mend_logical_copies(m);
  module_sort_declarations(m);
  module_verify(m, SPVT_FORM_OPEN);
}
