// Lets the printer handle a draft, which is IR that has not been verified.
//
// The printer trusts the IR's rules, and leaves out what they imply. So wherever a draft breaks a
// rule, a placeholder node, called a "prop", is inserted while it is printed. The prop's line in
// the listing is then replaced by a comment.
#pragma once

#include "ir/core/ir.h"

typedef struct {
  Node *jump;
  RegionId target;
} AsideJump;

typedef struct {
  Module *m;
  uint32_t first_node;       // props are the nodes from this one on
  VEC(const char *) remarks; // by prop. Null for one that only keeps its neighbours in view
  NodeVec blocks; // scopes that hold their function's blocks, which the text has no words for
  VEC(AsideJump) lost_jumps; // whose targets have been erased
} Props;

// Fails, and changes nothing, if the draft is nested too deep.
Props props_put_in(Module *m);
void props_take_out(Props *props);

static inline bool is_prop(const Props *props, NodeId node) {
  return node.id >= props->first_node;
}
