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
  SPVT_TARGET_SCALAR_BLOCK_LAYOUT = 1, // the device has Vulkan's feature scalarBlockLayout
} spvt_target_flag;

// Says which environment a module is for, before or after it is read. spvt_check() holds it to that
// environment's rules, and the pass "legalize" aims at them. A null name means none.
SPVT_API spvt_status spvt_set_target(spvt_module *module, const char *environment, uint32_t flags);

// Checks a module against the rules of its target, and leaves it as it was.
SPVT_API spvt_status spvt_check(spvt_module *module, uint32_t flags);

#ifdef __cplusplus
}
#endif
#endif
