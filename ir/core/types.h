// Making types, and asking what they are made of.
#pragma once

#include "ir/core/ir.h"
#include "ir/support/number_text.h"

// Whether a type may be used before it is declared.
bool type_is_forward_pointer(const Module *m, Value type);

Value type_void(Module *m);
Value type_bool(Module *m);
Value type_int(Module *m, uint32_t width, bool is_signed);
Value type_vector(Module *m, Value lane, uint32_t count);
Value type_pointer(Module *m, uint32_t storage_class, Value pointee);

static inline bool value_is_type(const Module *m, Value value) {
  return (spv_instruction(opcode_of(m, value))->flags & SPV_IS_TYPE) && value_is_global(m, value);
}

static inline bool type_is_pointer(const Module *m, Value type) {
  return opcode_of(m, type) == SpvOpTypePointer || opcode_of(m, type) == OP_TYPE_UNTYPED_POINTER;
}

// These give 0 for a type of another kind.
uint32_t type_width(const Module *m, Value scalar);
Value type_pointee(const Module *m, Value pointer);
// The members of a vector, matrix, struct, or array whose length is a plain constant.
uint32_t type_member_count(const Module *m, Value composite);
Value type_member(const Module *m, Value composite, uint32_t index);

// SpvStorageClassMax for a type that is no pointer.
uint32_t type_storage_class(const Module *m, Value pointer);

// Images, samplers and the like, and arrays of them.
bool type_is_handle(const Module *m, Value type);

// Whether the module's addressing model and capabilities let a phi or select have this type.
bool type_allows_phi(const Module *m, Value type);

// How the text form spells the numbers of a type, and the other way round.
NumberType number_type_of(const Module *m, Value type);
Value number_type_intern(Module *m, NumberType type);
