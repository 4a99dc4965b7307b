// legalize: makes logical addressing legal.
//
// Each round inlines the illegal calls. Then, in the functions that still have a problem, variables
// that hold pointers or handles become values, phis of those become selects, and the users of the
// selects move into their sides. One step uncovers work for another, so rounds go on until nothing
// changes. If problems remain, their functions are inlined all the way into the entry points, where
// Private variables can become local and arguments may be constant. What is left then is an error.
#include "ir/passes/legalize/legalize.h"

#include "ir/core/attrs.h"
#include "ir/core/diagnostic.h"
#include "ir/core/types.h"
#include "ir/passes/inline/inline.h"
#include "ir/passes/promote/promote.h"
#include "ir/transform/interfaces.h"
#include "ir/verify/verify.h"

enum {
  MAX_ROUNDS = 64, // each resolves at least one level of pointers to pointers
  MAX_ERRORS = 20,
  MIN_GROWTH = 1 << 21, // nodes that may be added: this many, or GROWTH_FACTOR times the module
  GROWTH_FACTOR = 32,
};

static bool has_work(const Legalizer *l, const Node *function) {
  const Region *body = first_region(l->m, function);
  FOR_TREE (l->m, node, body) {
    if (node_problem(l, node) || op_wants_constant(l->m, node)) return true;
  }
  return false;
}

// ---- Within functions ----

static bool promote_restricted(Legalizer *l, Node *function) {
  ValueVec variables = function_variables(l->m, function);
  uint32_t count = 0;
  FOR_EACH (Value, variable, variables) {
    if (points_to_restricted_local(l, *variable)) variables.at[count++] = *variable;
  }
  bool changed = promote_variables(l->m, function, (Values){variables.at, count}, true);
  VEC_FREE(variables);
  return changed;
}

static bool drop_debug_uses(Legalizer *l, Node *function) {
  const Region *body = first_region(l->m, function);
  bool changed = false;
  FOR_TREE (l->m, node, body) {
    if (!describes_what_must_go(l, node)) continue;
    node_replace(l->m, node, node->args[0]); // nothing valid uses its result
    changed = true;
  }
  return changed;
}

typedef bool Step(Legalizer *l, Node *function);

static bool run_step(Legalizer *l, Step *step, const IdMap *functions) {
  bool changed = false;
  FOR_EACH (const uint32_t, id, functions->keys) {
    Node *function = node_at(l->m, (NodeId){*id});
    changed |= step(l, function);
    function_resolve(l->m, function);
  }
  return changed;
}

static bool tidy(PassManager *pm, const IdMap *functions) {
  bool changed = pass_run_on(pm, pass_fold, functions, NULL);
  changed |= pass_run_on(pm, pass_simplify_control, functions, NULL);
  return pass_run_on(pm, pass_dead_code, functions, NULL) || changed;
}

// Plain variables go first, since they may hold indices and conditions that are constant.
static bool mend_functions(Legalizer *l, const IdMap *functions) {
  bool changed = run_step(l, drop_debug_uses, functions);
  changed |= run_step(l, function_take_aggregates_apart, functions);
  changed |= pass_run_on(l->pm, pass_split_aggregates, functions, NULL);
  changed |= pass_run_on(l->pm, pass_promote, functions, NULL);
  changed |= run_step(l, promote_restricted, functions);
  changed |= tidy(l->pm, functions);
  changed |= run_step(l, function_take_aggregates_apart, functions);
  changed |= run_step(l, function_mend_ops, functions);
  changed |= run_step(l, function_select_for_phis, functions);
  changed |= run_step(l, function_push_through_selects, functions);
  return tidy(l->pm, functions) || changed;
}

static bool is_illegal_call(Module *m, const Node *call, void *legalizer) {
  (void)m;
  return call_problem(legalizer, call) != NULL;
}

