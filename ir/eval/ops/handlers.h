// What each op does. The ops are in families, one a file.
#pragma once

#include "ir/eval/machine/machine.h"

// The handler for a step, or null if the op is of another family. It may fill in more of the step.
typedef StepHandler *HandlerFinder(Machine *vm, Step *step);

HandlerFinder control_handler, pointer_handler, composite_handler, geometry_handler,
    packing_handler, atomic_handler, group_handler, cooperative_handler, opencl_handler,
    lane_handler;

StepHandler run_variable, copy_parameter;

// The number of a step's instruction in a set, or NO_NUMBER if it is of another.
#define NO_NUMBER UINT32_MAX

static inline uint32_t step_number_in(const Step *step, SpvSetId set) {
  return step->set == set ? step->number : NO_NUMBER;
}

// ---- lane_ops.c: arithmetic on cells, which the other families build on ----

// An op of the core on scalars of a format, whose result has that format too or is a bool.
Cell compute_core(Machine *vm, uint32_t opcode, const CellFormat *format, Cell a, Cell b);

// The same for GLSL.std.450.
Cell compute_glsl(Machine *vm, uint32_t number, const CellFormat *format, Cell a, Cell b);

Cell select_cell(Cell condition, Cell if_true, Cell if_false);

// A number as a float that depends on all the bits of `from`.
Cell float_cell(double number, uint32_t width, Cell from);

// ---- packing_ops.c ----

// Of the low `width` bits of both.
uint64_t saturating_sum(uint64_t a, uint64_t b, uint32_t width, bool is_signed);

// ---- pointer_ops.c ----

void copy_bytes(Machine *vm, Cell to, Cell from, uint64_t size);

// ---- print_ops.c ----

bool is_debug_printf(const Module *m, const Node *node);
bool step_is_printf(const Module *m, const Step *step);

// Appends text so that a terminal takes none of it for a command.
void add_escaped(Module *m, CharVec *text, const char *bytes, size_t size);

// The string that an operand is, or points to.
const char *operand_string(Machine *vm, uint32_t index);

// What the current step, a printf, writes. It is safe to show on a terminal.
void format_printf(Machine *vm, CharVec *text);
