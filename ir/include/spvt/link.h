// Linking modules by their LinkageAttributes.
#ifndef SPVT_LINK_H
#define SPVT_LINK_H

#include "module.h"

#ifdef __cplusplus
extern "C" {
#endif

typedef enum spvt_link_flag {
  SPVT_LINK_LIBRARY = 1, // exports stay exported
  SPVT_LINK_PARTIAL = 2, // imports that no input exports stay imported
} spvt_link_flag;

// Fills the empty module `output` with all of the inputs, each import replaced by its export.
// `flags` combines spvt_link_flag values. Missing, duplicate and mismatched symbols are errors in
// `output`, which call the inputs by their names. The inputs stay usable, and independent of it.
SPVT_API spvt_status spvt_link(spvt_module *output, spvt_module *const *inputs, size_t count,
                               uint32_t flags);

#ifdef __cplusplus
}
#endif
#endif
