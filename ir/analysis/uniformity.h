// Which values are the same for all invocations, and where control flow keeps them together.
// docs/uniformity.md has the rules, and divergence/tracer.h the method.
#pragma once

#include "ir/core/ir.h"

// The widest set of invocations that agree, in the order of growing divergence. A value is compared
// among the invocations that compute it together, so `1 + 2` is uniform under any branch.
typedef enum {
  UNIFORM_IN_DRAW, // or dispatch
  UNIFORM_IN_WORKGROUP,
  UNIFORM_IN_SUBGROUP,
  UNIFORM_IN_QUAD,    // the fragments that a derivative compares
  UNIFORMITY_UNKNOWN, // it depends on what cannot be followed, such as an import: assume the worst
  DIVERGENT,
} UniformityLevel;

// How far something diverges, and one reason why. Any of the nodes may be none.
typedef struct {
  UniformityLevel level;
  NodeId source; // the op whose result differs in the first place
  NodeId branch; // the last if, switch, conditional exit or aborting call that this went through
  NodeId exit;   // the jump, return or abort by which some invocations left after that branch
  NodeId call;   // the call that brought it into this function
} Divergence;

typedef struct Uniformity Uniformity;

// Analyses the whole module in linear time. The answer is a snapshot in temporary memory. Within a
// function it holds for all calls; the result of a call depends on that call's own arguments.
Uniformity *uniformity_analyze(Module *m);
void uniformity_free(Uniformity *uniformity);

// The divergence of a value where it is defined. A pointer is uniform if it points to the same part
// of the same variable in all invocations.
Divergence value_divergence(const Uniformity *uniformity, Value value);

// The divergence of a value where a node uses it. That can be greater than at its definition: after
// a loop that invocations leave at different times, each has the value from its own last iteration.
Divergence arg_divergence(const Uniformity *uniformity, const Node *user, uint32_t index);

// The divergence of control flow at a node: the widest set of invocations of which either all or
// none reach it together.
Divergence control_divergence(const Uniformity *uniformity, const Node *node);

// The function that a node is in.
const Node *uniformity_function_of(const Uniformity *uniformity, const Node *node);