// Returns whether anything changed.
static bool run_rounds(Legalizer *l) {
  Module *m = l->m;
  IdMap *functions = idmap_take(m);
  int rounds = 0;
  for (; rounds < MAX_ROUNDS; rounds++) {
    bool changed = inline_calls(m, is_illegal_call, l);
    if (changed) pass_run(l->pm, "dead-globals");
    idmap_clear(functions);
    FOR_FUNCTIONS (m, function) {
      if (has_work(l, function)) idmap_set(functions, function->self.id, true);
    }
    if (!mend_functions(l, functions) && !changed) break;
  }
  idmap_return(functions);
  return rounds > 0;
}

// A texel offset must be constant, which a loop's counter only becomes by unrolling.
static void unroll_for_constants(Legalizer *l) {
  Module *m = l->m;
  IdMap *functions = idmap_take(m);
  FOR_FUNCTIONS (m, function) {
    if (has_work(l, function)) idmap_set(functions, function->self.id, true);
  }
  if (pass_run_on(l->pm, pass_unroll, functions, NULL)) run_rounds(l);
  idmap_return(functions);
}

// ---- Across functions ----

static bool is_in_set(Module *m, const Node *call, void *functions) {
  (void)m;
  return idmap_get(functions, call->args[0].id);
}

// Inlines each function that has work left, or calls one that has. Returns whether any has.
static bool inline_into_roots(Legalizer *l) {
  Module *m = l->m;
  const ReferenceGraph *graph = module_references(m);
  ValueVec order = functions_callees_first(graph, fail_on_recursion, NULL);
  IdMap *wanted = idmap_take(m);
  FOR_EACH (Value, function, order) {
    bool is_wanted = has_work(l, def_of(m, *function));
    FOR_EACH (const Reference, reference, references_of(graph, *function))
      is_wanted |= idmap_get(wanted, reference->target.id);
    if (is_wanted) idmap_set(wanted, function->id, true);
  }
  VEC_FREE(order);
  bool has_any = wanted->keys.count;
  if (has_any) inline_calls(m, is_in_set, wanted);
  idmap_return(wanted);
  return has_any;
}

static void localize_in(Legalizer *l, Node *function, const IdMap *must_stay) {
  Module *m = l->m;
  IdMap *local_of = idmap_take(m);
  const Region *body = first_region(m, function);
  FOR_TREE (m, node, body) {
    for (uint32_t i = 0; i < node->arg_count; i++) {
      const Node *global = def_of(m, node->args[i]);
      if (global->opcode != SpvOpVariable || !node_is_global(global) ||
          !points_to_restricted_local(l, global->result) || idmap_get(must_stay, global->result.id))
        continue;
      if (!idmap_get(local_of, global->result.id)) {
        Value local = build_variable(m, function, type_pointee(m, type_of(m, global->result)));
        value_at(m, local)->name = value_at(m, global->result)->name;
        if (global->arg_count) node_add_arg(m, def_of(m, local), global->args[0]);
        idmap_set(local_of, global->result.id, local.id);
      }
      node_set_arg(m, node, i, (Value){idmap_get(local_of, global->result.id)});
    }
  }
  idmap_return(local_of);
  function_mend_ops(l, function); // pointers into them change their storage class
  function_resolve(m, function);
}

// A Private variable that only entry points use is as good as a local of each: none is ever called.
static void localize_private_variables(Legalizer *l) {
  Module *m = l->m;
  const ReferenceGraph *graph = module_references(m);
  IdMap *entry_points = idmap_take(m), *must_stay = idmap_take(m);
  FOR_NODES (m, node, m->header) {
    if (node->opcode == SpvOpEntryPoint) idmap_set(entry_points, node->args[0].id, true);
  }
  FOR_EACH (const Reference, reference, graph->references)
    idmap_set(entry_points, reference->target.id, false);
  FOR_EACH (const uint32_t, source, graph->end->keys) {
    if (idmap_get(entry_points, *source)) continue;
    FOR_EACH (const Reference, reference, references_of(graph, (Value){*source}))
      idmap_set(must_stay, reference->target.id, true);
  }
  FOR_FUNCTIONS (m, function) {
    if (idmap_get(entry_points, function->result.id)) localize_in(l, function, must_stay);
  }
  idmap_return(must_stay);
  idmap_return(entry_points);
}

