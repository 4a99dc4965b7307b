// close: brings a function into the closed form, in which a value is used only within the region
// that defines it. A value that is used further out is passed there through new region inputs and
// node results. This is loop-closed SSA, applied to every region.
#include "ir/passes/manager.h"
#include "ir/transform/flow.h"

bool pass_close(PassManager *pm, Node *function) {
  return function_repair(pm->m, function, SPVT_FORM_CLOSED);
}
