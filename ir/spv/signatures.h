// What the tables in signatures.txt and usage.txt say about an instruction or an enumerant. Those
// files explain their notation. A word that they spell `on-member` is USAGE_ON_MEMBER here.
#pragma once

#include "ir/spv/grammar.h"

typedef enum {
  PATTERN_ANY,
  PATTERN_EITHER,      // parts: the two choices
  PATTERN_VARIABLE,    // sizes[0]: the variable. parts[0]: what else the type must fit
  PATTERN_OPCODE,      // sizes[0]: the type's opcode
  PATTERN_INT,         // sizes[0]: the width
  PATTERN_UINT,        // likewise
  PATTERN_FLOAT,       // likewise
  PATTERN_VEC,         // sizes[0]: the length
  PATTERN_GEN,         // likewise
  PATTERN_ARRAY,       // likewise
  PATTERN_MAT,         // sizes: columns and rows
  PATTERN_COOPERATIVE, // a cooperative matrix
  PATTERN_STRUCT,      // parts: its two members
  PATTERN_PTR,         // sizes[0]: the storage class

  // These are about the operand itself, and not only its type.
  PATTERN_CONST,
  PATTERN_EXECUTION_SCOPE,
  PATTERN_MEMORY_SCOPE,
  PATTERN_SEMANTICS,
  // Only these take an operand that is no value.
  PATTERN_TYPE,
  PATTERN_DEFINED_BY, // sizes[0]: the opcode
  PATTERN_DEBUG,      // sizes[0]: the number of an instruction of the shader debug set
  PATTERN_ID,
} SpvPatternKind;

// A size that is negative is ANY_SIZE, or else the variable FIRST_VARIABLE - size.
enum { ANY_SIZE = -1, FIRST_VARIABLE = -2, MAX_PATTERN_VARIABLES = 6 };

typedef struct {
  SpvPatternKind kind;
  int32_t sizes[2];
  uint16_t parts[2]; // into spv_patterns, where 0 is PATTERN_ANY
} SpvPattern;

// Names the function that checks whatever an instruction's signature cannot express.
typedef enum {
  RULE_NONE,
  RULE_ADVICE, // no function, and a type that does not fit is only a warning
  RULE_NUMBER_TYPE,
  RULE_VECTOR_TYPE,
  RULE_ARRAY_TYPE,
  RULE_STRUCT_TYPE,
  RULE_POINTER_TYPE,
  RULE_FUNCTION_TYPE,
  RULE_MATRIX_TYPE,
  RULE_IMAGE_TYPE,
  RULE_SAMPLED_IMAGE_TYPE,
  RULE_NUMBER,
  RULE_BLANK,
  RULE_VARIABLE,
  RULE_CONSTRUCT,
  RULE_REPLICATE,
  RULE_EXTRACT,
  RULE_INSERT,
  RULE_SHUFFLE,
  RULE_COPY_LOGICAL,
  RULE_SELECT,
  RULE_RESIZE,
  RULE_BITCAST,
  RULE_BIT_FIELD,
  RULE_INTEGER_DOT,
  RULE_MATRIX_PRODUCT,
  RULE_MATRIX_REDUCTION,
  RULE_PER_ELEMENT,
  RULE_TENSOR_TYPE,
  RULE_TENSOR_SIZES,
  RULE_TENSOR_SLICE,
  RULE_MATRIX_MEMORY,
  RULE_IEEE,
  RULE_DEBUG_PLACE,
  RULE_DEBUG_LINE,
  RULE_DEBUG_DECLARE,
  RULE_VECTOR_LOAD,
  RULE_LOAD,
  RULE_STORE,
  RULE_COPY_MEMORY,
  RULE_MATRIX_ACCESS,
  RULE_ACCESS_CHAIN,
  RULE_ARRAY_LENGTH,
  RULE_COMPARE_POINTERS,
  RULE_ADDRESS,
  RULE_CALL,
  RULE_ATOMIC,
  RULE_CONTROL_BARRIER,
  RULE_SUBGROUP,
  RULE_CLOCK,
  RULE_SAMPLED_IMAGE,
  RULE_TEXEL,
  RULE_TEXEL_POINTER,
  RULE_IMAGE_QUERY,
  RULE_DERIVATIVE,
  RULE_INTERLOCK,
  RULE_MESH_OUTPUTS,
  RULE_PAYLOAD,
  RULE_COUNT,
} SpvRule;

