// A SPIR-V binary as a checked sequence of instructions, and their operands by the grammar.
#pragma once

#include "ir/core/diagnostic.h"

enum { HEADER_WORDS = 5 };

typedef struct {
  Module *m;
  const uint32_t *words; // in the host's byte order
  uint32_t count;
  uint32_t id_limit;       // one past the largest id that is defined
  uint32_t first_function; // the offset of the first function or graph, or `count`
  uint32_t most_blocks;    // in one function
  uint32_t *copy;          // where the input could not be used in place
} Binary;

// Checks the header, and that each instruction is known, whole, and has room for its result.
void binary_open(Binary *binary, Module *m, const void *bytes, size_t size);
void binary_close(Binary *binary);

typedef struct {
  uint32_t offset, size; // in words
  uint32_t opcode;
  const SpvEntry *entry;
  uint32_t type, result; // ids, or 0
  Words operands;        // the words after those
} RawInst;

static inline RawInst binary_inst(const Binary *binary, uint32_t offset) {
  const uint32_t *word = binary->words + offset;
  RawInst inst = {.offset = offset, .size = *word >> 16, .opcode = *word & 0xFFFF};
  inst.entry = spv_instruction(inst.opcode);
  if (inst.entry->flags & SPV_HAS_TYPE) inst.type = *++word;
  if (inst.entry->flags & SPV_HAS_RESULT) inst.result = *++word;
  word++;
  inst.operands = (Words){word, (uint32_t)(binary->words + offset + inst.size - word)};
  return inst;
}

static inline Spot raw_spot(const RawInst *inst) {
  return (Spot){.origin = inst->offset, .opcode = inst->opcode};
}

// An instruction's operands, with its ids apart from its literal words. Reuse one for many.
typedef struct {
  WordVec ids, literals;
  // 1 + the position of the last operand whose value decided which operands follow, or 0.
  uint32_t last_decision;
  uint32_t id_bits; // which of the first 32 operands are ids
} RawOperands;

// Splits the operands by the grammar, or fails where they do not fit it. The target of an
// annotation is left out. `set` is the OpExtInstImport of an extended instruction, and otherwise
// unused. Not for OpSwitch and OpGroupMemberDecorate, whose pairs come as literals.
void binary_operands(const Binary *binary, const RawInst *inst, const Node *set, RawOperands *out);
