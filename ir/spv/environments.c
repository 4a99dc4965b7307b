#include "ir/spv/environments.h"

#include <string.h>

static const Environment environments[] = {
    {"vulkan1.0", VERSION_OF(1, 0), VERSION_OF(1, 0)},
    {"vulkan1.1", VERSION_OF(1, 3), VERSION_OF(1, 1)},
    {"vulkan1.1spv1.4", VERSION_OF(1, 4), VERSION_OF(1, 1)},
    {"vulkan1.2", VERSION_OF(1, 5), VERSION_OF(1, 2)},
    {"vulkan1.3", VERSION_OF(1, 6), VERSION_OF(1, 3)},
    {"vulkan1.4", VERSION_OF(1, 6), VERSION_OF(1, 4)},
    {"spv1.0", VERSION_OF(1, 0), 0},
    {"spv1.1", VERSION_OF(1, 1), 0},
    {"spv1.2", VERSION_OF(1, 2), 0},
    {"spv1.3", VERSION_OF(1, 3), 0},
    {"spv1.4", VERSION_OF(1, 4), 0},
    {"spv1.5", VERSION_OF(1, 5), 0},
    {"spv1.6", VERSION_OF(1, 6), 0},
};

const Environment *environment_at(size_t index) {
  return index < sizeof environments / sizeof *environments ? &environments[index] : NULL;
}

const Environment *environment_named(const char *name) {
  for (size_t i = 0; environment_at(i); i++) {
    if (strcmp(environments[i].name, name) == 0) return &environments[i];
  }
  return NULL;
}
