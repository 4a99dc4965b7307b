// spvt_link: the steps, in order.
#include "ir/globals.h"
#include "ir/link/linker.h"
#include "ir/references.h"
#include "ir/verify.h"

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

static void do_nothing(Module *m, void *context) {
  (void)m, (void)context;
}

static void check_request(const Linker *l) {
  Module *m = l->m;
  if (l->flags & ~(uint32_t)(SPVT_LINK_LIBRARY | SPVT_LINK_PARTIAL))
    fail_misuse(m, "spvt_link: 0x%x holds an unknown flag", l->flags);
  if (!l->inputs || !l->input_count) fail_misuse(m, "spvt_link: there are no inputs");
  for (uint32_t i = 0; i < l->input_count; i++) {
    Module *input = l->inputs[i];
    if (!input || input == m) fail_misuse(m, "spvt_link: input %u is null or the output", i + 1);
    spvt_status status = module_read(input, do_nothing, NULL); // verifies what was edited
    if (status == SPVT_OK) continue;
    const spvt_diagnostic *last = spvt_diagnostic_at(input, spvt_diagnostic_count(input) - 1);
    report(m, SPVT_ERROR, (Spot){0}, "%s cannot be linked: %s", input_name(l, i),
           spvt_diagnostic_message(last));
    give_up(m, status);
  }
}

// SPIR-V wants two different types here.
static void mend_logical_copies(Module *m) {
  FOR_FUNCTIONS (m, function) {
    const Region *body = first_region(m, function);
    FOR_TREE (m, node, body) {
      if (node->opcode == SpvOpCopyLogical &&
          SAME(type_of(m, node->result), type_of(m, node->args[0])))
        node->opcode = SpvOpCopyObject;
    }
  }
}

static void stop_on_errors(const Linker *l) {
  if (l->errors) give_up(l->m, SPVT_BAD_INPUT);
}

static void link_job(Module *m, void *context) {
  Linker *l = context;
  module_begin_input(m, NULL, false);
  check_request(l);
  l->input_of = idmap_take(m);
  for (uint32_t i = 0; i < l->input_count; i++) link_copy_input(l, i);
  link_merge_headers(l);
  link_settle_workgroup_sizes(l);
  module_share_duplicates(m);
  link_resolve_symbols(l);
  stop_on_errors(l);
  module_share_duplicates(m); // what is made of types that symbols have unified
  mend_logical_copies(m);
  module_sort_declarations(m);
  module_update_interfaces(m);
  module_verify(m, SPVT_FORM_OPEN);
}

spvt_status spvt_link(spvt_module *output, spvt_module *const *inputs, size_t count,
                      uint32_t flags) {
  Linker linker = {output, inputs, count <= UINT32_MAX ? (uint32_t)count : 0, flags, NULL, 0};
  return module_change(output, link_job, &linker);
}
