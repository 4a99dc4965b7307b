// Peels the first iteration off a loop. Each place that the loop jumps to becomes a scope:
//
//   results = scope {
//     inputs = scope { yield initial }
//     carried = scope { the body, where continue leaves this scope and break the outer one }
//     next = scope { the continuing region, where repeat leaves this scope }
//     yield loop (next) { ... }
//   }
#include "loop_passes.h"

// Opens a scope that stands for a region in all clones to come: jumps to the region leave the
// scope, and its results are the region's inputs.
static spvt_node open_stand_in(spvt_module *m, spvt_region region) {
  spvt_node scope = spvt_build_scope(m);
  spvt_clone_map_target(m, region, spvt_node_merge(m, scope));
  for (size_t i = 0; i < spvt_region_input_count(m, region); i++) {
    spvt_value input = spvt_region_input(m, region, i);
    spvt_value result =
        spvt_region_add_input(m, spvt_node_merge(m, scope), spvt_value_type(m, input));
    spvt_copy_annotations(m, result, input);
    spvt_clone_map_value(m, input, result);
  }
  spvt_cursor_at_end(m, spvt_node_first_region(m, scope));
  return scope;
}

static void peel(spvt_module *m, spvt_node loop) {
  spvt_region body = spvt_node_first_region(m, loop), continuing = spvt_region_next(m, body);
  spvt_region merge = spvt_node_merge(m, loop);
  spvt_clone_begin(m);
  spvt_cursor_before(m, loop);
  spvt_region results = spvt_node_merge(m, open_stand_in(m, merge));

  spvt_node scope = open_stand_in(m, body);
  spvt_node yield = spvt_build_jump(m, spvt_node_merge(m, scope), NULL, 0);
  for (size_t i = 0; i < spvt_node_arg_count(m, loop); i++)
    spvt_node_add_arg(m, yield, spvt_node_arg(m, loop, i));
  for (int part = 0; part < 2; part++) {
    spvt_cursor_after(m, scope);
    scope = open_stand_in(m, part ? body : continuing);
    spvt_region_clone(m, part ? continuing : body);
  }

  spvt_cursor_after(m, scope);
  spvt_node rest = spvt_node_clone(m, loop);
  for (size_t i = 0; i < spvt_node_arg_count(m, loop); i++)
    spvt_node_set_arg(m, rest, i, spvt_region_input(m, spvt_node_merge(m, scope), i));
  yield = spvt_build_jump(m, results, NULL, 0);
  for (size_t i = 0; i < spvt_region_input_count(m, merge); i++) {
    spvt_node_add_arg(m, yield, spvt_region_input(m, spvt_node_merge(m, rest), i));
    spvt_value_replace(m, spvt_region_input(m, merge, i), spvt_region_input(m, results, i));
  }
  spvt_node_erase(m, loop);
}

spvt_status peel_loops(spvt_module *m, void *unused) {
  (void)unused;
  spvt_run_pass(m, "close"); // so that values leave a loop through its results only
  for (spvt_node f = spvt_region_first(m, spvt_module_functions(m)); f.id;
       f = spvt_node_next(m, f)) {
    if (spvt_node_kind(m, f) != SPVT_KIND_FUNCTION) continue;
    const spvt_node *loops = NULL;
    size_t count = spvt_function_loops(m, spvt_node_result(m, f), &loops);
    // A loop with others in it follows them directly, so going backwards finds it before any is
    // gone.
    for (size_t i = count; i--;) {
      if (i == 0 || !spvt_node_contains(m, loops[i], loops[i - 1])) peel(m, loops[i]);
    }
  }
  return spvt_run_pass(m, "simplify-control");
}
