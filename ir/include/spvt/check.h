// Checking a binary against SPIR-V's rules for control flow.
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

#ifdef __cplusplus
}
#endif
#endif
