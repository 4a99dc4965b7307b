// Rewrites of single ops, each from what a naive front end writes to what it means.
#include "ir/analysis/aliasing.h"
#include "ir/core/attrs.h"
#include "ir/core/constants.h"
#include "ir/core/globals.h"
#include "ir/core/operands.h"
#include "ir/passes/legalize/expressions.h"
#include "ir/passes/legalize/handles/descriptors.h"

#include <spirv/unified1/GLSL.std.450.h>

static bool drop_unusable_side(Module *m, Node *select) {
  for (uint32_t side = 1; side <= 2; side++) {
    if (!value_is_unusable(m, select->args[side])) continue;
    node_replace(m, select, select->args[3 - side]);
    return true;
  }
  return false;
}

// ---- Arrays of handles in variables ----

// A balanced tree of selects among the chains whose arg `index` is from `low` up to `high`.
static Value choose_element(Builder *b, const Node *chain, uint32_t index, uint32_t low,
                            uint32_t high) {
  Module *m = b->m;
  Value subscript = chain->args[index];
  if (high - low == 1) {
    Node *copy = build_copy(b, chain);
    node_set_arg(m, copy, index, const_u32(m, low));
    return copy->result;
  }
  uint32_t middle = (low + high) / 2;
  Value bound = const_scalar(m, type_of(m, subscript), middle);
  Value is_low = build_op(b, SpvOpULessThan, type_bool(m), VALUES(subscript, bound), NO_WORDS);
  Value lower = choose_element(b, chain, index, low, middle);
  Value upper = choose_element(b, chain, index, middle, high);
  return build_op(b, SpvOpSelect, type_of(m, chain->result), VALUES(is_low, lower, upper),
                  NO_WORDS);
}

// Only a variable with constant indices can be promoted.
static bool index_to_selects(Legalizer *l, Node *chain) {
  Module *m = l->m;
  Value type = type_pointee(m, type_of(m, chain->args[0]));
  for (uint32_t i = 1; i < chain->arg_count && type_is_restricted(l, type); i++) {
    uint64_t member = 0;
    if (const_get_int(m, chain->args[i], &member)) {
      type = type_member(m, type, (uint32_t)member);
      continue;
    }
    uint32_t count = type_member_count(m, type), width = type_width(m, type_of(m, chain->args[i]));
    if (!count || count > MAX_CHOICES || truncate_bits(count - 1, width) != count - 1) return false;
    check_growth(l, chain);
    Builder b = builder_before(m, chain);
    node_replace(m, chain, choose_element(&b, chain, i, 0, count));
    return true;
  }
  return false;
}

// ---- Values that stand for the memory that they were loaded from ----

// A pointer to a value that is a load from this storage class or a part of one, or none. The memory
// must be of a class that never changes.
static Value build_address(Builder *b, Value value, uint32_t storage) {
  Module *m = b->m;
  NodeVec steps = {0};
  const Node *load = def_of(m, value);
  for (; load->opcode == SpvOpCompositeExtract && steps.count < MAX_POINTER_STEPS;
       load = def_of(m, load->args[0]))
    PUSH(m, steps, def_of(m, load->result));
  Value pointer = NO_VALUE;
  if (load->opcode == SpvOpLoad && type_storage_class(m, type_of(m, load->args[0])) == storage) {
    ValueVec args = {0};
    PUSH(m, args, load->args[0]);
    while (steps.count) {
      Words path = node_literals(POP(steps));
      FOR_EACH (const uint32_t, index, path) PUSH(m, args, const_u32(m, *index));
    }
    pointer = args.count == 1
                  ? args.at[0]
                  : build_op(b, SpvOpAccessChain, type_pointer(m, storage, type_of(m, value)),
                             VALUES_OF(args), NO_WORDS);
    VEC_FREE(args);
  }
  VEC_FREE(steps);
  return pointer;
}

// A handle out of a copy of a bound array is loaded by itself.
static bool extract_to_load(Module *m, Node *op) {
  Builder b = builder_before(m, op);
  Value pointer = build_address(&b, op->result, SpvStorageClassUniformConstant);
  if (pointer.id) node_set_inst(m, op, (Inst){SpvOpLoad, VALUES(pointer), NO_WORDS});
  return pointer.id;
}

bool op_interpolates(const Node *op) {
  return op->opcode == SpvOpExtInst && op->ext_set == SPV_SET_GLSL &&
         node_literal(op, 0) >= GLSLstd450InterpolateAtCentroid &&
         node_literal(op, 0) <= GLSLstd450InterpolateAtOffset;
}

