// close: brings a function into the closed form, where a value is used only within the region that
// defines it. Whatever is used further out is handed on through inputs and results.
#include "ir/passes/manager.h"
#include "ir/transform/flow.h"

bool pass_close(PassManager *pm, Node *function) {
  return function_repair(pm->m, function, SPVT_FORM_CLOSED);
}
