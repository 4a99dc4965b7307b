// Checking a module: its control flow, its types, and the rules of the environment that it is for.
#ifndef SPVT_CHECK_H
#define SPVT_CHECK_H

#include "module.h"

#ifdef __cplusplus
extern "C" {
#endif

// Checks a binary's blocks, dominance and phis, and for a shader its structured control flow. It
// stops at the first error, and does not check types and capabilities in general. The module must
// be empty. It only receives the error, and is still empty after a success.
SPVT_API spvt_status spvt_check_binary(spvt_module *module, const void *bytes, size_t size,
                                       const char *name);

// Returns the name of each known environment, such as "vulkan1.3" or "spv1.6", and null for an
// index past the last one.
SPVT_API const char *spvt_target_name(size_t index);

typedef enum spvt_target_flag {
  SPVT_TARGET_SCALAR_BLOCK_LAYOUT = 1,  // the device has Vulkan's feature scalarBlockLayout
  SPVT_TARGET_RELAXED_BLOCK_LAYOUT = 2, // it has VK_KHR_relaxed_block_layout, as in Vulkan 1.1
  SPVT_TARGET_WORKGROUP_SCALAR_BLOCK_LAYOUT = 4, // blocks in Workgroup may have the scalar layout
  SPVT_TARGET_ANY_BLOCK_LAYOUT = 8, // offsets and strides must be present, but may have any value
} spvt_target_flag;

// Sets the environment that a module is meant for, before or after the module is read. spvt_check()
// applies that environment's rules, and the pass "legalize" rewrites the module to meet them. A
// null `environment` clears the target. `flags` combines spvt_target_flag values.
SPVT_API spvt_status spvt_set_target(spvt_module *module, const char *environment, uint32_t flags);

typedef enum spvt_check_flag {
  SPVT_CHECK_TYPES_ONLY = 1,     // check only operand and result types, which needs no target
  SPVT_CHECK_WARN = 2,           // report faults as warnings, and succeed
  SPVT_CHECK_LIST_UNCHECKED = 4, // warn of each kind of op whose types are not checked
} spvt_check_flag;

// A check reports at most this many faults, and then says how many more there are.
enum { SPVT_MAX_FAULTS = 50 };

// Checks types, capabilities, stages, interfaces, decorations and layouts by the rules of the
// module's target. Each fault becomes a diagnostic. The module is not changed, and can still be
// used after a failed check.
SPVT_API spvt_status spvt_check(spvt_module *module, uint32_t flags);

// Runs every check on a binary. The module must be empty, with its target already set.
//
// This does spvt_check_binary(), spvt_lower() and spvt_check(). It also checks what lowering does
// not keep, such as the order of the sections and unreachable code. Afterwards, use the module only
// to read its diagnostics.
SPVT_API spvt_status spvt_check_whole_binary(spvt_module *module, const void *bytes, size_t size,
                                             const char *name, uint32_t flags);

// Counts the faults that SPVT_CHECK_TYPES_ONLY would report, without adding any diagnostic.
SPVT_API spvt_status spvt_count_type_faults(spvt_module *module, size_t *count);

#ifdef __cplusplus
}
#endif
#endif
