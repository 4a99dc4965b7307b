// The kernel map, which tells a host how to pass a kernel's arguments to the compute shader that
// the pass "legalize" makes from the kernel.
#ifndef SPVT_KERNEL_MAP_H
#define SPVT_KERNEL_MAP_H

#include "module.h"

#ifdef __cplusplus
extern "C" {
#endif

// Prints the bindings, push constants and specialization constants of each kernel as JSON, which
// docs/kernels.md describes. Call it before legalizing, while the module still has its kernels.
// The text belongs to the module, as that of spvt_print() does.
SPVT_API spvt_status spvt_print_kernel_map(spvt_module *module, const char **text, size_t *size);

#ifdef __cplusplus
}
#endif
#endif
