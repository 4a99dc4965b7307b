// Converting between SPIR-V and the IR. text.h does the same for the text form.
//
// A function that reads a module fills an empty spvt_module, and keeps no pointer to its input. Its
// `name` argument is what diagnostics call that input. The output of a function that writes a
// module belongs to the module, and is valid until the module is next written or destroyed.
#ifndef SPVT_CONVERT_H
#define SPVT_CONVERT_H

#include "module.h"

#ifdef __cplusplus
extern "C" {
#endif

// A larger input is refused.
enum { SPVT_MAX_INPUT_BYTES = 1 << 30 };

// Whether the bytes start with SPIR-V's magic number, in either byte order.
SPVT_API bool spvt_is_binary(const void *bytes, size_t size);

// Reads SPIR-V, structurizes its control flow and verifies the result.
SPVT_API spvt_status spvt_lower(spvt_module *module, const void *bytes, size_t size,
                                const char *name);

// Writes SPIR-V in the host's byte order. This can change the module, since exits that SPIR-V
// cannot express are first rewritten in place.
SPVT_API spvt_status spvt_lift(spvt_module *module, const uint32_t **words, size_t *count);

// How strict the shape of the IR is. Each form also has the rules of those before it.
typedef enum spvt_form {
  SPVT_FORM_OPEN = 0,        // a value is visible wherever it dominates
  SPVT_FORM_CLOSED = 1,      // a value is used only within the region that defines it
  SPVT_FORM_SINGLE_EXIT = 2, // every region yields or aborts; loops test at their end
} spvt_form;

// Checks the IR's own rules for a form. SPIR-V's rules for the types and capabilities of each op
// are checked by spvt_check().
SPVT_API spvt_status spvt_verify(spvt_module *module, spvt_form form);

#ifdef __cplusplus
}
#endif
#endif
