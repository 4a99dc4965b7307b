// Keeping debug info true while code changes. Debug info never keeps code alive and never blocks a
// rewrite. When the code that it describes is removed, it is made to say less.
#pragma once

#include "ir/core/builder.h"

// The args of DebugDeclare and DebugValue. Indices into the variable may follow them.
enum { DEBUG_ARG_VARIABLE = 1, DEBUG_ARG_VALUE, DEBUG_ARG_EXPRESSION, DEBUG_ARG_INDICES };

static inline bool op_is_debug_number(const Node *node, uint32_t number) {
  return op_is_debug(node) && node_literal(node, 0) == number;
}

// Whether a node is a DebugDeclare of this pointer.
bool op_declares(const Module *m, const Node *node, Value pointer);

// Updates a debug op in a function, one of whose args is about to be removed. A DebugValue gets
// undef instead, so that a debugger does not go on showing the previous value. Any other op is
// removed. Returns whether the op stays.
bool debug_forget_arg(Module *m, Node *op, uint32_t index);

// The same for each use of these values by debug ops in a function.
void debug_forget_values(Module *m, const Node *function, const IdMap *going);

// The same for functions and global variables. Outside functions, DebugInfoNone takes their place.
void debug_forget_globals(Module *m, const IdMap *going);

// Builds a DebugValue or DebugDeclare, by `number`, for a part of the variable that `declare`
// names.
void build_debug_part(Builder *b, const Node *declare, uint32_t number, Value value, Words path);

// False if the module imports none of the debug sets.
bool module_has_debug_ops(const Module *m);

// For a region whose code is about to go, or to run on more paths than before: moves its debug ops
// before `node`, where each DebugValue says that the value is not known.
void debug_leave_region(Module *m, const Region *region, Node *node);

// Removes the debug ops from `first` up to the next code.
void debug_drop_run(Module *m, Node *first);

// Call before making copies of a region. Subtracts the debug ops in the copies from the budget
// `room`. If the budget is too small, it removes the debug ops from the original instead.
void debug_limit_copies(Module *m, const Region *region, uint64_t copies, uint64_t *room);

// How many debug ops a run of passes may make by copying.
static inline uint64_t debug_room_for(const Module *m) {
  return (1 << 16) + (uint64_t)4 * m->nodes.count;
}
