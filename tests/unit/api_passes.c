// Passes that users write. The library keeps its analyses until the outermost call returns, so a
// pass that runs a built-in one, edits, and runs it again shows whether an edit made them stale.
#include <spirv/unified1/spirv.h>
#include <spvt/spvt.h>

#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <string.h>

#include <cmocka.h>

static const char program[] = //
    "spvt 1\n"
    "Capability Shader\n"
    "Capability PhysicalStorageBufferAddresses\n"
    "MemoryModel PhysicalStorageBuffer64, GLSL450\n"
    "@S = struct { u32 }\n"
    "@buffer = Variable StorageBuffer : ptr<StorageBuffer, @S>\n"
    "func @f(%address: u64) {\n"
    "  %p = AccessChain @buffer, 0u32 : ptr<StorageBuffer, u32>\n"
    "  %first = Load %p : u32\n"
    "  Store %p, 1u32\n"
    "}\n";

static spvt_value named(spvt_module *m, spvt_region root, const char *name) {
  for (spvt_node n = spvt_region_first(m, root); n.id; n = spvt_node_walk(m, n, root)) {
    if (strcmp(spvt_value_name(m, spvt_node_result(m, n)), name) == 0)
      return spvt_node_result(m, n);
  }
  fail_msg("there is no '%s'", name);
  return (spvt_value){0};
}

static spvt_value global(spvt_module *m, const char *name) {
  return named(m, spvt_module_globals(m), name);
}

static unsigned count_loads(spvt_module *m) {
  unsigned count = 0;
  spvt_region root = spvt_module_functions(m);
  for (spvt_node n = spvt_region_first(m, root); n.id; n = spvt_node_walk(m, n, root))
    count += spvt_node_opcode(m, n) == SpvOpLoad;
  return count;
}

// ---- Edits, each made between the store and a new load of what it stored ----

static void change_nothing(spvt_module *m) {
  (void)m;
}

static void decorate_variable(spvt_module *m) {
  spvt_decorate(m, global(m, "buffer"), SpvDecorationRestrict, NULL, 0);
  spvt_decorate(m, global(m, "buffer"), SpvDecorationVolatile, NULL, 0);
}

static void decorate_member(spvt_module *m) {
  spvt_decorate_member(m, global(m, "S"), 0, SpvDecorationVolatile, NULL, 0);
}

static void decorate_and_undo(spvt_module *m) {
  decorate_variable(m);
  spvt_run_pass(m, "forward-loads");
  spvt_undecorate(m, global(m, "buffer"), SpvDecorationVolatile);
}

static void store_through_address(spvt_module *m) {
  spvt_value u32 = spvt_type_int(m, 32, false);
  spvt_value type = spvt_type_pointer(m, SpvStorageClassPhysicalStorageBuffer, u32);
  spvt_value address = spvt_region_input(m, spvt_cursor_region(m), 0);
  spvt_decorate(m, global(m, "buffer"), SpvDecorationAliased, NULL, 0);
  spvt_build_store(m, spvt_build_unary(m, SpvOpConvertUToPtr, type, address),
                   spvt_const_bits(m, u32, 2));
}

typedef struct {
  void (*edit)(spvt_module *m);
  bool keeps_load;
} Scenario;

static void move_to_return(spvt_module *m) {
  spvt_node function = spvt_region_first(m, spvt_module_functions(m));
  spvt_cursor_before(m, spvt_region_last(m, spvt_node_first_region(m, function)));
}

static spvt_status edit_between_runs(spvt_module *m, void *context) {
  const Scenario *scenario = context;
  spvt_run_pass(m, "forward-loads");
  move_to_return(m);
  scenario->edit(m);
  move_to_return(m);
  spvt_build_load(m, named(m, spvt_module_functions(m), "p"));
  return spvt_run_pass(m, "forward-loads");
}

