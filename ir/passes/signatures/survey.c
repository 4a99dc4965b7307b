// Looks at each function and its calls, and plans what becomes of its parameters and its result.
#include "ir/analysis/aliasing.h"
#include "ir/analysis/facts.h"
#include "ir/analysis/references.h"
#include "ir/analysis/slice.h"
#include "ir/analysis/uses.h"
#include "ir/core/constants.h"
#include "ir/passes/signatures/trim_signatures.h"

enum { MAX_BY_VALUE_MEMBERS = 8, MAX_PARAMETERS = 255 };

static SignaturePlan *plan_of(const SignaturePlans *all, Value function) {
  uint32_t index = idmap_get(all->index_of, function.id);
  return index ? &all->plans[index - 1] : NULL;
}

static bool is_plain(const Module *m, Value value) {
  FOR_ATTRS (m, attr, value_at(m, value)->attrs) {
    if (!attr_decorates_value(attr)) continue;
    uint32_t decoration = attr.literals.at[0];
    if (decoration != SpvDecorationRelaxedPrecision && decoration != SpvDecorationNoContraction)
      return false;
  }
  return true;
}

// ---- The callee's side ----

static bool is_number_or_matrix(Module *m, Value type) {
  Shape shape;
  return type_is_computable(m, type) &&
         type_shape(m, opcode_of(m, type) == SpvOpTypeMatrix ? type_member(m, type, 0) : type,
                    &shape);
}

static bool is_small(Module *m, Value type) {
  const Node *def = def_of(m, type);
  if (def->opcode != SpvOpTypeStruct) return is_number_or_matrix(m, type);
  FOR_EACH (const Value, member, node_args(def)) {
    if (!is_number_or_matrix(m, *member)) return false;
  }
  return def->arg_count && def->arg_count <= MAX_BY_VALUE_MEMBERS && type_is_computable(m, type);
}

// Whether a pointer is only accessed or passed to calls. Notes if that may write through it.
static bool stays_local(Module *m, const Uses *uses, Value pointer, bool *is_written,
                        uint32_t steps) {
  FOR_EACH (const Use, use, uses_of(uses, pointer)) {
    const Node *user = node_at(m, use->user);
    bool is_access =
        (user->opcode == SpvOpLoad || user->opcode == SpvOpStore) && access_is_plain(m, user);
    if (is_access_chain(user)
            ? use->arg || !steps || !stays_local(m, uses, user->result, is_written, steps - 1)
            : user->opcode != SpvOpFunctionCall && (!is_access || use->arg))
      return false;
    *is_written |= op_may(user, OP_WRITES);
  }
  return true;
}

static void survey_parameters(Module *m, SignaturePlan *plan, const Uses *uses) {
  Values parameters = region_inputs(first_region(m, plan->function));
  for (uint32_t i = 0; i < parameters.count; i++) {
    ParameterPlan *parameter = &plan->parameters[i];
    Value type = type_of(m, parameters.at[i]);
    parameter->is_used = uses_of(uses, parameters.at[i]).count;
    parameter->is_local_pointer =
        type_storage_class(m, type) == SpvStorageClassFunction &&
        module_facts(m)->has_logical_pointers && is_small(m, type_pointee(m, type)) &&
        stays_local(m, uses, parameters.at[i], &parameter->is_written, MAX_POINTER_STEPS);
  }
}

// Callees come first, so a call of a function that is still unknown here is a recursive one.
static bool has_effect(const SignaturePlans *all, const Node *function) {
  Slice slice;
  slice_begin(&slice, all->m, function);
  bool found = false;
  FOR_EACH (Node *, effect, slice.effects) {
    const SignaturePlan *callee =
        (*effect)->opcode == SpvOpFunctionCall ? plan_of(all, (*effect)->args[0]) : NULL;
    found |= (*effect)->kind != NODE_RETURN && (!callee || callee->has_effect);
  }
  slice_end(&slice);
  return found;
}

// ---- The caller's side ----

// Whether a variable is only filled in for one call, as glslang does it, and never read again.
static bool is_temporary_for(const Module *m, const Uses *uses, Value variable, const Node *call) {
  UseList list = uses_of(uses, variable);
  if (list.count != 2 || !SAME(list.at[1].user, call->self)) return false;
  const Node *store = node_at(m, list.at[0].user);
  return store->opcode == SpvOpStore && !list.at[0].arg && SAME(store->parent, call->parent);
}

// Notes the local variables that a callee can only reach through an argument that points into
// them. Before it is legalized, a module may also store, select or cast a pointer.
static void note_if_confined(SignaturePlans *all, const Uses *uses, Value variable) {
  bool is_written = false;
  if (!is_declared_volatile(all->m, variable) &&
      stays_local(all->m, uses, variable, &is_written, MAX_POINTER_STEPS))
    idmap_set(all->is_confined, variable.id, true);
}

static bool is_only_way_in(const Module *m, const Node *call, uint32_t index) {
  for (uint32_t i = 1; i < call->arg_count; i++) {
    if (i != index && SAME(pointer_root(m, call->args[i]), call->args[index])) return false;
  }
  return true;
}

