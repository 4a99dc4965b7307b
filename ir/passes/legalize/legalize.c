// legalize: turns what a naive front end writes into what Vulkan takes.
//
// Pointers come first (pointers/), since a handle may lie behind one, and then handles (handles/).
// The small steps around them have a file each. What is left in the end is an error.
#include "ir/passes/legalize/legalize.h"

#include "ir/core/types.h"
#include "ir/transform/interfaces.h"
#include "ir/verify/verify.h"

enum {
  MIN_GROWTH = 1 << 21, // nodes that the module may have: this many, or GROWTH_FACTOR times its own
  GROWTH_FACTOR = 32,
  MIN_INLINING = 1 << 17, // nodes that inlining may add for the sake of pointers, likewise
  INLINING_FACTOR = 4,
  MAX_SIGNATURE_ROUNDS = 16, // each removes a parameter that is only handed on from one more caller
};

static bool remove_dead_code(PassManager *pm) {
  bool changed = pass_run(pm, "simplify-control");
  changed |= pass_run(pm, "dead-code");
  return pass_run(pm, "dead-globals") || changed;
}

// What has since become part of SPIR-V gets its extension in the end, if it has one.
static bool lower_version(Module *m) {
  if (!module_targets_vulkan(m) || m->version <= m->target.environment->newest_spirv) return false;
  m->version = m->target.environment->newest_spirv;
  return true;
}

static void refuse_recursion(Module *m) {
  ValueVec order = functions_callees_first(module_references(m), fail_on_recursion, NULL);
  VEC_FREE(order);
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

// The pointers are logical by now.
static void leave_physical_addressing(Legalizer *l) {
  Module *m = l->m;
  if (l->is_kernel) kernels_end(l);
  FOR_NODES (m, node, m->header) {
    uint32_t model = l->is_kernel ? SpvMemoryModelGLSL450 : node_literal(node, 1);
    if (node->opcode == SpvOpMemoryModel)
      node_set_inst(m, node,
                    (Inst){SpvOpMemoryModel, NO_VALUES, WORDS(SpvAddressingModelLogical, model)});
  }
}

static void narrow_integers(Legalizer *l) {
  IdMap *functions = idmap_take(l->m);
  FOR_FUNCTIONS (l->m, function) {
    if (!l->is_physical && !idmap_get(l->lowered, function->self.id)) continue;
    idmap_set(functions, function->self.id, true);
  }
  pass_run_on(l->pm, pass_promote, functions, NULL);
  if (l->is_kernel && run_step(l, function_split_member_phis, functions))
    pass_run_on(l->pm, pass_promote, functions, NULL);
  tidy_functions(l, functions);
  if (run_step(l, function_narrow_integers, functions)) {
    pass_run_on(l->pm, pass_promote, functions, NULL);
    tidy_functions(l, functions);
  }
  idmap_return(functions);
}

// A front end passes much that nothing uses, such as a caller's location for a panic that was cut
// off. The pass takes pointers to be logical, so it must wait until they are.
static bool remove_unused_parameters(PassManager *pm) {
  int rounds = 0;
  for (; rounds < MAX_SIGNATURE_ROUNDS && pass_run(pm, "trim-signatures"); rounds++)
    pass_run(pm, "dead-code");
  return rounds > 0;
}

static bool legalize_pointers(Legalizer *l) {
  if (l->is_physical) hide_from_observer(l);
  if (l->is_kernel) kernels_begin(l);
  bool changed = module_lower_pointers(l);
  if (l->is_physical) leave_physical_addressing(l);
  show_to_observer(l);
  if (module_targets_vulkan(l->m)) changed |= remove_unused_parameters(l->pm);
  narrow_integers(l);
  return changed;
}

static bool run_steps(Legalizer *l) {
  Module *m = l->m;
  bool changed = lower_version(m);
  changed |= remove_dead_code(l->pm);
  changed |= legalize_pointers(l);
  changed |= module_remove_zero_sized(l);
  changed |= module_legalize_handles(l);
  show_to_observer(l);
  refuse_recursion(m);
  changed |= run_step_on_all(l, function_drop_debug_uses);
  changed |= run_step_on_all(l, function_unshare_atomics);
  changed |= module_return_from_aborts(l);
  changed |= lay_out_counters(m);
  if (module_targets_vulkan(m)) changed |= module_strip_local_layouts(l);
  return changed;
}

bool pass_legalize(PassManager *pm) {
  Module *m = pm->m;
  size_t size = m->nodes.count;
  Legalizer l = {pm, m, pm->observer, .node_limit = MAX((size_t)MIN_GROWTH, GROWTH_FACTOR * size),
                 .inlining_limit = size + MAX((size_t)MIN_INLINING, INLINING_FACTOR * size)};
  l.lowered = idmap_take(m);
  rules_begin(&l);
  Needs needs = needs_gather(&l);
  pm->overrides_opt_none = true;
  bool changed = run_steps(&l);
  pm->overrides_opt_none = false;
  changed |= module_remove_leftovers(m, needs);
  fail_on_problems(&l);
  module_verify(m, SPVT_FORM_OPEN);
  if (l.is_kernel) kernels_drop_features(m);
  if (module_targets_vulkan(m) ||
      (l.lowered->keys.count && !module_has_capability(m, SpvCapabilityKernel)))
    changed |= module_declare_requirements(m);
  idmap_return(l.lowered);
  idmap_return(l.contents);
  idmap_return(l.traits);
  return module_update_interfaces(m) || changed;
}
