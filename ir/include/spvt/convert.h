// Reading and writing modules, as SPIR-V and as text.
//
// Readers fill an empty module and do not keep their input; `name` is what diagnostics call it.
// What writers return belongs to the module and lasts until it is next written or destroyed.
#ifndef SPVT_CONVERT_H
#define SPVT_CONVERT_H

#include "module.h"

#ifdef __cplusplus
extern "C" {
#endif

// Readers refuse more than this.
enum { SPVT_MAX_INPUT_BYTES = 1 << 30 };

// Whether the bytes start with SPIR-V's magic number, in either byte order.
SPVT_API bool spvt_is_binary(const void *bytes, size_t size);

// Reads SPIR-V, structurizes its control flow and verifies the result.
SPVT_API spvt_status spvt_lower(spvt_module *module, const void *bytes, size_t size,
                                const char *name);

// Writes SPIR-V in the host's byte order. Exits that SPIR-V cannot express are first rewritten
// in the module itself.
SPVT_API spvt_status spvt_lift(spvt_module *module, const uint32_t **words, size_t *count);

// How strict the IR's shape is. Each form implies those before it.
typedef enum spvt_form {
  SPVT_FORM_OPEN = 0,        // a value is visible wherever it dominates
  SPVT_FORM_CLOSED = 1,      // values leave a region through its exits only
  SPVT_FORM_SINGLE_EXIT = 2, // every region yields or aborts; loops test at their end
} spvt_form;

// Checks the IR's own rules, not SPIR-V's rules for the types and capabilities of each op.
SPVT_API spvt_status spvt_verify(spvt_module *module, spvt_form form);

#ifdef __cplusplus
}
#endif
#endif
