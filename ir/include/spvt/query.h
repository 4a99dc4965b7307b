// Walking a module, and asking about its values, nodes and regions. docs/ir.md explains those.
//
// Values, nodes and regions are passed as handles. A handle is valid only with the module that it
// came from. Its id is small and dense, so you can use it to index a table.
//
// A handle with id 0 is called "none". You may pass none to any query, which then returns 0, none
// or "". So queries can be chained without a check in between. An index past the end of a list
// gives the same result.
//
// A handle is valid until what it refers to is erased, whether by you, a pass, spvt_structurize()
// or spvt_lift(). Ids are never reused. Passing an invalid handle is misuse: the call returns 0,
// and the module fails (see spvt_module_status()).
//
// Opcodes and enumerants have their SPIR-V numbers, as in <spirv/unified1/spirv.h>.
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

// Convert between opcodes and their names, which have no "Op" in front, as in "IAdd". An unknown
// name gives 0, and an unknown opcode gives "".
SPVT_API uint32_t spvt_opcode_named(const char *name);
SPVT_API const char *spvt_opcode_name(uint32_t opcode);

// Convert between enumerants and their names. `kind` is one of SPIR-V's enumerations, such as
// "StorageClass", or an extended instruction set, such as "GLSL.std.450". In a mask, only single
// bits have names.
SPVT_API bool spvt_enumerant_named(const char *kind, const char *name, uint32_t *number);
SPVT_API const char *spvt_enumerant_name(const char *kind, uint32_t number);

// ---- Handles ----

// Whether a handle is valid. You may pass any handle to these without making the module fail.
SPVT_API bool spvt_value_exists(spvt_module *module, spvt_value value);
SPVT_API bool spvt_node_exists(spvt_module *module, spvt_node node);
SPVT_API bool spvt_region_exists(spvt_module *module, spvt_region region);

// Return a number greater than every id so far, which is the size for a table indexed by id. The
// bounds grow as you build.
SPVT_API uint32_t spvt_value_bound(const spvt_module *module);
SPVT_API uint32_t spvt_node_bound(const spvt_module *module);
SPVT_API uint32_t spvt_region_bound(const spvt_module *module);

// ---- The module ----

// A module consists of three regions. Their nodes are the instructions outside functions, and the
// functions themselves.
SPVT_API spvt_region spvt_module_header(spvt_module *module);  // capabilities to sources
SPVT_API spvt_region spvt_module_globals(spvt_module *module); // types, constants and variables
SPVT_API spvt_region spvt_module_functions(spvt_module *module);

// Returns the version as SPIR-V's header encodes it. A new module has 0x00010300, which is 1.3.
SPVT_API uint32_t spvt_module_spirv_version(const spvt_module *module);

// ---- Nodes ----

typedef enum spvt_kind {
  SPVT_KIND_NONE = 0,
  SPVT_KIND_OP = 1,       // any instruction that is not control flow, calls included
  SPVT_KIND_FUNCTION = 2, // args: its type. One region, whose inputs are the parameters
  SPVT_KIND_IF = 3,       // args: the condition. Regions: then, else
  SPVT_KIND_SWITCH = 4,   // args: the selector, then the inputs of each case. Regions: the cases
  SPVT_KIND_LOOP = 5,     // args: initial values of the body's inputs. Regions: body, continuing
  SPVT_KIND_SCOPE = 6,    // one region, which can be left early
  SPVT_KIND_JUMP_IF = 7,  // args: the condition, then the inputs of the target
  SPVT_KIND_JUMP_UNLESS = 8,
  // The terminators. Each region of a function ends in one, and holds no other.
  SPVT_KIND_JUMP = 9,    // args: the inputs of the target
  SPVT_KIND_RETURN = 10, // args: the value, if any
  SPVT_KIND_ABORT = 11,  // OpKill, OpTerminateInvocation and the like
  SPVT_KIND_UNREACHABLE = 12,
} spvt_kind;

SPVT_API spvt_kind spvt_node_kind(spvt_module *module, spvt_node node);

// Returns the opcode of an op, abort or function. Other nodes have none, and give 0.
SPVT_API uint32_t spvt_node_opcode(spvt_module *module, spvt_node node);

// An instruction's operands are split into two lists, each in SPIR-V's order. The ids are its args,
// and all other words are its literals. The result and the result type are in neither list. For
// example, `OpCompositeExtract %float %v 2` has the arg %v and the literal 2.
//
// A call has the callee as its first arg. An OpExtInst has the set as its first arg, and the
// instruction's number as its first literal.
SPVT_API size_t spvt_node_arg_count(spvt_module *module, spvt_node node);
SPVT_API spvt_value spvt_node_arg(spvt_module *module, spvt_node node, size_t index);
SPVT_API size_t spvt_node_literal_count(spvt_module *module, spvt_node node);
SPVT_API uint32_t spvt_node_literal(spvt_module *module, spvt_node node, size_t index);

// Returns the first string among the literals, such as the name of an entry point.
SPVT_API const char *spvt_node_string(spvt_module *module, spvt_node node);

// Returns the result of an op or function. The results of an if, switch, loop or scope are the
// inputs of its merge; see spvt_node_merge().
SPVT_API spvt_value spvt_node_result(spvt_module *module, spvt_node node);

