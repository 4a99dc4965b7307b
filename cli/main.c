// The spvt command.
#include <spvt/spvt.h>
#include <stdio.h>

int main(void) {
  return printf("spvt %s (SPIR-V %s)\n", spvt_version(), spvt_grammar_version()) < 0;
}
