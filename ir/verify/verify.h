// The IR's rules. The verifier fails on the first node that breaks one.
//
// It takes the operand layout of each instruction for granted (inst_check), and leaves the types of
// an op's operands to spirv-val: passes must be safe on ops whose types make no sense.
#pragma once

#include "ir/core/ir.h"

void module_verify(Module *m, spvt_form form);
void function_verify(Module *m, const Node *function, spvt_form form);

// What a node's place, or the attributes of a value that it defines, may refer to.
void attrs_verify(Module *m, const Node *node, Attrs attrs);

// For a function that still has blocks: every rule but those on where values are visible.
void function_verify_blocks(Module *m, const Node *function);

// A source location, decoration or debug instruction may name something that passes remove without
// looking at such uses. The module can still be converted, so the verifier only warns. Passes, the
// linker and the whole check refuse it.
void note_odd_reference(Module *m, const Node *node, const char *reason);
void refuse_odd_references(Module *m);
