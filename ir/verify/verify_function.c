// The rules for a function's tree, in one walk.
#include "ir/analysis/dominance.h"
#include "ir/core/constants.h"
#include "ir/core/diagnostic.h"
#include "ir/verify/verify.h"

#include <inttypes.h>

typedef struct {
  Module *m;
  const Node *function;
  spvt_form form;
  bool has_blocks; // then `dominance` is unused
  Dominance dominance;
  IdMap *is_open;    // regions that the walk is in, and the merges of their nodes
  IdMap *has_passed; // attribute lists
} Verifier;

// These have an id in SPIR-V but no value, so passes remove them without a look at their uses.
static bool gives_no_value(const Module *m, const Node *op) {
  return op_is_debug(op) ||
         (op->opcode == SpvOpFunctionCall && opcode_of(m, type_of(m, op->result)) == SpvOpTypeVoid);
}

static _Noreturn void fail_unseen(Module *m, const Node *user, Value value) {
  fail_on(m, user, "this uses %s, which %s", describe_value(m, value),
          gives_no_value(m, def_of(m, value)) ? "gives no value"
                                              : "is not defined on every path to here");
}

static void check_uses(Verifier *v, const Node *node) {
  Module *m = v->m;
  for (uint32_t i = 0; i < node->arg_count; i++) {
    Value arg = node->args[i];
    if (!dominance_sees(&v->dominance, arg)) fail_unseen(m, node, arg);
    if (v->form >= SPVT_FORM_CLOSED && !value_is_global(m, arg) &&
        !idmap_get(v->is_open, value_region(m, arg)->self.id))
      fail_on(m, node, "not in the closed form: this uses %s outside the region that defines it",
              describe_value(m, arg));
  }
}

static inline void check_attrs(Verifier *v, const Node *node, Attrs attrs) {
  if (!attrs.id || idmap_get(v->has_passed, attrs.id)) return;
  idmap_set(v->has_passed, attrs.id, true);
  attrs_verify(v->m, node, attrs);
}

static bool has_type(const Module *m, Value value, Value wanted) {
  return SAME(type_of(m, value), wanted);
}

static void check_types(Module *m, const Node *node, Values given, Values wanted,
                        const char *receiver) {
  if (given.count != wanted.count)
    fail_on(m, node, "this gives %u values, but %s takes %u", given.count, receiver, wanted.count);
  for (uint32_t i = 0; i < given.count; i++) {
    if (!has_type(m, given.at[i], type_of(m, wanted.at[i])))
      fail_on(m, node, "value %u has another type than %s takes", i + 1, receiver);
  }
}

static void check_condition(Module *m, const Node *node) {
  if (opcode_of(m, type_of(m, node_arg(node, 0))) != SpvOpTypeBool)
    fail_on(m, node, "the condition is not a bool");
}

static void check_call(Module *m, const Node *call) {
  const Node *callee = def_of(m, call->args[0]);
  if (callee->kind != NODE_FUNCTION) fail_on(m, call, "the callee is not a function");
  // Argument types are left open: before legalization, pointers may differ in storage class.
  uint32_t wanted = first_region(m, callee)->input_count;
  if (call->arg_count - 1 != wanted)
    fail_on(m, call, "this gives %u arguments, but the callee takes %u", call->arg_count - 1,
            wanted);
  if (!SAME(type_of(m, call->result), type_of(m, callee->result)))
    fail_on(m, call, "the result type is not the callee's return type");
}

static void check_variable(Verifier *v, const Node *variable) {
  Module *m = v->m;
  if (!SAME(variable->parent, v->function->regions))
    fail_on(m, variable,
            "a variable must stand directly in its function, outside any control flow");
  FOR_EACH (const Value, arg, node_args(variable)) {
    if (!value_is_global(m, *arg))
      fail_on(m, variable, "a variable's initializer must be a constant or a global variable");
  }
}

// Debug info keeps no function alive, and so must not be left with the id of one.
static void check_debug_op(Module *m, const Node *op) {
  if (node_literal(op, 0) == DEBUG_FUNCTION_DEFINITION) return;
  FOR_EACH (const Value, arg, node_args(op)) {
    if (opcode_of(m, *arg) == SpvOpFunction)
      note_odd_reference(
          m, op,
          format_text(m, "this cannot refer to %s, which is a function", describe_value(m, *arg)));
  }
}

