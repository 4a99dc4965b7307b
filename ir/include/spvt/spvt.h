// Includes every public header of libspvt.
#ifndef SPVT_SPVT_H
#define SPVT_SPVT_H

#include "build.h"
#include "check.h"
#include "convert.h"
#include "declare.h"
#include "diff.h"
#include "kernel_map.h"
#include "link.h"
#include "lint.h"
#include "module.h"
#include "passes.h"
#include "query.h"
#include "reduce.h"
#include "run.h"
#include "stages.h"
#include "text.h"

#endif
