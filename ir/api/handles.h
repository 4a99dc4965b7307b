// Checking the handles and arrays that users pass to the public functions which walk and edit.
//
// A handle to something that is erased must be refused, but passes do not mark what they remove. So
// the first public call after the library has changed a module makes one walk, and marks everything
// that is no longer in the module as gone. From then on, checking a handle is one test.
#pragma once

#include "ir/api/jobs.h"
#include "ir/core/builder.h"
#include "ir/core/diagnostic.h"

// ---- For queries, which need no guard ----

// None, a bad handle and a failed module all give a blank record, whose own handle is 0.
const Node *find_node(Module *m, NodeId node, const char *caller);
const Region *find_region(Module *m, RegionId region, const char *caller);
const ValueData *find_value(Module *m, Value value, const char *caller);

// As find_node(), but a node that is gone is fine.
const Node *find_any_node(Module *m, NodeId node, const char *caller);

// As tree_next(), for unfinished trees, whose regions may be empty. It also stops at the module.
Node *tree_next_in_draft(const Module *m, const Node *node, const Region *root);

// Marks a node and all within it.
void tree_set_gone(Module *m, Node *node, bool is_gone);

// Whether a node is inside another, at any depth.
bool node_encloses(const Module *m, const Node *outer, const Node *inner);

// The innermost node of this kind around a node, or null.
Node *node_enclosing(const Module *m, const Node *inner, NodeKind kind);

// Marks all that is no longer in the module.
void module_mark_gone(Module *m);

// Call at the start of each public function. If the library has changed the module since the last
// one, this calls module_mark_gone(), and forgets the cursor, the clone map and the hold on
// analyses.
void catch_up(Module *m);
bool value_is_gone(const Module *m, Value value);

static inline bool op_is_type_or_constant(const Node *op) {
  return spv_instruction(op->opcode)->flags & (SPV_IS_TYPE | SPV_IS_CONSTANT);
}

// ---- For edits ----

// A public function that edits does its work in a guarded block:
//
//   volatile Value loaded = NO_VALUE;
//   EDIT (m) {
//     Builder b = need_cursor(m);
//     loaded = ...;
//   }
//   return loaded;
//
// The block is skipped if the module is null or broken. A failure ends the block and breaks the
// module. Since that is a longjmp(), the result is volatile, and is set last. Never return or break
// out of the block. To keep these small calls cheap, it runs in the caller's float environment, and
// so must not compute with floats.
#define EDIT(m) GUARD_CALL (m, __func__, CHANGES_CODE)

// The same for a call that changes no code, so that nothing needs to be verified or reported.
#define EDIT_NO_CODE(m) GUARD_CALL (m, __func__, KEEPS_CODE)

// The same for a question that needs memory. It runs as long as spvt_module_is_readable().
#define QUESTION(m) GUARD_CALL (m, __func__, ONLY_ASKS)

typedef enum { ONLY_ASKS, KEEPS_CODE, CHANGES_CODE } EditKind;

// The same for a helper of several public functions. Messages name `caller`.
#define GUARD_CALL(m, caller, kind)                                                                \
  for (CallGuard call, *running = call_begin(m, &call, caller, kind); running;                     \
       call_end(m, &call, kind), running = NULL)                                                   \
    if (setjmp(call.guard.on_failure))                                                             \
      guard_catch(m);                                                                              \
    else

typedef struct {
  Guard guard;
  const char *outer_caller;
  spvt_status earlier_failure;
} CallGuard;

// Null if the block is not to run.
CallGuard *call_begin(Module *m, CallGuard *call, const char *caller, EditKind kind);
void call_end(Module *m, const CallGuard *call, EditKind kind);

// Fails with SPVT_MISUSE, in the caller's name and at the cursor's source line.
PRINTF_LIKE(2) _Noreturn void fail_call(Module *m, const char *format, ...);

// Each of these returns its argument, checked. It fails the call for none, and for anything that is
// not what the function's name says.
Node *need_node(Module *m, NodeId node);
Region *need_region(Module *m, RegionId region);
Value need_value(Module *m, Value value);
Value need_type(Module *m, Value type);
Node *need_function(Module *m, Value function);
const char *need_text(Module *m, const char *text);
Builder need_cursor(Module *m);
Region *need_target(Module *m, RegionId target);
Region *need_code_region(Module *m, RegionId region); // one that can hold a function's nodes

// The cursor, which may not be inside the node or the region. Either may be null.
Builder need_cursor_outside(Module *m, const Node *node, const Region *region);

// A value that may get a name or decorations.
ValueData *need_own_value(Module *m, Value value);

// Refuses a node whose regions nest too deep for a recursive walk, and resolves the args within it.
// With `is_complete`, also refuses blocks, and regions that lack their terminator.
void need_sound_tree(Module *m, Node *node, bool is_complete);

// These check an array and its count, but not what it holds.
void need_array(Module *m, const void *array, size_t count);
Values need_values(Module *m, const Value *values, size_t count);
Words need_words(Module *m, const uint32_t *words, size_t count);
Inst need_arrays(Module *m, uint32_t opcode, const Value *args, size_t arg_count,
                 const uint32_t *literals, size_t literal_count);

// A value to use as an arg: its replacement if it has one.
Value need_operand(Module *m, Value value);

// The same for each of `given`, preceded by `first` unless that is none. Valid until the next call.
Values need_operands(Module *m, Value first, Values given);

// Refuses operands that do not fit the grammar.
void need_fit(Module *m, Inst inst);

// An op or abort that may stand in a function.
Inst need_code_inst(Module *m, Inst given, Value type);

// An instruction that a node can hold. It has a result type if and only if its opcode has one.
Inst need_inst(Module *m, Inst given, Value type);
