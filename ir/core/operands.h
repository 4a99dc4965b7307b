// Reading an instruction's operands in SPIR-V's order, each with its kind.
//
// The kind of the next operand can depend on earlier ones: an enumerant may bring parameters, and
// OpExtInst and OpSpecConstantOp name the instruction whose operands follow. A Layout tracks what
// comes next, for code that reads operands from a binary or from text. An OperandReader applies a
// Layout to an Inst.
#pragma once

#include "ir/core/diagnostic.h"

enum { MAX_OPERAND_LISTS = 72 }; // each bit of a mask may add one, within another mask's

typedef struct {
  const SpvOperand *lists[MAX_OPERAND_LISTS]; // a stack, with the unread rest of each list
  uint32_t depth;
} Layout;

// For an annotation, the layout starts after the target, since attributes leave that out.
void layout_begin(Layout *layout, uint32_t opcode);

static inline void layout_begin_at(Layout *layout, const SpvOperand *places) {
  layout->lists[0] = places;
  layout->depth = 1;
}

// The next operand that the grammar expects, or null. An SPV_MANY operand is returned again and
// again.
static inline const SpvOperand *layout_next(Layout *layout) {
  for (; layout->depth; layout->depth--) {
    const SpvOperand *place = layout->lists[layout->depth - 1];
    if (!place->kind) continue;
    if (place->quantifier != SPV_MANY) layout->lists[layout->depth - 1]++;
    return place;
  }
  return NULL;
}

// Tells the layout the first word of the literal operand that was just read. `set` is the import of
// an extended instruction. Returns false if the grammar does not know that word, so that it cannot
// tell what follows.
bool layout_literal(Layout *layout, const SpvKind *kind, uint32_t word, const Node *set);

// The number of words in the string that starts `words`, or 0 if it has no end.
uint32_t string_word_count(Words words);

typedef struct {
  const SpvKind *kind;
  Value value; // if the kind's form is SPV_OPERAND_ID
  Words words; // otherwise
} Operand;

typedef struct {
  Layout layout;
  Inst rest;
  const Node *set;
  bool is_malformed; // once all is read: the operands do not fit the grammar
} OperandReader;

void operands_begin(OperandReader *reader, const Module *m, Inst inst);
bool operands_next(OperandReader *reader, Operand *operand);

// Whether the operands fit the opcode, which the grammar must have.
bool inst_fits(const Module *m, Inst inst);

// Fails unless the opcode is known and the operands fit it. Code that makes an Inst from outside
// data must call this, since all other code relies on it.
void inst_check(Module *m, Inst inst, Spot spot);
