// The comments that mark divergence. A line may define several values and also branch, so they are
// gathered until it ends:
//
//   %x: f32 = if %c {  // %x: divergent, branch: uniform in a subgroup
#include "print/text/printer.h"

static void remark(Printer *p, const char *subject, Value value, Divergence divergence) {
  if (divergence.level != UNIFORM_IN_DRAW)
    PUSH(p->m, p->remarks, (Remark){subject, value, divergence.level});
}

void remark_on_result(Printer *p, const Node *op) {
  if (p->uniformity && opcode_of(p->m, type_of(p->m, op->result)) != SpvOpTypeVoid)
    remark(p, "", op->result, value_divergence(p->uniformity, op->result));
}

void remark_on_input(Printer *p, Value input) {
  if (p->uniformity) remark(p, NULL, input, value_divergence(p->uniformity, input));
}

void remark_on_branch(Printer *p, const Node *branch) {
  if (p->uniformity) remark(p, "branch: ", NO_VALUE, arg_divergence(p->uniformity, branch, 0));
}

void print_remarks(Printer *p) {
  static const char *const levels[] = {
      [UNIFORM_IN_WORKGROUP] = "uniform in a workgroup",
      [UNIFORM_IN_SUBGROUP] = "uniform in a subgroup",
      [UNIFORM_IN_QUAD] = "uniform in a quad",
      [UNIFORMITY_UNKNOWN] = "may diverge",
      [DIVERGENT] = "divergent",
  };
  const char *lead = "  // ";
  FOR_EACH (const Remark, part, p->remarks) {
    put_word(p, STYLE_REMARK, lead);
    if (!part->subject) print_name(p, part->value, false);
    if (!part->subject || *part->subject)
      put_word(p, STYLE_REMARK, part->subject ? part->subject : ": ");
    uint32_t start = here(p);
    put(p, levels[part->level]);
    Style style = part->level >= UNIFORMITY_UNKNOWN ? STYLE_DIVERGENT : STYLE_REMARK;
    mark(p, start, style, part->value.id, false);
    lead = ", ";
  }
  p->remarks.count = 0;
}
