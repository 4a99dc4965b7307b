// The variables that entry points list.
#pragma once

#include "ir/core/ir.h"

// Makes each entry point list the variables that it uses, as the module's version asks: inputs and
// outputs before SPIR-V 1.4, and all from then on. Listed inputs and outputs stay though unused,
// since the neighbouring stages may count on them. Returns whether anything changed.
bool module_update_interfaces(Module *m);

// The same, but a variable that an entry point does not use stays listed only if it is in the set.
bool module_trim_interfaces(Module *m, const IdMap *kept_unused);

// Whether the user has asked that the entry points which list a variable go on listing it.
bool variable_stays_listed(const Module *m, Value variable);
