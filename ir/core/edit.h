// Creating, moving and removing nodes, regions and values, and replacing values. builder.h is more
// convenient for making whole nodes.
//
// Every change to IR that is already in a module goes through these functions, which count it in
// the module's Revisions. Only names, source locations and origins may be written directly, since
// no analysis depends on them.
#pragma once

#include "ir/core/ir.h"

// A value that nothing defines yet.
static inline Value value_create(Module *m, Value type) {
  Value value = {pages_add(m, &m->values, sizeof(ValueData))};
  value_at(m, value)->type = type;
  return value;
}

void value_set_type(Module *m, Value value, Value type);
void value_set_attrs(Module *m, Value value, Attrs attrs);

// Gives `to` the name and attributes of `from`.
void value_copy_annotations(Module *m, Value to, Value from);

// A node in no region, with a copy of the operands and no result.
Node *node_create(Module *m, NodeKind kind, Inst inst);

// The same in two steps, between which the caller fills in the operands.
static inline Node *node_allocate(Module *m, NodeKind kind, uint32_t opcode, uint32_t arg_count,
                                  uint32_t literal_count) {
  uint32_t id = pages_add(m, &m->nodes, sizeof(Node));
  Node *node = PAGES_AT(Node, m->nodes, id);
  node->self.id = id;
  node->kind = (uint8_t)kind;
  node->opcode = (uint16_t)opcode;
  node->args = ARENA(m, &m->heap.arena, Value, (size_t)arg_count + literal_count);
  node->arg_count = arg_count;
  node->literal_count = (uint16_t)literal_count;
  return node;
}

void node_classify(const Module *m, Node *node);

// Gives a node its result. That is `reserved`, a value created earlier for a forward reference, or
// a new value if `reserved` is none.
static inline Value node_define(Module *m, Node *node, Value reserved, Value type) {
  node->result = reserved.id ? reserved : value_create(m, type);
  ValueData *data = value_at(m, node->result);
  data->type = type;
  data->node = node->self;
  data->region.id = 0;
  m->revisions.code++;
  return node->result;
}

// Replaces opcode and operands, which may point into the node's own.
void node_set_inst(Module *m, Node *node, Inst inst);

// Turns an op or a terminator into another one, in place. `target` is null unless it becomes a
// jump.
void node_become(Module *m, Node *node, NodeKind kind, Inst inst, const Region *target);

// Turns a control node into a scope around one of its regions, or around a new one. The inputs of
// that region must be unused.
void node_become_scope(Module *m, Node *node, Region *region);

void node_set_arg(Module *m, Node *node, uint32_t index, Value value);
void jump_set_target(Module *m, Node *jump, const Region *target);

// Gives an if or a conditional exit the opposite condition, and swaps its two outcomes to match.
void branch_invert(Module *m, Node *branch, Value opposite);

// Makes a conditional exit leave when its condition is false.
void jump_set_negated(Module *m, Node *jump, bool negated);

// Amortised constant time at the end.
void node_insert_arg(Module *m, Node *node, uint32_t index, Value value);

static inline void node_add_arg(Module *m, Node *node, Value value) {
  node_insert_arg(m, node, node->arg_count, value);
}

// Drops all args past `count`.
void node_truncate_args(Module *m, Node *node, uint32_t count);

// Drops the args that were set to NO_VALUE, all in one go.
void node_drop_blank_args(Module *m, Node *node);

// Puts a node that is in no region before another, or last if that is null.
void node_insert(Module *m, Region *region, Node *before, Node *node);

// A faster node_insert() for readers, which append to a new function and know the last node.
static inline void node_append(Region *region, Node *last, Node *node) {
  node->parent = region->self;
  node->prev = region->last;
  region->last = *(last ? &last->next : &region->first) = node->self;
}

// Takes a node out of its region, to be inserted elsewhere.
void node_unlink(Module *m, Node *node);

// Takes a node out for good, with its regions.
void node_remove(Module *m, Node *node);

// Moves the nodes from `first` up to but excluding `end` (null: to the end of their region).
void nodes_move(Module *m, Node *first, const Node *end, Region *to, Node *before);

Region *region_create(Module *m, RegionKind kind);

// Makes `region` the one after `previous` in a node, or its first if that is null.
void node_add_region(Module *m, Node *node, Region *previous, Region *region);

// Takes the region after `previous` out of a node, or its first if that is null.
void node_remove_region(Module *m, Node *node, Region *previous);

// Makes `merge` the merge of a control node.
void node_set_merge(Module *m, Node *node, Region *merge);

// Makes a value the region's last input. The caller adds an arg for it to each edge into the
// region.
void region_adopt_input(Module *m, Region *region, Value value);
Value region_add_input(Module *m, Region *region, Value type);

// Adds an input for each of the values, with its type and those decorations that follow a value.
void region_add_inputs_like(Module *m, Region *region, Values values);

// Removes the inputs that are not in `kept`, or all if that is null. The caller updates the jumps.
void region_keep_inputs(Module *m, Region *region, const IdMap *kept);

void region_set_labels(Module *m, Region *region, const uint64_t *labels, uint32_t count,
                       bool is_default);

// ---- Replacing values ----
//
// There are no use lists, so value_replace() only records the replacement. To "resolve" a node is
// to apply the recorded replacements to its args. A pass calls node_resolve() on each node before
// it looks at it, and the pass manager resolves the rest when the pass ends.

void value_replace(Module *m, Value old, Value replacement);

// Replaces the uses of an input, but keeps its slot in the region. A new, unused value fills the
// slot, because a replaced value must never be used again: its replacement may not be visible
// there.
void input_replace(Module *m, const Region *region, uint32_t index, Value replacement);

// Replaces an op's result and removes the op.
void node_replace(Module *m, Node *node, Value replacement);

Value value_follow_replacements(const Module *m, Value value);

static inline Value value_resolve(const Module *m, Value value) {
  return value_at(m, value)->replacement.id ? value_follow_replacements(m, value) : value;
}

static inline void node_resolve(const Module *m, Node *node) {
  for (uint32_t i = 0; i < node->arg_count; i++) node->args[i] = value_resolve(m, node->args[i]);
}

// Resolves the args in one function. That is enough if only its own values were replaced.
void function_resolve(Module *m, Node *function);

// Lets function_resolve() skip its walk. For a pass that has already resolved every node.
static inline void function_note_resolved(Module *m) {
  m->has_replacements = false;
}

// Resolves args, types, attributes and places everywhere.
void module_resolve(Module *m);
