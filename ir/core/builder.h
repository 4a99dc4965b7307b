// Building nodes at a cursor. Each new node is inserted at the cursor, which then stands after it.
#pragma once

#include "ir/core/edit.h"

typedef struct {
  Module *m;
  Region *region;
  Node *before; // null at the region's end
  Attrs place;  // new nodes get this source location and origin
  uint32_t origin;
} Builder;

// The first two take the source location and origin from the node.
Builder builder_before(Module *m, Node *node);
Builder builder_after(Module *m, Node *node);
Builder builder_at_end(Module *m, Region *region);

// The first point where a region's inputs are visible: its start, or for a merge, after its node.
Builder builder_at_inputs(Module *m, const Region *region);

// A cursor at the end of another region, with the same place and origin.
static inline Builder builder_in(const Builder *b, Region *region) {
  return (Builder){b->m, region, NULL, b->place, b->origin};
}

// Any node, with no result or regions yet.
Node *build_node(Builder *b, NodeKind kind, Inst inst);

// An op. Returns its result if the opcode has one.
Value build_op(Builder *b, uint32_t opcode, Value type, Values args, Words literals);

// A copy of an op, with its name, attributes and place.
Node *build_copy(Builder *b, const Node *op);

// Control nodes come with empty regions, which the caller must terminate, and with no results:
// add those as inputs of node_merge().
Node *build_if(Builder *b, Value condition);
Node *build_loop(Builder *b, Values initial);
Node *build_scope(Builder *b);
Node *build_switch(Builder *b, Value selector);
Region *switch_add_case(Module *m, Node *node, Region *previous);

Node *build_jump(Builder *b, const Region *target, Values values);
Node *build_jump_if(Builder *b, Value condition, bool negated, const Region *target, Values values);
Node *build_return(Builder *b, Value value); // or NO_VALUE
Node *build_unreachable(Builder *b);

// A jump that passes undefined values to its target, for code that is never reached.
Node *build_undefined_jump(Builder *b, const Region *target);

// A function with an empty region, last in the module. `reserved` is as for node_define().
Node *function_create(Module *m, Value reserved, Value return_type, Value function_type,
                      uint32_t control);

// Replaces a value whose definition is being removed. If value_can_stand_for() forbids that, the
// old value is defined by a copy of the replacement at the cursor instead.
void build_replacement(Builder *b, Value old, Value replacement);

// A Function variable, at the top of the function.
Value build_variable(Module *m, Node *function, Value type);
Value build_load(Builder *b, Value pointer);
void build_store(Builder *b, Value pointer, Value value);

// Turns an OpCopyMemory into a store of a new load, and returns the load.
Node *copy_become_load_and_store(Module *m, Node *copy);
