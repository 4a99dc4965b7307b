// Running passes by name, built-in ones and your own.
#ifndef SPVT_PASSES_H
#define SPVT_PASSES_H

#include "analyses.h"
#include "transforms.h"

#ifdef __cplusplus
extern "C" {
#endif

// List the built-in passes. Both return null for an index past the last one.
SPVT_API const char *spvt_pass_name(size_t index);
SPVT_API const char *spvt_pass_summary(size_t index);

// Runs one pass. The pass "optimize" is the whole of `spvt opt -O`.
SPVT_API spvt_status spvt_run_pass(spvt_module *module, const char *name);

// A pass of your own. It may use the whole API on the module, including spvt_run_pass(), but must
// not destroy the module. It is given verified IR with no unreachable code, and the IR is verified
// again when it returns.
typedef spvt_status (*spvt_pass)(spvt_module *module, void *context);

// Registers a pass, so that spvt_run_pass() can run it on this module. It hides any existing pass
// with that name, so your program keeps working if a later release adds a built-in pass of the same
// name.
SPVT_API spvt_status spvt_register_pass(spvt_module *module, const char *name, spvt_pass pass,
                                        void *context);

// Runs a pass of your own once, without registering it. `name` is for observers and diagnostics.
SPVT_API spvt_status spvt_apply_pass(spvt_module *module, const char *name, spvt_pass pass,
                                     void *context);

// Adds a diagnostic at a node's location. The node may be none. An error makes the module fail with
// SPVT_BAD_INPUT. Edits then do nothing, but queries still work, so a pass can go on to find and
// report more errors.
SPVT_API void spvt_diagnose(spvt_module *module, spvt_severity severity, spvt_node node,
                            const char *message);

// Turns the specialization constant with this SpecId into a plain constant, and evaluates the
// constants that then depend only on plain ones. Depending on the constant's type, `value` is
// "true", "false", a decimal number, or the bits as 0x.... An unknown id, or a value that does not
// fit the type, gives SPVT_MISUSE and leaves the module as it was.
SPVT_API spvt_status spvt_specialize(spvt_module *module, uint32_t spec_id, const char *value);

// Like spvt_specialize(), but only changes the default value. The constant can still be
// specialized.
SPVT_API spvt_status spvt_set_spec_default(spvt_module *module, uint32_t spec_id,
                                           const char *value);

// Whether any specialization constant has this SpecId. It returns false for a failed module.
SPVT_API bool spvt_has_spec_id(spvt_module *module, uint32_t spec_id);

typedef enum spvt_preserve_flag {
  SPVT_PRESERVE_BINDINGS = 1,       // buffers, images, samplers and push constants
  SPVT_PRESERVE_INTERFACE = 2,      // what entry points list, apart from the shader's own memory
  SPVT_PRESERVE_SPEC_CONSTANTS = 4, // which can still be specialized or frozen
} spvt_preserve_flag;

// Keeps passes from removing these kinds of declaration when they are unused. "optimize" never
// removes them, but other passes may, such as "legalize". `flags` combines spvt_preserve_flag
// values, and replaces the flags of any earlier call.
SPVT_API spvt_status spvt_preserve(spvt_module *module, uint32_t flags);

// An observer is called before and after each pass, including the passes within "optimize". In the
// call before a pass, `changed` is false. The observer may read, print and verify the module. If it
// returns anything but SPVT_OK, no more passes run.
typedef spvt_status (*spvt_pass_observer)(spvt_module *module, const char *pass, bool after,
                                          bool changed, void *context);
SPVT_API void spvt_observe_passes(spvt_module *module, spvt_pass_observer observer, void *context);

#ifdef __cplusplus
}
#endif
#endif