// HLSL passes the input's value, and SPIR-V wants the input.
static bool interpolate_in_place(Module *m, Node *op) {
  Builder b = builder_before(m, op);
  Value pointer = build_address(&b, op->args[1], SpvStorageClassInput);
  if (pointer.id) node_set_arg(m, op, 1, pointer);
  return pointer.id;
}

// An atomic on an image needs the bound variable, not a copy. So the op first takes the image
// itself, which promotion and selects can follow, and then the address that it turns out to come
// from.
static bool point_into_bound_image(const Legalizer *l, Node *op) {
  Builder b = builder_before(l->m, op);
  Value image = points_to_restricted_local(l, op->args[0])
                    ? build_load(&b, op->args[0])
                    : build_address(&b, op->args[0], SpvStorageClassUniformConstant);
  if (!image.id) return false;
  hide_from_observer(l);
  node_set_arg(l->m, op, 0, image);
  return true;
}

// ---- Texel offsets ----

static bool has_image_operands(const Node *op) {
  for (const SpvOperand *place = spv_instruction(op->opcode)->operands; place->kind; place++) {
    if (place->kind == &spv_kind_ImageOperands) return true;
  }
  return false;
}

static bool is_gather(const Node *op) {
  return op->opcode == SpvOpImageGather || op->opcode == SpvOpImageDrefGather ||
         op->opcode == SpvOpImageSparseGather || op->opcode == SpvOpImageSparseDrefGather;
}

// Vulkan lets only gathers have an offset that is no constant. None for other ops.
static Value run_time_offset(const Module *m, const Node *op) {
  uint32_t mask = node_literal(op, 0);
  if (!(mask & SpvImageOperandsOffsetMask) || (mask & SpvImageOperandsConstOffsetMask) ||
      !has_image_operands(op) || is_gather(op))
    return NO_VALUE;
  OperandReader reader;
  operands_begin(&reader, m, node_inst(op));
  uint32_t index = 0;
  for (Operand operand; operands_next(&reader, &operand) && operand.value.id;) index++;
  if (mask & SpvImageOperandsBiasMask) index++;
  if (mask & SpvImageOperandsLodMask) index++;
  return node_arg(op, mask & SpvImageOperandsGradMask ? index + 2 : index);
}

bool op_wants_constant(const Module *m, const Node *op) {
  return run_time_offset(m, op).id;
}

// The two bits are neighbours, so the operands keep their order.
static bool use_constant_offset(Module *m, Node *op) {
  if (!(spv_instruction(opcode_of(m, run_time_offset(m, op)))->flags & SPV_IS_CONSTANT))
    return false;
  uint32_t mask =
      node_literal(op, 0) ^ SpvImageOperandsOffsetMask ^ SpvImageOperandsConstOffsetMask;
  node_set_inst(m, op, (Inst){op->opcode, node_args(op), WORDS(mask)});
  return true;
}

// ---- All of them ----

// A descriptor must be marked where it is used, which a variable in between has hidden.
static bool inherit_non_uniform(const Legalizer *l, const Node *op) {
  Module *m = l->m;
  const ValueData *result = value_at(m, op->result);
  Attrs before = result->attrs;
  FOR_EACH (const Value, arg, node_args(op)) {
    if (value_is_restricted(l, *arg) && value_decoration(m, *arg, SpvDecorationNonUniform, NULL))
      value_decorate(m, op->result, WORDS(SpvDecorationNonUniform));
  }
  return !SAME(result->attrs, before);
}

static bool mend_op(Legalizer *l, Node *op) {
  Module *m = l->m;
  if (op_interpolates(op)) return interpolate_in_place(m, op);
  if (!value_is_restricted(l, op->result)) return use_constant_offset(m, op);
  if (op->opcode == SpvOpSelect) return drop_unusable_side(m, op);
  if (op->opcode == SpvOpImageTexelPointer) return point_into_bound_image(l, op);
  if (op->opcode == SpvOpCompositeExtract) return extract_to_load(m, op);
  if (!is_access_chain(op)) return false;
  bool is_local = type_storage_class(m, type_of(m, op->result)) == SpvStorageClassFunction;
  return is_local && index_to_selects(l, op);
}

bool function_mend_ops(Legalizer *l, Node *function) {
  const Region *body = first_region(l->m, function);
  bool changed = false;
  FOR_TREE (l->m, node, body) {
    node_resolve(l->m, node);
    if (node->kind != NODE_OP) continue;
    if (value_is_restricted(l, node->result)) changed |= inherit_non_uniform(l, node);
    changed |= mend_op(l, node);
  }
  return changed;
}
