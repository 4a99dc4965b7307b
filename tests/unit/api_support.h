// What the tests of the pass API share.
#pragma once

#include <spirv/unified1/spirv.h>
#include <spvt/spvt.h>

#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <string.h>

#include <cmocka.h>

#define HEAD "spvt 1\nCapability Shader\nMemoryModel Logical, GLSL450\n"

// Defines a test that gets the module for a text, which is destroyed after it.
#define TEST_ON(text, name)                                                                        \
  static void name##_on(spvt_module *m);                                                           \
  static void name(void **state) {                                                                 \
    (void)state;                                                                                   \
    spvt_module *m = parsed(text);                                                                 \
    name##_on(m);                                                                                  \
    spvt_module_destroy(m);                                                                        \
  }                                                                                                \
  static void name##_on(spvt_module *m)

#define assert_same(a, b) assert_int_equal((a).id, (b).id)

static inline const char *last_message(const spvt_module *m) {
  return spvt_diagnostic_text(spvt_diagnostic_at(m, spvt_diagnostic_count(m) - 1));
}

static inline spvt_module *parsed(const char *text) {
  spvt_module *m = spvt_module_create();
  if (spvt_parse(m, text, strlen(text), "text") != SPVT_OK) fail_msg("%s", last_message(m));
  return m;
}

static inline spvt_value input_named(spvt_module *m, spvt_region region, const char *name) {
  for (size_t i = 0; i < spvt_region_input_count(m, region); i++) {
    spvt_value input = spvt_region_input(m, region, i);
    if (strcmp(spvt_value_name(m, input), name) == 0) return input;
  }
  return (spvt_value){0};
}

// The first value with this name.
static inline spvt_value value(spvt_module *m, const char *name) {
  const spvt_region roots[] = {spvt_module_globals(m), spvt_module_functions(m)};
  for (size_t i = 0; i < 2; i++) {
    for (spvt_node n = spvt_region_first(m, roots[i]); n.id; n = spvt_node_walk(m, n, roots[i])) {
      spvt_value found = input_named(m, spvt_node_merge(m, n), name);
      for (spvt_region r = spvt_node_first_region(m, n); r.id && !found.id;
           r = spvt_region_next(m, r))
        found = input_named(m, r, name);
      if (!strcmp(spvt_value_name(m, spvt_node_result(m, n)), name)) found = spvt_node_result(m, n);
      if (found.id) return found;
    }
  }
  fail_msg("there is no '%s'", name);
  return (spvt_value){0};
}

// The op that defines it, or the node that it is an input or result of.
static inline spvt_node node(spvt_module *m, const char *name) {
  spvt_node def = spvt_value_node(m, value(m, name));
  return def.id ? def : spvt_region_owner(m, spvt_value_region(m, value(m, name)));
}

static inline spvt_value u32(spvt_module *m, uint32_t number) {
  return spvt_const_bits(m, spvt_type_int(m, 32, false), number);
}

static inline void assert_has(const char *text, const char *part) {
  if (!strstr(text, part)) fail_msg("\n%s\nlacks\n%s", text, part);
}

static inline const char *printed(spvt_module *m) {
  const char *text = "";
  size_t size = 0;
  if (spvt_print(m, 0, &text, &size) != SPVT_OK) fail_msg("%s", last_message(m));
  return text;
}

static inline void assert_misuse(spvt_module *m, const char *message) {
  assert_int_equal(spvt_module_status(m), SPVT_MISUSE);
  assert_has(last_message(m), message);
}

static const char counting[] = HEAD //
    "@g = Variable Private : ptr<Private, u32>\n"
    "func @f(%n: u32, %c: bool) -> u32 {\n"
    "  %total: u32 = loop (%i: u32 = 0, %acc: u32 = 1) {\n"
    "    %more = ULessThan %i, %n : bool\n"
    "    break (%acc) unless %more weights(9, 1)\n"
    "    %picked: u32 = if %c weights(3, 4) {\n"
    "      %twice = IAdd %i, %i : u32 [NoUnsignedWrap]\n"
    "      Store @g, %twice\n"
    "      yield (%twice)\n"
    "    } else {\n"
    "      yield (%acc)\n"
    "    }\n"
    "  } continuing {\n"
    "    %step = IAdd %i, 1u32 : u32\n"
    "    repeat (%step, %picked)\n"
    "  }\n"
    "  return %total\n"
    "}\n"
    "func @main() {\n"
    "  %r = call @f(7u32, true) : u32\n"
    "  %seen = Load @g : u32\n"
    "}\n";
