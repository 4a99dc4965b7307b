// The parts of the pass `legalize`. legalize.c says how they work together.
//
// A type is *restricted* if logical addressing lets no phi, select or variable hold it: most
// pointers, images, samplers, and aggregates with any of these in them.
#pragma once

#include "ir/analysis/facts.h"
#include "ir/analysis/references.h"
#include "ir/core/builder.h"
#include "ir/passes/manager.h"

enum {
  MAX_CHOICES = 1024,     // elements of an array of handles that an index may choose among
  MAX_SPLIT_MEMBERS = 32, // of a whole load or store that split-aggregates takes
};

typedef struct {
  PassManager *pm;
  Module *m;
  IdMap *traits;       // of types, see rules.c
  size_t node_limit;   // on the growth of the module
  bool allows_handles; // in variables, phis and structs
} Legalizer;

// ---- rules.c: what is legal ----

void rules_begin(Legalizer *l);
bool type_is_restricted(const Legalizer *l, Value type);

static inline bool value_is_restricted(const Legalizer *l, Value value) {
  return type_is_restricted(l, type_of(l->m, value));
}

// Undef, or a null pointer. No legal op can tell these from any other restricted value.
bool value_is_unusable(const Module *m, Value value);

// Whether a pointer leads to Function or Private memory that holds something restricted.
bool points_to_restricted_local(const Legalizer *l, Value pointer);

// Whether an op is debug info that would keep something illegal in the module.
bool describes_what_must_go(const Legalizer *l, const Node *op);

// These say what is wrong, or give null.
const char *call_problem(const Legalizer *l, const Node *call);
const char *node_problem(const Legalizer *l, const Node *node);

// ---- addresses.c: rewrites of single ops ----

// InterpolateAtCentroid, InterpolateAtSample and InterpolateAtOffset.
bool op_interpolates(const Node *op);

// Whether an op would be valid for more drivers if an operand of it were constant.
bool op_wants_constant(const Module *m, const Node *op);
bool function_mend_ops(Legalizer *l, Node *function);

// ---- aggregates.c: gets handles out of structs and arrays ----

// Whether a restricted aggregate goes on as its members, and not as one value.
bool type_is_taken_apart(const Legalizer *l, Value type);
bool function_take_aggregates_apart(Legalizer *l, Node *function);

// ---- phis.c: turns restricted phis into selects ----

bool function_select_for_phis(Legalizer *l, Node *function);

// ---- selects.c: moves the users of restricted selects into both sides ----

bool function_push_through_selects(Legalizer *l, Node *function);

// Whether an op is a select of something restricted, by one condition.
bool op_selects_restricted(const Legalizer *l, const Node *op);

// Replaces an op by an `if` whose arms yield the two values, or nothing if the first is none.
Node *op_become_if(Module *m, Node *op, Value condition, Value if_true, Value if_false);

// Fails if the module has outgrown its limit.
void check_growth(const Legalizer *l, const Node *cause);

// ---- calls.c ----

CycleVisitor fail_on_recursion;

// Reports an error with the chain of calls from an entry point to the node.
void report_with_calls(const ReferenceGraph *graph, const Node *function, const Node *node,
                       const char *message);

// ---- leftovers.c ----

// What a module needs before legalization. A resource that it never needed is the host's business.
typedef struct {
  IdMap *resources;
  uint32_t capabilities;
} Needs;

Needs needs_gather(const Legalizer *l);

// Removes dead globals, and those of `before` that are needed no more. Frees `before`.
bool module_remove_leftovers(Module *m, Needs before);
