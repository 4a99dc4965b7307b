// Gives functions and their calls the signatures that survey.c has planned. Where a pointer
// parameter becomes a value, both caller and callee are left with a local variable, which promote
// can then remove.
#include "ir/passes/signatures/trim_signatures.h"

#include "ir/core/attrs.h"
#include "ir/core/constants.h"
#include "ir/core/globals.h"
#include "ir/transform/debug_info.h"

static bool is_copied(ParameterFate fate) {
  return fate == PARAMETER_BY_VALUE || fate == PARAMETER_RETURNED;
}

// Returns the local variable that stands for a pointer parameter, whose value is the last input.
static Value copy_parameter(Module *m, Node *function, Value pointer) {
  Region *body = first_region(m, function);
  Value type = type_pointee(m, type_of(m, pointer));
  Value value = region_add_input(m, body, type), variable = build_variable(m, function, type);
  value_copy_annotations(m, value, pointer);
  value_copy_annotations(m, variable, pointer);
  Builder b = builder_after(m, def_of(m, variable));
  build_store(&b, variable, value);
  value_replace(m, pointer, variable);
  return variable;
}

// Returns the variable whose value the function is to return, if any.
static Value rewrite_parameters(Module *m, const SignaturePlan *plan) {
  Region *body = first_region(m, plan->function);
  ValueVec old = {0};
  APPEND(m, old, body->inputs, body->input_count);
  region_keep_inputs(m, body, NULL);
  IdMap *going = idmap_take(m);
  Value returned = NO_VALUE;
  for (uint32_t i = 0; i < old.count; i++) {
    ParameterFate fate = plan->parameters[i].fate;
    Value variable = is_copied(fate) ? copy_parameter(m, plan->function, old.at[i]) : NO_VALUE;
    if (fate == PARAMETER_RETURNED) returned = variable;
    if (fate == PARAMETER_KEPT) region_adopt_input(m, body, old.at[i]);
    if (fate == PARAMETER_CONSTANT) value_replace(m, old.at[i], plan->parameters[i].constant);
    if (fate == PARAMETER_CONSTANT || fate == PARAMETER_UNUSED)
      idmap_set(going, old.at[i].id, true);
  }
  debug_forget_values(m, plan->function, going);
  idmap_return(going);
  VEC_FREE(old);
  return returned;
}

static void rewrite_returns(Module *m, Node *function, Value variable) {
  const Region *body = first_region(m, function);
  FOR_TREE (m, node, body) {
    if (node->kind != NODE_RETURN) continue;
    Builder b = builder_before(m, node);
    node_truncate_args(m, node, 0);
    if (variable.id) node_add_arg(m, node, build_load(&b, variable));
  }
  value_set_type(m, function->result,
                 variable.id ? type_pointee(m, type_of(m, variable)) : type_void(m));
  value_undecorate(m, function->result, SpvDecorationRelaxedPrecision);
}

static void rewrite_function_type(Module *m, Node *function) {
  ValueVec types = {0};
  PUSH(m, types, type_of(m, function->result));
  FOR_EACH (const Value, input, region_inputs(first_region(m, function)))
    PUSH(m, types, type_of(m, *input));
  node_set_arg(m, function, 0,
               global_intern(m, (Inst){SpvOpTypeFunction, VALUES_OF(types), NO_WORDS}, NO_VALUE));
  VEC_FREE(types);
}

// `going` gets the call's result if that is another now.
static void rewrite_call(Module *m, const SignaturePlan *plan, Node *call, IdMap *going) {
  Builder b = builder_before(m, call);
  Value receiver = NO_VALUE;
  for (uint32_t i = 1; i < call->arg_count; i++) {
    ParameterFate fate = plan->parameters[i - 1].fate;
    if (fate == PARAMETER_RETURNED) receiver = call->args[i];
    if (fate != PARAMETER_KEPT)
      node_set_arg(m, call, i, is_copied(fate) ? build_load(&b, call->args[i]) : NO_VALUE);
  }
  node_drop_blank_args(m, call);
  if (!receiver.id && !plan->drops_result) return;
  idmap_set(going, call->result.id, true);
  node_define(m, call, NO_VALUE, type_of(m, plan->function->result));
  b = builder_after(m, call);
  if (receiver.id) build_store(&b, receiver, call->result);
}

static bool changes_signature(const Module *m, const SignaturePlan *plan) {
  for (uint32_t i = 0; i < first_region(m, plan->function)->input_count; i++) {
    if (plan->parameters[i].fate != PARAMETER_KEPT) return true;
  }
  return plan->drops_result;
}

static void rewrite_function(Module *m, const SignaturePlan *plan) {
  Value returned = rewrite_parameters(m, plan);
  if (returned.id || plan->drops_result) rewrite_returns(m, plan->function, returned);
  rewrite_function_type(m, plan->function);
}

// `touched` gets the functions that change, and `going` the results of calls that do.
static void apply(PassManager *pm, const SignaturePlan *plan, IdMap *touched, IdMap *going) {
  Module *m = pm->m;
  bool changes = changes_signature(m, plan);
  if (changes) {
    rewrite_function(m, plan);
    idmap_set(touched, plan->function->self.id, true);
  }
  FOR_EACH (const CallUse, use, plan->calls) {
    bool is_dead = !plan->has_effect && !use->is_result_used &&
                   pass_may_optimize(pm, use->caller) &&
                   !value_is_decorated(m, use->call->result, DECORATION_UNKNOWN);
    if (is_dead) {
      idmap_set(going, use->call->result.id, true);
      node_remove(m, use->call);
    } else if (changes) {
      rewrite_call(m, plan, use->call, going);
    }
    if (is_dead || changes) idmap_set(touched, use->caller->self.id, true);
  }
}

bool pass_trim_signatures(PassManager *pm) {
  Module *m = pm->m;
  SignaturePlans all = signatures_plan(pm);
  IdMap *touched = idmap_take(m), *going = idmap_take(m);
  for (uint32_t i = 0; i < all.count; i++) {
    apply(pm, &all.plans[i], touched, going);
    VEC_FREE(all.plans[i].calls);
    temp_free(all.plans[i].parameters);
  }
  FOR_EACH (const uint32_t, id, touched->keys) {
    Node *function = node_at(m, (NodeId){*id});
    const Region *body = first_region(m, function);
    debug_forget_values(m, function, going);
    FOR_TREE (m, node, body) node_resolve(m, node);
    pass_note_changed(pm, function);
  }
  function_note_resolved(m);
  bool changed = touched->keys.count != 0;
  idmap_return(going);
  idmap_return(touched);
  idmap_return(all.index_of);
  temp_free(all.plans);
  return changed;
}
