// Which constants have each SpecId, and which nodes must be looked at when a constant is fixed.
#pragma once

#include "ir/core/ir.h"

// An entry in a list of nodes. A link is an entry's index + 1.
typedef struct {
  Node *node;
  uint32_t next;
} SpecLink;

typedef struct SpecIndex {
  Module *m;
  VEC(SpecLink) links;
  PairMap with_id;      // a SpecId and 0 -> the list of its constants
  IdMap *operand_of;    // a constant that is not fixed -> the declarations and modes, once per use
  IdMap *length_of;     // the same -> the composites that list as many members as it says
  IdMap *open_operands; // a derived constant -> how many of its operands are not fixed
  NodeVec ready;        // derived constants that have none, and are yet to be evaluated
  bool has_fixed;       // some constant has become a plain one
} SpecIndex;

// In temporary memory. Specializing keeps it true; any other edit makes it stale.
SpecIndex *spec_index_create(Module *m);

static inline const SpecLink *spec_link(const SpecIndex *index, uint32_t link) {
  return link ? &index->links.at[link - 1] : NULL;
}

#define FOR_SPEC_LINKS(index, link, first)                                                         \
  for (const SpecLink *link = spec_link(index, first); link; link = spec_link(index, link->next))

// A specialization constant that takes a value from outside.
static inline bool is_settable_constant(const Node *node) {
  return node->opcode >= SpvOpSpecConstantTrue && node->opcode <= SpvOpSpecConstant;
}

// A constant with a value that no specialization changes.
static inline bool is_fixed_constant(const Node *node) {
  return op_is(node, OP_PLAIN_CONSTANT) || node->opcode == OP_CONSTANT_COMPOSITE_REPLICATE;
}

// A constant that specialization computes from its operands.
static inline bool is_derived_constant(const Node *node) {
  return node->opcode == SpvOpSpecConstantOp || node->opcode == SpvOpSpecConstantComposite ||
         node->opcode == OP_SPEC_CONSTANT_COMPOSITE_REPLICATE;
}
