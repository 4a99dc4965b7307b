// SPIR-V's grammar: the name and operand layout of every instruction and enumerant.
// generate_grammar.py writes the tables at build time, so newer headers bring new opcodes.
#pragma once

#include <spirv/unified1/spirv.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

// Opcodes that the code names but the oldest supported headers lack.
enum {
  OP_TYPE_UNTYPED_POINTER = 4417,
  OP_UNTYPED_VARIABLE = 4418,
  OP_UNTYPED_ACCESS_CHAIN = 4419,
  OP_UNTYPED_IN_BOUNDS_ACCESS_CHAIN = 4420,
  OP_EXT_INST_WITH_FORWARD_REFS = 4433,
  OP_CONSTANT_COMPOSITE_REPLICATE = 4461,
  OP_MEMBER_DECORATE_ID = 5127,
  OP_CONDITIONAL_EXTENSION = 6248,
  OP_CONDITIONAL_ENTRY_POINT = 6249,
  OP_CONDITIONAL_CAPABILITY = 6250,
};

// What an instruction may do, from effects.txt. All but the first two may go when unused.
typedef enum {
  EFFECT_ANY,        // may read and write any memory, and is convergent
  EFFECT_ABORT,      // ends the invocation, and so its region
  EFFECT_CONVERGENT, // depends on which other invocations run it
  EFFECT_READS,      // depends on memory that can change
  EFFECT_PARTIAL,    // depends on its operands alone, but some operands are undefined behaviour
  EFFECT_NONE,       // depends on its operands alone, and may run speculatively
} Effect;

typedef enum {
  SPV_OPERAND_ID,
  SPV_OPERAND_NUMBER,
  SPV_OPERAND_FLOAT,
  SPV_OPERAND_STRING,
  SPV_OPERAND_TYPED_NUMBER, // as wide as the result type: all the remaining words
  SPV_OPERAND_EXT_OPCODE,   // of OpExtInst: selects the remaining operands
  SPV_OPERAND_OPCODE,       // of OpSpecConstantOp: likewise
  SPV_OPERAND_ENUM,
  SPV_OPERAND_MASK,
} SpvForm;

typedef enum { SPV_ONE, SPV_OPTIONAL, SPV_MANY } SpvQuantifier;

typedef struct SpvKind SpvKind;

// One place in an operand list. A null kind ends the list.
typedef struct {
  const SpvKind *kind;
  SpvQuantifier quantifier;
} SpvOperand;

enum {
  SPV_HAS_TYPE = 1,
  SPV_HAS_RESULT = 2,
  SPV_IS_TYPE = 4,
  SPV_IS_CONSTANT = 8, // specialization constants too
  SPV_HAS_CHOICE = 16, // the operand behind the leading ids can decide what follows it

  SPV_IMPLIES_SHADER = 32, // of a capability: Shader itself, and those that depend on it
};

// An instruction or an enumerant.
typedef struct {
  const char *name;           // without "Op"
  const SpvOperand *operands; // without result type and result
  uint32_t number;
  uint8_t flags;
  uint8_t effect;
  uint8_t leading_ids; // how many of the first operands are required ids
} SpvEntry;

typedef struct {
  const char *name;
  uint32_t entry;
} SpvSpelling;

typedef struct {
  const SpvEntry *entries;      // sorted by number
  const SpvSpelling *spellings; // sorted by name, aliases included
  uint32_t entry_count, spelling_count;
} SpvTable;

struct SpvKind {
  const char *name;
  SpvForm form;
  bool has_parameters; // some enumerant brings further operands
  SpvTable enumerants;
};

// An extended instruction set.
typedef struct {
  const char *import_name;
  SpvTable instructions;
} SpvSet;

// Indices into spv_sets. Further sets follow these.
typedef enum {
  SPV_SET_UNKNOWN,
  SPV_SET_GLSL,
  SPV_SET_OPENCL,
  SPV_SET_SHADER_DEBUG,
  SPV_SET_OPENCL_DEBUG,
  SPV_SET_DEBUG,
} SpvSetId;

// Instructions of the three debug sets. Those from 101 on are in the shader set only.
enum {
  DEBUG_INFO_NONE = 0,
  DEBUG_GLOBAL_VARIABLE = 18,
  DEBUG_FUNCTION = 20,
  DEBUG_SCOPE = 23,
  DEBUG_NO_SCOPE = 24,
  DEBUG_INLINED_AT = 25,
  DEBUG_DECLARE = 28,
  DEBUG_VALUE = 29,
  DEBUG_FUNCTION_DEFINITION = 101,
  DEBUG_LINE = 103,
  DEBUG_NO_LINE = 104,
};

// The parts of a module before its annotations, in order.
typedef enum {
  SECTION_CAPABILITIES,
  SECTION_EXTENSIONS,
  SECTION_IMPORTS,
  SECTION_MEMORY_MODEL,
  SECTION_ADDRESSING_MODE,
  SECTION_ENTRY_POINTS,
  SECTION_MODES,
  SECTION_SOURCES,
  SECTION_PROCESSES,
  SECTION_NONE, // not a header instruction
} SpvSection;

extern const SpvTable spv_core;
extern const SpvSet spv_sets[];
extern const uint32_t spv_set_count;
extern const SpvKind spv_plain_kinds[]; // by SpvForm, for all forms but enum and mask
extern const char spv_grammar_version[];
extern const SpvEntry spv_core_entries[];
extern const uint16_t spv_opcode_index[]; // into those
extern const uint32_t spv_opcode_bound;

// Every core enumeration is defined as spv_kind_<Name>.
extern const SpvKind spv_kind_StorageClass, spv_kind_Decoration, spv_kind_FunctionControl,
    spv_kind_SelectionControl, spv_kind_LoopControl, spv_kind_Capability;

// For an opcode that the grammar is known to have, as that of every node is.
static inline const SpvEntry *spv_instruction(uint32_t opcode) {
  return &spv_core_entries[spv_opcode_index[opcode]];
}

// Look-ups return null for what the grammar lacks.
static inline const SpvEntry *spv_find_opcode(uint32_t opcode) {
  if (opcode >= spv_opcode_bound || (opcode && !spv_opcode_index[opcode])) return NULL;
  return spv_instruction(opcode);
}

const SpvEntry *spv_find_number(const SpvTable *table, uint32_t number);
const SpvEntry *spv_find_name(const SpvTable *table, const char *name, size_t length);

// The index in spv_sets for the name in an OpExtInstImport.
uint8_t spv_find_set(const char *import_name);

static inline bool spv_is_debug_set(uint32_t set) {
  return set >= SPV_SET_SHADER_DEBUG && set <= SPV_SET_DEBUG;
}

static inline bool spv_is_ext_inst(uint32_t opcode) {
  return opcode == SpvOpExtInst || opcode == OP_EXT_INST_WITH_FORWARD_REFS;
}

static inline bool spv_is_variable(uint32_t opcode) {
  return opcode == SpvOpVariable || opcode == OP_UNTYPED_VARIABLE;
}

// Instructions whose first operand is the id that they name or decorate.
bool spv_is_annotation(uint32_t opcode);

// What ends a block, other than the instructions with EFFECT_ABORT.
bool spv_is_plain_terminator(uint32_t opcode);

// Instructions that the IR expresses by other means, and that no op node may hold.
bool spv_is_structural(uint32_t opcode);

SpvSection spv_section(uint32_t opcode);
