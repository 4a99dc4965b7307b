// What the built-in passes know: the effects of ops, uses, jumps, dominance, loops, uniformity
// and layouts.
//
// A question about a function analyses all of it. The answer is kept, so further questions are
// cheap, until the module is edited or another function is asked about. A pass that edits between
// such questions takes quadratic time, unless it asks first or calls spvt_hold_analyses().
//
// The function need not verify, but it must have no blocks, and each region must have its
// terminator. A list belongs to the module, and stays as it is until the function that gave it is
// called again. A pointer to a list may be null.
#ifndef SPVT_ANALYSES_H
#define SPVT_ANALYSES_H

#include "query.h"

#ifdef __cplusplus
extern "C" {
#endif

// ---- Ops. These need no analysis of a function ----

// An op that the library does not know has all up to SPVT_PROPERTY_UNIQUE.
typedef enum spvt_property {
  SPVT_PROPERTY_READS = 1 << 0,      // memory, or state such as a clock
  SPVT_PROPERTY_WRITES = 1 << 1,     // a volatile or synchronising access counts as a write
  SPVT_PROPERTY_CALLS = 1 << 2,      // runs other code
  SPVT_PROPERTY_CONVERGENT = 1 << 3, // depends on which other invocations run it
  SPVT_PROPERTY_PARTIAL = 1 << 4,    // some operands are undefined behaviour, as in a division
  SPVT_PROPERTY_UNIQUE = 1 << 5,     // no two are the same, as with variables and debug info
  SPVT_PROPERTY_CONTROL = 1 << 6,    // a jump, a terminator, or a node with regions
  SPVT_PROPERTY_DERIVATIVE = 1 << 7,
  SPVT_PROPERTY_BARRIER = 1 << 8,
  SPVT_PROPERTY_BLOCK_LOCAL = 1 << 9, // no control flow may come between it and its uses
  SPVT_PROPERTY_MAY_POISON = 1 << 10, // as an oversized shift does
  SPVT_PROPERTY_COMMUTATIVE = 1 << 11,
  SPVT_PROPERTY_LANEWISE = 1 << 12, // does to each lane of a vector what it does to a scalar
  SPVT_PROPERTY_DEBUG = 1 << 13,    // debug info, which is no use of its args
} spvt_property;

// Combines spvt_property values. A node with regions has those up to SPVT_PROPERTY_BARRIER of all
// that is in it, which takes a walk.
SPVT_API uint32_t spvt_node_properties(spvt_module *module, spvt_node node);

// Whether an op may run anywhere that its args are visible, also where it would not have run.
SPVT_API bool spvt_node_can_speculate(spvt_module *module, spvt_node node);

// Pointers into different spaces never alias. Memory that nothing can write is in none.
typedef enum spvt_space {
  SPVT_SPACE_FUNCTION = 1 << 1,
  SPVT_SPACE_PRIVATE = 1 << 2,
  SPVT_SPACE_OUTPUT = 1 << 3,
  SPVT_SPACE_WORKGROUP = 1 << 4,
  SPVT_SPACE_BUFFERS = 1 << 5, // and images
  SPVT_SPACE_PAYLOADS = 1 << 6,
} spvt_space;

// The spaces that a node may read and write, with all that is in it. Two nodes may swap places, as
// far as memory goes, if neither writes a space that the other reads or writes.
SPVT_API uint32_t spvt_node_reads(spvt_module *module, spvt_node node);
SPVT_API uint32_t spvt_node_writes(spvt_module *module, spvt_node node);

// What a pointer is an access chain or copy of: a variable, a parameter, or any other pointer.
SPVT_API spvt_value spvt_pointer_root(spvt_module *module, spvt_value pointer);

// ---- Functions ----

// The nodes that have a value as an arg, in the order of the text, and which of their args it is.
// Debug info and result types do not count. For a global, this analyses the whole module.
SPVT_API size_t spvt_value_uses(spvt_module *module, spvt_value value, const spvt_node **users,
                                const uint32_t **args);

// The ways into a region, in the order of the text: the jumps to it, and the loop or switch that
// enters it directly. `first_args` says which arg of each goes to the region's first input.
SPVT_API size_t spvt_region_incoming(spvt_module *module, spvt_region region,
                                     const spvt_node **nodes, const uint32_t **first_args);

// Whether every path to a node passes a value's definition first, so that the node may use it.
SPVT_API bool spvt_value_dominates(spvt_module *module, spvt_value value, spvt_node node);

// The loops of a function, each after those within it.
SPVT_API size_t spvt_function_loops(spvt_module *module, spvt_value function,
                                    const spvt_node **loops);

// How many nodes a loop holds, debug info aside, and the spaces that they may write.
SPVT_API size_t spvt_loop_size(spvt_module *module, spvt_node loop);
SPVT_API uint32_t spvt_loop_writes(spvt_module *module, spvt_node loop);

// While analyses are held, answers may ignore the edits that you have made since, so an edit costs
// no new analysis. Lists leave out what you have erased, and a question about something newer than
// the hold is answered afresh. The hold ends with a pass, also one that yours runs.
SPVT_API void spvt_hold_analyses(spvt_module *module, bool hold);

// ---- Uniformity ----
//
// These verify the whole module and analyse it, again after each edit unless analyses are held.

// The widest set of invocations that agree, in the order of growing divergence.
typedef enum spvt_uniformity {
  SPVT_UNIFORM_IN_DRAW = 0, // or dispatch
  SPVT_UNIFORM_IN_WORKGROUP = 1,
  SPVT_UNIFORM_IN_SUBGROUP = 2,
  SPVT_UNIFORM_IN_QUAD = 3,
  SPVT_UNIFORMITY_UNKNOWN = 4, // assume the worst
  SPVT_DIVERGENT = 5,
} spvt_uniformity;

// A value where it is defined.
SPVT_API spvt_uniformity spvt_value_uniformity(spvt_module *module, spvt_value value);

// A value where a node uses it. That is worse behind a loop which invocations leave at different
// times, since each then has the value of its own last iteration.
SPVT_API spvt_uniformity spvt_arg_uniformity(spvt_module *module, spvt_node node, size_t index);

// Among which invocations all reach a node of a function together, if any of them does.
SPVT_API spvt_uniformity spvt_control_uniformity(spvt_module *module, spvt_node node);

// ---- Layouts ----

typedef enum spvt_layout {
  SPVT_LAYOUT_OF_MODULE = 0, // natural in a kernel, explicit in a shader
  SPVT_LAYOUT_EXPLICIT = 1,  // as decorated, and else as in the scalar block layout
  SPVT_LAYOUT_NATURAL = 2,   // OpenCL's
} spvt_layout;

typedef enum spvt_measure {
  SPVT_MEASURE_OFFSET = 0,
  SPVT_MEASURE_SIZE = 1,   // without the elements of an array whose length is not known yet
  SPVT_MEASURE_STRIDE = 2, // between the members of an array, matrix or vector
  SPVT_MEASURE_ALIGNMENT = 3,
  SPVT_MEASURE_BASE_ALIGNMENT = 4,     // as in std430
  SPVT_MEASURE_EXTENDED_ALIGNMENT = 5, // as in std140
} spvt_measure;

// Measures, in bytes, the part of a type that a path of member indices leads to. Start from the
// outermost type, since a matrix gets its layout from the struct around it. False if there is no
// such part, or SPIR-V gives the type no size, as with a bool.
SPVT_API bool spvt_type_measure(spvt_module *module, spvt_value type, const uint32_t *path,
                                size_t depth, spvt_layout layout, spvt_measure measure,
                                uint64_t *bytes);

#ifdef __cplusplus
}
#endif
#endif
