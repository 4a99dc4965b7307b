// close: brings a function into the closed form, where a value is used only within the region that
// defines it. Whatever is used further out is handed on through inputs and results.
#include "ir/flow.h"
#include "ir/passes/passes.h"

bool pass_close(Module *m, Node *function) {
  return function_repair(m, function, SPVT_FORM_CLOSED);
}
