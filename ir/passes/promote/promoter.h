// What the parts of promote share.
#pragma once

#include "ir/analysis/edges.h"
#include "ir/analysis/positions.h"
#include "ir/passes/promote/promote.h"

typedef struct {
  uint32_t position;
  RegionId region;
  Value value; // of the whole variable
} Store;

typedef struct {
  Value pointer, type;
  bool stays;
  const Node *declare;        // its first DebugDeclare
  const Node *latest_declare; // while rewriting: the last that was passed, as of an inlined callee
  uint32_t first_store, store_count;
} Variable;

typedef struct {
  const Variable *variable;
  Region *join;
  Value input;
} Phi;

typedef struct {
  Module *m;
  Region *body;
  VEC(Variable) variables;
  IdMap *variable_of; // pointer -> index + 1
  NodeVec users;      // of those pointers, in order
  const Positions *positions;
  const Edges *edges;
  Store *stores;  // by variable, then position; the first of each is its initial value
  PairMap inputs; // (variable, join) -> its value there
  VEC(Phi) phis;
  WordVec path;
  uint64_t steps; // through regions, in looking for sources
} Promoter;

// Where the value comes from: a store, or else a join.
typedef struct {
  const Store *store;
  Region *join;
} Source;

// The indices of an op that derives a pointer, without OpPtrAccessChain's element operand.
Values member_indices(const Node *op);

// The last store before a position in the text.
const Store *store_before(const Promoter *p, const Variable *variable, uint32_t position);

Source find_source(Promoter *p, const Variable *variable, const Node *node);

// What a variable holds before a node. It may be a new input, which fill_phis() completes.
Value value_before(Promoter *p, const Variable *variable, const Node *node);
void fill_phis(Promoter *p);

// ---- debug_values.c: a debugger follows a promoted variable through DebugValues ----

void describe_declare(Promoter *p, Variable *variable, Node *declare);
void describe_store(Promoter *p, const Variable *variable, Node *store, Words path);
void describe_phi(Promoter *p, const Variable *variable, Value input);
