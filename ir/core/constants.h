// Making constants, and reading their values.
#pragma once

#include "ir/core/types.h"
#include "ir/support/bits.h"

Value const_bool(Module *m, bool truth);
Value const_u32(Module *m, uint32_t number);
// An integer or float of up to 64 bits, from its low bits.
Value const_scalar(Module *m, Value type, uint64_t bits);
Value const_composite(Module *m, Value type, Values members);
Value const_null(Module *m, Value type);
Value const_undef(Module *m, Value type);

// Whether a value is a constant of that kind, and if so its value. OpConstantNull counts, but a
// specialization constant does not. Bits are zero-extended from the type's width.
bool const_get_bool(const Module *m, Value value, bool *truth);
bool const_get_scalar(const Module *m, Value value, uint64_t *bits);
bool const_get_int(const Module *m, Value value, uint64_t *bits);

// A plain constant or undef: what a constant composite may hold.
static inline bool is_constant(const Module *m, Value value) {
  const Node *def = def_of(m, value);
  return (spv_instruction(def->opcode)->properties & OP_PLAIN_CONSTANT) ||
         (def->opcode == SpvOpUndef && node_is_global(def));
}

static inline bool value_is_undef(const Module *m, Value value) {
  return opcode_of(m, value) == SpvOpUndef;
}

// Whether a value is the constant that overrides the workgroup size of all entry points.
bool constant_is_workgroup_size(const Module *m, Value value);

// A number as the one or two literal words of a constant or case label of that type.
Words scalar_words(const Module *m, Value type, uint64_t bits, uint32_t storage[2]);

// Reads an OpConstant or OpSpecConstant. False if its words do not fit its type.
bool number_of_constant(const Module *m, const Node *constant, uint64_t *bits);
