// Fixes the value of a specialization constant, and evaluates the constants computed from it whose
// operands are now all fixed.
//
// Each becomes a plain constant in place, so that it keeps its name and decorations. Array lengths
// and workgroup sizes refer to the same values as before, and need no change.
#include "ir/passes/specialize/specialize.h"

#include "ir/core/attrs.h"
#include "ir/core/constants.h"
#include "ir/core/diagnostic.h"
#include "ir/core/edit.h"
#include "ir/core/globals.h"
#include "ir/passes/fold/fold.h"
#include "ir/passes/manager.h"
#include "ir/passes/specialize/spec_sizes.h"
#include "ir/support/number_text.h"
#include "ir/transform/workarounds.h"

#include <inttypes.h>

enum {
  MAX_SPELLED_OUT = 16
}; // members of a replicated composite, so that an op on it is evaluated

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

static uint32_t requested_constants(SpecIndex *index, const Specialization *request) {
  return *pairmap_at(index->m, &index->with_id, request->spec_id, 0);
}

void specialization_check(SpecIndex *index, const Specialization *request) {
  Module *m = index->m;
  if (!request->text) fail_misuse(m, "specialization constant %u needs a value", request->spec_id);
  uint32_t first = requested_constants(index, request);
  if (!first) fail_misuse(m, "no specialization constant has the id %u", request->spec_id);
  FOR_SPEC_LINKS(index, link, first) read_value(m, request, type_of(m, link->node->result));
}

// ---- Evaluating ----

// Folding knows only composites that list their members.
static Value spelled_out(Module *m, Value constant) {
  const Node *def = def_of(m, constant);
  Value type = type_of(m, constant), members[MAX_SPELLED_OUT];
  uint32_t count = type_member_count(m, type);
  if (def->opcode != OP_CONSTANT_COMPOSITE_REPLICATE || !count || count > MAX_SPELLED_OUT)
    return constant;
  for (uint32_t i = 0; i < count; i++) members[i] = def->args[0];
  return const_composite(m, type, (Values){members, count});
}

// Follows an extraction as far as the constants show their members. That needs no knowledge of the
// types, so it serves for long vectors, cooperative matrices and arrays of any length.
static Value follow_indices(const Module *m, Value composite, Words *path) {
  for (; path->count; *path = words_from(*path, 1)) {
    const Node *def = def_of(m, composite);
    uint32_t index = def->opcode == OP_CONSTANT_COMPOSITE_REPLICATE ? 0 : path->at[0];
    if (def->opcode == SpvOpConstantNull || index >= def->arg_count) break;
    composite = def->args[index];
  }
  return composite;
}

static Value evaluate_op(Module *m, const Node *op) {
  Inst inst = {node_literal(op, 0), node_args(op), words_from(node_literals(op), 1)};
  Value type = type_of(m, op->result);
  ValueVec args = {0};
  if (inst.opcode == SpvOpCompositeExtract) {
    Value member = follow_indices(m, op->args[0], &inst.literals);
    if (!inst.literals.count) return SAME(type_of(m, member), type) ? member : NO_VALUE;
    PUSH(m, args, member);
  } else {
    FOR_EACH (const Value, arg, inst.args) PUSH(m, args, spelled_out(m, *arg));
  }
  inst.args = VALUES_OF(args);
  Value result = fold_constant(m, inst, type);
  VEC_FREE(args);
  return result;
}

// The plain form of a derived constant whose operands are all fixed. Its opcode is 0 if the result
// is undefined or not known; then the constant stays as it is, for the driver.
static Inst evaluate(Module *m, const Node *node) {
  if (global_is_continued(m, node)) return (Inst){0};
  if (node->opcode == SpvOpSpecConstantComposite)
    return (Inst){SpvOpConstantComposite, node_args(node), NO_WORDS};
  if (node->opcode == OP_SPEC_CONSTANT_COMPOSITE_REPLICATE)
    return (Inst){OP_CONSTANT_COMPOSITE_REPLICATE, node_args(node), NO_WORDS};
  const Node *result = def_of(m, evaluate_op(m, node));
  return is_fixed_constant(result) && !global_is_continued(m, result) ? node_inst(result)
                                                                      : (Inst){0};
}

