// Larger edits than those in build.h: cloning, changing inputs and types, and evaluating ops.
#ifndef SPVT_TRANSFORMS_H
#define SPVT_TRANSFORMS_H

#include "build.h"

#ifdef __cplusplus
extern "C" {
#endif

// ---- Cloning ----
//
// A module has one clone map, from original values and jump targets to those that a clone uses
// instead. Anything that is not in the map is used unchanged. Cloning adds everything that it
// copies to the map, so if you clone two nodes in turn, the second clone uses the results of the
// first.

// Empties the clone map. Running a pass empties it too.
SPVT_API void spvt_clone_begin(spvt_module *module);

// These add an entry to the map. An original value and its stand-in must have the same type.
SPVT_API void spvt_clone_map_value(spvt_module *module, spvt_value original, spvt_value stand_in);
SPVT_API void spvt_clone_map_target(spvt_module *module, spvt_region original,
                                    spvt_region stand_in);
SPVT_API spvt_value spvt_cloned_value(spvt_module *module, spvt_value original);

// Builds a copy of a node and everything inside it at the cursor, with the same names, decorations,
// branch weights and source lines. The cursor must be outside the node. The copy of a function goes
// to the end of the module instead, and is not exported.
SPVT_API spvt_node spvt_node_clone(spvt_module *module, spvt_node node);

// Clones all nodes of a region at the cursor, including the terminator. The cursor must be outside
// the region.
SPVT_API void spvt_region_clone(spvt_module *module, spvt_region region);

// Fills the empty module `output` with a copy of `input`, including its name and target. Handles
// and registered passes do not carry over. An error is reported in the diagnostics of `output`.
SPVT_API spvt_status spvt_module_clone(spvt_module *output, spvt_module *input);

// ---- Inputs and types ----

// Removes inputs from a region, and the matching args from every edge into it. This takes one walk
// over the region's node. Removing a function's parameters also updates its type and its calls,
// which takes a walk over the module.
SPVT_API void spvt_region_remove_inputs(spvt_module *module, spvt_region region,
                                        const spvt_value *inputs, size_t count);

// Changes the type of a result, an input or a variable. Operands and users are left for you to
// update. A variable takes the storage class of its new pointer type. For a function, this sets the
// return type. Changing that, or the type of a parameter, also updates the function's type.
SPVT_API void spvt_value_set_type(spvt_module *module, spvt_value value, spvt_value type);

// Replaces the name and decorations of `to` by those of `from`.
SPVT_API void spvt_copy_annotations(spvt_module *module, spvt_value to, spvt_value from);

// ---- Control flow ----

// Repairs SSA form. Call this after you add paths that bypass a definition. Where a value no longer
// dominates one of its uses, it is passed there through new region inputs, which get undef on the
// paths that bypass it. This also erases unreachable code.
SPVT_API void spvt_function_repair(spvt_module *module, spvt_value function);

// ---- Evaluating ----

// Returns the constant that an instruction computes, as the pass "fold" would. Returns none if an
// arg is not a constant, if the result is undefined, or if a device might compute a different one.
SPVT_API spvt_value spvt_evaluate(spvt_module *module, uint32_t opcode, spvt_value type,
                                  const spvt_value *args, size_t arg_count,
                                  const uint32_t *literals, size_t literal_count);

// Like spvt_evaluate(), for an existing op with `args` in place of its own. The op's decorations
// are taken into account, since they can change its result.
SPVT_API spvt_value spvt_node_evaluate(spvt_module *module, spvt_node op, const spvt_value *args,
                                       size_t count);

#ifdef __cplusplus
}
#endif
#endif
