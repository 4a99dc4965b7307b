// SPIR-V's grammar: the name and operand layout of every instruction and enumerant.
// generate_grammar.py writes the tables at build time, so newer headers bring new opcodes. It adds
// the properties in properties.h.
#pragma once

#include "ir/spv/newer_numbers.h"
#include "ir/spv/properties.h"

#include <spirv/unified1/spirv.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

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

// One entry of an operand list. A null kind ends the list.
typedef struct {
  const SpvKind *kind;
  SpvQuantifier quantifier;
} SpvOperand;

enum {
  SPV_HAS_TYPE = 1,
  SPV_HAS_RESULT = 2,
  SPV_IS_TYPE = 4,
  SPV_IS_CONSTANT = 8, // specialization constants too
  SPV_HAS_CHOICE = 16, // the operand after the leading ids can decide what follows it

  SPV_IMPLIES_SHADER = 32, // of a capability: Shader itself, and those that depend on it
};

// An instruction or an enumerant.
typedef struct {
  const char *name;           // without "Op"
  const SpvOperand *operands; // without result type and result
  uint32_t number;
  uint32_t properties;   // from properties.h, of the enum that suits the entry
  uint16_t capabilities; // see spv_capabilities()
  uint16_t extensions;   // see spv_extensions()
  uint16_t rules;        // see spv_rules()
  uint16_t mirror;   // the opcode with the same result for swapped operands; itself if commutative
  uint16_t opposite; // of a comparison: its exact negation, even for NaNs
  uint8_t flags;
  uint8_t leading_ids; // how many of the first operands are required ids
  uint8_t section;     // of a header instruction
  uint8_t space;       // of a storage class
  // Minor versions of SPIR-V: the first that has the entry, and the first that no longer does, or
  // 0.
  uint8_t first_version, gone_in_version;
} SpvEntry;

enum { SPV_IN_NO_VERSION = 0xFF };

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
extern const uint32_t spv_capability_lists[];
extern const char *const spv_extension_lists[];

// Every core enumeration is defined as spv_kind_<Name>.
extern const SpvKind spv_kind_StorageClass, spv_kind_Decoration, spv_kind_FunctionControl,
    spv_kind_SelectionControl, spv_kind_LoopControl, spv_kind_Capability, spv_kind_MemoryAccess,
    spv_kind_ImageOperands, spv_kind_ImageFormat, spv_kind_Dim, spv_kind_BuiltIn, spv_kind_Scope,
    spv_kind_ExecutionModel, spv_kind_ExecutionMode, spv_kind_GroupOperation,
    spv_kind_FPRoundingMode;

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

// Whether a set, by the name in its OpExtInstImport, is one that a consumer may ignore.
bool spv_is_non_semantic(const char *import_name);

static inline bool spv_is_debug_set(uint32_t set) {
  return set >= SPV_SET_SHADER_DEBUG && set <= SPV_SET_DEBUG;
}

static inline bool spv_is_ext_inst(uint32_t opcode) {
  return opcode == SpvOpExtInst || opcode == OP_EXT_INST_WITH_FORWARD_REFS;
}

// Whether a core instruction has any of these properties.
static inline bool spv_opcode_is(uint32_t opcode, uint32_t properties) {
  const SpvEntry *entry = spv_find_opcode(opcode);
  return entry && (entry->properties & properties);
}

static inline bool spv_is_variable(uint32_t opcode) {
  return opcode == SpvOpVariable || opcode == OP_UNTYPED_VARIABLE;
}

static inline bool spv_is_commutative(const SpvEntry *entry) {
  return entry->mirror && entry->mirror == entry->number;
}

static inline SpvSection spv_section(uint32_t opcode) {
  return spv_opcode_is(opcode, OP_HEADER) ? spv_instruction(opcode)->section : SECTION_NONE;
}

// One that the grammar lacks has a blank entry: no properties, and SPACE_UNKNOWN.
const SpvEntry *spv_storage_class(uint32_t storage_class);

// The DecorationProperty bits of a decoration.
uint32_t spv_decoration_properties(uint32_t decoration);

typedef struct {
  const uint32_t *at;
  uint32_t count;
} SpvCapabilities;

// The capabilities of which an entry needs any one. For a capability, these are the ones that it
// declares implicitly.
static inline SpvCapabilities spv_capabilities(const SpvEntry *entry) {
  const uint32_t *list = spv_capability_lists + entry->capabilities;
  return (SpvCapabilities){list + 1, list[0]};
}

// The extensions that make an entry available in versions that lack it. A space follows each name.
static inline const char *spv_extensions(const SpvEntry *entry) {
  return spv_extension_lists[entry->extensions];
}
