// All of libspvt.
#ifndef SPVT_SPVT_H
#define SPVT_SPVT_H

#include "check.h"
#include "convert.h"
#include "diff.h"
#include "module.h"
#include "passes.h"
#include "text.h"

#endif
