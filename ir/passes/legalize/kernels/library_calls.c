// Replaces calls of OpenCL.std, and the arithmetic ops that only kernels have. One that cannot be
// replaced stays, and is reported in the end.
#include "ir/passes/legalize/expressions.h"
#include "ir/passes/legalize/kernels/kernels.h"

#include <spirv/unified1/GLSL.std.450.h>

enum { MAX_OPERANDS = 3 };

typedef struct {
  Module *m;
  Builder b;
  Value glsl;
  const Node *op;
  const char *name;
  Values operands;
  Value type;
} LibraryCall;

static bool starts_with(const char *text, const char *start) {
  return strncmp(text, start, strlen(start)) == 0;
}

static Value call_glsl(LibraryCall *call, uint32_t number, Value type, Value x, Value y) {
  Values args = {(Value[]){call->glsl, x, y}, y.id ? 3 : 2};
  return build_op(&call->b, SpvOpExtInst, type, args, WORDS(number));
}

// ---- Lane by lane ----

// With no text, the call is a conversion.
static Value build_lanewise(LibraryCall *call, const char *text, Value type, Values operands) {
  Shape shape;
  if (!type_shape(call->m, type, &shape) || shape.lanes > MAX_KERNEL_LANES ||
      operands.count > MAX_OPERANDS)
    return NO_VALUE;
  if (text && recipe_is_one_op(text) && shape.lanes <= MAX_SHADER_LANES)
    return build_recipe(&call->b, call->glsl, text, type, operands);
  Value lanes[MAX_KERNEL_LANES], scalars[MAX_OPERANDS] = {0};
  for (uint32_t lane = 0; lane < shape.lanes; lane++) {
    for (uint32_t i = 0; i < operands.count; i++)
      scalars[i] = build_lane(&call->b, operands.at[i], lane);
    lanes[lane] = text ? build_recipe(&call->b, call->glsl, text, shape.lane,
                                      (Values){scalars, operands.count})
                       : build_conversion(&call->b, call->glsl, call->op, shape.lane, scalars[0]);
    if (!lanes[lane].id) return NO_VALUE;
  }
  return build_from_lanes(&call->b, type, lanes);
}

static Value follow_recipe(LibraryCall *call, const Recipe *recipe) {
  Values operands = call->operands;
  if (recipe->stored) {
    Value pointer = operands.at[--operands.count];
    Value type = type_pointee(call->m, type_of(call->m, pointer));
    Value stored = build_lanewise(call, recipe->stored, type, operands);
    if (!stored.id) return NO_VALUE;
    build_store(&call->b, pointer, stored);
  }
  return build_lanewise(call, recipe->result, call->type, operands);
}

// ---- Across lanes ----

// Of vectors with four lanes, the last lane is 0.
static Value build_cross(LibraryCall *call, Value x, Value y) {
  Module *m = call->m;
  if (lanes_of(m, x) == 3) return call_glsl(call, GLSLstd450Cross, call->type, x, y);
  Value triple = type_vector(m, type_member(m, call->type, 0), 3);
  x = build_op(&call->b, SpvOpVectorShuffle, triple, VALUES(x, x), WORDS(0, 1, 2));
  y = build_op(&call->b, SpvOpVectorShuffle, triple, VALUES(y, y), WORDS(0, 1, 2));
  Values both = VALUES(call_glsl(call, GLSLstd450Cross, triple, x, y), const_null(m, triple));
  return build_op(&call->b, SpvOpVectorShuffle, call->type, both, WORDS(0, 1, 2, 3));
}

// OpenCL leaves a vector of zeros as it is.
static Value build_normalize(LibraryCall *call, Value x) {
  Module *m = call->m;
  Shape shape;
  if (!type_shape(m, call->type, &shape)) return NO_VALUE;
  Value length = call_glsl(call, GLSLstd450Length, shape.lane, x, NO_VALUE);
  Value is_zero = build_test(&call->b, SpvOpFOrdEqual, length, const_null(m, shape.lane));
  return build_select(&call->b, is_zero, x,
                      call_glsl(call, GLSLstd450Normalize, call->type, x, NO_VALUE));
}

