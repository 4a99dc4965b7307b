// The table of spirv-opt's flags, which says for each what spvt does for it, or that spvt refuses
// it. docs/spirv-opt.md lists the differences.
#include "opt_settings.h"

#include <ctype.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

typedef enum {
  FLAG_RUNS,       // the passes
  FLAG_RUNS_TUNED, // the same. It may have a number, for a threshold that spvt chooses itself
  FLAG_ALWAYS,     // there is nothing to do, for the reason in the note
  FLAG_LAYOUT,     // the bits are spvt_target_flag
  FLAG_PRESERVES,  // the bits are spvt_preserve_flag
  FLAG_SKIPS_CHECKS,
  FLAG_SETS_DEFAULTS,
  FLAG_CONFIG,
  FLAG_HELP,
  FLAG_REFUSED, // the note, if any, says what to use instead
} FlagAction;

typedef struct {
  const char *name;
  FlagAction action;
  uint32_t bits;
  const char *passes[3];
  const char *note;
} SpirvOptFlag;

static const SpirvOptFlag flags[] = {
    {"-Os", FLAG_RUNS, .passes = {"optimize-size"}},
    {"-Oconfig", FLAG_CONFIG, .note = "=FILE: reads more flags from FILE"},
    {"--legalize-hlsl", FLAG_RUNS, .passes = {"legalize", "flatten-bindings", "mark-forward-refs"}},
    {"--skip-validation", FLAG_SKIPS_CHECKS, .note = "writes what fails the check of --target-env"},

    {"--relax-block-layout", FLAG_LAYOUT, .bits = SPVT_TARGET_RELAXED_BLOCK_LAYOUT,
     .note = "allows the relaxed layout in Vulkan 1.0"},
    {"--workgroup-scalar-block-layout", FLAG_LAYOUT,
     .bits = SPVT_TARGET_WORKGROUP_SCALAR_BLOCK_LAYOUT,
     .note = "allows the scalar layout in Workgroup blocks"},
    {"--skip-block-layout", FLAG_LAYOUT, .bits = SPVT_TARGET_ANY_BLOCK_LAYOUT,
     .note = "allows any offsets and strides"},

    {"--preserve-bindings", FLAG_PRESERVES, .bits = SPVT_PRESERVE_BINDINGS,
     .note = "keeps unused bindings through all passes"},
    {"--preserve-interface", FLAG_PRESERVES, .bits = SPVT_PRESERVE_INTERFACE,
     .note = "keeps what entry points list through all passes"},
    {"--preserve-spec-constants", FLAG_PRESERVES, .bits = SPVT_PRESERVE_SPEC_CONSTANTS,
     .note = "keeps unused specialization constants through all passes"},

    {"--strip-debug", FLAG_RUNS, .passes = {"strip-debug"}},
    {"--strip-nonsemantic", FLAG_RUNS, .passes = {"strip-nonsemantic"}},
    {"--strip-reflect", FLAG_RUNS, .passes = {"strip-nonsemantic"}},
    {"--trim-capabilities", FLAG_RUNS, .passes = {"trim-capabilities"}},
    {"--set-spec-const-default-value", FLAG_SETS_DEFAULTS,
     .note = "\"ID:VALUE ...\": sets the defaults of specialization constants"},
    {"--freeze-spec-const", FLAG_RUNS, .passes = {"freeze-spec-constants"}},
    {"--compact-ids", FLAG_ALWAYS, .note = "ids are always dense"},

    // The passes in the recipes of -O, -Os and --legalize-hlsl.
    {"--ccp", FLAG_RUNS, .passes = {"fold", "fold-ranges"}},
    {"--cfg-cleanup", FLAG_RUNS, .passes = {"simplify-control"}},
    {"--combine-access-chains", FLAG_RUNS, .passes = {"fold"}},
    {"--convert-local-access-chains", FLAG_RUNS, .passes = {"promote"}},
    {"--copy-propagate-arrays", FLAG_RUNS, .passes = {"read-in-place"}},
    {"--eliminate-dead-branches", FLAG_RUNS, .passes = {"simplify-control"}},
    {"--eliminate-dead-code-aggressive", FLAG_RUNS, .passes = {"dead-code", "dead-globals"}},
    {"--eliminate-dead-functions", FLAG_RUNS, .passes = {"dead-globals"}},
    {"--eliminate-dead-inserts", FLAG_RUNS, .passes = {"dead-lanes", "dead-code"}},
    {"--eliminate-dead-members", FLAG_RUNS, .passes = {"split-aggregates", "dead-code"}},
    {"--eliminate-local-multi-store", FLAG_RUNS, .passes = {"promote"}},
    {"--eliminate-local-single-block", FLAG_RUNS, .passes = {"forward-loads"}},
    {"--eliminate-local-single-store", FLAG_RUNS, .passes = {"promote"}},
    {"--fix-opextinst-opcodes", FLAG_RUNS, .passes = {"mark-forward-refs"}},
    {"--fix-storage-class", FLAG_RUNS, .passes = {"legalize"}},
    {"--if-conversion", FLAG_RUNS, .passes = {"if-to-select"}},
    {"--inline-entry-points-exhaustive", FLAG_RUNS, .passes = {"inline"}},
    {"--interpolate-fixup", FLAG_RUNS, .passes = {"legalize"}},
    {"--legalize-multidim-array", FLAG_RUNS, .passes = {"flatten-bindings"}},
    {"--loop-unroll", FLAG_RUNS, .passes = {"unroll"}},
    {"--merge-blocks", FLAG_ALWAYS, .note = "blocks are always fused"},
    {"--merge-return", FLAG_RUNS, .passes = {"merge-returns"}},
    {"--private-to-local", FLAG_RUNS, .passes = {"promote-private"}},
    {"--reduce-load-size", FLAG_RUNS_TUNED, .passes = {"read-in-place"}},
    {"--redundancy-elimination", FLAG_RUNS, .passes = {"number-values"}},
    {"--remove-unused-interface-variables", FLAG_RUNS, .passes = {"trim-entry-points"}},
    {"--scalar-replacement", FLAG_RUNS_TUNED, .passes = {"split-aggregates"}},
    {"--simplify-instructions", FLAG_RUNS, .passes = {"fold"}},
    {"--ssa-rewrite", FLAG_RUNS, .passes = {"promote"}},
    {"--vector-dce", FLAG_RUNS, .passes = {"dead-lanes", "dead-code"}},
    {"--wrap-opkill", FLAG_ALWAYS, .note = "inlining needs no wrapper"},

    {"--spirv-opt-help", FLAG_HELP, .note = "prints this list"},

    {"--amd-ext-to-khr", .action = FLAG_REFUSED},
    {"--before-hlsl-legalization", FLAG_REFUSED, .note = "the input is not checked; leave it out"},
    {"--canonicalize-ids", .action = FLAG_REFUSED},
    {"--code-sink", .action = FLAG_REFUSED},
    {"--convert-relaxed-to-half", .action = FLAG_REFUSED},
    {"--convert-to-sampled-image", .action = FLAG_REFUSED},
    {"--convert-to-untyped", .action = FLAG_REFUSED},
    {"--descriptor-array-scalar-replacement", .action = FLAG_REFUSED},
    {"--descriptor-composite-scalar-replacement", .action = FLAG_REFUSED},
    {"--descriptor-scalar-replacement", .action = FLAG_REFUSED},
    {"--eliminate-dead-const", FLAG_REFUSED, .note = "use -p dead-globals"},
    {"--eliminate-dead-input-components", .action = FLAG_REFUSED},
    {"--eliminate-dead-variables", FLAG_REFUSED, .note = "use -p dead-globals"},
    {"--eliminate-insert-extract", FLAG_REFUSED, .note = "use -p fold"},
    {"--fix-func-call-param", FLAG_REFUSED, .note = "use --legalize"},
    {"--flatten-decorations", FLAG_REFUSED, .note = "groups are always flattened; leave it out"},
    {"--fold-spec-const-op-composite", FLAG_REFUSED,
     .note = "--freeze-spec-const and --spec fold them too; leave it out"},
    {"--graphics-robust-access", .action = FLAG_REFUSED},
    {"--inline-entry-points-opaque", FLAG_REFUSED, .note = "use --legalize"},
    {"--local-redundancy-elimination", FLAG_REFUSED, .note = "use -p number-values"},
    {"--loop-fission", .action = FLAG_REFUSED},
    {"--loop-fusion", .action = FLAG_REFUSED},
    {"--loop-invariant-code-motion", FLAG_REFUSED, .note = "use -p hoist-invariants"},
    {"--loop-peeling", .action = FLAG_REFUSED},
    {"--loop-peeling-threshold", .action = FLAG_REFUSED},
    {"--loop-unroll-partial", .action = FLAG_REFUSED},
    {"--loop-unswitch", .action = FLAG_REFUSED},
    {"--max-id-bound", .action = FLAG_REFUSED},
    {"--modify-maximal-reconvergence", .action = FLAG_REFUSED},
    {"--print-all", FLAG_REFUSED, .note = "use --print-after all"},
    {"--relax-float-ops", .action = FLAG_REFUSED},
    {"--relax-logical-pointer", FLAG_REFUSED, .note = "use --skip-validation or --legalize"},
    {"--relax-struct-store", FLAG_REFUSED, .note = "use --skip-validation"},
    {"--remove-dont-inline", .action = FLAG_REFUSED},
    {"--remove-duplicates", .action = FLAG_REFUSED},
    {"--replace-desc-array-access-using-var-index", .action = FLAG_REFUSED},
    {"--replace-invalid-opcode", .action = FLAG_REFUSED},
    {"--resolve-binding-conflicts", .action = FLAG_REFUSED},
    {"--split-combined-image-sampler", .action = FLAG_REFUSED},
    {"--spread-volatile-semantics", .action = FLAG_REFUSED},
    {"--strength-reduction", .action = FLAG_REFUSED},
    {"--struct-packing", .action = FLAG_REFUSED},
    {"--switch-descriptorset", .action = FLAG_REFUSED},
    {"--unify-const", FLAG_REFUSED, .note = "equal constants are always merged; leave it out"},
    {"--upgrade-memory-model", .action = FLAG_REFUSED},
    {"--validate-after-all", FLAG_REFUSED, .note = "use --verify-each"},
    {"--version", FLAG_REFUSED, .note = "use 'spvt --version'"},
    {"--workaround-1209", .action = FLAG_REFUSED},
};