// glslang leaves out the layout of a buffer's counter where that is a parameter. One scalar can
// only be at the start.
static bool lay_out_counters(Module *m) {
  bool changed = false;
  FOR_NODES (m, node, m->globals) {
    if (node->opcode != SpvOpVariable ||
        !value_decoration(m, node->result, SpvDecorationBinding, NULL))
      continue;
    const Node *block = def_of(m, type_pointee(m, type_of(m, node->result)));
    Attrs attrs = value_at(m, block->result)->attrs;
    if (block->opcode != SpvOpTypeStruct || block->arg_count != 1 ||
        !type_width(m, block->args[0]) || attrs_have_opcode(m, attrs, SpvOpMemberDecorate))
      continue;
    Inst offset = {SpvOpMemberDecorate, NO_VALUES, WORDS(0, SpvDecorationOffset, 0)};
    value_set_attrs(m, block->result, attrs_with(m, attrs, offset));
    changed = true;
  }
  return changed;
}

// ---- What is left ----

// A variable stays because of some use, and a phi because of some op. Those are the causes to show.
static int blame(Legalizer *l, const Node *node) {
  if (!node_problem(l, node)) return 0;
  if (node->kind != NODE_OP || node->opcode == SpvOpSelect || spv_is_variable(node->opcode))
    return 1;
  for (uint32_t i = 0; i < node->arg_count; i++) {
    bool is_local =
        type_storage_class(l->m, type_of(l->m, node->args[i])) == SpvStorageClassFunction;
    if (is_local && points_to_restricted_local(l, node->args[i]) &&
        use_is_promotable(l->m, node, i))
      return 1;
  }
  return 2;
}

static void fail_on_problems(Legalizer *l) {
  Module *m = l->m;
  const ReferenceGraph *graph = module_references(m);
  uint32_t errors = 0;
  FOR_FUNCTIONS (m, function) {
    const Region *body = first_region(m, function);
    const Node *worst = NULL;
    int most = 0;
    FOR_TREE (m, node, body) {
      int share = blame(l, node);
      if (share > most) worst = node;
      most = MAX(most, share);
    }
    if (worst && errors++ < MAX_ERRORS)
      report_with_calls(graph, function, worst,
                        format_text(m, "cannot legalize: %s", node_problem(l, worst)));
  }
  if (errors) give_up(m, SPVT_BAD_INPUT);
}

// ---- The pass ----

static bool remove_dead_code(PassManager *pm) {
  bool changed = pass_run(pm, "simplify-control");
  changed |= pass_run(pm, "dead-code");
  return pass_run(pm, "dead-globals") || changed;
}

bool pass_legalize(PassManager *pm) {
  Module *m = pm->m;
  Legalizer l = {pm, m,
                 .node_limit = MAX((size_t)MIN_GROWTH, (size_t)GROWTH_FACTOR * m->nodes.count)};
  rules_begin(&l);
  Needs needs = needs_gather(&l);
  // Pointers are retyped one by one, so between two steps the IR may not verify.
  PassObserver *observer = pm->observer;
  pm->observer = NULL;
  pm->overrides_opt_none = true;
  bool changed = remove_dead_code(pm);
  changed |= run_rounds(&l);
  pass_run(pm, "dead-globals");
  if (inline_into_roots(&l)) {
    pass_run(pm, "dead-globals");
    localize_private_variables(&l);
    run_rounds(&l);
    unroll_for_constants(&l);
    changed = true;
  }
  FOR_FUNCTIONS (m, function) {
    changed |= drop_debug_uses(&l, function);
    function_resolve(m, function);
  }
  pm->observer = observer;
  pm->overrides_opt_none = false;
  changed |= module_remove_leftovers(m, needs);
  changed |= lay_out_counters(m);
  fail_on_problems(&l);
  module_verify(m, SPVT_FORM_OPEN); // now that pointer types must agree again
  idmap_return(l.traits);
  return module_update_interfaces(m) || changed;
}
