// Hoists loop invariants. It names no opcode: the library says what each op does.
#include "loop_passes.h"

static bool is_defined_in(spvt_module *m, spvt_node loop, spvt_value value) {
  spvt_node def = spvt_value_node(m, value);
  if (!def.id) def = spvt_region_owner(m, spvt_value_region(m, value));
  return def.id == loop.id || spvt_node_contains(m, loop, def);
}

static bool has_invariant_args(spvt_module *m, spvt_node loop, spvt_node op) {
  for (size_t i = 0; i < spvt_node_arg_count(m, op); i++) {
    if (is_defined_in(m, loop, spvt_node_arg(m, op, i))) return false;
  }
  return true;
}

// An op that is sure to run may also divide, index, or read what the loop does not write.
static bool may_leave(spvt_module *m, spvt_node loop, spvt_node op, bool is_sure_to_run) {
  const uint32_t pinned = SPVT_PROPERTY_WRITES | SPVT_PROPERTY_CONVERGENT | SPVT_PROPERTY_UNIQUE |
                          SPVT_PROPERTY_BLOCK_LOCAL;
  if (spvt_node_can_speculate(m, op)) return true;
  return is_sure_to_run && !(spvt_node_properties(m, op) & pinned) &&
         !(spvt_node_reads(m, op) & spvt_loop_writes(m, loop));
}

static void hoist_from(spvt_module *m, spvt_node loop, spvt_region region, bool is_sure_to_run) {
  for (spvt_node node = spvt_region_first(m, region), next; node.id; node = next) {
    next = spvt_node_next(m, node);
    if (spvt_node_kind(m, node) != SPVT_KIND_OP) {
      is_sure_to_run = false;
      if (spvt_node_kind(m, node) == SPVT_KIND_LOOP) continue; // it has had its turn
      for (spvt_region r = spvt_node_first_region(m, node); r.id; r = spvt_region_next(m, r))
        hoist_from(m, loop, r, false);
    } else if (has_invariant_args(m, loop, node) && may_leave(m, loop, node, is_sure_to_run)) {
      spvt_node_move(m, node);
    } else if (spvt_node_properties(m, node) & SPVT_PROPERTY_CALLS) {
      is_sure_to_run = false; // it may never return
    }
  }
}

spvt_status hoist_invariants(spvt_module *m, void *unused) {
  (void)unused;
  // No write is moved, so what each loop writes stays true. Without the hold, every move would cost
  // a new analysis of the function.
  spvt_hold_analyses(m, true);
  for (spvt_node f = spvt_region_first(m, spvt_module_functions(m)); f.id;
       f = spvt_node_next(m, f)) {
    if (spvt_node_kind(m, f) != SPVT_KIND_FUNCTION) continue;
    const spvt_node *loops = NULL; // the inner ones first, so that an op can leave several
    size_t count = spvt_function_loops(m, spvt_node_result(m, f), &loops);
    for (size_t i = 0; i < count; i++) {
      spvt_region body = spvt_node_first_region(m, loops[i]);
      spvt_cursor_before(m, loops[i]);
      hoist_from(m, loops[i], body, true);
      hoist_from(m, loops[i], spvt_region_next(m, body), false);
    }
  }
  return SPVT_OK;
}
