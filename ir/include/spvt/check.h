// Checking a module: its control flow, its types, and the rules of the environment that it is for.
#ifndef SPVT_CHECK_H
#define SPVT_CHECK_H

#include "module.h"

#ifdef __cplusplus
extern "C" {
#endif

// Checks blocks, dominance, phis and, in shaders, structured control flow, up to the first error.
// It does not check types and capabilities in general. The module must be empty, and serves to hold
// the error; after a success it is still empty.
SPVT_API spvt_status spvt_check_binary(spvt_module *module, const void *bytes, size_t size,
                                       const char *name);

// The environments, such as "vulkan1.3" and "spv1.6". Null past the last one.
SPVT_API const char *spvt_target_name(size_t index);

typedef enum spvt_target_flag {
  SPVT_TARGET_SCALAR_BLOCK_LAYOUT = 1,  // the device has Vulkan's feature scalarBlockLayout
  SPVT_TARGET_RELAXED_BLOCK_LAYOUT = 2, // it has VK_KHR_relaxed_block_layout, as from Vulkan 1.1 on
  SPVT_TARGET_WORKGROUP_SCALAR_BLOCK_LAYOUT = 4, // blocks in Workgroup may have the scalar layout
  SPVT_TARGET_ANY_BLOCK_LAYOUT = 8, // offsets and strides must be there, but may have any value
} spvt_target_flag;

// Says which environment a module is for, before or after it is read. spvt_check() holds it to that
// environment's rules, and the pass "legalize" aims at them. A null name means none.
SPVT_API spvt_status spvt_set_target(spvt_module *module, const char *environment, uint32_t flags);

typedef enum spvt_check_flag {
  SPVT_CHECK_TYPES_ONLY = 1,     // just the types of operands and results, which needs no target
  SPVT_CHECK_WARN = 2,           // faults are warnings, and the call succeeds
  SPVT_CHECK_LIST_UNCHECKED = 4, // a warning for each kind of op whose types are not known
} spvt_check_flag;

// A check reports this many faults, and then how many more there are.
enum { SPVT_MAX_FAULTS = 50 };

// Checks types, capabilities, stages, interfaces, decorations and layouts by the rules of the
// module's target. Each fault is a diagnostic. The module stays as it was, and can still be used.
SPVT_API spvt_status spvt_check(spvt_module *module, uint32_t flags);

// The whole check of a binary, on an empty module that has its target. It is spvt_check_binary(),
// spvt_lower() and spvt_check(), with the rules for what lowering does not keep, such as the order
// of sections and the code that no branch reaches. Afterwards the module is good only for its
// diagnostics.
SPVT_API spvt_status spvt_check_whole_binary(spvt_module *module, const void *bytes, size_t size,
                                             const char *name, uint32_t flags);

// How many faults SPVT_CHECK_TYPES_ONLY would find. It adds no diagnostic.
SPVT_API spvt_status spvt_count_type_faults(spvt_module *module, size_t *count);

#ifdef __cplusplus
}
#endif
#endif
