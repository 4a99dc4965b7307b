// trim-signatures: removes the parameters and results that functions do not need, and passes small
// values directly instead of through pointers.
//
// survey.c looks at each function and its calls, and makes a plan. trim_signatures.c then edits
// them all.
#pragma once

#include "ir/passes/manager.h"

// What becomes of a parameter.
typedef enum {
  PARAMETER_KEPT,
  PARAMETER_UNUSED,
  PARAMETER_CONSTANT, // all calls pass the same constant
  PARAMETER_BY_VALUE, // a pointer: the callee gets a copy of what it points to
  PARAMETER_RETURNED, // the same, and the callee returns the copy's final value
} ParameterFate;

typedef struct {
  ParameterFate fate;
  bool is_used;
  bool is_local_pointer; // to something small, and the callee only accesses it or passes it on
  bool is_written;
  // Of its arguments:
  Value constant;      // the first one
  bool varies;         // they are not all that same constant
  bool are_variables;  // each is a local variable that the call is given in no other way
  bool are_read_later; // the caller may look at what the callee has written
} ParameterPlan;

typedef struct {
  Node *call, *caller;
  bool is_result_used;
} CallUse;

typedef struct {
  Node *function;
  VEC(CallUse) calls;
  ParameterPlan *parameters;
  bool is_fixed;   // it keeps its signature, since some calls are unknown or may not change
  bool has_effect; // a side effect
  bool drops_result;
} SignaturePlan;

typedef struct {
  PassManager *pm;
  Module *m;
  SignaturePlan *plans;
  uint32_t count;
  IdMap *index_of;    // function value -> index + 1
  IdMap *is_confined; // by local variable, during the survey
} SignaturePlans;

SignaturePlans signatures_plan(PassManager *pm);