static void survey_call(SignaturePlans *all, Node *call, Node *caller, const Uses *uses) {
  Module *m = all->m;
  SignaturePlan *plan = plan_of(all, call->args[0]);
  if (!plan) return;
  PUSH(m, plan->calls, (CallUse){call, caller, uses_of(uses, call->result).count});
  plan->is_fixed |= !pass_may_optimize(all->pm, caller) || !is_plain(m, call->result);
  for (uint32_t i = 1; i < call->arg_count && !plan->is_fixed; i++) {
    ParameterPlan *parameter = &plan->parameters[i - 1];
    Value arg = call->args[i];
    plan->is_fixed =
        !SAME(type_of(m, arg), type_of(m, first_region(m, plan->function)->inputs[i - 1]));
    if (plan->calls.count == 1) parameter->constant = arg, parameter->are_variables = true;
    parameter->varies |= !SAME(arg, parameter->constant) || !value_is_global(m, arg);
    parameter->are_variables &= idmap_get(all->is_confined, arg.id) && is_only_way_in(m, call, i);
    parameter->are_read_later |= !is_temporary_for(m, uses, arg, call);
  }
}

static void survey_function(SignaturePlans *all, SignaturePlan *plan, bool is_called) {
  Module *m = all->m;
  const Uses *uses = function_uses(m, plan->function);
  const Region *body = first_region(m, plan->function);
  if (is_called) {
    survey_parameters(m, plan, uses);
    plan->has_effect = has_effect(all, plan->function);
  }
  FOR_TREE (m, node, body) {
    if (node->opcode == SpvOpVariable) note_if_confined(all, uses, node->result);
    if (node->opcode == SpvOpFunctionCall) survey_call(all, node, plan->function, uses);
  }
}

// ---- Deciding ----

static ParameterFate fate_of(const ParameterPlan *parameter, bool may_return) {
  if (!parameter->is_used) return PARAMETER_UNUSED;
  if (!parameter->varies) return PARAMETER_CONSTANT;
  if (!parameter->is_local_pointer || !parameter->are_variables) return PARAMETER_KEPT;
  if (!parameter->is_written || !parameter->are_read_later) return PARAMETER_BY_VALUE;
  return may_return ? PARAMETER_RETURNED : PARAMETER_KEPT;
}

static void decide(Module *m, SignaturePlan *plan) {
  if (plan->is_fixed || !plan->calls.count) return;
  bool may_return = true;
  FOR_EACH (CallUse, use, plan->calls) may_return &= !use->is_result_used;
  plan->drops_result =
      may_return && opcode_of(m, type_of(m, plan->function->result)) != SpvOpTypeVoid;
  Values parameters = region_inputs(first_region(m, plan->function));
  for (uint32_t i = 0; i < parameters.count; i++) {
    if (!is_plain(m, parameters.at[i])) continue;
    plan->parameters[i].fate = fate_of(&plan->parameters[i], may_return);
    may_return &= plan->parameters[i].fate != PARAMETER_RETURNED;
  }
}

static void note_recursion(const ReferenceGraph *graph, References path, void *plans) {
  (void)graph;
  plan_of(plans, LAST(path).target)->is_fixed = true;
}

SignaturePlans signatures_plan(PassManager *pm) {
  Module *m = pm->m;
  SignaturePlans all = {pm, m, .index_of = idmap_take(m)};
  FOR_FUNCTIONS (m, function) idmap_set(all.index_of, function->result.id, ++all.count);
  all.plans = TEMP(m, SignaturePlan, all.count);
  if (all.count < 2) {
    all.count = 0;
    return all;
  }
  const ReferenceGraph *graph = module_references(m);
  IdMap *escaping = idmap_take(m), *called = idmap_take(m);
  all.is_confined = idmap_take(m);
  functions_find_escaping(graph, escaping);
  FOR_EACH (const Reference, reference, graph->references)
    idmap_set(called, reference->target.id, true);
  FOR_FUNCTIONS (m, function) {
    uint32_t count = first_region(m, function)->input_count;
    *plan_of(&all, function->result) = (SignaturePlan){
        function, .parameters = TEMP(m, ParameterPlan, count), .has_effect = true,
        .is_fixed = idmap_get(escaping, function->result.id) || !pass_may_optimize(pm, function) ||
                    !is_plain(m, function->result) || count > MAX_PARAMETERS};
  }
  ValueVec order = functions_callees_first(graph, note_recursion, &all);
  FOR_EACH (Value, function, order) {
    bool is_called = idmap_get(called, function->id);
    bool has_calls = false;
    FOR_EACH (const Reference, reference, references_of(graph, *function))
      has_calls |= reference->calls;
    if (is_called || has_calls) survey_function(&all, plan_of(&all, *function), is_called);
  }
  for (uint32_t i = 0; i < all.count; i++) decide(m, &all.plans[i]);
  VEC_FREE(order);
  idmap_return(all.is_confined);
  idmap_return(called);
  idmap_return(escaping);
  return all;
}
