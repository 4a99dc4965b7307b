#include "target_options.h"

#include <stdio.h>
#include <string.h>

const char *option_environment(const Arguments *arguments) {
  char names[512] = "";
  for (size_t i = 0; spvt_target_name(i); i++) {
    if (strcmp(spvt_target_name(i), arguments->value) == 0) return arguments->value;
    size_t length = strlen(names);
    (void)snprintf(names + length, sizeof names - length, "%s%s", i ? "|" : "",
                   spvt_target_name(i));
  }
  misuse(arguments, "--target-env takes %s, not '%s'", names, arguments->value);
}

void require_environment(const Arguments *arguments, TargetSettings target) {
  if (target.flags && !target.environment)
    misuse(arguments, "--scalar-block-layout needs --target-env");
}
