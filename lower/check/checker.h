// The checker of SPIR-V's control-flow rules, which docs/check.md lists. It works on the binary
// itself, one function at a time. It is independent of the structurizer, which repairs what the
// checker refuses. Blocks are numbered in the order of the binary.
#pragma once

#include "lower/read/binary.h"
#include "lower/structurize/graph.h"

enum { NO_BLOCK = NO_VERTEX };

typedef enum { OUTSIDE_FUNCTIONS, PARAMETER, IN_BLOCK } Home;

typedef struct {
  uint32_t offset; // of the instruction; 0 if the id is not defined
  uint32_t block;  // within its function
  uint8_t home;
  bool reconverges; // a function that runs under MaximallyReconvergesKHR
  const Node *set;  // an OpExtInstImport, as binary_operands() takes it
} Definition;

typedef struct {
  Module *m;
  Binary binary;
  uint32_t *index; // by id, into `definitions`
  VEC(Definition) definitions;
  RawOperands operands;
  bool is_shader, allows_pointer_phis, allows_image_phis;
} Checker;

typedef enum { HEADS_NOTHING, HEADS_IF, HEADS_SWITCH, HEADS_LOOP } Heads;

typedef struct {
  uint32_t label, merge_inst, terminator; // offsets; `merge_inst` may be 0
  Heads heads;
  uint32_t merge, continue_target; // what a header declares
  uint32_t merge_of, continue_of;  // the header that declares this block as such
} CheckedBlock;

// A function, with its blocks and their graph.
typedef struct {
  Module *m;
  Checker *checker;
  RawInst function;
  uint32_t end; // the offset of OpFunctionEnd
  VEC(CheckedBlock) blocks;
  Graph successors, predecessors; // with an edge for each label of a branch, so some come twice
  Dominators dominators;
} Body;

static inline Definition *definition_of(const Checker *c, uint32_t id) {
  return &c->definitions.at[id < c->binary.id_limit ? c->index[id] : 0];
}

static inline RawInst body_inst(const Body *body, uint32_t offset) {
  return binary_inst(&body->checker->binary, offset);
}

static inline uint32_t raw_operand(const RawInst *inst, uint32_t index) {
  return index < inst->operands.count ? inst->operands.at[index] : 0;
}

// The instruction that defines an id; a blank OpNop if there is none.
static inline RawInst inst_of(const Checker *c, uint32_t id) {
  uint32_t offset = definition_of(c, id)->offset;
  return offset ? binary_inst(&c->binary, offset) : (RawInst){0};
}

static inline bool is_reached(const Dominators *dominators, uint32_t block) {
  return dominators->vertices[block].rank != NO_VERTEX;
}

// Visits the instructions from the offset `start` up to but excluding `end`.
#define FOR_INSTS(binary, inst, start, end)                                                        \
  for (RawInst inst = {.offset = (start)};                                                         \
       inst.offset < (end) && (inst = binary_inst(binary, inst.offset), true);                     \
       inst.offset += inst.size)

// blocks.c: reads the function at an offset, and checks the make-up and the order of its blocks.
void body_read(Body *body, Checker *c, uint32_t offset);
void body_free(Body *body);
bool ends_block(const RawInst *inst);

// The block of this function that an operand of the instruction names.
uint32_t body_block_named(const Body *body, const RawInst *inst, uint32_t label);

// values.c
void check_ids_are_defined(Checker *c, const RawInst *inst);
void check_values(const Body *body);

// structure.c
void check_structure(const Body *body);

// reconvergence.c
void mark_reconverging_functions(Checker *c);
void check_reconvergence(const Body *body);

// describe.c: these search the module, so they are for the one error only.
const char *describe_id(const Checker *c, uint32_t id);
const char *describe_block(const Body *body, uint32_t block);
const char *describe_edge(const Body *body, uint32_t from, uint32_t to);

// Fails at the instruction with this offset, with its source line and its function.
PRINTF_LIKE(3) _Noreturn void refuse(const Body *body, uint32_t offset, const char *format, ...);
