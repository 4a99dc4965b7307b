// Declaring types, constants and other globals.
//
// Anonymous types and constants are interned: asking twice gives the same value, so they compare by
// handle. Whatever has a name, an attribute or a place keeps its identity, as do structs, variables
// and specialization constants. Each global stands in m->globals after those that it uses.
#pragma once

#include "ir/core/ir.h"

// The interned type or constant for an instruction, which is OP_INTERNED.
Value global_intern(Module *m, Inst inst, Value type);

// A declaration that a reader found, appended to the globals. It is interned unless it is
// `distinct`, meaning that it will get a name, attributes or a place, or was used before this point
// through the value `reserved`. Even then, a second u32 is the first one: SPIR-V allows no other.
// Returns the node that stands for it.
Node *global_declare(Module *m, Inst inst, Value type, Value reserved, bool distinct);

// Call after removing globals or replacing values that globals use. Merges the interned ones that
// have become equal, and applies all replacements to the whole module.
void globals_reintern(Module *m);

// The first half of that. Returns whether it merged any, which calls for module_resolve().
bool globals_reindex(Module *m);

// Moves header instructions into the order of their sections, and globals before their first use.
// What is in order stays as it is, and so does a cycle, for the verifier to find.
void module_sort_declarations(Module *m);