static void check_op(Verifier *v, const Node *op) {
  Module *m = v->m;
  const SpvEntry *entry = spv_instruction(op->opcode);
  if ((entry->flags & (SPV_IS_TYPE | SPV_IS_CONSTANT)) ||
      (entry->properties & (OP_ABORTS | OP_STRUCTURAL | OP_HEADER)))
    fail_on(m, op, "Op%s cannot be an op in a function", entry->name);
  if ((entry->flags & SPV_HAS_TYPE) && !value_is_type(m, type_of(m, op->result)))
    fail_on(m, op, "the result type is not a type");
  check_attrs(v, op, value_at(m, op->result)->attrs);
  if (op_is_debug(op)) check_debug_op(m, op);
  if (op->opcode == SpvOpFunctionCall) check_call(m, op);
  if (spv_is_variable(op->opcode)) check_variable(v, op);
}

static const char *misplaced_jump(const Verifier *v, const Node *jump, const Region *target) {
  const Module *m = v->m;
  const Region *here = node_parent(m, jump);
  bool is_plain = jump->kind == NODE_JUMP;
  switch (target->kind) {
  case REGION_MERGE:
    return idmap_get(v->is_open, target->self.id) ? NULL
                                                  : "break must be inside the node it leaves";
  case REGION_CONTINUING:
    return idmap_get(v->is_open, region_owner(m, target)->regions.id)
               ? NULL
               : "continue must be inside the loop's body";
  case REGION_BODY:
    return is_plain && SAME(target->next, here->self) ? NULL
                                                      : "repeat must end the continuing region";
  case REGION_CASE:
    return is_plain && SAME(here->next, target->self) ? NULL
                                                      : "fallthrough must end the case before";
  case REGION_BLOCK:
    return SAME(target->owner, v->function->self) ? NULL : "goto must stay in its function";
  default: return "a jump cannot go to this region";
  }
}

static bool is_single_exit(const Module *m, const Node *jump, const Region *target) {
  const Region *here = node_parent(m, jump);
  if (!SAME(here->owner, target->owner) || target->kind == REGION_CASE) return false;
  if (jump->kind == NODE_JUMP) return here->kind != REGION_BODY || target->kind != REGION_MERGE;
  return region_repeat_test(m, here) == jump;
}

static void check_jump(Verifier *v, const Node *jump) {
  Module *m = v->m;
  const Region *target = jump_target(m, jump);
  const char *problem = misplaced_jump(v, jump, target);
  if (problem) fail_on(m, jump, "%s", problem);
  if (jump->kind == NODE_JUMP_IF) check_condition(m, jump);
  check_types(m, jump, jump_values(jump), region_inputs(target), "its target");
  if (v->form == SPVT_FORM_SINGLE_EXIT && !is_single_exit(m, jump, target))
    fail_on(m, jump, "not in the single-exit form: only a yield or the repeat test may leave here");
}

static void check_return(Verifier *v, const Node *node) {
  Module *m = v->m;
  Value wanted = type_of(m, v->function->result);
  bool is_void = opcode_of(m, wanted) == SpvOpTypeVoid;
  if (is_void ? node->arg_count != 0 : !has_type(m, node_arg(node, 0), wanted))
    fail_on(m, node, "this does not return what the function's type says");
  if (v->form == SPVT_FORM_SINGLE_EXIT && !SAME(node->parent, v->function->regions))
    fail_on(m, node, "not in the single-exit form: only the end of the function may return");
}

static void check_labels(Module *m, const Node *node, uint32_t width) {
  PairMap seen = {0};
  uint32_t defaults = 0;
  FOR_REGIONS (m, arm, node) {
    defaults += arm->is_default;
    if (!arm->is_default && !arm->label_count) fail_on(m, node, "a case has no label");
    for (uint32_t i = 0; i < arm->label_count; i++) {
      uint64_t label = arm->labels[i];
      if (truncate_bits(label, width) != label)
        fail_on(m, node, "the label %" PRIu64 " does not fit the selector's type", label);
      if ((*pairmap_at(m, &seen, (uint32_t)label, (uint32_t)(label >> 32)))++)
        fail_on(m, node, "the label %" PRIu64 " appears twice", label);
    }
  }
  if (defaults != 1) fail_on(m, node, "a switch needs one default case, not %u", defaults);
  pairmap_free(&seen);
}