// Whether an op may have a side effect, so that it must stay even if its result is unused. To find
// out whether it may move, see analyses.h.
SPVT_API bool spvt_node_has_effect(spvt_module *module, spvt_node node);

// Return the node's location in the source code.
SPVT_API const char *spvt_node_file(spvt_module *module, spvt_node node);
SPVT_API uint32_t spvt_node_line(spvt_module *module, spvt_node node);
SPVT_API uint32_t spvt_node_column(spvt_module *module, spvt_node node);

SPVT_API spvt_region spvt_node_parent(spvt_module *module, spvt_node node);
SPVT_API spvt_region spvt_node_first_region(spvt_module *module, spvt_node node);

// Return the function around a node, the innermost loop around it, and whether `inner` is inside
// `outer` at any depth. Each takes time in proportion to the depth of nesting.
SPVT_API spvt_value spvt_node_function(spvt_module *module, spvt_node node);
SPVT_API spvt_node spvt_node_loop(spvt_module *module, spvt_node node);
SPVT_API bool spvt_node_contains(spvt_module *module, spvt_node outer, spvt_node inner);

// Returns the merge of an if, switch, loop or scope. The merge is an extra region that holds no
// nodes. A jump to it leaves the node, and its inputs are the node's results.
SPVT_API spvt_region spvt_node_merge(spvt_module *module, spvt_node node);

// Returns the region that a jump goes to.
SPVT_API spvt_region spvt_node_target(spvt_module *module, spvt_node jump);

// Return a node's neighbours in its region. These two and spvt_node_walk() also accept a node that
// you have just erased, so you can erase nodes as you walk.
SPVT_API spvt_node spvt_node_next(spvt_module *module, spvt_node node);
SPVT_API spvt_node spvt_node_previous(spvt_module *module, spvt_node node);

// Returns the next node within `root` at any depth, in the order of the text. Use it like this:
//
//   for (spvt_node n = spvt_region_first(m, root); n.id; n = spvt_node_walk(m, n, root))
SPVT_API spvt_node spvt_node_walk(spvt_module *module, spvt_node node, spvt_region root);

// ---- Regions ----

SPVT_API spvt_node spvt_region_owner(spvt_module *module, spvt_region region);
SPVT_API spvt_region spvt_region_next(spvt_module *module, spvt_region region); // of the same node
SPVT_API spvt_node spvt_region_first(spvt_module *module, spvt_region region);
SPVT_API spvt_node spvt_region_last(spvt_module *module, spvt_region region);
SPVT_API size_t spvt_region_input_count(spvt_module *module, spvt_region region);
SPVT_API spvt_value spvt_region_input(spvt_module *module, spvt_region region, size_t index);

// A label is the value of the selector that chooses the case, zero-extended to 64 bits. The default
// case may have labels too.
SPVT_API size_t spvt_case_label_count(spvt_module *module, spvt_region region);
SPVT_API uint64_t spvt_case_label(spvt_module *module, spvt_region region, size_t index);
SPVT_API bool spvt_case_is_default(spvt_module *module, spvt_region region);

// ---- Values ----

// A value is either the result of a node or an input of a region. These return that node or that
// region, and the one that does not apply returns none.
//
// To look into a type or constant, query its node. For example, the node of an integer type is an
// OpTypeInt whose literals are the width and the signedness.
SPVT_API spvt_node spvt_value_node(spvt_module *module, spvt_value value);
SPVT_API spvt_region spvt_value_region(spvt_module *module, spvt_value value);

// Returns a value's type. For a function that is its return type, and for a type it is none.
SPVT_API spvt_value spvt_value_type(spvt_module *module, spvt_value value);
SPVT_API const char *spvt_value_name(spvt_module *module, spvt_value value);

// Whether a value is a constant bool, integer or float of up to 64 bits. If so, its bits are stored
// in `bits`, zero-extended. A specialization constant does not count as constant.
SPVT_API bool spvt_value_constant(spvt_module *module, spvt_value value, uint64_t *bits);

// Whether a value, or a member of a struct type, has a decoration. If so, the decoration's first
// literal, or 0 if it has no literal, is stored in `literal`, which may be null.
SPVT_API bool spvt_value_decoration(spvt_module *module, spvt_value value, uint32_t decoration,
                                    uint32_t *literal);
SPVT_API bool spvt_member_decoration(spvt_module *module, spvt_value type, uint32_t member,
                                     uint32_t decoration, uint32_t *literal);

SPVT_API const char *spvt_member_name(spvt_module *module, spvt_value type, uint32_t member);

// ---- Listing decorations ----
//
// A value has one list with its own decorations and those of its members. `index` selects an entry
// of that list.

SPVT_API size_t spvt_decoration_count(spvt_module *module, spvt_value value);
SPVT_API uint32_t spvt_decoration_kind(spvt_module *module, spvt_value value, size_t index);

// Whether the decoration is on a member. If so, the member's number is stored in `member`, which
// may be null.
SPVT_API bool spvt_decoration_member(spvt_module *module, spvt_value value, size_t index,
                                     uint32_t *member);

// A decoration's parameters are split into three lists: ids (args), strings, and all other words
// (literals). `which` is an index into one of them. Past the end, an arg is none and a string is
// null.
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
