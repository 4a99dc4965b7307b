// Walking a module, and asking about its values, nodes and regions.
//
// A handle belongs to the module that gave it. Its id is small and dense, so it can index a table,
// and 0 means none. Each query gives 0, none or "" for none, and past the end of a list.
//
// A handle is good until its entity is erased, by you or by a pass, spvt_structurize() or
// spvt_lift(). Ids are never used again. A handle that is no longer good, or never was, is misuse:
// the call gives 0, and the module has failed (spvt_module_status).
//
// Opcodes and enumerants are the numbers of SPIR-V, as in <spirv/unified1/spirv.h>.
#ifndef SPVT_QUERY_H
#define SPVT_QUERY_H

#include "module.h"

#ifdef __cplusplus
extern "C" {
#endif

// clang-format off
typedef struct spvt_value { uint32_t id; } spvt_value; // types, constants and functions too
typedef struct spvt_node { uint32_t id; } spvt_node;
typedef struct spvt_region { uint32_t id; } spvt_region;
// clang-format on

// ---- Opcodes ----

// Names go without "Op", as in "IAdd". These give 0 and "" for what the grammar lacks.
SPVT_API uint32_t spvt_opcode_named(const char *name);
SPVT_API const char *spvt_opcode_name(uint32_t opcode);

// The same for enumerants. `kind` is one of SPIR-V's enumerations, such as "StorageClass", or an
// extended instruction set, such as "GLSL.std.450". A mask has a name for each single bit.
SPVT_API bool spvt_enumerant_named(const char *kind, const char *name, uint32_t *number);
SPVT_API const char *spvt_enumerant_name(const char *kind, uint32_t number);

// ---- Handles ----

// Whether a handle is good. Asking is never misuse.
SPVT_API bool spvt_value_exists(spvt_module *module, spvt_value value);
SPVT_API bool spvt_node_exists(spvt_module *module, spvt_node node);
SPVT_API bool spvt_region_exists(spvt_module *module, spvt_region region);

// Every id so far is below its bound, which is thus the size for a table. Building raises it.
SPVT_API uint32_t spvt_value_bound(const spvt_module *module);
SPVT_API uint32_t spvt_node_bound(const spvt_module *module);
SPVT_API uint32_t spvt_region_bound(const spvt_module *module);

// ---- The module ----

// A module is three regions, whose nodes are SPIR-V's instructions outside functions.
SPVT_API spvt_region spvt_module_header(spvt_module *module);  // capabilities to sources
SPVT_API spvt_region spvt_module_globals(spvt_module *module); // types, constants and variables
SPVT_API spvt_region spvt_module_functions(spvt_module *module);

// As in SPIR-V's header: 0x00010300 is 1.3, which a new module has.
SPVT_API uint32_t spvt_module_spirv_version(const spvt_module *module);

// ---- Nodes ----

typedef enum spvt_kind {
  SPVT_KIND_NONE = 0,
  SPVT_KIND_OP = 1,       // any instruction that is not control flow, calls included
  SPVT_KIND_FUNCTION = 2, // args: its type. One region, whose inputs are the parameters
  SPVT_KIND_IF = 3,       // args: the condition. Regions: then, else
  SPVT_KIND_SWITCH = 4,   // args: the selector, then the inputs of each case. Regions: the cases
  SPVT_KIND_LOOP = 5,     // args: the first inputs of the body. Regions: body, continuing
  SPVT_KIND_SCOPE = 6,    // one region, which can be left early
  SPVT_KIND_JUMP_IF = 7,  // args: the condition, then the inputs of the target
  SPVT_KIND_JUMP_UNLESS = 8,
  // Each region of a function ends in one of these, and holds no other.
  SPVT_KIND_JUMP = 9,    // args: the inputs of the target
  SPVT_KIND_RETURN = 10, // args: the value, if any
  SPVT_KIND_ABORT = 11,  // OpKill and its kin
  SPVT_KIND_UNREACHABLE = 12,
} spvt_kind;

SPVT_API spvt_kind spvt_node_kind(spvt_module *module, spvt_node node);

// Of an op, abort or function.
SPVT_API uint32_t spvt_node_opcode(spvt_module *module, spvt_node node);

// An instruction's operands are two lists, each in SPIR-V's order: its ids are args, and all other
// words are literals. A call has the callee as its first arg. An OpExtInst has the set as its first
// arg, and its number as the first literal.
SPVT_API size_t spvt_node_arg_count(spvt_module *module, spvt_node node);
SPVT_API spvt_value spvt_node_arg(spvt_module *module, spvt_node node, size_t index);
SPVT_API size_t spvt_node_literal_count(spvt_module *module, spvt_node node);
SPVT_API uint32_t spvt_node_literal(spvt_module *module, spvt_node node, size_t index);

// The first string among the literals, such as the name of an entry point.
SPVT_API const char *spvt_node_string(spvt_module *module, spvt_node node);

// The result of an op or function. Those of a control node are the inputs of its merge.
SPVT_API spvt_value spvt_node_result(spvt_module *module, spvt_node node);

// Whether an op may do more than compute its result, so that it must stay though unused. Whether it
// may move is another question, which analyses.h answers.
SPVT_API bool spvt_node_has_effect(spvt_module *module, spvt_node node);

// Where in source code the node comes from.
SPVT_API const char *spvt_node_file(spvt_module *module, spvt_node node);
SPVT_API uint32_t spvt_node_line(spvt_module *module, spvt_node node);
SPVT_API uint32_t spvt_node_column(spvt_module *module, spvt_node node);

SPVT_API spvt_region spvt_node_parent(spvt_module *module, spvt_node node);
SPVT_API spvt_region spvt_node_first_region(spvt_module *module, spvt_node node);

// The function and the innermost loop around a node, and whether a node is inside another at any
// depth. Each takes a step for each level of nesting.
SPVT_API spvt_value spvt_node_function(spvt_module *module, spvt_node node);
SPVT_API spvt_node spvt_node_loop(spvt_module *module, spvt_node node);
SPVT_API bool spvt_node_contains(spvt_module *module, spvt_node outer, spvt_node inner);

// An if, switch, loop or scope has one more region, which holds no nodes. A jump to it leaves the
// node, and its inputs are the node's results.
SPVT_API spvt_region spvt_node_merge(spvt_module *module, spvt_node node);

// Where a jump goes.
SPVT_API spvt_region spvt_node_target(spvt_module *module, spvt_node jump);

// Neighbours in the same region. These and spvt_node_walk() also go on from a node that you have
// just erased.
SPVT_API spvt_node spvt_node_next(spvt_module *module, spvt_node node);
SPVT_API spvt_node spvt_node_previous(spvt_module *module, spvt_node node);

// The next node within `root` at any depth, in the order of the text:
//
//   for (spvt_node n = spvt_region_first(m, root); n.id; n = spvt_node_walk(m, n, root))
SPVT_API spvt_node spvt_node_walk(spvt_module *module, spvt_node node, spvt_region root);

// ---- Regions ----

SPVT_API spvt_node spvt_region_owner(spvt_module *module, spvt_region region);
SPVT_API spvt_region spvt_region_next(spvt_module *module, spvt_region region); // of that owner
SPVT_API spvt_node spvt_region_first(spvt_module *module, spvt_region region);
SPVT_API spvt_node spvt_region_last(spvt_module *module, spvt_region region);
SPVT_API size_t spvt_region_input_count(spvt_module *module, spvt_region region);
SPVT_API spvt_value spvt_region_input(spvt_module *module, spvt_region region, size_t index);

// A label is the bits of the selector, zero-extended. The default case may have labels too.
SPVT_API size_t spvt_case_label_count(spvt_module *module, spvt_region region);
SPVT_API uint64_t spvt_case_label(spvt_module *module, spvt_region region, size_t index);
SPVT_API bool spvt_case_is_default(spvt_module *module, spvt_region region);

// ---- Values ----

// A value is the result of a node or an input of a region; the other of the two is none.
// To look into a type or constant, ask its node: an OpTypeInt has the literals width and sign.
SPVT_API spvt_node spvt_value_node(spvt_module *module, spvt_value value);
SPVT_API spvt_region spvt_value_region(spvt_module *module, spvt_value value);

// None for a type. For a function it is the return type.
SPVT_API spvt_value spvt_value_type(spvt_module *module, spvt_value value);
SPVT_API const char *spvt_value_name(spvt_module *module, spvt_value value);

// Whether a value is a constant bool, integer or float of up to 64 bits. If so, `bits` gets it,
// zero-extended. Specialization constants are not constant.
SPVT_API bool spvt_value_constant(spvt_module *module, spvt_value value, uint64_t *bits);

// Whether a value, or a member of a struct type, has a decoration. If so, `literal`, unless null,
// gets the decoration's first literal or 0.
SPVT_API bool spvt_value_decoration(spvt_module *module, spvt_value value, uint32_t decoration,
                                    uint32_t *literal);
SPVT_API bool spvt_member_decoration(spvt_module *module, spvt_value type, uint32_t member,
                                     uint32_t decoration, uint32_t *literal);

SPVT_API const char *spvt_member_name(spvt_module *module, spvt_value type, uint32_t member);

// ---- Listing decorations ----
//
// A value's list holds its own decorations and those of its members, by `index`.

SPVT_API size_t spvt_decoration_count(spvt_module *module, spvt_value value);
SPVT_API uint32_t spvt_decoration_kind(spvt_module *module, spvt_value value, size_t index);

// Whether it is a member's. If so, `member`, unless null, gets the member's number.
SPVT_API bool spvt_decoration_member(spvt_module *module, spvt_value value, size_t index,
                                     uint32_t *member);

// Its parameters are three lists: ids, strings, and all other words. The first gives none past its
// end, and the second null.
SPVT_API spvt_value spvt_decoration_arg(spvt_module *module, spvt_value value, size_t index,
                                        size_t which);
SPVT_API const char *spvt_decoration_string(spvt_module *module, spvt_value value, size_t index,
                                            size_t which);
SPVT_API size_t spvt_decoration_literal_count(spvt_module *module, spvt_value value, size_t index);
SPVT_API uint32_t spvt_decoration_literal(spvt_module *module, spvt_value value, size_t index,
                                          size_t which);

#ifdef __cplusplus
}
#endif
#endif
