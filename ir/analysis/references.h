// Which functions and global variables each function refers to, and what entry points reach by
// that.
#pragma once

#include "ir/core/ir.h"

typedef struct {
  Value target;     // a function or a global variable
  const Node *user; // the first to refer to it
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

ReferenceGraph references_gather(Module *m);
void references_free(ReferenceGraph *graph);

// Each target once. A variable refers to the variable or function that it starts as.
References references_of(const ReferenceGraph *graph, Value source);

// Sets all that the keys of `reached` lead to, nearest first, each to the id of its first referrer.
void references_follow(const ReferenceGraph *graph, IdMap *reached);

// Makes each entry point list the variables that it uses, as the module's version asks: inputs and
// outputs before SPIR-V 1.4, and all from then on. Listed inputs and outputs stay though unused,
// since the neighbouring stages may count on them. Returns whether anything changed.
bool module_update_interfaces(Module *m);
