// Building and editing the code of functions.
//
// A module has one cursor. Each new node goes where the cursor is, and the cursor stays behind it.
// A pass, spvt_lift() and spvt_structurize() leave it nowhere.
//
// As in declare.h, a call that fails gives none, and so does every later one: check
// spvt_module_status() once at the end. Code may break the rules while you work on it. It is
// verified when the module is next printed, lifted, linked or given to a pass.
#ifndef SPVT_BUILD_H
#define SPVT_BUILD_H

#include "query.h"

#ifdef __cplusplus
extern "C" {
#endif

// ---- The cursor ----

// Nodes built before or after another take its source line. At the end of a region, the line stays.
SPVT_API void spvt_cursor_before(spvt_module *module, spvt_node node);
SPVT_API void spvt_cursor_after(spvt_module *module, spvt_node node);
SPVT_API void spvt_cursor_at_end(spvt_module *module, spvt_region region);
SPVT_API spvt_region spvt_cursor_region(spvt_module *module);

// The source line of the nodes, variables and functions to come. `file` is from spvt_add_string(),
// or none for no line.
SPVT_API void spvt_cursor_set_line(spvt_module *module, spvt_value file, uint32_t line,
                                   uint32_t column);

// ---- Ops ----

// Any instruction that is not control flow, or else an abort such as OpKill, given as in query.h.
// `type` is none where the opcode has no result type. Returns its result, if it has one.
// The operands must fit the grammar; whether their types suit the opcode is for spirv-val to say.
SPVT_API spvt_value spvt_build_op(spvt_module *module, uint32_t opcode, spvt_value type,
                                  const spvt_value *args, size_t arg_count,
                                  const uint32_t *literals, size_t literal_count);

// Short forms of it.
SPVT_API spvt_value spvt_build_unary(spvt_module *module, uint32_t opcode, spvt_value type,
                                     spvt_value operand);
SPVT_API spvt_value spvt_build_binary(spvt_module *module, uint32_t opcode, spvt_value type,
                                      spvt_value left, spvt_value right);
SPVT_API spvt_value spvt_build_load(spvt_module *module, spvt_value pointer);
SPVT_API void spvt_build_store(spvt_module *module, spvt_value pointer, spvt_value value);
SPVT_API spvt_value spvt_build_call(spvt_module *module, spvt_value function,
                                    const spvt_value *args, size_t count);

// ---- Structured control flow ----

// These come with empty regions, each of which you must end with a jump, return, abort or
// unreachable. The cursor stays behind the node.
SPVT_API spvt_node spvt_build_if(spvt_module *module, spvt_value condition);
SPVT_API spvt_node spvt_build_scope(spvt_module *module);

// The body gets an input for each initial value.
SPVT_API spvt_node spvt_build_loop(spvt_module *module, const spvt_value *initial, size_t count);

// Each case needs labels, or to be the one default.
SPVT_API spvt_node spvt_build_switch(spvt_module *module, spvt_value selector, size_t case_count);
SPVT_API void spvt_case_set_labels(spvt_module *module, spvt_region region, const uint64_t *labels,
                                   size_t count, bool is_default);

// Adds an input to a merge, which is a result of its node, or to a loop's region, a case or a
// block. Every way into the region must give a value for it.
SPVT_API spvt_value spvt_region_add_input(spvt_module *module, spvt_region region, spvt_value type);

// A jump gives its target a value for each input. The target is one of these:
//
//   the merge of a node around the jump         yield or break
//   the continuing region of a loop around it   continue, from within the body
//   the body of the loop                        repeat: how a continuing region must end
//   the next case                               fallthrough, as the end of a case
//   a block of the function                     goto, from anywhere
SPVT_API spvt_node spvt_build_jump(spvt_module *module, spvt_region target,
                                   const spvt_value *values, size_t count);

// A break, continue or goto that is taken if the condition equals `when`.
SPVT_API spvt_node spvt_build_jump_if(spvt_module *module, spvt_value condition, bool when,
                                      spvt_region target, const spvt_value *values, size_t count);

// `value` is none in a function that returns void.
SPVT_API spvt_node spvt_build_return(spvt_module *module, spvt_value value);
SPVT_API spvt_node spvt_build_unreachable(spvt_module *module);

// Sets the literals of a function, if, switch or loop: its FunctionControl, SelectionControl or
// LoopControl, then the parameters of that. Those of an if may end in two branch weights, for true
// and false. A conditional jump has these two alone, or none.
SPVT_API void spvt_node_set_control(spvt_module *module, spvt_node node, const uint32_t *literals,
                                    size_t count);

// ---- Blocks and gotos ----

// A block is a further region of a function, which only jumps lead to. Its inputs stand for phis.
// The function starts in its body, and may mix blocks with structured nodes.
SPVT_API spvt_region spvt_add_block(spvt_module *module, spvt_value function);

// Turns a function's blocks into structured nodes, which must be done before the module is used.
// Any graph will do, an irreducible one too, but each value must be defined on every path to its
// uses. Ops stay; blocks, gotos and the nodes that a goto leaves go.
SPVT_API spvt_status spvt_structurize(spvt_module *module, spvt_value function);

// ---- Editing ----

// Every use of `old`, present and future, becomes one of `replacement`, in constant time. Both have
// the same type. Types and shared constants cannot be replaced.
SPVT_API void spvt_value_replace(spvt_module *module, spvt_value old, spvt_value replacement);

// Changes one use.
SPVT_API void spvt_node_set_arg(spvt_module *module, spvt_node node, size_t index,
                                spvt_value value);

// Adds a last arg to a jump, loop or switch, to go with a new input.
SPVT_API void spvt_node_add_arg(spvt_module *module, spvt_node node, spvt_value value);

// Makes an op another instruction, which has a result if the old one did. That result stays.
SPVT_API void spvt_node_set_op(spvt_module *module, spvt_node op, uint32_t opcode,
                               const spvt_value *args, size_t arg_count, const uint32_t *literals,
                               size_t literal_count);

SPVT_API void spvt_node_set_target(spvt_module *module, spvt_node jump, spvt_region target);

// Moves any node of a function to the cursor, with all that is in it. A walk goes on from its new
// place. The cursor must be outside the node.
SPVT_API void spvt_node_move(spvt_module *module, spvt_node node);

// Moves each node of a region, its terminator too. The cursor must be outside the region.
SPVT_API void spvt_region_move(spvt_module *module, spvt_region region);

// Erases a node with all that is in it. No use of its results may be left when the module is next
// verified. Types and constants are not erased: the pass "dead-globals" removes unused ones.
SPVT_API void spvt_node_erase(spvt_module *module, spvt_node node);

#ifdef __cplusplus
}
#endif
#endif
