// The variables that entry points list.
#pragma once

#include "ir/core/ir.h"

// Makes each entry point list the variables that it uses, as the module's version asks: inputs and
// outputs before SPIR-V 1.4, and all from then on. Listed inputs and outputs stay though unused,
// since the neighbouring stages may count on them. Returns whether anything changed.
bool module_update_interfaces(Module *m);
