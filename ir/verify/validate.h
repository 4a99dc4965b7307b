// SPIR-V's rules for types, and those of the module's target: capabilities, stages, interfaces,
// decorations and layouts. docs/check.md lists them, and rules/ has them.
//
// The module must have passed the IR's verifier. Unlike that, this goes on after a fault.
#pragma once

#include "ir/verify/speller.h"

// Two sets. Extensions are known by their interned names.
typedef struct {
  IdMap *capabilities, *extensions;
} FeatureNeeds;

// Is told what the header lacks, which is then no fault. Any one of a list would do.
typedef struct {
  void (*capability)(void *context, SpvCapabilities any);
  void (*extension)(void *context, const char *any); // with a space behind each name
  void (*version)(void *context, uint32_t version);
  void *context;
} LackListener;

typedef struct {
  bool types_only;
  bool lists_unchecked;   // warns of each kind of op that has no signature
  const Speller *speller; // null to count the faults without a word
  spvt_severity severity;
  const FeatureNeeds *needs;    // unless null, gets each feature that a rule asks for and finds
  const LackListener *listener; // may be null
} Validation;

// Returns the number of faults, of which it reports the first SPVT_MAX_FAULTS.
uint32_t module_validate(Module *m, const Validation *validation);

// Adds what the module needs of the capabilities and extensions that it has. Where any of several
// would do, that is the first. False for an invalid module, in which one fault can hide a need.
bool module_find_needs(Module *m, const FeatureNeeds *needs);