static void check_switch(Module *m, const Node *node) {
  Value type = type_of(m, node_arg(node, 0));
  if (opcode_of(m, type) != SpvOpTypeInt || type_width(m, type) > 64)
    fail_on(m, node, "the selector is not an integer of up to 64 bits");
  check_labels(m, node, type_width(m, type));
  Values rest = values_from(node_args(node), 1);
  FOR_REGIONS (m, arm, node) {
    uint32_t count = arm->next.id ? MIN(arm->input_count, rest.count) : rest.count;
    check_types(m, node, (Values){rest.at, count}, region_inputs(arm), "the case");
    rest = values_from(rest, count);
  }
}

static void check_loop(Module *m, const Node *loop) {
  check_types(m, loop, node_args(loop), region_inputs(first_region(m, loop)), "the loop's body");
  const Node *end = region_terminator(m, second_region(m, loop));
  if (!end || !node_goes_to(end, loop->regions))
    fail_on(m, end ? end : loop, "a continuing region must end in repeat");
}

static void check_node(Verifier *v, const Node *node) {
  Module *m = v->m;
  if (!v->has_blocks) check_uses(v, node);
  check_attrs(v, node, node->place);
  if (node_is_terminator(node) && node->next.id)
    fail_on(m, node_at(m, node->next), "this follows the terminator of its region");
  switch (node->kind) {
  case NODE_OP: check_op(v, node); break;
  case NODE_JUMP:
  case NODE_JUMP_IF: check_jump(v, node); break;
  case NODE_IF: check_condition(m, node); break;
  case NODE_SWITCH: check_switch(m, node); break;
  case NODE_LOOP: check_loop(m, node); break;
  case NODE_RETURN: check_return(v, node); break;
  case NODE_FUNCTION: fail_on(m, node, "functions cannot be nested");
  default: break;
  }
}

static void enter(Verifier *v, const Region *region) {
  Module *m = v->m;
  if (region->kind == REGION_ARM && region->input_count)
    fail_on(m, region_owner(m, region), "the regions of an if or scope take no inputs");
  for (uint32_t i = 0; i < region->input_count; i++) {
    Value type = type_of(m, region->inputs[i]);
    if (!value_is_type(m, type) || opcode_of(m, type) == SpvOpTypeVoid)
      fail_on(m, region_owner(m, region), "an input or result needs a type other than void");
    check_attrs(v, region_owner(m, region), value_at(m, region->inputs[i])->attrs);
  }
  if (!v->has_blocks) dominance_enter(&v->dominance, region);
}

static void check_region(Verifier *v, const Region *region, uint32_t depth) {
  Module *m = v->m;
  const Node *last = region_terminator(m, region);
  if (!last || !node_is_terminator(last))
    fail_on(m, last ? last : region_owner(m, region), "a region ends without a terminator");
  if (depth > MAX_NESTING)
    fail_on(m, region_owner(m, region), "control flow is nested over %d deep, SPIR-V's limit",
            MAX_NESTING);
  idmap_set(v->is_open, region->self.id, true);
  enter(v, region);
  FOR_NODES (m, node, region) {
    check_node(v, node);
    if (!v->has_blocks && !gives_no_value(m, node)) dominance_step(&v->dominance, node);
    if (!node_is_control(node)) continue;
    idmap_set(v->is_open, node->merge.id, true);
    FOR_REGIONS (m, inner, node) check_region(v, inner, depth + 1);
    idmap_set(v->is_open, node->merge.id, false);
    enter(v, node_merge(m, node));
  }
  idmap_set(v->is_open, region->self.id, false);
}

void function_verify(Module *m, const Node *function, spvt_form form) {
  Verifier v = {.m = m,
                .function = function,
                .form = form,
                .is_open = idmap_take(m),
                .has_passed = idmap_take(m)};
  dominance_begin(&v.dominance, m);
  check_region(&v, first_region(m, function), 0);
  dominance_end(&v.dominance);
  idmap_return(v.has_passed);
  idmap_return(v.is_open);
}

void function_verify_blocks(Module *m, const Node *function) {
  Verifier v = {.m = m,
                .function = function,
                .has_blocks = true,
                .is_open = idmap_take(m),
                .has_passed = idmap_take(m)};
  FOR_REGIONS (m, region, function) check_region(&v, region, 0);
  idmap_return(v.has_passed);
  idmap_return(v.is_open);
}
