// What the options of `spvt opt` ask for. Its own options and spirv-opt's flags both fill this in.
#pragma once

#include "entry_options.h"
#include "spec_options.h"
#include "watch.h"

typedef struct {
  EntryOptions entries;
  SpecList specs, spec_defaults;
  const char *next_stage, *next_entry;
  Names passes;
  uint32_t preserved; // spvt_preserve_flag
  bool fast_math, legalize, freezes, skips_checks, list_passes;
  TargetSettings target;

  const char *output, *out_dir, *kernel_map;
  unsigned jobs;
  Emit emit;
  Color color;
  WatchSettings watch;
  Names config_texts; // the settings point into these, and own them
} OptSettings;

// ---- opt_command.c ----

void names_add(Names *names, const char *name);
bool names_have(const Names *names, const char *name);

// ---- spirv_opt_flags.c ----

bool is_spirv_opt_flag(const char *word);

// Acts on the current option, which is one of those, or ends the program if spvt does not take it.
// For -Oconfig it returns the path, and else null.
const char *take_spirv_opt_flag(Arguments *arguments, OptSettings *settings);

// Maps an environment name that only spirv-opt has to ours. Null for any other name.
const char *spirv_opt_environment(const char *name);

// ---- config_file.c ----

// The words in a file of flags. They start at index 1, like those of a command line.
typedef struct {
  char *text; // holds the words
  char **words;
  unsigned *lines; // of each word
  int count;
} ConfigFile;

// Ends the program if the file cannot be read. The caller frees the three arrays.
ConfigFile config_file_read(const char *path);

// ---- opt_convert.c ----

// What all conversions of one run share.
typedef struct {
  const OptSettings *settings;
  File next_stage;
} OptRun;

// Converts one file. `run` is an OptRun.
Status opt_convert(const char *input, const char *output, const void *run);
