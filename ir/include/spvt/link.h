// Linking modules by their LinkageAttributes.
#ifndef SPVT_LINK_H
#define SPVT_LINK_H

#include "module.h"

#ifdef __cplusplus
extern "C" {
#endif

typedef enum spvt_link_flag {
  SPVT_LINK_LIBRARY = 1, // keep the exports, so that the output can be linked again
  SPVT_LINK_PARTIAL = 2, // allow imports that no input exports, and keep them as imports
} spvt_link_flag;

// Links the inputs into the empty module `output`, replacing each import by the matching export.
// `flags` combines spvt_link_flag values. A missing, duplicate or mismatched symbol is an error in
// the diagnostics of `output`, which refer to the inputs by their names. The inputs can still be
// used, and `output` does not depend on them.
SPVT_API spvt_status spvt_link(spvt_module *output, spvt_module *const *inputs, size_t count,
                               uint32_t flags);

#ifdef __cplusplus
}
#endif
#endif
