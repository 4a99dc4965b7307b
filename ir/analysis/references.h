// Which functions and global variables each function refers to, what entry points reach by that,
// and the order of the call graph. Debug info refers to nothing.
#pragma once

#include "ir/core/ir.h"

typedef struct {
  Value target;     // a function or a global variable
  const Node *user; // the first to refer to it
  uint32_t calls;   // how many of the references are calls
  bool escapes;     // some other one is not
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

// Each target once. A variable refers to the variable or function that it starts as.
References references_of(const ReferenceGraph *graph, Value source);

// Sets all that the keys of `reached` lead to, nearest first, each to the id of its first referrer.
void references_follow(const ReferenceGraph *graph, IdMap *reached);

// Adds the functions that may be reached other than by the module's own calls: entry points,
// exports, callbacks, and those that a declaration names.
void functions_find_escaping(const ReferenceGraph *graph, IdMap *escaping);

// Is told of each reference that closes a cycle, which is the last in `path`. Those before it lead
// there from the first one's target.
typedef void CycleVisitor(const ReferenceGraph *graph, References path, void *context);

// The functions with a body, each after those that it refers to, except around a cycle.
ValueVec functions_callees_first(const ReferenceGraph *graph, CycleVisitor *on_cycle,
                                 void *context);
