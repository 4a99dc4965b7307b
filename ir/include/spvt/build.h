// Building and editing the code of functions.
//
// A module has one cursor, which is the insertion point. Each new node is inserted at the cursor,
// and the cursor then stands after that node. Running a pass, spvt_lift() or spvt_structurize()
// unsets the cursor, so set it again before you build more.
//
// As in declare.h, a call that fails returns none (a handle with id 0), and so does every later
// call. So it is enough to check spvt_module_status() once, at the end. The code may break the IR's
// rules while you work on it. It is verified when the module is next printed, lifted, linked or
// given to a pass.
#ifndef SPVT_BUILD_H
#define SPVT_BUILD_H

#include "query.h"

#ifdef __cplusplus
extern "C" {
#endif

// ---- The cursor ----

// These move the cursor. Before or after a node, new nodes get that node's source line. At the end
// of a region, they get the line that the cursor already had.
SPVT_API void spvt_cursor_before(spvt_module *module, spvt_node node);
SPVT_API void spvt_cursor_after(spvt_module *module, spvt_node node);
SPVT_API void spvt_cursor_at_end(spvt_module *module, spvt_region region);
SPVT_API spvt_region spvt_cursor_region(spvt_module *module);

// Sets the source line of the nodes, variables and functions that are built from now on. `file`
// comes from spvt_add_string(). Pass none for it to build without a source line.
SPVT_API void spvt_cursor_set_line(spvt_module *module, spvt_value file, uint32_t line,
                                   uint32_t column);

// ---- Ops ----

// Builds any instruction that is not control flow, or an abort such as OpKill. The operands are
// split into args and literals, as query.h describes. Pass none for `type` if the opcode has no
// result type. Returns the instruction's result, or none if it has no result.
//
// The operands must fit SPIR-V's grammar. Their types are not checked here; spvt_check() does that.
SPVT_API spvt_value spvt_build_op(spvt_module *module, uint32_t opcode, spvt_value type,
                                  const spvt_value *args, size_t arg_count,
                                  const uint32_t *literals, size_t literal_count);

// Shorthands for spvt_build_op().
SPVT_API spvt_value spvt_build_unary(spvt_module *module, uint32_t opcode, spvt_value type,
                                     spvt_value operand);
SPVT_API spvt_value spvt_build_binary(spvt_module *module, uint32_t opcode, spvt_value type,
                                      spvt_value left, spvt_value right);
SPVT_API spvt_value spvt_build_load(spvt_module *module, spvt_value pointer);
SPVT_API void spvt_build_store(spvt_module *module, spvt_value pointer, spvt_value value);
SPVT_API spvt_value spvt_build_call(spvt_module *module, spvt_value function,
                                    const spvt_value *args, size_t count);

// ---- Structured control flow ----

// An if, scope, loop or switch is built with empty regions. You must end each of them with a jump,
// return, abort or unreachable. The cursor stays after the new node, not inside it.
SPVT_API spvt_node spvt_build_if(spvt_module *module, spvt_value condition);
SPVT_API spvt_node spvt_build_scope(spvt_module *module);

// The loop's body gets one input for each initial value.
SPVT_API spvt_node spvt_build_loop(spvt_module *module, const spvt_value *initial, size_t count);

// Use spvt_case_set_labels() to give each case its labels. Exactly one case must be the default,
// and only that one may have no labels.
SPVT_API spvt_node spvt_build_switch(spvt_module *module, spvt_value selector, size_t case_count);
SPVT_API void spvt_case_set_labels(spvt_module *module, spvt_region region, const uint64_t *labels,
                                   size_t count, bool is_default);

// Adds an input, which is the IR's phi, to a merge, a loop's body or continuing region, a case or a
// block. An input of a merge is a result of its node. Every edge into the region must then pass a
// value for the new input.
SPVT_API spvt_value spvt_region_add_input(spvt_module *module, spvt_region region, spvt_value type);

// Builds a jump, which passes one value for each input of its target. The target decides what kind
// of jump it is:
//
//   the merge of a node around the jump         yield or break
//   the continuing region of a loop around it   continue, from within the body
//   the body of the loop                        repeat: how a continuing region must end
//   the next case                               fallthrough, as the end of a case
//   a block of the function                     goto, from anywhere
SPVT_API spvt_node spvt_build_jump(spvt_module *module, spvt_region target,
                                   const spvt_value *values, size_t count);

// Builds a break, continue or goto that is taken only if the condition equals `when`.
SPVT_API spvt_node spvt_build_jump_if(spvt_module *module, spvt_value condition, bool when,
                                      spvt_region target, const spvt_value *values, size_t count);

// Pass none for `value` in a function that returns void.
SPVT_API spvt_node spvt_build_return(spvt_module *module, spvt_value value);
SPVT_API spvt_node spvt_build_unreachable(spvt_module *module);

// Sets the literals of a function, if, switch or loop. They are its FunctionControl,
// SelectionControl or LoopControl mask, followed by the mask's parameters. For an if, two branch
// weights may follow, for true and for false. A conditional jump has either just the two weights or
// no literals.
SPVT_API void spvt_node_set_control(spvt_module *module, spvt_node node, const uint32_t *literals,
                                    size_t count);

// ---- Blocks and gotos ----

// Adds a basic block to a function, for front ends that produce gotos. A block is an extra region
// that only jumps lead to, and its inputs stand for phis. The function still starts in its body,
// and may mix blocks with structured nodes.
SPVT_API spvt_region spvt_add_block(spvt_module *module, spvt_value function);

// Turns a function's blocks into structured nodes. You must do this before the module is used. The
// control-flow graph may have any shape, even an irreducible one, but each value must be defined on
// every path to its uses. Handles of ops stay valid. The blocks, the gotos, and any control node
// that a goto leaves are erased.
SPVT_API spvt_status spvt_structurize(spvt_module *module, spvt_value function);

// ---- Editing ----

// Replaces every use of `old` by `replacement`, in constant time. This includes uses that you build
// later. Both values must have the same type. Types and shared constants cannot be replaced.
SPVT_API void spvt_value_replace(spvt_module *module, spvt_value old, spvt_value replacement);

// Changes one use.
SPVT_API void spvt_node_set_arg(spvt_module *module, spvt_node node, size_t index,
                                spvt_value value);

// Appends an arg to a jump, loop or switch, to pass a value to a new input.
SPVT_API void spvt_node_add_arg(spvt_module *module, spvt_node node, spvt_value value);

// Turns an op into another instruction and keeps its result value. The new instruction must have a
// result exactly if the old one did.
SPVT_API void spvt_node_set_op(spvt_module *module, spvt_node op, uint32_t opcode,
                               const spvt_value *args, size_t arg_count, const uint32_t *literals,
                               size_t literal_count);

SPVT_API void spvt_node_set_target(spvt_module *module, spvt_node jump, spvt_region target);

// Moves any node of a function to the cursor, with everything inside it. The cursor must be outside
// the node. If you are walking over the node, the walk continues from its new position.
SPVT_API void spvt_node_move(spvt_module *module, spvt_node node);

// Moves all nodes of a region to the cursor, including the terminator. The cursor must be outside
// the region.
SPVT_API void spvt_region_move(spvt_module *module, spvt_region region);

// Erases a node and everything inside it. You must remove or replace all uses of its results before
// the module is next verified. Types and constants cannot be erased this way; the pass
// "dead-globals" removes the unused ones.
SPVT_API void spvt_node_erase(spvt_module *module, spvt_node node);

#ifdef __cplusplus
}
#endif
#endif