static const SpirvOptFlag *find_flag(const char *word) {
  size_t length = strcspn(word, "=");
  for (size_t i = 0; i < LENGTH(flags); i++) {
    if (strncmp(flags[i].name, word, length) == 0 && !flags[i].name[length]) return &flags[i];
  }
  return NULL;
}

bool is_spirv_opt_flag(const char *word) {
  return find_flag(word) != NULL;
}

static _Noreturn void print_flags(void) {
  printf("spvt opt takes -O, -o, --target-env, --scalar-block-layout and --time-report as\n"
         "spirv-opt does, and these flags of spirv-opt. It refuses all others.\n\n");
  for (const SpirvOptFlag *flag = flags; flag->action != FLAG_HELP; flag++) {
    printf("  %-37s%s", flag->name, flag->note ? flag->note : "-p ");
    for (size_t i = 0; i < LENGTH(flag->passes) && flag->passes[i]; i++)
      printf("%s%s", i ? "," : "", flag->passes[i]);
    printf("\n");
  }
  exit((int)finish_printing());
}

static char *skip_blanks(char *text) {
  while (isspace((unsigned char)*text)) text++;
  return text;
}

// Splits "ID:VALUE ID:VALUE" in place.
static void add_defaults(const Arguments *arguments, OptSettings *settings, char *pairs) {
  if (!pairs || !*pairs)
    misuse(arguments, "--set-spec-const-default-value needs a value: \"ID:VALUE ...\"");
  if (settings->freezes)
    tell("warning: --set-spec-const-default-value does nothing after --freeze-spec-const");
  for (char *pair = skip_blanks(pairs), *end; *pair; pair = skip_blanks(end)) {
    end = pair;
    while (*end && !isspace((unsigned char)*end)) end++;
    if (*end) *end++ = '\0';
    const char *text = pair;
    uint64_t id = 0;
    if (!take_number(&text, UINT32_MAX, &id) || *text != ':' || !text[1])
      misuse(arguments, "--set-spec-const-default-value takes pairs ID:VALUE, not '%s'", pair);
    if (!settings->freezes)
      spec_list_set(&settings->spec_defaults, (SpecValue){(uint32_t)id, text + 1});
  }
}

