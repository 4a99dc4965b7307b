// Fixes a specialization constant, and evaluates the constants that then depend on no other.
//
// Each becomes a plain constant where it stands, so that it keeps its name and decorations. Array
// lengths and workgroup sizes refer to the same values as before, and need no change.
#include "ir/passes/specialize.h"

#include "ir/core/attrs.h"
#include "ir/core/constants.h"
#include "ir/core/diagnostic.h"
#include "ir/core/edit.h"
#include "ir/core/globals.h"
#include "ir/passes/fold/fold.h"
#include "ir/support/number_text.h"

#include <inttypes.h>

// ---- Reading the value ----

static _Noreturn void reject(Module *m, const Specialization *request, const char *wanted) {
  fail_misuse(m, "specialization constant %u takes %s, not '%s'", request->spec_id, wanted,
              request->text);
}

static uint64_t read_bool(Module *m, const Specialization *request) {
  if (!strcmp(request->text, "true") || !strcmp(request->text, "1")) return 1;
  if (!strcmp(request->text, "false") || !strcmp(request->text, "0")) return 0;
  reject(m, request, "true or false");
}

static const char *describe_numbers(Module *m, NumberType type) {
  if (type.kind == 'f') return format_text(m, "a number that fits a %u-bit float", type.width);
  bool is_signed = type.kind == 'i';
  uint64_t greatest = truncate_bits(UINT64_MAX, type.width) >> is_signed;
  return format_text(m, "an integer from %s%" PRIu64 " to %" PRIu64, is_signed ? "-" : "",
                     is_signed ? greatest + 1 : 0, greatest);
}

static uint64_t read_value(Module *m, const Specialization *request, Value type) {
  if (opcode_of(m, type) == SpvOpTypeBool) return read_bool(m, request);
  NumberType number = number_type_of(m, type);
  if (!number.kind)
    fail_misuse(m, "specialization constant %u is no bool, integer or IEEE float",
                request->spec_id);
  uint64_t bits;
  if (!read_number(request->text, strlen(request->text), number, &bits))
    reject(m, request, describe_numbers(m, number));
  return bits;
}

static bool is_requested(const Module *m, const Node *node, const Specialization *request) {
  Words id;
  return node->opcode >= SpvOpSpecConstantTrue && node->opcode <= SpvOpSpecConstant &&
         value_decoration(m, node->result, SpvDecorationSpecId, &id) &&
         id.at[0] == request->spec_id;
}

void specialization_check(Module *m, const Specialization *request) {
  if (!request->text) fail_misuse(m, "specialization constant %u needs a value", request->spec_id);
  bool exists = false;
  FOR_NODES (m, node, m->globals) {
    if (!is_requested(m, node, request)) continue;
    read_value(m, request, type_of(m, node->result));
    exists = true;
  }
  if (!exists) fail_misuse(m, "no specialization constant has the id %u", request->spec_id);
}

// ---- Changing the module ----

static Attrs without_spec_id(Module *m, Attrs attrs) {
  WordVec list = {0};
  FOR_ATTRS (m, attr, attrs) {
    if (attr.opcode != SpvOpDecorate || attr.literals.at[0] != SpvDecorationSpecId)
      attrs_add(m, &list, attr);
  }
  attrs = attrs_intern(m, &list);
  VEC_FREE(list);
  return attrs;
}

static void make_plain(Module *m, Node *node, Inst constant) {
  ValueData *data = value_at(m, node->result);
  node_set_inst(m, node, constant);
  data->attrs = without_spec_id(m, data->attrs);
  if (!data->name.id && !data->attrs.id && !node->place.id) node->flags |= NODE_INTERNED;
}

static void fix(Module *m, Node *node, const Specialization *request) {
  Value type = type_of(m, node->result);
  uint64_t bits = read_value(m, request, type);
  uint32_t storage[2];
  if (opcode_of(m, type) == SpvOpTypeBool)
    make_plain(m, node, (Inst){.opcode = bits ? SpvOpConstantTrue : SpvOpConstantFalse});
  else
    make_plain(m, node, (Inst){SpvOpConstant, NO_VALUES, scalar_words(m, type, bits, storage)});
}

// Constants that were interned just now stand last. Moves those that `user` needs before it.
static void declare_members(Module *m, IdMap *declared, Node *user) {
  NodeVec path = {0};
  PUSH(m, path, user);
  while (path.count) {
    Node *node = LAST(path);
    uint32_t waiting = path.count;
    FOR_EACH (const Value, member, node_args(node)) {
      if (is_constant(m, *member) && !idmap_get(declared, member->id))
        PUSH(m, path, def_of(m, *member));
    }
    if (path.count > waiting) continue;
    path.count--;
    if (node == user || idmap_get(declared, node->result.id)) continue;
    node_unlink(m, node);
    node_insert(m, m->globals, user, node);
    idmap_set(declared, node->result.id, true);
  }
  VEC_FREE(path);
}

static void evaluate(Module *m, IdMap *declared, Node *node) {
  Inst inst = {SpvOpCompositeConstruct, node_args(node), NO_WORDS};
  if (node->opcode == SpvOpSpecConstantOp)
    inst = (Inst){node_literal(node, 0), node_args(node), words_from(node_literals(node), 1)};
  if (spv_is_ext_inst(inst.opcode)) return;
  Value constant = fold_constant(m, inst, type_of(m, node->result));
  if (!constant.id || value_is_undef(m, constant)) return;
  make_plain(m, node, node_inst(def_of(m, constant)));
  declare_members(m, declared, node);
}

static void check_array_length(Module *m, const Node *array, const Specialization *request) {
  uint64_t length;
  if (!const_get_int(m, array->args[1], &length)) return;
  Value type = type_of(m, array->args[1]);
  bool is_negative = node_literal(def_of(m, type), 1) && length >> (type_width(m, type) - 1);
  if (!length || is_negative)
    fail_on(m, array, "with specialization constant %u set to %s, an array has no elements",
            request->spec_id, request->text);
}

void module_specialize(Module *m, const Specialization *request) {
  IdMap *declared = idmap_take(m);
  FOR_NODES (m, node, m->globals) {
    if (is_requested(m, node, request)) fix(m, node, request);
    if (node->opcode == SpvOpSpecConstantOp || node->opcode == SpvOpSpecConstantComposite)
      evaluate(m, declared, node);
    if (node->opcode == SpvOpTypeArray) check_array_length(m, node, request);
    idmap_set(declared, node->result.id, true);
  }
  idmap_return(declared);
  globals_reintern(m);
}
