// Types and constants.
//
// Anonymous ones are interned: asking twice gives the same value, so they compare by handle.
// Whatever has a name, an attribute or a place keeps its identity, as do structs, variables and
// specialization constants. Each global stands in m->globals after those that it uses.
#pragma once

#include "ir/ir.h"

// Whether equal anonymous declarations with this opcode mean the same.
bool global_can_intern(uint32_t opcode);

// The interned type or constant for an instruction, which global_can_intern().
Value global_intern(Module *m, Inst inst, Value type);

// A declaration that a reader found, appended to the globals. It is interned unless it is
// `distinct`, meaning that it will get a name, attributes or a place, or was used before this point
// through the value `reserved`. Even then, a second u32 is the first one: SPIR-V allows no other.
// Returns the node that stands for it.
Node *global_declare(Module *m, Inst inst, Value type, Value reserved, bool distinct);

// Call after removing globals or replacing values that globals use. Merges the interned ones that
// have become equal, and applies all replacements to the whole module.
void globals_reintern(Module *m);

// The first half of that. Returns whether it merged any, which calls for module_resolve().
bool globals_reindex(Module *m);

// Moves header instructions into the order of their sections, and globals before their first use.
// What is in order stays as it is, and so does a cycle, for the verifier to find.
void module_sort_declarations(Module *m);

// Whether a type may be used before it is declared.
bool type_is_forward_pointer(const Module *m, Value type);

// Types of which SPIR-V allows only one declaration for given operands.
bool opcode_is_unique_type(uint32_t opcode);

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

Value const_bool(Module *m, bool truth);
Value const_u32(Module *m, uint32_t number);
// An integer or float of up to 64 bits, from its low bits.
Value const_scalar(Module *m, Value type, uint64_t bits);
Value const_composite(Module *m, Value type, Values members);
Value const_null(Module *m, Value type);
Value const_undef(Module *m, Value type);

// Whether a value is such a constant, OpConstantNull included but no specialization constant.
// Bits come zero-extended from the type's width.
bool const_get_bool(const Module *m, Value value, bool *truth);
bool const_get_scalar(const Module *m, Value value, uint64_t *bits);
bool const_get_int(const Module *m, Value value, uint64_t *bits);

static inline bool value_is_undef(const Module *m, Value value) {
  return opcode_of(m, value) == SpvOpUndef;
}

static inline uint64_t truncate_bits(uint64_t bits, uint32_t width) {
  return width < 64 ? bits & ((UINT64_C(1) << width) - 1) : bits;
}

static inline uint64_t sign_extend(uint64_t bits, uint32_t width) {
  if (width == 0 || width >= 64) return bits;
  uint64_t sign = UINT64_C(1) << (width - 1);
  return (truncate_bits(bits, width) ^ sign) - sign;
}

// A number as the one or two literal words of a constant or case label of that type.
Words scalar_words(const Module *m, Value type, uint64_t bits, uint32_t storage[2]);
