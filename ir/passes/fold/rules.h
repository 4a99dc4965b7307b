// What the files of `fold` share.
#pragma once

#include "ir/analysis/facts.h"
#include "ir/core/constants.h"
#include "ir/core/edit.h"
#include "ir/passes/fold/fold.h"

enum {
  MAX_LANES = 16,      // of a vector
  MAX_MEMBERS = 64,    // of a composite that is taken apart
  MAX_INDICES = 16,    // of an extraction, insertion or access chain that is rewritten
  MAX_CHAIN_STEPS = 64 // insertions and the like that one query looks through
};

// A rule returns NO_VALUE if it does not apply, the op's own result if it has changed the op, and
// else the value to use instead. It may assume resolved args, but not that their types fit.
typedef Value Rule(Module *m, Node *op);

Rule fold_by_known_bits;                                                       // known_bits.c
Rule fold_bitcast, fold_integer_conversion, fold_logical_copy, fold_transpose; // conversions.c
Rule fold_not, fold_logical_pair, fold_select, fold_through_select;            // logic.c
Rule fold_extract, fold_insert, fold_construct, fold_dynamic_index;            // composites.c
Rule fold_lanes, fold_vector_product, fold_matrix_product;                     // lanes.c

// Changes an op and returns its result, or NO_VALUE if it is that instruction already.
Value rewrite(Module *m, Node *op, uint32_t opcode, Values args, Words literals);

// The op that defines a value, with resolved args. It returns a blank OpNop if no op defines the
// value, or if decorations change the op's meaning.
const Node *look_through(const Module *m, Value value);

// Whether float ops of this width leave a value unchanged where arithmetic says so, as in x * 1.0.
bool floats_are_plain(Module *m, uint32_t width);

// ---- lanes.c ----

// One number of a vector: as a scalar, or as a lane of some vector.
typedef struct {
  Value scalar, vector;
  uint32_t index;
} Lane;

// Traces a lane one step back, through the op that put its vector together.
bool lane_step_back(Module *m, Lane *lane);

// ---- evaluate.c ----

// A member of a value that is_constant(), or NO_VALUE.
Value constant_member(Module *m, Value composite, uint32_t index);

// The bits of a constant number or bool, or of a vector that holds one in all lanes.
bool constant_splat_bits(Module *m, Value value, uint64_t *bits);
// A scalar or vector from the bits of its lanes, or NO_VALUE.
Value constant_from_bits(Module *m, Value type, const uint64_t bits[MAX_LANES]);
Value constant_splat(Module *m, Value type, uint64_t bits);

// Whether each lane of a float constant is so far from 0 and infinity that its reciprocal is a
// normal number too.
bool constant_is_moderate(Module *m, Value value);

// 0 for any type but an OpTypeVector, which does not mean that it is a scalar.
static inline uint32_t vector_length(const Module *m, Value type) {
  const Node *def = def_of(m, type);
  return def->opcode == SpvOpTypeVector ? node_literal(def, 0) : 0;
}

// The type of a vector's lanes; any other type itself.
static inline Value vector_element(const Module *m, Value type) {
  return opcode_of(m, type) == SpvOpTypeVector ? def_of(m, type)->args[0] : type;
}

// The number of an instruction of GLSL.std.450, or 0.
static inline uint32_t glsl_number(const Module *m, Inst inst) {
  bool is_glsl = inst.opcode == SpvOpExtInst && def_of(m, inst.args.at[0])->ext_set == SPV_SET_GLSL;
  return is_glsl ? inst.literals.at[0] : 0;
}
