// SPIR-V's rules for types, and those of the module's target: capabilities, stages, interfaces,
// decorations and layouts. docs/check.md lists them, and rules/ has them.
//
// The module must have passed the IR's verifier. Unlike that, this goes on after a fault.
#pragma once

#include "ir/core/ir.h"

// Messages quote the text form, which a later folder prints. Both give temporary memory.
typedef struct {
  const char *(*value)(void *context, Value global);    // as it is written where it is used
  const char *(*line)(void *context, const Node *node); // empty if the text has none for the node
  void *context;
} Speller;

typedef struct {
  bool types_only;
  bool lists_unchecked;   // warns of each kind of op that has no signature
  const Speller *speller; // null to count the faults without a word
  spvt_severity severity;
} Validation;

// Returns the number of faults, of which it reports the first SPVT_MAX_FAULTS.
uint32_t module_validate(Module *m, const Validation *validation);
