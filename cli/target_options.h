// The options that name an environment, which several commands share.
#pragma once

#include "command.h"

// clang-format off
#define TARGET_ENV_OPTION(help) {"target-env", 0, "ENV", help}
#define OUTPUT_TARGET_OPTION TARGET_ENV_OPTION("write only what is valid in ENV, such as vulkan1.3")
#define SCALAR_LAYOUT_OPTION {"scalar-block-layout", 0, NULL, "let blocks have Vulkan's scalar layout"}
// clang-format on

// The current option's value. Ends the program unless it names an environment.
const char *option_environment(const Arguments *arguments);

// Call after the last option. Ends the program if an option lacks --target-env.
void require_environment(const Arguments *arguments, TargetSettings target);
