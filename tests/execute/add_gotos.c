// Sends a module's control flow through blocks and structurizes it again, with the public API.
// Returns become gotos to one exit, and every third jump gets a goto before it that is never taken.
//
//   add_gotos < in.spv > out.spv
#include <spvt/spvt.h>
#include <stdio.h>

static void return_through(spvt_module *m, spvt_node node, spvt_region exit) {
  spvt_value value = spvt_node_arg(m, node, 0);
  spvt_cursor_before(m, node);
  spvt_build_jump(m, exit, &value, spvt_node_arg_count(m, node));
  spvt_node_erase(m, node);
}

static void add_gotos(spvt_module *m, spvt_value function) {
  spvt_region body = spvt_function_body(m, function);
  spvt_region exit = spvt_add_block(m, function), trap = spvt_add_block(m, function);
  spvt_value type = spvt_value_type(m, function), result = {0};
  if (type.id != spvt_type_void(m).id) result = spvt_region_add_input(m, exit, type);
  spvt_cursor_at_end(m, exit);
  spvt_build_return(m, result);
  spvt_cursor_at_end(m, trap);
  spvt_build_unreachable(m);

  unsigned jumps = 0;
  for (spvt_node node = spvt_region_first(m, body); node.id; node = spvt_node_walk(m, node, body)) {
    if (spvt_node_kind(m, node) == SPVT_KIND_RETURN) {
      return_through(m, node, exit);
    } else if (spvt_node_kind(m, node) == SPVT_KIND_JUMP && ++jumps % 3 == 0) {
      spvt_cursor_before(m, node);
      spvt_build_jump_if(m, spvt_const_bool(m, jumps % 2), !(jumps % 2), trap, NULL, 0);
    }
  }
  spvt_structurize(m, function);
}

int main(void) {
  static char input[1 << 22];
  spvt_module *m = spvt_module_create();
  spvt_lower(m, input, fread(input, 1, sizeof input, stdin), "<stdin>");
  spvt_region functions = spvt_module_functions(m);
  for (spvt_node node = spvt_region_first(m, functions); node.id; node = spvt_node_next(m, node))
    add_gotos(m, spvt_node_result(m, node));

  const uint32_t *words = NULL;
  size_t count = 0;
  bool succeeded = spvt_lift(m, &words, &count) == SPVT_OK &&
                   fwrite(words, sizeof *words, count, stdout) == count;
  for (size_t i = 0; i < spvt_diagnostic_count(m); i++)
    (void)fprintf(stderr, "%s\n", spvt_diagnostic_text(spvt_diagnostic_at(m, i)));
  spvt_module_destroy(m);
  return !succeeded;
}
