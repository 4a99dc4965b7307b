// Running passes by name, built-in ones and your own.
#ifndef SPVT_PASSES_H
#define SPVT_PASSES_H

#include "analyses.h"
#include "transforms.h"

#ifdef __cplusplus
extern "C" {
#endif

// The built-in passes. Null past the last one.
SPVT_API const char *spvt_pass_name(size_t index);
SPVT_API const char *spvt_pass_summary(size_t index);

// Runs one pass. The pass "optimize" is the whole of `spvt opt -O`.
SPVT_API spvt_status spvt_run_pass(spvt_module *module, const char *name);

// A pass of your own. It may use the whole API on the module, spvt_run_pass() included, but must
// not destroy it. It gets verified IR with no unreachable code, and what it leaves is verified.
typedef spvt_status (*spvt_pass)(spvt_module *module, void *context);

// Makes a pass known to spvt_run_pass() on this module. It hides an older pass of that name, so a
// built-in pass that a later release adds never gets in its way.
SPVT_API spvt_status spvt_register_pass(spvt_module *module, const char *name, spvt_pass pass,
                                        void *context);

// Runs a pass of your own once, without registering it. `name` is for observers and diagnostics.
SPVT_API spvt_status spvt_apply_pass(spvt_module *module, const char *name, spvt_pass pass,
                                     void *context);

// Adds a diagnostic at the place of a node, which may be none. After an error the module has failed
// with SPVT_BAD_INPUT. Edits then do nothing, but a pass can go on to find and report more errors.
SPVT_API void spvt_diagnose(spvt_module *module, spvt_severity severity, spvt_node node,
                            const char *message);

// Makes the specialization constant with this SpecId a plain constant, and with it all that is
// computed from constants alone. `value` is "true" or "false", a decimal number, or its bits as
// 0x..., as its type asks. An unknown id or unfit value is SPVT_MISUSE, and leaves the module as it
// was.
SPVT_API spvt_status spvt_specialize(spvt_module *module, uint32_t spec_id, const char *value);

// The same, but the constant stays one that can be specialized, and the value is its new default.
SPVT_API spvt_status spvt_set_spec_default(spvt_module *module, uint32_t spec_id,
                                           const char *value);

// Whether a specialization constant has this SpecId. False for a module that has failed.
SPVT_API bool spvt_has_spec_id(spvt_module *module, uint32_t spec_id);

typedef enum spvt_preserve_flag {
  SPVT_PRESERVE_BINDINGS = 1,       // buffers, images, samplers and push constants
  SPVT_PRESERVE_INTERFACE = 2,      // what an entry point lists, but for its own memory
  SPVT_PRESERVE_SPEC_CONSTANTS = 4, // they can still be specialized or frozen
} spvt_preserve_flag;

// From now on no pass removes these for being unused. "optimize" never does, but others may, such
// as "legalize". `flags` combines spvt_preserve_flag values, and replaces the earlier ones.
SPVT_API spvt_status spvt_preserve(spvt_module *module, uint32_t flags);

// Called before and after each pass, also those within "optimize". `changed` is false before.
// An observer may read, print and verify the module. Any status but SPVT_OK stops the run.
typedef spvt_status (*spvt_pass_observer)(spvt_module *module, const char *pass, bool after,
                                          bool changed, void *context);
SPVT_API void spvt_observe_passes(spvt_module *module, spvt_pass_observer observer, void *context);

#ifdef __cplusplus
}
#endif
#endif