static Value build_shuffle(LibraryCall *call) {
  Module *m = call->m;
  Builder *b = &call->b;
  Value mask = LAST(call->operands), lanes[MAX_KERNEL_LANES];
  uint32_t count = lanes_of(m, call->operands.at[0]);
  if (lanes_of(m, mask) > MAX_KERNEL_LANES || lanes_of(m, mask) != type_member_count(m, call->type))
    return NO_VALUE;
  for (uint32_t i = 0; i < lanes_of(m, mask); i++) {
    Value index = build_index(b, build_lane(b, mask, i), false);
    Value within = build_word_by(b, SpvOpBitwiseAnd, index, count - 1);
    lanes[i] = build_dynamic_lane(b, call->operands.at[0], within);
    if (call->operands.count == 2) continue;
    Value side = build_word_by(b, SpvOpBitwiseAnd, index, count);
    lanes[i] = build_select(b, build_test(b, SpvOpIEqual, side, const_u32(m, 0)), lanes[i],
                            build_dynamic_lane(b, call->operands.at[1], within));
  }
  return build_from_lanes(b, call->type, lanes);
}

// ---- vload and vstore ----

// The elements of one vector in memory. Halves are read and written as 16-bit integers, so that
// they need no capability.
typedef struct {
  Value pointer, first, element;
  bool has_halves;
} VectorInMemory;

static VectorInMemory locate_vector(LibraryCall *call, Value offset, Value pointer, Shape shape) {
  Module *m = call->m;
  bool has_halves = strstr(call->name, "_half");
  Value element = has_halves ? type_int(m, 16, false) : shape.lane;
  uint32_t stride = shape.lanes == 3 && strstr(call->name, "a_half") ? 4 : shape.lanes;
  uint32_t storage = type_storage_class(m, type_of(m, pointer));
  pointer = build_pointer_cast(&call->b, type_pointer(m, storage, element), pointer);
  Value first = build_word_by(&call->b, SpvOpIMul, build_index(&call->b, offset, false), stride);
  return (VectorInMemory){pointer, first, element, has_halves};
}

static Value element_pointer(Builder *b, VectorInMemory vector, uint32_t lane) {
  Value index = build_word_by(b, SpvOpIAdd, vector.first, lane);
  return build_op(b, SpvOpPtrAccessChain, type_of(b->m, vector.pointer),
                  VALUES(vector.pointer, index), NO_WORDS);
}

static Words aligned_to(const Module *m, Value element, uint32_t storage[2]) {
  storage[0] = SpvMemoryAccessAlignedMask;
  storage[1] = type_width(m, element) / 8;
  return (Words){storage, 2};
}

static Value build_vload(LibraryCall *call) {
  Module *m = call->m;
  Builder *b = &call->b;
  Shape shape;
  if (!type_shape(m, call->type, &shape) || shape.lanes > MAX_KERNEL_LANES) return NO_VALUE;
  VectorInMemory vector = locate_vector(call, call->operands.at[0], call->operands.at[1], shape);
  Value lanes[MAX_KERNEL_LANES];
  uint32_t aligned[2];
  for (uint32_t i = 0; i < shape.lanes; i++) {
    lanes[i] = build_op(b, SpvOpLoad, vector.element, VALUES(element_pointer(b, vector, i)),
                        aligned_to(m, vector.element, aligned));
    if (!vector.has_halves) continue;
    Value pair = call_glsl(call, GLSLstd450UnpackHalf2x16, type_vector(m, shape.lane, 2),
                           build_index(b, lanes[i], false), NO_VALUE);
    lanes[i] = build_extract(b, pair, 0);
  }
  return build_from_lanes(b, call->type, lanes);
}

