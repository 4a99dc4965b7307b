// Finds functions by what a user calls them: the name in the text, an OpName, a linkage name, or
// the name of an entry point.
#pragma once

#include "print/text/listing.h"

// The lines of each such function, in a listing with spans. It is a misuse if there is none.
RangeVec select_functions(Module *m, const Listing *listing, const char *name);

// The one that is meant. It is a misuse if that is not clear.
const Node *find_function(Module *m, const char *name);
