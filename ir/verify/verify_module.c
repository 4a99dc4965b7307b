// The rules for what stands outside functions.
#include "ir/core/attrs.h"
#include "ir/core/diagnostic.h"
#include "ir/core/types.h"
#include "ir/verify/verify.h"

void note_odd_reference(Module *m, const Node *node, const char *reason) {
  if (m->input.odd_reference) return;
  m->input.odd_reference = node;
  m->input.odd_reason = str_intern(m, reason, strlen(reason));
  report(m, SPVT_WARNING, node_spot(node), "%s", reason);
}

void refuse_odd_references(Module *m) {
  if (m->input.odd_reference)
    fail_on(m, m->input.odd_reference, "%s", str_text(m, m->input.odd_reason));
}

// Passes remove the functions and variables that no code uses, without a look at what follows.
void attrs_verify(Module *m, const Node *node, Attrs attrs) {
  FOR_ATTRS (m, attr, attrs) {
    bool is_place = spv_is_ext_inst(attr.opcode);
    FOR_EACH (const Value, arg, attr.args) {
      uint32_t opcode = opcode_of(m, *arg);
      if (attr.opcode == SpvOpLine && opcode != SpvOpString)
        note_odd_reference(
            m, node,
            format_text(m, "the file of a line must be a string, not %s", describe_value(m, *arg)));
      if (opcode == SpvOpFunction || (is_place && spv_is_variable(opcode)))
        note_odd_reference(m, node,
                           format_text(m, "a %s cannot refer to %s, which is a %s",
                                       is_place ? "debug line or scope" : "decoration",
                                       describe_value(m, *arg),
                                       opcode == SpvOpFunction ? "function" : "variable"));
    }
  }
}

static void check_global_args(Module *m, const Node *node) {
  attrs_verify(m, node, node->place);
  attrs_verify(m, node, value_at(m, node->result)->attrs);
  for (uint32_t i = 0; i < node->arg_count; i++) {
    if (!value_is_global(m, node->args[i]))
      fail_on(m, node, "this uses %s, which is not declared outside functions",
              describe_value(m, node->args[i]));
  }
  bool has_type = spv_instruction(node->opcode)->flags & SPV_HAS_TYPE;
  if (has_type && !value_is_type(m, type_of(m, node->result)))
    fail_on(m, node, "the result type is not a type");
}

static void check_header(Module *m) {
  FOR_NODES (m, node, m->header) {
    if (node->kind != NODE_OP || spv_section(node->opcode) == SECTION_NONE)
      fail_on(m, node, "this cannot stand in the module's header");
    check_global_args(m, node);
    if (node->opcode == SpvOpEntryPoint && def_of(m, node->args[0])->kind != NODE_FUNCTION)
      fail_on(m, node, "the entry point is not a function");
  }
}

static void check_declaration_kind(Module *m, const Node *node) {
  if (node->kind != NODE_OP || spv_opcode_is(node->opcode, OP_STRUCTURAL | OP_HEADER | OP_ABORTS) ||
      node->opcode == SpvOpFunctionCall)
    fail_on(m, node, "this cannot stand among the module's declarations");
}

// Types and constants form no cycles, except through forward pointers.
static void check_declared(Module *m, const IdMap *declared, const Node *user, Value value) {
  if (!value.id || !SAME(def_of(m, value)->parent, m->globals->self)) return;
  if (!idmap_get(declared, value.id) && !type_is_forward_pointer(m, value))
    fail_on(m, user, "this uses %s before its declaration", describe_value(m, value));
}

static void check_members(Module *m, const Node *type) {
  bool has_one = type->opcode == SpvOpTypeVector || type->opcode == SpvOpTypeMatrix ||
                 type->opcode == SpvOpTypeArray || type->opcode == SpvOpTypeRuntimeArray;
  uint32_t count = type->opcode == SpvOpTypeStruct ? type->arg_count : has_one;
  for (uint32_t i = 0; i < count; i++) {
    if (!value_is_type(m, type->args[i]) || opcode_of(m, type->args[i]) == SpvOpTypeVoid)
      fail_on(m, type, "a member needs a type other than void, not %s",
              describe_value(m, type->args[i]));
  }
}

static void check_globals(Module *m) {
  IdMap *declared = idmap_take(m);
  FOR_NODES (m, node, m->globals) {
    check_declaration_kind(m, node);
    check_global_args(m, node);
    check_members(m, node);
    check_declared(m, declared, node, type_of(m, node->result));
    // Debug info may refer forward.
    for (uint32_t i = 0; i < node->arg_count && !spv_is_ext_inst(node->opcode); i++)
      check_declared(m, declared, node, node->args[i]);
    idmap_set(declared, node->result.id, true);
  }
  idmap_return(declared);
}

static void check_signature(Module *m, const Node *function) {
  const Node *type = def_of(m, function->args[0]);
  const Region *body = first_region(m, function);
  if (type->opcode != SpvOpTypeFunction) fail_on(m, function, "this needs a function type");
  bool matches =
      type->arg_count == body->input_count + 1 && SAME(type->args[0], type_of(m, function->result));
  for (uint32_t i = 0; matches && i < body->input_count; i++)
    matches = SAME(type->args[i + 1], type_of(m, body->inputs[i]));
  if (!matches) fail_on(m, function, "the parameters or return type differ from the function type");
}

static void check_functions(Module *m, spvt_form form) {
  FOR_NODES (m, node, m->functions) {
    if (node->kind == NODE_FUNCTION) {
      check_signature(m, node);
    } else {
      check_declaration_kind(m, node);
      if (spv_instruction(node->opcode)->flags & (SPV_IS_TYPE | SPV_IS_CONSTANT))
        fail_on(m, node, "types and constants must be declared before the first function");
    }
    check_global_args(m, node);
  }
  FOR_FUNCTIONS (m, function) function_verify(m, function, form);
}

void module_verify(Module *m, spvt_form form) {
  check_header(m);
  check_globals(m);
  check_functions(m, form);
}
