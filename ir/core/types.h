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

// Whether a type has any of these OpProperty bits.
static inline bool type_is(const Module *m, Value type, uint32_t properties) {
  return spv_instruction(opcode_of(m, type))->properties & properties;
}

static inline bool type_is_pointer(const Module *m, Value type) {
  return type_is(m, type, OP_POINTER);
}

// A scalar or a vector of bools, integers of up to 64 bits, or IEEE floats of 16, 32 or 64 bits:
// the types that arithmetic is evaluated and rewritten on.
typedef struct {
  Value lane;      // the scalar type
  uint32_t opcode; // of that type
  uint32_t width;  // 1 for bool
  uint32_t lanes;  // 1 for a scalar
} Shape;

// False for any other type, such as a cooperative matrix or a vector whose length is an id.
bool type_shape(const Module *m, Value type, Shape *shape);

// The width of an integer or float type, and 0 for any other.
uint32_t type_width(const Module *m, Value scalar);

// None for a type that is no typed pointer.
Value type_pointee(const Module *m, Value pointer);

// How many members of a type can be named by a constant index: all those of a vector, a matrix, a
// struct, or an array whose length is a plain constant. Any other type gives 0, even if it has
// parts.
uint32_t type_member_count(const Module *m, Value composite);

// The type of a member, or none if it is not known. This works for an array of any length.
static inline Value type_member(const Module *m, Value composite, uint32_t index) {
  const Node *def = def_of(m, composite);
  if (def->opcode == SpvOpTypeStruct) return node_arg(def, index);
  return type_is(m, composite, OP_SEQUENCE) ? def->args[0] : NO_VALUE;
}

// SpvStorageClassMax for a type that is no pointer.
uint32_t type_storage_class(const Module *m, Value pointer);

// Images, samplers and the like, and arrays of them.
bool type_is_handle(const Module *m, Value type);

// The type of what a variable holds. None for an untyped variable that does not say.
Value variable_type(const Module *m, const Node *variable);

// None if a variable has no initializer.
static inline Value variable_initializer(const Node *variable) {
  return node_arg(variable, variable->opcode == OP_UNTYPED_VARIABLE);
}

// How the text form spells the numbers of a type, and the other way round.
NumberType number_type_of(const Module *m, Value type);
Value number_type_intern(Module *m, NumberType type);
