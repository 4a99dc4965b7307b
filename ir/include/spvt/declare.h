// Declaring everything outside functions: the header, types, constants, variables, names and
// decorations.
//
// These functions return no status. A call that fails adds a diagnostic and returns none (a handle
// with id 0), and every later call returns none too. So it is enough to check spvt_module_status()
// once, at the end. Arrays and strings are copied, and an empty array may be null.
#ifndef SPVT_DECLARE_H
#define SPVT_DECLARE_H

#include "query.h"

#ifdef __cplusplus
extern "C" {
#endif

// ---- Any instruction ----
//
// The operands are split into args and literals, as query.h describes. Pass none for `type` if the
// opcode has no result type.

// Adds a new declaration to the section where it belongs, and returns its result if it has one.
// Each call makes a distinct value, except for the types that SPIR-V allows only once, such as u32.
SPVT_API spvt_value spvt_declare(spvt_module *module, uint32_t opcode, spvt_value type,
                                 const spvt_value *args, size_t arg_count, const uint32_t *literals,
                                 size_t literal_count);

// Returns a shared type or constant. Asking twice gives the same value, so shared values can be
// compared by id. They cannot be decorated. Structs and specialization constants are never shared.
SPVT_API spvt_value spvt_intern(spvt_module *module, uint32_t opcode, spvt_value type,
                                const spvt_value *args, size_t arg_count, const uint32_t *literals,
                                size_t literal_count);

// Attaches an OpDecorate, OpDecorateId, OpMemberName or the like to `target`. Leave the target out
// of the operands. Attach an OpTypeForwardPointer to a pointer type to let it be used before it is
// declared.
SPVT_API void spvt_annotate(spvt_module *module, spvt_value target, uint32_t opcode,
                            const spvt_value *args, size_t arg_count, const uint32_t *literals,
                            size_t literal_count);

// ---- The header ----
//
// A capability, extension or import is added only once, however often you ask for it.

SPVT_API void spvt_set_spirv_version(spvt_module *module, uint32_t version);
SPVT_API void spvt_set_memory_model(spvt_module *module, uint32_t addressing, uint32_t memory);
SPVT_API void spvt_add_capability(spvt_module *module, uint32_t capability);
SPVT_API void spvt_add_extension(spvt_module *module, const char *name);

// Imports an extended instruction set, such as "GLSL.std.450".
SPVT_API spvt_value spvt_import_set(spvt_module *module, const char *name);

// Adds a new OpString, such as the name of a source file.
SPVT_API spvt_value spvt_add_string(spvt_module *module, const char *text);

// `variables` is the entry point's interface. You may leave it empty, and let the pass "legalize"
// fill it in.
SPVT_API void spvt_add_entry_point(spvt_module *module, uint32_t model, spvt_value function,
                                   const char *name, const spvt_value *variables, size_t count);
SPVT_API void spvt_add_execution_mode(spvt_module *module, spvt_value function, uint32_t mode,
                                      const uint32_t *literals, size_t count);

// ---- Types ----
//
// All of these but structs are shared. An array with a stride needs a decoration, so make it with
// spvt_declare().

SPVT_API spvt_value spvt_type_void(spvt_module *module);
SPVT_API spvt_value spvt_type_bool(spvt_module *module);
SPVT_API spvt_value spvt_type_int(spvt_module *module, uint32_t width, bool is_signed);
SPVT_API spvt_value spvt_type_float(spvt_module *module, uint32_t width);
SPVT_API spvt_value spvt_type_vector(spvt_module *module, spvt_value element, uint32_t count);
SPVT_API spvt_value spvt_type_array(spvt_module *module, spvt_value element, uint32_t length);
SPVT_API spvt_value spvt_type_struct(spvt_module *module, const spvt_value *members, size_t count);
SPVT_API spvt_value spvt_type_pointer(spvt_module *module, uint32_t storage_class,
                                      spvt_value pointee);
SPVT_API spvt_value spvt_type_function(spvt_module *module, spvt_value result,
                                       const spvt_value *parameters, size_t count);

// ---- Constants, all shared ----

SPVT_API spvt_value spvt_const_bool(spvt_module *module, bool truth);

// Returns the integer or float constant, of up to 64 bits, that has the low bits of `bits`.
SPVT_API spvt_value spvt_const_bits(spvt_module *module, spvt_value type, uint64_t bits);

// Returns the float constant, of 32 or 64 bits, that is nearest to `number`.
SPVT_API spvt_value spvt_const_float(spvt_module *module, spvt_value type, double number);
SPVT_API spvt_value spvt_const_composite(spvt_module *module, spvt_value type,
                                         const spvt_value *members, size_t count);
SPVT_API spvt_value spvt_const_null(spvt_module *module, spvt_value type);
SPVT_API spvt_value spvt_const_undef(spvt_module *module, spvt_value type);

// ---- Variables and functions ----

// Adds a variable that holds a `type`, and returns the pointer to it. `initializer` may be none. A
// variable in the storage class Function goes to the start of the function that the cursor is in
// (build.h).
SPVT_API spvt_value spvt_add_variable(spvt_module *module, uint32_t storage_class, spvt_value type,
                                      spvt_value initializer);

// Adds a function with an empty body. `type` comes from spvt_type_function(). You can build calls
// to it before you fill the body. The body of an imported function stays empty.
SPVT_API spvt_value spvt_add_function(spvt_module *module, spvt_value type);

// Returns a function's body, which is the first region of its node.
SPVT_API spvt_region spvt_function_body(spvt_module *module, spvt_value function);

// ---- Names and decorations ----

// A null `name` removes the value's name.
SPVT_API void spvt_set_name(spvt_module *module, spvt_value value, const char *name);
SPVT_API void spvt_set_member_name(spvt_module *module, spvt_value type, uint32_t member,
                                   const char *name);

SPVT_API void spvt_decorate(spvt_module *module, spvt_value value, uint32_t decoration,
                            const uint32_t *literals, size_t count);
SPVT_API void spvt_decorate_member(spvt_module *module, spvt_value type, uint32_t member,
                                   uint32_t decoration, const uint32_t *literals, size_t count);

// Removes each decoration of this kind from a value, but not from its members.
SPVT_API void spvt_undecorate(spvt_module *module, spvt_value value, uint32_t decoration);

// Exports or imports a function or global variable, and adds the capability Linkage.
SPVT_API void spvt_set_linkage(spvt_module *module, spvt_value value, const char *symbol,
                               uint32_t linkage_type);

#ifdef __cplusplus
}
#endif
#endif
