// Larger edits than those in build.h: cloning, changing inputs and types, and evaluating ops.
#ifndef SPVT_TRANSFORMS_H
#define SPVT_TRANSFORMS_H

#include "build.h"

#ifdef __cplusplus
extern "C" {
#endif

// ---- Cloning ----
//
// A module has one clone map, which says what stands for each value and jump target in a clone.
// Whatever has no entry stands for itself. Cloning enters all that it copies, so a later clone uses
// the values of an earlier one.

// Empties the map. So does each pass.
SPVT_API void spvt_clone_begin(spvt_module *module);

// Adds an entry. The two values have the same type.
SPVT_API void spvt_clone_map_value(spvt_module *module, spvt_value original, spvt_value stand_in);
SPVT_API void spvt_clone_map_target(spvt_module *module, spvt_region original,
                                    spvt_region stand_in);
SPVT_API spvt_value spvt_cloned_value(spvt_module *module, spvt_value original);

// Builds a copy of a node and all that is in it, with the same names, decorations, weights and
// source lines. The cursor must be outside the node. The copy of a function goes last in the
// module, and is not exported.
SPVT_API spvt_node spvt_node_clone(spvt_module *module, spvt_node node);

// Clones each node of a region, its terminator too. The cursor must be outside the region.
SPVT_API void spvt_region_clone(spvt_module *module, spvt_region region);

// Fills the empty module `output` with a copy of `input`, whose name and target it takes too.
// Handles and registered passes do not carry over. An error is among the diagnostics of `output`.
SPVT_API spvt_status spvt_module_clone(spvt_module *output, spvt_module *input);

// ---- Inputs and types ----

// Removes inputs from a region, and their args from every way into it, in one walk over the
// region's node. Removing parameters also changes the function's type and calls, in a walk over the
// module.
SPVT_API void spvt_region_remove_inputs(spvt_module *module, spvt_region region,
                                        const spvt_value *inputs, size_t count);

// Changes the type of a result, an input or a variable, but not of its operands or users. A
// variable takes the storage class of its new type. For a function it is the return type; that and
// the type of a parameter also change the function's type.
SPVT_API void spvt_value_set_type(spvt_module *module, spvt_value value, spvt_value type);

// Gives a value the name and decorations of another, in place of its own.
SPVT_API void spvt_copy_annotations(spvt_module *module, spvt_value to, spvt_value from);

// ---- Control flow ----

// Call this after adding paths that skip a definition. Where a use no longer sees its value, this
// hands the value on through new inputs, and undef on those paths. It also erases unreachable code.
SPVT_API void spvt_function_repair(spvt_module *module, spvt_value function);

// ---- Evaluating ----

// The constant that an instruction gives, as the pass "fold" computes it. None if an arg is no
// constant, the result is undefined, or a device may compute another one.
SPVT_API spvt_value spvt_evaluate(spvt_module *module, uint32_t opcode, spvt_value type,
                                  const spvt_value *args, size_t arg_count,
                                  const uint32_t *literals, size_t literal_count);

// The same for an op, if it had these args. Its decorations count, since they can change its
// result.
SPVT_API spvt_value spvt_node_evaluate(spvt_module *module, spvt_node op, const spvt_value *args,
                                       size_t count);

#ifdef __cplusplus
}
#endif
#endif