static void a_built_in_pass_sees_each_edit(void **state) {
  (void)state;
  Scenario scenarios[] = {
      {change_nothing, false},    {decorate_variable, true},     {decorate_member, true},
      {decorate_and_undo, false}, {store_through_address, true},
  };
  for (size_t i = 0; i < sizeof scenarios / sizeof *scenarios; i++) {
    spvt_module *m = spvt_module_create();
    spvt_parse(m, program, strlen(program), "program");
    spvt_register_pass(m, "edit", edit_between_runs, &scenarios[i]);
    if (spvt_run_pass(m, "edit") != SPVT_OK)
      fail_msg("%s", spvt_diagnostic_text(spvt_diagnostic_at(m, 0)));
    assert_int_equal(count_loads(m), 1 + scenarios[i].keeps_load);
    spvt_module_destroy(m);
  }
}

// A check that fails leaves the module sound, and so the pass that asked for it goes on.
static spvt_status survive_a_failed_check(spvt_module *m, void *unused) {
  (void)unused;
  assert_int_equal(spvt_verify(m, (spvt_form)99), SPVT_MISUSE);
  return spvt_run_pass(m, "dead-code");
}

static void a_failed_check_does_not_fail_the_pass(void **state) {
  (void)state;
  spvt_module *m = spvt_module_create();
  spvt_parse(m, program, strlen(program), "program");
  spvt_register_pass(m, "check", survive_a_failed_check, NULL);
  assert_int_equal(spvt_run_pass(m, "check"), SPVT_OK);
  assert_int_equal(spvt_module_status(m), SPVT_OK);
  assert_int_equal(count_loads(m), 0);
  spvt_module_destroy(m);
}

static void erase_what_has_no_effect(spvt_module *m, spvt_region root) {
  for (spvt_node n = spvt_region_first(m, root); n.id; n = spvt_node_walk(m, n, root)) {
    if (!spvt_node_has_effect(m, n)) spvt_node_erase(m, n);
  }
}

static void what_has_no_effect_may_be_erased(void **state) {
  (void)state;
  static const char text[] = //
      "spvt 1\n"
      "Capability Shader\n"
      "MemoryModel Logical, GLSL450\n"
      "@unused = Variable Private : ptr<Private, vec2<f32>>\n"
      "@size = SpecConstant 4 : u32\n"
      "func @f(%p: ptr<Private, u32>) {\n"
      "  %plain = Load %p : u32\n"
      "  %sum = IAdd %plain, 1u32 : u32\n"
      "  %slope = DPdx 1.0f32 : f32\n"
      "  %volatile = Load %p, Volatile : u32\n"
      "  %old = AtomicIIncrement %p, 1u32, 0u32 : u32\n"
      "  Store %p, 1u32\n"
      "}\n";
  spvt_module *m = spvt_module_create();
  spvt_parse(m, text, strlen(text), "text");
  erase_what_has_no_effect(m, spvt_module_header(m));
  erase_what_has_no_effect(m, spvt_module_globals(m));
  erase_what_has_no_effect(m, spvt_module_functions(m));
  const char *left = NULL;
  size_t size = 0;
  if (spvt_print(m, 0, &left, &size) != SPVT_OK)
    fail_msg("%s", spvt_diagnostic_text(spvt_diagnostic_at(m, 0)));
  const char *kept[] = {"Capability", "MemoryModel", "@size", "%volatile", "Atomic", "Store"};
  const char *gone[] = {"@unused", "%plain", "IAdd", "DPdx"};
  for (size_t i = 0; i < sizeof kept / sizeof *kept; i++) assert_non_null(strstr(left, kept[i]));
  for (size_t i = 0; i < sizeof gone / sizeof *gone; i++) assert_null(strstr(left, gone[i]));
  spvt_module_destroy(m);
}

int main(void) {
  const struct CMUnitTest tests[] = {cmocka_unit_test(a_built_in_pass_sees_each_edit),
                                     cmocka_unit_test(a_failed_check_does_not_fail_the_pass),
                                     cmocka_unit_test(what_has_no_effect_may_be_erased)};
  return cmocka_run_group_tests(tests, NULL, NULL);
}
