#include "ir/passes/legalize/expressions.h"

#include "ir/core/attrs.h"
#include "ir/core/globals.h"
#include "ir/passes/fold/fold.h"

Value type_array(Module *m, Value element, Value length) {
  return global_intern(m, (Inst){SpvOpTypeArray, VALUES(element, length), NO_WORDS}, NO_VALUE);
}

Value declare_global(Module *m, uint32_t opcode, Value type, Values args, Words literals) {
  return global_declare(m, (Inst){opcode, args, literals}, type, NO_VALUE, true)->result;
}

Value declare_pair(Module *m, Value first, Value second) {
  return declare_global(m, SpvOpTypeStruct, NO_VALUE, VALUES(first, second), NO_WORDS);
}

Value declare_variable(Module *m, uint32_t storage, Value type) {
  return declare_global(m, SpvOpVariable, type_pointer(m, storage, type), NO_VALUES,
                        WORDS(storage));
}

void value_decorate(Module *m, Value value, Words decoration) {
  Inst attr = {SpvOpDecorate, NO_VALUES, decoration};
  value_set_attrs(m, value, attrs_with(m, value_at(m, value)->attrs, attr));
}

Value build_folded(Builder *b, uint32_t opcode, Value type, Values args) {
  Value constant = fold_constant(b->m, (Inst){opcode, args, NO_WORDS}, type);
  return constant.id ? constant : build_op(b, opcode, type, args, NO_WORDS);
}

Value build_word(Builder *b, uint32_t opcode, Value left, Value right) {
  Value word = type_word(b->m);
  if (opcode == SpvOpUDiv || opcode == SpvOpUMod) left = build_bitcast(b, word, left);
  return build_folded(b, opcode, word, VALUES(left, right));
}

Value build_word_by(Builder *b, uint32_t opcode, Value left, uint32_t right) {
  bool divides = opcode == SpvOpUDiv || opcode == SpvOpSDiv;
  bool has_identity = opcode != SpvOpBitwiseAnd && opcode != SpvOpUMod;
  if (has_identity && right == (divides || opcode == SpvOpIMul)) return left;
  if (opcode == SpvOpUMod && !(right & (right - 1)))
    return build_word_by(b, SpvOpBitwiseAnd, left, right - 1);
  if (opcode == SpvOpUDiv && !(right & (right - 1))) {
    uint32_t shift = 0;
    while (right >>= 1) shift++;
    return build_word_by(b, SpvOpShiftRightLogical, left, shift);
  }
  return build_word(b, opcode, left, const_u32(b->m, right));
}

Value build_test(Builder *b, uint32_t opcode, Value left, Value right) {
  return build_folded(b, opcode, type_bool(b->m), VALUES(left, right));
}

Value build_select(Builder *b, Value condition, Value if_true, Value if_false) {
  bool truth = true;
  if (SAME(if_true, if_false) || const_get_bool(b->m, condition, &truth))
    return truth ? if_true : if_false;
  return build_op(b, SpvOpSelect, type_of(b->m, if_true), VALUES(condition, if_true, if_false),
                  NO_WORDS);
}

Value build_bitcast(Builder *b, Value type, Value value) {
  return SAME(type_of(b->m, value), type) ? value
                                          : build_folded(b, SpvOpBitcast, type, VALUES(value));
}

// A shader's UConvert must give an unsigned type.
Value build_resize(Builder *b, Value type, Value integer, bool is_signed) {
  Module *m = b->m;
  uint32_t width = type_width(m, type);
  if (width != type_width(m, type_of(m, integer)))
    integer = build_folded(b, is_signed ? SpvOpSConvert : SpvOpUConvert, type_int(m, width, false),
                           VALUES(integer));
  return build_bitcast(b, type, integer);
}

Value build_index(Builder *b, Value integer, bool is_signed) {
  if (type_width(b->m, type_of(b->m, integer)) == 32) return integer;
  return build_resize(b, type_word(b->m), integer, is_signed);
}

Value build_high_half(Builder *b, Value x, Value y, bool is_signed) {
  Module *m = b->m;
  Value type = type_of(m, x);
  uint32_t width = type_width(m, type), opcode = is_signed ? SpvOpSMulExtended : SpvOpUMulExtended;
  if (width >= 32)
    return build_extract(
        b, build_op(b, opcode, declare_pair(m, type, type), VALUES(x, y), NO_WORDS), 1);
  x = build_index(b, x, is_signed);
  Value product = build_word(b, SpvOpIMul, x, build_index(b, y, is_signed));
  return build_resize(b, type, build_word_by(b, SpvOpShiftRightLogical, product, width), false);
}

Value build_extract(Builder *b, Value composite, uint32_t index) {
  Value member = type_member(b->m, type_of(b->m, composite), index);
  return build_op(b, SpvOpCompositeExtract, member, VALUES(composite), WORDS(index));
}

Value build_word_pair(Builder *b, Value low, Value high) {
  Module *m = b->m;
  Value word = type_word(m), type = type_vector(m, word, 2);
  Values lanes = VALUES(build_bitcast(b, word, low), high);
  if (is_constant(m, lanes.at[0]) && is_constant(m, high)) return const_composite(m, type, lanes);
  return build_op(b, SpvOpCompositeConstruct, type, lanes, NO_WORDS);
}

