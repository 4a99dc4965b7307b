// The reference graph: which functions and global variables each function refers to. It gives what
// each entry point reaches, and the order of the call graph. References from debug info do not
// count.
#pragma once

#include "ir/core/ir.h"

typedef struct {
  Value target;     // a function or a global variable
  const Node *user; // the first to refer to it
  uint32_t calls;   // how many of the references are calls
  bool escapes;     // some reference is not a call
} Reference;

typedef struct {
  const Reference *at;
  uint32_t count;
} References;

typedef struct {
  Module *m;
  VEC(Reference) references;
  IdMap *start, *end; // function or variable -> its part of `references`
} ReferenceGraph;

const ReferenceGraph *module_references(Module *m);

// Lists each target once. A variable refers to the variable or function that is its initializer.
References references_of(const ReferenceGraph *graph, Value source);

// Adds to `reached` everything that its keys lead to, breadth first. Each new key maps to the id of
// the first function or variable that refers to it.
void references_follow(const ReferenceGraph *graph, IdMap *reached);

// Adds the functions that may be reached other than by the module's own calls: entry points,
// exports, callbacks, and those that a declaration names.
void functions_find_escaping(const ReferenceGraph *graph, IdMap *escaping);

// Is called for each reference that closes a cycle. That reference is the last in `path`, and those
// before it lead there from the first one's target.
typedef void CycleVisitor(const ReferenceGraph *graph, References path, void *context);

// The functions with a body, each after those that it refers to, except around a cycle.
ValueVec functions_callees_first(const ReferenceGraph *graph, CycleVisitor *on_cycle,
                                 void *context);
