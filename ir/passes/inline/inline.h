// Inlining, for passes that choose the calls themselves.
#pragma once

#include "ir/passes/manager.h"

typedef bool InlineFilter(Module *m, const Node *call, void *context);

// Inlines the calls that `wanted` picks, whatever their callees' FunctionControl says, including
// the calls that inlining exposes. A call stays only if its callee is recursive or imported, or if
// inlining it would nest too deep. Fails if the module grows past the limit.
bool inline_calls(Module *m, InlineFilter *wanted, void *context);

typedef void Simplify(Module *m, Node *callee, void *context);

// Inlines where the module does not grow much by it, or the callee asks for it. A callee that may
// be copied is first given to `simplify`, once its own calls are inlined.
bool inline_for_size(PassManager *pm, Simplify *simplify, void *context);

// Whether the returns of a function can become breaks from one scope.
bool function_can_merge_returns(Module *m, Node *function);

typedef struct {
  bool consumes;    // the callee's nodes are moved, not copied
  bool is_in_loop;  // the call may run more than once
  bool keeps_trail; // diagnostics on the inlined code will name the call
} InlineOptions;

// call.c: inlines one call, and returns the first node that replaces it.
Node *inline_call(Module *m, Node *caller, Node *call, InlineOptions options);

// estimate.c: how many of the callee's nodes would be left after folding a call's constant
// arguments.
uint32_t size_for_arguments(Module *m, const Node *call);
