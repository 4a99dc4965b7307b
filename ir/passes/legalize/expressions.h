// Building small expressions. What is constant is folded on the way, and then no op is built.
#pragma once

#include "ir/core/builder.h"
#include "ir/core/constants.h"

static inline Value type_word(Module *m) {
  return type_int(m, 32, false);
}

Value type_array(Module *m, Value element, Value length);

// A declaration that is distinct from all equal ones.
Value declare_global(Module *m, uint32_t opcode, Value type, Values args, Words literals);
Value declare_pair(Module *m, Value first, Value second); // a struct
Value declare_variable(Module *m, uint32_t storage, Value type);

// Adds an OpDecorate, unless the value has it.
void value_decorate(Module *m, Value value, Words decoration);

Value build_folded(Builder *b, uint32_t opcode, Value type, Values args);

// An op on two 32-bit integers that gives a u32.
Value build_word(Builder *b, uint32_t opcode, Value left, Value right);

// The same with a constant. It may give `left` itself, whatever its signedness.
Value build_word_by(Builder *b, uint32_t opcode, Value left, uint32_t right);

// A comparison, or a logical op.
Value build_test(Builder *b, uint32_t opcode, Value left, Value right);

Value build_select(Builder *b, Value condition, Value if_true, Value if_false);

// The same bits as another type, which may be the one that they have.
Value build_bitcast(Builder *b, Value type, Value value);

// An integer as one of another type, cut off or extended.
Value build_resize(Builder *b, Value type, Value integer, bool is_signed);

// An integer as one of 32 bits, of either signedness.
Value build_index(Builder *b, Value integer, bool is_signed);

// The high half of the product of two integers.
Value build_high_half(Builder *b, Value x, Value y, bool is_signed);

Value build_extract(Builder *b, Value composite, uint32_t index);

// A vec2<u32>.
Value build_word_pair(Builder *b, Value low, Value high);

// A scalar of up to 64 bits as a u32 with zeros above it, or as a vec2<u32>, and the other way
// round. A vec2<u32> and a buffer address count as such scalars.
Value build_bits(Builder *b, Value scalar);
Value build_from_bits(Builder *b, Value type, Value bits);

// The same as one word or two. Returns how many.
uint32_t build_words_of(Builder *b, Value scalar, Value words[2]);

// ---- Lanes. A scalar has one, which stands for any ----

enum { MAX_SHADER_LANES = 4, MAX_KERNEL_LANES = 16 };

uint32_t lanes_of(const Module *m, Value value);
Value type_lanes(Module *m, Value lane, uint32_t count);
Value build_lane(Builder *b, Value value, uint32_t lane);
Value build_dynamic_lane(Builder *b, Value vector, Value index);
Value build_from_lanes(Builder *b, Value type, const Value *lanes);

// ---- Control flow ----

// The last place before control leaves by a jump, loop or switch.
Builder builder_on_edge(Module *m, Node *node);

// `for (index = start; index < end; index += step)` in the making, on a u32.
typedef struct {
  Builder body;
  Value index;
} CountedLoop;

CountedLoop counted_loop_begin(Builder *b, Value start, Value end);
void counted_loop_end(CountedLoop *loop, Value step);

// An `if` in the making.
typedef struct {
  Builder then, otherwise;
  Region *merge;
} TwoWays;

TwoWays ways_begin(Builder *b, Value condition);

// Ends both arms, and returns what they yield. Both values may be none.
Value ways_end(TwoWays *ways, Value if_true, Value if_false);
