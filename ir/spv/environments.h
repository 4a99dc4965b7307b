// The environments that a module can be meant for, under spirv-val's names.
#pragma once

#include <stddef.h>
#include <stdint.h>

// A version of SPIR-V as in a module's header, or one of Vulkan in the same form.
#define VERSION_OF(major, minor) ((uint32_t)(major) << 16 | (uint32_t)(minor) << 8)

typedef struct {
  const char *name;
  uint32_t newest_spirv;
  uint32_t vulkan; // its version, or 0 for a universal environment
} Environment;

// Null past the last one, and for an unknown name.
const Environment *environment_at(size_t index);
const Environment *environment_named(const char *name);