// Execution models. Those of NV's and EXT's mesh shaders count as the same.
typedef enum {
  STAGE_VERT = 1 << 0,
  STAGE_TESC = 1 << 1,
  STAGE_TESE = 1 << 2,
  STAGE_GEOM = 1 << 3,
  STAGE_FRAG = 1 << 4,
  STAGE_COMP = 1 << 5,
  STAGE_KERNEL = 1 << 6,
  STAGE_TASK = 1 << 7,
  STAGE_MESH = 1 << 8,
  STAGE_RGEN = 1 << 9,
  STAGE_RINT = 1 << 10,
  STAGE_RAHIT = 1 << 11,
  STAGE_RCHIT = 1 << 12,
  STAGE_RMISS = 1 << 13,
  STAGE_RCALL = 1 << 14,

  STAGE_WORKGROUP = STAGE_COMP | STAGE_TASK | STAGE_MESH,
  STAGE_HIT = STAGE_RINT | STAGE_RAHIT | STAGE_RCHIT,
  STAGE_RAY = STAGE_HIT | STAGE_RGEN | STAGE_RMISS | STAGE_RCALL,
  STAGE_ALL = (1 << 15) - 1,
} SpvStage;

typedef enum {
  USAGE_KNOWN = 1 << 0, // the table has a row for it
  USAGE_NOT_IN_VULKAN = 1 << 1,
  USAGE_VULKAN_STAGES = 1 << 2, // only Vulkan limits its stages
  USAGE_REPEATS = 1 << 3,       // may be given more than once

  // What a decoration may stand on.
  USAGE_ON_MEMBER = 1 << 4,
  USAGE_ON_STRUCT = 1 << 5,
  USAGE_ON_ARRAY = 1 << 6, // or on a pointer type
  USAGE_ON_VARIABLE = 1 << 7,
  USAGE_ON_PARAMETER = 1 << 8, // one that is a pointer
  USAGE_ON_CONSTANT = 1 << 9,
  USAGE_ON_SPEC_CONSTANT = 1 << 10, // a scalar one
  USAGE_ON_ANYTHING = 1 << 11,      // but a member

  // A built-in that a stage may have an array of, so that its type is known only where it is used.
  USAGE_PER_VERTEX = 1 << 12,
  USAGE_PER_PRIMITIVE = 1 << 13,

  USAGE_SIGNED = 1 << 14, // an image format of signed integers
} SpvUsage;

typedef enum {
  GROUP_NONE,
  // Execution modes.
  GROUP_INPUT_PRIMITIVE,
  GROUP_OUTPUT_PRIMITIVE,
  GROUP_VERTEX_COUNT,
  GROUP_PRIMITIVE_COUNT,
  GROUP_SPACING,
  GROUP_WINDING,
  GROUP_ORIGIN,
  GROUP_DEPTH,
  GROUP_DEPTH_OUTPUT,
  GROUP_INTERLOCK,
  GROUP_FRONT_STENCIL,
  GROUP_BACK_STENCIL,
  // Decorations.
  GROUP_BLOCK,
  GROUP_MAJOR,
  GROUP_ALIASING,
  GROUP_POINTER_ALIASING,
  GROUP_CONTRACTION,
  GROUP_COUNT,
} SpvGroup;

// One row of either table. All zero for an entry that has none.
typedef struct {
  uint16_t type;     // the pattern of an instruction's result, or an enumerant's `type`
  uint16_t operands; // where their patterns start in spv_operand_patterns
  uint8_t operand_count;
  bool repeats_operand;     // the last pattern holds for all further operands
  uint16_t usage;           // SpvUsage bits
  uint16_t stages, outputs; // SpvStage bits; 0 if the row does not say
  uint8_t rule, group;
  uint32_t vulkan; // a version, or 0
} SpvRules;

extern const SpvPattern spv_patterns[];
extern const uint16_t spv_operand_patterns[];
extern const SpvRules spv_rule_rows[];

static inline const SpvRules *spv_rules(const SpvEntry *entry) {
  return &spv_rule_rows[entry->rules];
}