static void add_passes_of(const SpirvOptFlag *flag, OptSettings *settings) {
  for (size_t i = 0; i < LENGTH(flag->passes) && flag->passes[i]; i++) {
    names_add(&settings->passes, flag->passes[i]);
    settings->freezes |= strcmp(flag->passes[i], "freeze-spec-constants") == 0;
  }
}

static void check_value(const Arguments *arguments, const SpirvOptFlag *flag, const char *value) {
  if (flag->action == FLAG_REFUSED)
    misuse(arguments, "spirv-opt's flag %s is not supported%s%s", flag->name,
           flag->note ? ": " : "", flag->note ? flag->note : "");
  if (flag->action == FLAG_CONFIG && (!value || !*value))
    misuse(arguments, "-Oconfig needs a file, as in -Oconfig=FILE");
  if (!value || flag->action == FLAG_CONFIG || flag->action == FLAG_SETS_DEFAULTS) return;
  if (flag->action != FLAG_RUNS_TUNED) misuse(arguments, "%s takes no value", flag->name);
  if (value[strspn(value, "0123456789.")])
    misuse(arguments, "%s takes a number, not '%s'", flag->name, value);
}

const char *take_spirv_opt_flag(Arguments *arguments, OptSettings *settings) {
  const SpirvOptFlag *flag = find_flag(arguments->value);
  char *sign = strchr(arguments->value, '='), *value = sign ? sign + 1 : NULL;
  check_value(arguments, flag, value);
  switch (flag->action) {
  case FLAG_RUNS:
  case FLAG_RUNS_TUNED: add_passes_of(flag, settings); break;
  case FLAG_LAYOUT: settings->target.flags |= flag->bits; break;
  case FLAG_PRESERVES: settings->preserved |= flag->bits; break;
  case FLAG_SKIPS_CHECKS: settings->skips_checks = true; break;
  case FLAG_SETS_DEFAULTS:
    add_defaults(arguments, settings, value ? value : next_word(arguments));
    break;
  case FLAG_CONFIG: return value;
  case FLAG_HELP: print_flags();
  case FLAG_ALWAYS:
  case FLAG_REFUSED: break;
  }
  return NULL;
}

// OpenGL and OpenCL have no rules of their own here, so each stands for its version of SPIR-V.
const char *spirv_opt_environment(const char *name) {
  static const char *const environments[][2] = {
      {"opengl4.0", "spv1.0"},         {"opengl4.1", "spv1.0"},
      {"opengl4.2", "spv1.0"},         {"opengl4.3", "spv1.0"},
      {"opengl4.5", "spv1.0"},         {"opencl1.2", "spv1.0"},
      {"opencl1.2embedded", "spv1.0"}, {"opencl2.0", "spv1.0"},
      {"opencl2.0embedded", "spv1.0"}, {"opencl2.1", "spv1.0"},
      {"opencl2.1embedded", "spv1.0"}, {"opencl2.2", "spv1.2"},
      {"opencl2.2embedded", "spv1.2"}};
  for (size_t i = 0; i < LENGTH(environments); i++) {
    if (strcmp(environments[i][0], name) == 0) return environments[i][1];
  }
  return NULL;
}