// A narrow float goes by way of a vector, so that it needs no narrow integer.
Value build_bits(Builder *b, Value scalar) {
  Module *m = b->m;
  Value word = type_word(m), type = type_of(m, scalar);
  uint32_t width = type_width(m, type);
  if (opcode_of(m, type) == SpvOpTypeBool)
    return build_select(b, scalar, const_u32(m, 1), const_u32(m, 0));
  if (width < 8 || width > 32) return build_bitcast(b, type_vector(m, word, 2), scalar);
  if (width == 32 || opcode_of(m, type) == SpvOpTypeInt)
    return build_resize(b, word, scalar, false);
  Value zero = const_scalar(m, type, 0), vector = type_vector(m, type, 32 / width);
  return build_bitcast(b, word, build_from_lanes(b, vector, (Value[]){scalar, zero, zero, zero}));
}

Value build_from_bits(Builder *b, Value type, Value bits) {
  Module *m = b->m;
  uint32_t width = type_width(m, type);
  if (opcode_of(m, type) == SpvOpTypeBool)
    return build_test(b, SpvOpINotEqual, bits, const_u32(m, 0));
  if (width < 8 || width >= 32) return build_bitcast(b, type, bits);
  if (opcode_of(m, type) == SpvOpTypeInt) return build_resize(b, type, bits, false);
  return build_extract(b, build_bitcast(b, type_vector(m, type, 32 / width), bits), 0);
}

uint32_t build_words_of(Builder *b, Value scalar, Value words[2]) {
  Value bits = build_bits(b, scalar);
  uint32_t count = lanes_of(b->m, bits);
  for (uint32_t i = 0; i < count; i++) words[i] = build_lane(b, bits, i);
  return count;
}

// ---- Lanes ----

static uint32_t lane_count_of(const Module *m, Value type) {
  return opcode_of(m, type) == SpvOpTypeVector ? type_member_count(m, type) : 1;
}

uint32_t lanes_of(const Module *m, Value value) {
  return lane_count_of(m, type_of(m, value));
}

Value type_lanes(Module *m, Value lane, uint32_t count) {
  return count == 1 ? lane : type_vector(m, lane, count);
}

Value build_lane(Builder *b, Value value, uint32_t lane) {
  return lanes_of(b->m, value) == 1 ? value : build_extract(b, value, lane);
}

Value build_dynamic_lane(Builder *b, Value vector, Value index) {
  Value result = build_lane(b, vector, 0), word = build_index(b, index, false);
  for (uint32_t i = 1; i < MIN(lanes_of(b->m, vector), MAX_KERNEL_LANES); i++) {
    Value is_this = build_test(b, SpvOpIEqual, word, const_u32(b->m, i));
    result = build_select(b, is_this, build_lane(b, vector, i), result);
  }
  return result;
}

Value build_from_lanes(Builder *b, Value type, const Value *lanes) {
  uint32_t count = lane_count_of(b->m, type);
  return count == 1 ? lanes[0]
                    : build_op(b, SpvOpCompositeConstruct, type, (Values){lanes, count}, NO_WORDS);
}

// ---- Control flow ----

// Nothing may come between a loop's repeat test and its repeat.
Builder builder_on_edge(Module *m, Node *node) {
  Node *test = node_is_terminator(node) ? region_repeat_test(m, node_parent(m, node)) : NULL;
  return builder_before(m, test ? test : node);
}

CountedLoop counted_loop_begin(Builder *b, Value start, Value end) {
  Module *m = b->m;
  Node *node = build_loop(b, VALUES(build_bitcast(b, type_word(m), start)));
  Region *body = first_region(m, node);
  CountedLoop loop = {builder_in(b, body), region_add_input(m, body, type_word(m))};
  Value is_inside = build_test(&loop.body, SpvOpULessThan, loop.index, end);
  build_jump_if(&loop.body, is_inside, true, node_merge(m, node), NO_VALUES);
  return loop;
}

void counted_loop_end(CountedLoop *loop, Value step) {
  Region *body = loop->body.region, *continuing = region_at(loop->body.m, body->next);
  build_jump(&loop->body, continuing, NO_VALUES);
  Builder next = builder_in(&loop->body, continuing);
  build_jump(&next, body, VALUES(build_word(&next, SpvOpIAdd, loop->index, step)));
}

TwoWays ways_begin(Builder *b, Value condition) {
  const Node *branch = build_if(b, condition);
  return (TwoWays){builder_in(b, first_region(b->m, branch)),
                   builder_in(b, second_region(b->m, branch)), node_merge(b->m, branch)};
}

Value ways_end(TwoWays *ways, Value if_true, Value if_false) {
  Module *m = ways->then.m;
  Value result = if_true.id ? region_add_input(m, ways->merge, type_of(m, if_true)) : NO_VALUE;
  build_jump(&ways->then, ways->merge, (Values){&if_true, ways->merge->input_count});
  build_jump(&ways->otherwise, ways->merge, (Values){&if_false, ways->merge->input_count});
  return result;
}
