// fast-math: the float rewrites that Vulkan's rules allow, but that change the bits of results.
//
//   permissions.c     what each op allows
//   raise_matrices.c  finds matrix products that are spelt out column by column
//   order_matrices.c  turns (A * B) * v into A * (B * v) where that is cheaper
//   approximate.c     evaluates exp, normalize and their kin on constants
//   reassociate.c     groups the constants, invariants and uniform terms of sums and products
//
// The rows of fold's identities that need fast-math flags are applied here too.
#pragma once

#include "ir/analysis/slice.h"
#include "ir/analysis/uniformity.h"
#include "ir/passes/fold/identities.h"
#include "ir/passes/manager.h"

typedef struct {
  Module *m;
  uint32_t defaults[3];   // the FastFlag bits of undecorated ops, for 16, 32 and 64 bits
  IdMap *entry_points;    // function values that nothing calls
  Uniformity *uniformity; // for reassociate()
  bool has_invariants;    // some output is Invariant

  // Of the function at hand.
  Node *function;
  IdMap *precise; // the ops that such an output depends on
} FastMath;

void permissions_begin(FastMath *f, Module *m);
void permissions_end(FastMath *f);

// Call before each step on a function. False if none of its ops may change.
bool permissions_enter(FastMath *f, Node *function);

// The FastFlag bits of an op that gives a float, or a vector or matrix of them. 0 for any other.
uint32_t fast_flags_of(const FastMath *f, const Node *op);

// Whether an op may be merged with others, so that its own result is never computed.
bool may_rearrange(const FastMath *f, const Node *op);

// Whether an op may be merged into its user. A RelaxedPrecision user would compute it less
// precisely.
bool may_absorb(const FastMath *f, const Node *user, const Node *op);

// Each step returns whether it changed anything, and may leave dead ops and replacements.
typedef bool FastStep(FastMath *f);
FastStep raise_matrices, order_matrices, reassociate;

// Evaluates an op on constants, about as precisely as its type allows. NO_VALUE if it cannot.
Value approximate(Module *m, const Node *op);
