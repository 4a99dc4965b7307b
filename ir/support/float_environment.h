// What the library needs of the host's floats, so that its output is the same on every host.
#pragma once

#include <fenv.h>
#include <float.h>

// x87 computes with 64-bit significands, and so rounds a double twice. CMakeLists.txt asks for SSE.
_Static_assert(FLT_EVAL_METHOD != 2, "doubles must be computed as doubles: use -mfpmath=sse");

// Saves the thread's float environment, flags included, for fesetenv(). Then sets the default one:
// rounding to nearest, denormals kept, and no traps.
static inline void float_environment_reset(fenv_t *saved) {
  (void)fegetenv(saved);
  (void)fesetenv(FE_DFL_ENV);
}
