// The analyses that the built-in passes use: the effects of ops, uses, jumps, dominance, loops,
// uniformity and memory layouts.
//
// The first query about a function analyses all of it. The result is cached, so further queries are
// cheap until you edit the module or ask about another function. A pass that alternates edits and
// queries therefore takes quadratic time. To avoid that, ask everything before you edit, or call
// spvt_hold_analyses().
//
// The function does not have to pass the verifier, but it must have no blocks (build.h), and each
// of its regions must end in a terminator.
//
// A function that returns a list returns its length, and stores the array through a pointer, which
// may be null. The array belongs to the module, and is valid until you call that function again.
#ifndef SPVT_ANALYSES_H
#define SPVT_ANALYSES_H

#include "query.h"

#ifdef __cplusplus
extern "C" {
#endif

// ---- Ops. These need no analysis of a function ----

// An op that the library does not know has every property up to SPVT_PROPERTY_UNIQUE.
typedef enum spvt_property {
  SPVT_PROPERTY_READS = 1 << 0,      // reads memory, or state such as a clock
  SPVT_PROPERTY_WRITES = 1 << 1,     // writes memory, or is a volatile or synchronising access
  SPVT_PROPERTY_CALLS = 1 << 2,      // runs other code
  SPVT_PROPERTY_CONVERGENT = 1 << 3, // depends on which other invocations run it
  SPVT_PROPERTY_PARTIAL = 1 << 4,    // has undefined behaviour for some operands, like a division
  SPVT_PROPERTY_UNIQUE = 1 << 5,     // never equal to another op, as with variables and debug info
  SPVT_PROPERTY_CONTROL = 1 << 6,    // a jump, a terminator, or a node with regions
  SPVT_PROPERTY_DERIVATIVE = 1 << 7,
  SPVT_PROPERTY_BARRIER = 1 << 8,
  SPVT_PROPERTY_BLOCK_LOCAL = 1 << 9, // no control flow may come between it and its uses
  SPVT_PROPERTY_MAY_POISON = 1 << 10, // may give poison, as an oversized shift does
  SPVT_PROPERTY_COMMUTATIVE = 1 << 11,
  SPVT_PROPERTY_LANEWISE = 1 << 12, // does to each lane of a vector what it does to a scalar
  SPVT_PROPERTY_DEBUG = 1 << 13,    // debug info, whose args do not count as uses
} spvt_property;

// Returns a mask of spvt_property values. A node with regions also has the properties of the nodes
// inside it, up to SPVT_PROPERTY_BARRIER. Finding those takes a walk over the node.
SPVT_API uint32_t spvt_node_properties(spvt_module *module, spvt_node node);

// Whether an op is safe to speculate: it may run wherever its args are visible, even on paths where
// it did not run before.
SPVT_API bool spvt_node_can_speculate(spvt_module *module, spvt_node node);

// Memory is divided into spaces, and pointers into different spaces never alias. Memory that
// nothing can write belongs to no space.
typedef enum spvt_space {
  SPVT_SPACE_FUNCTION = 1 << 1,
  SPVT_SPACE_PRIVATE = 1 << 2,
  SPVT_SPACE_OUTPUT = 1 << 3,
  SPVT_SPACE_WORKGROUP = 1 << 4,
  SPVT_SPACE_BUFFERS = 1 << 5, // includes images
  SPVT_SPACE_PAYLOADS = 1 << 6,
} spvt_space;

// Return a mask of the spaces that a node, or anything inside it, may read or write. As far as
// memory is concerned, two nodes may be reordered if neither writes a space that the other reads or
// writes.
SPVT_API uint32_t spvt_node_reads(spvt_module *module, spvt_node node);
SPVT_API uint32_t spvt_node_writes(spvt_module *module, spvt_node node);

// Follows access chains and copies back to the pointer that they start from. That is a variable, a
// parameter, or any other pointer.
SPVT_API spvt_value spvt_pointer_root(spvt_module *module, spvt_value pointer);

// ---- Functions ----

// Lists the uses of a value, in the order of the text: users[i] has the value as its arg number
// args[i]. Uses by debug info and uses as a result type are not listed. For a global value, this
// analyses the whole module.
SPVT_API size_t spvt_value_uses(spvt_module *module, spvt_value value, const spvt_node **users,
                                const uint32_t **args);

// Lists the edges into a region, in the order of the text: the jumps to it, and the loop or switch
// that enters it directly. first_args[i] is the arg of nodes[i] that goes to the region's first
// input.
SPVT_API size_t spvt_region_incoming(spvt_module *module, spvt_region region,
                                     const spvt_node **nodes, const uint32_t **first_args);

// Whether every path to a node passes through a value's definition, so that the node may use it.
SPVT_API bool spvt_value_dominates(spvt_module *module, spvt_value value, spvt_node node);

// Lists the loops of a function. Inner loops come before the loops around them.
SPVT_API size_t spvt_function_loops(spvt_module *module, spvt_value function,
                                    const spvt_node **loops);

// Return the number of nodes in a loop, not counting debug info, and the spaces that it may write.
SPVT_API size_t spvt_loop_size(spvt_module *module, spvt_node loop);
SPVT_API uint32_t spvt_loop_writes(spvt_module *module, spvt_node loop);

// Starts or ends a hold on the analyses. During a hold, your edits do not cause a new analysis, so
// answers may describe the code as it was when the hold began. Lists still leave out what you have
// erased, and a query about something that you created during the hold is answered afresh. The hold
// ends when your pass ends, or when it runs another pass.
SPVT_API void spvt_hold_analyses(spvt_module *module, bool hold);

// ---- Uniformity ----
//
// These functions verify and analyse the whole module. They do so again after each edit, unless the
// analyses are held.

// The widest set of invocations that are known to agree. Larger numbers are more divergent.
typedef enum spvt_uniformity {
  SPVT_UNIFORM_IN_DRAW = 0, // in a whole draw or dispatch
  SPVT_UNIFORM_IN_WORKGROUP = 1,
  SPVT_UNIFORM_IN_SUBGROUP = 2,
  SPVT_UNIFORM_IN_QUAD = 3,
  SPVT_UNIFORMITY_UNKNOWN = 4, // the analysis cannot tell; treat it as divergent
  SPVT_DIVERGENT = 5,
} spvt_uniformity;

// Returns how uniform a value is where it is defined.
SPVT_API spvt_uniformity spvt_value_uniformity(spvt_module *module, spvt_value value);

// Returns how uniform a value is where a node uses it as an arg. It can be more divergent there
// than at its definition: after a loop that invocations leave at different times, each has the
// value from its own last iteration.
SPVT_API spvt_uniformity spvt_arg_uniformity(spvt_module *module, spvt_node node, size_t index);

// Returns how uniform the control flow is at a node: the widest set of invocations of which either
// all or none reach the node together.
SPVT_API spvt_uniformity spvt_control_uniformity(spvt_module *module, spvt_node node);

// ---- Layouts ----

typedef enum spvt_layout {
  SPVT_LAYOUT_OF_MODULE = 0, // natural in a kernel, explicit in a shader
  SPVT_LAYOUT_EXPLICIT = 1,  // as decorated; without decorations, the scalar block layout
  SPVT_LAYOUT_NATURAL = 2,   // OpenCL's layout
} spvt_layout;

typedef enum spvt_measure {
  SPVT_MEASURE_OFFSET = 0,
  SPVT_MEASURE_SIZE = 1,   // leaves out the elements of an array whose length is not known yet
  SPVT_MEASURE_STRIDE = 2, // between the members of an array, matrix or vector
  SPVT_MEASURE_ALIGNMENT = 3,
  SPVT_MEASURE_BASE_ALIGNMENT = 4,     // as in std430
  SPVT_MEASURE_EXTENDED_ALIGNMENT = 5, // as in std140
} spvt_measure;

// Measures a part of a type, in bytes. `path` holds the `depth` member indices that lead to the
// part. Start from the outermost type, since a matrix gets its layout from the struct around it.
// Returns false if there is no such part, or if SPIR-V gives the type no size, as with a bool.
SPVT_API bool spvt_type_measure(spvt_module *module, spvt_value type, const uint32_t *path,
                                size_t depth, spvt_layout layout, spvt_measure measure,
                                uint64_t *bytes);

#ifdef __cplusplus
}
#endif
#endif