// ---- Changing the module ----

static void make_plain(SpecIndex *index, Node *node, Inst constant, const Specialization *request) {
  Module *m = index->m;
  Value value = node->result;
  index->has_fixed = true;
  node_set_inst(m, node, constant);
  value_undecorate(m, value, SpvDecorationSpecId);
  global_share_if_anonymous(m, node);
  FOR_SPEC_LINKS(index, link, idmap_get(index->operand_of, value.id)) {
    check_fixed_operand(m, link->node, value, request);
    uint32_t open = idmap_get(index->open_operands, link->node->result.id);
    if (open) idmap_set(index->open_operands, link->node->result.id, open - 1);
    if (open == 1) PUSH(m, index->ready, link->node);
  }
  FOR_SPEC_LINKS(index, link, idmap_get(index->length_of, value.id))
  check_fixed_length(m, link->node, request);
}

static void set_default(Module *m, Node *node, const Specialization *request) {
  Value type = type_of(m, node->result);
  uint64_t bits = read_value(m, request, type);
  uint32_t storage[2];
  Inst constant = {.opcode = bits ? SpvOpSpecConstantTrue : SpvOpSpecConstantFalse};
  if (opcode_of(m, type) != SpvOpTypeBool)
    constant = (Inst){SpvOpSpecConstant, NO_VALUES, scalar_words(m, type, bits, storage)};
  node_set_inst(m, node, constant);
}

static void fix_at_default(SpecIndex *index, Node *node, const Specialization *request) {
  Inst constant = node_inst(node);
  constant.opcode = node->opcode == SpvOpSpecConstant       ? SpvOpConstant
                    : node->opcode == SpvOpSpecConstantTrue ? SpvOpConstantTrue
                                                            : SpvOpConstantFalse;
  make_plain(index, node, constant, request);
}

static void evaluate_ready(SpecIndex *index, const Specialization *request) {
  while (index->ready.count) {
    Node *node = POP(index->ready);
    Inst constant = evaluate(index->m, node);
    if (constant.opcode) make_plain(index, node, constant, request);
  }
}

void module_set_spec_default(SpecIndex *index, const Specialization *request) {
  FOR_SPEC_LINKS(index, link, requested_constants(index, request))
  set_default(index->m, link->node, request);
}

void module_specialize(SpecIndex *index, const Specialization *request) {
  Module *m = index->m;
  uint32_t first_new_node = m->nodes.count;
  module_set_spec_default(index, request);
  FOR_SPEC_LINKS(index, link, requested_constants(index, request))
  fix_at_default(index, link->node, request);
  *pairmap_at(m, &index->with_id, request->spec_id, 0) = 0;
  evaluate_ready(index, request);
  globals_mark_on_demand(m, first_new_node);
}

void module_finish_specializing(Module *m) {
  module_sort_declarations(m);
  globals_reintern(m);
  module_clamp_literal_indices(m);
  module_apply_workarounds(m);
}

bool pass_freeze_spec_constants(PassManager *pm) {
  Module *m = pm->m;
  SpecIndex *index = spec_index_create(m);
  Specialization request = {0, "its default"};
  FOR_NODES (m, node, m->globals) {
    if (!is_settable_constant(node)) continue;
    Words id;
    if (value_decoration(m, node->result, SpvDecorationSpecId, &id)) request.spec_id = id.at[0];
    fix_at_default(index, node, &request);
    evaluate_ready(index, &request);
  }
  evaluate_ready(index, &request);
  if (index->has_fixed) module_finish_specializing(m);
  return index->has_fixed;
}
