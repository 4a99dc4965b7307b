// The reducer's steps. Each is a function here and a row in the table of search.c.
//
// A step calls cut_takes() once for each place where it could act (reducer.h), in an order that its
// own edits do not change. It may remove values that a function still uses, since module_mend()
// repairs those uses afterwards.
#pragma once

#include "ir/core/builder.h"
#include "ir/passes/reduce/reducer.h"

typedef struct {
  Module *m;
  Cut *cut;
  IdMap *has_zero; // by type
} Cutter;

// Counts a place, and says whether to act on it.
static inline bool cut_takes(Cutter *c) {
  return c->cut->places++ - c->cut->first < c->cut->count;
}

// ---- mend.c ----

IdMap *find_types_with_zero(Module *m);

// A constant to stand in for a value: zero if the type has one, and else undef.
Value stand_in(Cutter *c, Value type);

// Gives a node a stand-in for one of its args.
void cut_arg(Cutter *c, Node *node, uint32_t index);

// Removes unreachable code, and replaces each use of a value that is gone or no longer visible. If
// no constant can replace the value, as with a pointer, the op that uses it is removed too.
void module_mend(Cutter *c);

// ---- cut_regions.c ----

// Whether a terminator does no more than end its region.
bool is_plain_end(const Module *m, const Node *terminator);

// The nodes of a function as they are now, in the order of the text.
NodeVec function_nodes(Module *m, const Node *function);

typedef void ModuleCut(Cutter *c);
typedef void FunctionCut(Cutter *c, Node *function);

FunctionCut cut_function_body;
FunctionCut cut_region_contents;
FunctionCut cut_to_largest_region;
FunctionCut cut_to_any_region;
FunctionCut cut_cases;
FunctionCut cut_exits;

// ---- cut_values.c ----

FunctionCut cut_nodes;
FunctionCut cut_to_operands;
FunctionCut cut_operands;
FunctionCut cut_inputs;
FunctionCut cut_to_first_edges;
ModuleCut cut_signatures;

// ---- cut_declarations.c ----

ModuleCut cut_entry_points;
ModuleCut cut_unused_declarations;
ModuleCut cut_header;

// ---- cut_annotations.c ----

ModuleCut cut_names;
ModuleCut cut_decorations;
FunctionCut cut_hints;

// ---- cut_members.c ----

ModuleCut cut_members;