// PackHalf2x16 gives one of the two nearest halves. For a directed rounding, that is converted back
// to see on which side it lies.
static Value build_half_bits(LibraryCall *call, Value x, uint32_t rounding) {
  Module *m = call->m;
  Builder *b = &call->b;
  Value type = type_of(m, x), two = type_vector(m, type, 2), zero = const_null(m, type);
  Value pair = build_from_lanes(b, two, (Value[]){x, zero});
  Value bits = call_glsl(call, GLSLstd450PackHalf2x16, type_word(m), pair, NO_VALUE);
  if (rounding == SpvFPRoundingModeRTE) return bits;
  Value back = build_extract(b, call_glsl(call, GLSLstd450UnpackHalf2x16, two, bits, NO_VALUE), 0);
  Value is_negative = build_test(b, SpvOpFOrdLessThan, x, zero);
  Value inward = build_word_by(b, SpvOpISub, bits, 1),
        outward = build_word_by(b, SpvOpIAdd, bits, 1);
  Value up = build_select(b, build_test(b, SpvOpFOrdLessThan, back, x),
                          build_select(b, is_negative, inward, outward), bits);
  Value down = build_select(b, build_test(b, SpvOpFOrdGreaterThan, back, x),
                            build_select(b, is_negative, outward, inward), bits);
  if (rounding == SpvFPRoundingModeRTZ) return build_select(b, is_negative, up, down);
  return rounding == SpvFPRoundingModeRTP ? up : down;
}

static bool build_vstore(LibraryCall *call) {
  Module *m = call->m;
  Builder *b = &call->b;
  Value data = call->operands.at[0];
  Shape shape;
  if (!type_shape(m, type_of(m, data), &shape) || shape.lanes > MAX_KERNEL_LANES ||
      (strstr(call->name, "_half") && shape.width != 32))
    return false;
  VectorInMemory vector = locate_vector(call, call->operands.at[1], call->operands.at[2], shape);
  uint32_t aligned[2];
  for (uint32_t i = 0; i < shape.lanes; i++) {
    Value lane = build_lane(b, data, i);
    if (vector.has_halves)
      lane = build_resize(b, vector.element, build_half_bits(call, lane, node_literal(call->op, 1)),
                          false);
    build_op(b, SpvOpStore, NO_VALUE, VALUES(element_pointer(b, vector, i), lane),
             aligned_to(m, vector.element, aligned));
  }
  return true;
}

// ---- All of them ----

static Value build_library_function(LibraryCall *call) {
  const char *name = call->name + (starts_with(call->name, "fast_") ? strlen("fast_") : 0);
  Value x = call->operands.at[0], y = call->operands.count > 1 ? call->operands.at[1] : NO_VALUE;
  if (starts_with(name, "vload")) return build_vload(call);
  if (starts_with(name, "shuffle")) return build_shuffle(call);
  if (strcmp(name, "cross") == 0) return build_cross(call, x, y);
  if (strcmp(name, "normalize") == 0) return build_normalize(call, x);
  if (strcmp(name, "length") == 0) return call_glsl(call, GLSLstd450Length, call->type, x, y);
  if (strcmp(name, "distance") == 0) return call_glsl(call, GLSLstd450Distance, call->type, x, y);
  if (strcmp(name, "select") == 0 && lanes_of(call->m, x) > 1) name = "select_lanes";
  return find_recipe(name) ? follow_recipe(call, find_recipe(name)) : NO_VALUE;
}

static bool only_kernels_compute(const Module *m, const Node *op) {
  Shape shape;
  if (op->opcode == SpvOpBitCount)
    return type_shape(m, type_of(m, op->args[0]), &shape) && shape.width != 32;
  return op_is(op, OP_LANEWISE) && !op->ext_set && spv_instruction(op->opcode)->capabilities &&
         find_recipe(spv_instruction(op->opcode)->name);
}

static void replace_call(Module *m, Node *op, Value glsl) {
  LibraryCall call = {m,
                      builder_before(m, op),
                      glsl,
                      op,
                      node_entry(op)->name,
                      op_operands(op),
                      type_of(m, op->result)};
  Value result = NO_VALUE;
  if (op_is_special_conversion(m, op))
    result = build_lanewise(&call, NULL, call.type, call.operands);
  else if (strcmp(call.name, "prefetch") == 0 ||
           (starts_with(call.name, "vstore") && build_vstore(&call)))
    node_remove(m, op);
  else
    result = build_library_function(&call);
  if (result.id && SAME(type_of(m, result), call.type)) node_replace(m, op, result);
}

void function_replace_library_calls(Legalizer *l, Node *function, Value glsl) {
  Module *m = l->m;
  const Region *body = first_region(m, function);
  FOR_TREE (m, op, body) {
    node_resolve(m, op);
    if (op->ext_set == SPV_SET_OPENCL || op_is_special_conversion(m, op) ||
        only_kernels_compute(m, op))
      replace_call(m, op, glsl);
  }
  function_resolve(m, function);
}
