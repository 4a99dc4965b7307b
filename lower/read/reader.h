// What the parts of the SPIR-V reader share. lower.c reads the module, function.c each function,
// and annotations.c the names and decorations. reader.c handles ids, operands and source locations.
#pragma once

#include "ir/core/attrs.h"
#include "lower/read/binary.h"
#include "lower/structurize/cfg.h"

// Reader.ids maps each id to a value's handle, or else to a word with this bit set. For a label,
// the other bits are its number among the module's blocks.
#define ID_NOT_A_VALUE UINT32_C(0x80000000)
#define ID_WITHOUT_USE UINT32_MAX // a decoration group, or the result of a debug line

// An annotation that waits for its target. For a decoration group, the instruction that applies it.
typedef struct {
  uint32_t offset;
  uint32_t member; // of OpGroupMemberDecorate
  uint32_t next;
} Annotation;

// A use of an id before its definition.
typedef struct {
  uint32_t id, offset;
} ForwardUse;

// A cache entry that says how an instruction's operands split into ids and literals. It applies to
// all instructions with the same opcode and size, and the same deciding word after their leading
// ids (SPV_HAS_CHOICE).
typedef struct {
  uint32_t first_word, deciding_word, set;
  uint32_t id_bits;
  uint8_t id_count, ext_set, effects;
} KnownSplit;

enum { KNOWN_SPLIT_BITS = 8 };

typedef struct {
  Module *m;
  Binary binary;
  KnownSplit known_splits[1 << KNOWN_SPLIT_BITS];
  uint32_t *ids;
  VEC(ForwardUse) forward_uses;
  RawOperands operands;
  Attrs place;

  uint32_t *first_annotation; // by id: an index into `annotations` + 1
  VEC(Annotation) annotations;
  WordVec attr_list;
  size_t attr_words; // all that were read or copied from a group

  Cfg cfg;
  Region *staging;      // holds the code of the blocks until it is placed
  uint32_t first_label; // the number of the current function's first block
  NodeVec need_repair;
} Reader;

Value read_forward_use(Reader *r, const RawInst *user, uint32_t id);

// The value for an id, which is reserved if it is not defined yet.
static inline Value read_value(Reader *r, const RawInst *user, uint32_t id) {
  uint32_t known = id < r->binary.id_limit ? r->ids[id] : 0;
  return known && !(known & ID_NOT_A_VALUE) ? (Value){known} : read_forward_use(r, user, id);
}

static inline Value read_type(Reader *r, const RawInst *inst) {
  return inst->entry->flags & SPV_HAS_TYPE ? read_value(r, inst, inst->type) : NO_VALUE;
}

// The value that was reserved for an instruction's result, if any. Fails if the id is defined.
Value read_reserved(Reader *r, const RawInst *inst);

// Defines a result id as something that is no value.
void read_other_result(Reader *r, const RawInst *inst, uint32_t meaning);

// The operands, which last until the next are read.
Inst read_inst(Reader *r, const RawInst *inst);

// An op or abort with its result and place, in no region and without annotations.
Node *read_node(Reader *r, const RawInst *inst, NodeKind kind);

// Updates the current source location for OpLine and OpNoLine, and with `in_function` for the debug
// sets' lines and scopes. It skips OpNop, and returns false for any other instruction.
bool read_place(Reader *r, const RawInst *inst, bool in_function);

static inline bool may_be_place(uint32_t opcode) {
  return opcode <= SpvOpExtInst || opcode == SpvOpNoLine;
}

// Notes every annotation and decoration group before the first function.
void read_annotations(Reader *r);

// Whether an instruction is one of those.
bool is_annotation_or_group(uint32_t opcode);

static inline bool has_annotations(const Reader *r, uint32_t id) {
  return r->first_annotation[id] != 0;
}

// Gives the value of an id its name and attributes. The ids in them should be defined by now.
void apply_annotations(Reader *r, uint32_t id);

// Reads from an OpFunction on, and returns the offset behind its OpFunctionEnd.
uint32_t read_function(Reader *r, const RawInst *start);
