// Declaring types, constants and other globals.
//
// Anonymous types and constants are interned: asking twice gives the same value, so they compare by
// handle. A global that has a name, an attribute or a source location keeps its identity, as do
// structs, variables and specialization constants. Each global stands in m->globals after those
// that it uses.
#pragma once

#include "ir/core/ir.h"

// The graphs of SPV_ARM_graph have their own section after the functions, even in a module with no
// functions. So their instructions are not globals, and stand in m->functions.
static inline bool opcode_starts_graphs(uint32_t opcode) {
  return opcode == OP_GRAPH_ENTRY_POINT || opcode == OP_GRAPH;
}

// Whether an opcode declares a type of which SPIR-V allows only one for given operands. That is any
// type but an aggregate or a pointer, also one that is newer than this code.
bool opcode_is_declared_once(uint32_t opcode);

// Whether one global must be declared before another that uses it. Only debug info may refer
// forward, and only to its own kind.
bool global_must_precede(const Node *used, const Node *user);

// The interned type or constant for an instruction, which is OP_INTERNED.
Value global_intern(Module *m, Inst inst, Value type);

// Appends a declaration that a reader found to the globals, and returns the node that stands for
// it.
//
// It is interned unless it is `distinct`. A declaration is distinct if it will get a name,
// attributes or a source location, or if it was already used through the value `reserved`. A type
// that SPIR-V allows only once is merged with an earlier equal one even then, and that one replaces
// `reserved`.
Node *global_declare(Module *m, Inst inst, Value type, Value reserved, bool distinct);

// Lets a type or constant that has no name, attributes or place merge with equal ones, at the next
// globals_reintern().
void global_share_if_anonymous(const Module *m, Node *global);

// The reverse, for one that is about to get a name or attributes, or must stay apart from its
// equals.
static inline void global_stop_sharing(Node *global) {
  global->flags &= (uint8_t)~NODE_INTERNED;
}

// Marks the interned values from node `first_node` on as NODE_ON_DEMAND.
void globals_mark_on_demand(const Module *m, uint32_t first_node);

// Whether the rest of a long struct or constant follows it, in instructions with no result.
static inline bool global_is_continued(const Module *m, const Node *global) {
  return global->next.id && !node_at(m, global->next)->result.id;
}

// Call after removing globals or replacing values that globals use. Merges those that have become
// equal and are interned or declared once, and applies all replacements to the whole module.
void globals_reintern(Module *m);

// The merging half of globals_reintern(). If it returns true, the caller must call
// module_resolve().
bool globals_reindex(Module *m);

// Moves header instructions into the order of their sections, and globals before their first use.
// Anything that is already in order stays where it is. So does a cycle, which the verifier reports.
void module_sort_declarations(Module *m);
