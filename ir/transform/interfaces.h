// The variables that entry points list.
#pragma once

#include "ir/core/ir.h"

// Makes each entry point list the variables that it uses, as the module's version requires: inputs
// and outputs before SPIR-V 1.4, and all global variables from then on. Inputs and outputs that are
// already listed stay even if unused, since the neighbouring stages may rely on them. Returns
// whether anything changed.
bool module_update_interfaces(Module *m);

// The same, but a variable that an entry point does not use stays listed only if it is in the set.
bool module_trim_interfaces(Module *m, const IdMap *kept_unused);

// Whether spvt_preserve() keeps a variable in the interface lists that have it.
bool variable_stays_listed(const Module *m, Value variable);
