// What the public functions that walk and edit share: checking the handles and arrays of a call.
//
// Passes remove nodes without a trace. So on the first call after the library has changed a module,
// one walk marks all that is no longer in it as gone, and from then on a check is one test.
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

// As tree_next(), for trees in the making: regions may be empty. It also stops at the module.
Node *tree_next_in_draft(const Module *m, const Node *node, const Region *root);

// Marks a node and all within it.
void tree_set_gone(Module *m, Node *node, bool is_gone);

// Marks all that is no longer in the module.
void module_mark_gone(Module *m);
bool value_is_gone(const Module *m, Value value);

// ---- For edits ----

// The arguments of a public function, unchecked. Each uses the fields that it needs.
typedef struct {
  const char *caller;
  bool keeps_code; // the call leaves nothing to verify, and is no change to report
  uint32_t opcode;
  Value type, value;
  NodeId node;
  RegionId region;
  const Value *args;
  size_t arg_count;
  const uint32_t *literals;
  size_t literal_count;
  const uint64_t *labels;
  const char *text;
  uint32_t number;
  uint64_t wide_number;
  double real;
  bool flag;
} Call;

// Returns the id of the handle that the public function gives, if any.
typedef uint32_t Edit(Module *m, const Call *call);

// Runs an edit under a guard. Gives 0 if it fails.
uint32_t run_edit(Module *m, Edit *edit, const Call *call);

#define EDIT(m, edit, ...) run_edit(m, edit, &(Call){.caller = __func__, __VA_ARGS__})

// The fields of a Call for an instruction, from parameters with the usual names.
#define INST_FIELDS                                                                                \
  .opcode = opcode, .args = args, .arg_count = arg_count, .literals = literals,                    \
  .literal_count = literal_count

// The fields for args or literals that are listed in place. These must have no side effects.
#define ARGS(...) .args = VALUES(__VA_ARGS__).at, .arg_count = VALUES(__VA_ARGS__).count
#define LITERALS(...) .literals = WORDS(__VA_ARGS__).at, .literal_count = WORDS(__VA_ARGS__).count

// Fails with SPVT_MISUSE, at the cursor's source line.
PRINTF_LIKE(3) _Noreturn void fail_call(Module *m, const Call *call, const char *format, ...);

// Each of these refuses none, and whatever else is not what it is named for.
Node *need_node(Module *m, const Call *call, NodeId node);
Region *need_region(Module *m, const Call *call, RegionId region);
Value need_value(Module *m, const Call *call, Value value);
Value need_type(Module *m, const Call *call, Value type);
Node *need_function(Module *m, const Call *call, Value function);
const char *need_text(Module *m, const Call *call);
void need_array(Module *m, const Call *call, const void *array, size_t count);
Builder need_cursor(Module *m, const Call *call);

// A value to use as an arg: its replacement if it has one.
Value need_operand(Module *m, const Call *call, Value value);

// The call's args, behind `first` unless that is none. They last until it is next called.
Values need_args(Module *m, const Call *call, Value first);
Words need_literals(Module *m, const Call *call);

// Refuses operands that do not fit the grammar.
void need_fit(Module *m, const Call *call, Inst inst);

// The call's instruction, with a result type if and only if its opcode has one.
Inst need_inst(Module *m, const Call *call);
