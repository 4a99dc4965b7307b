// Questions about types and their decorations that have an answer for every type, also for those
// that passes do not take apart.
#pragma once

#include "ir/core/ir.h"

enum { NO_MEMBER = -1 };

bool is_array_type(const Module *m, Value type);
bool is_encoded_float(const Module *m, Value type); // bfloat16, or one of 8 bits
bool is_cooperative_matrix(const Module *m, Value type);

// The element type of an array. Any other type is returned unchanged.
Value without_array(const Module *m, Value type);

// The scalar type of a vector or a cooperative matrix. Any other type is returned unchanged.
Value lane_type(const Module *m, Value type);

// 1 for a type that is not a vector, and 0 where a specialization constant gives the length.
uint32_t lane_count(const Module *m, Value type);

// Whether an attribute is a decoration. If so, `member` gets its member or NO_MEMBER, and `words`
// its kind and literals.
bool split_decoration(Inst attr, int64_t *member, Words *words);

// Takes time for all the decorations of the type.
bool any_member_has(const Module *m, Value type, uint32_t decoration);
