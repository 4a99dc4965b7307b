// Legalizing handles: images, samplers and the like, and pointers to texels.
//
// A handle has no offset, and cannot be made of bits. But it can be loaded again from its binding
// wherever it is needed. So variables that hold handles become values, phis of those become
// selects, and the users of the selects move into their sides.
#pragma once

#include "ir/passes/legalize/legalize.h"

// ---- aggregates.c: gets handles out of structs and arrays ----

// Whether a restricted aggregate goes on as its members, and not as one value.
bool type_is_taken_apart(const Legalizer *l, Value type);
LegalizeStep function_take_aggregates_apart;

// ---- handle_ops.c: rewrites of single ops ----

LegalizeStep function_mend_ops;

// ---- phis.c: turns restricted phis into selects ----

LegalizeStep function_select_for_phis;

// ---- selects.c: moves the users of restricted selects into both sides ----

LegalizeStep function_push_through_selects;

// Whether an op is a select of something restricted, by one condition.
bool op_selects_restricted(const Legalizer *l, const Node *op);

// Replaces an op by an `if` whose arms yield the two values, or nothing if the first is none.
Node *op_become_if(Module *m, Node *op, Value condition, Value if_true, Value if_false);
