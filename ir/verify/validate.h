// SPIR-V's rules for types, and those of the module's target: capabilities, stages, interfaces,
// decorations and layouts. docs/check.md lists them, and rules/ has them.
//
// The module must have passed the IR's verifier. Unlike that, this goes on after a fault.
#pragma once

#include "ir/verify/speller.h"

typedef struct {
  bool types_only;
  bool lists_unchecked;   // warns of each kind of op that has no signature
  const Speller *speller; // null to count the faults without a word
  spvt_severity severity;
} Validation;

// Returns the number of faults, of which it reports the first SPVT_MAX_FAULTS.
uint32_t module_validate(Module *m, const Validation *validation);
